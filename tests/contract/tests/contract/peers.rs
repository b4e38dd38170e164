//! One device's use of another's memory.

use clr_test_contract::{Rig, devices, line};
use rocclr::{Fill, Operation, Transfer};

#[test]
fn a_peer_reaches_what_is_allocated_before_and_after_its_access_starts() {
    let pairs = devices()
        .iter()
        .flat_map(|&one| devices().iter().map(move |&other| (one, other)));
    let linked = Vec::from_iter(pairs.filter(|(one, other)| one.link(other).unwrap().is_some()));
    if linked.is_empty() {
        eprintln!("skipping peers: no two devices are linked");
    }
    const COUNT: usize = 1 << 20;
    for (device, peer) in linked {
        let (rig, owner) = (Rig::new(device), Rig::new(peer));
        let before = owner.array(&vec![20u32; COUNT]);
        device.set_peer_access(peer, true).unwrap();
        let after = owner.zeros::<u32>(COUNT);
        rig.send(Operation::Copy(Transfer::linear(
            before.address(),
            after.address(),
            4 * COUNT,
            false,
        )));
        rig.send(Operation::Fill(Fill::linear(
            before.address(),
            256,
            &[1, 0, 0, 0],
        )));
        let text = "kernel void add(global uint *a, global uint *b) { a[get_global_id(0)] += b[get_global_id(0)]; }";
        rig.run(text, line(2, 64), &[after.arg(), before.arg()]);
        device.set_peer_access(peer, false).unwrap();
        let expected = (0..COUNT).map(|at| [21, 40].get(at / 64).copied().unwrap_or(20));
        assert!(after.read().into_iter().eq(expected));
    }
}
