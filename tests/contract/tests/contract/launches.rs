//! Long runs of launches, for which devices have faster ways.

use crate::allocations;
use clr_test_contract::{Arg, Rig, compile, isolated, line, on_each_device};
use rocclr::{DeviceKind, Kernel};
use std::sync::LazyLock;

static SHAPE: LazyLock<Kernel> = LazyLock::new(|| {
    let text = "kernel void shape(global uint *out, uint index, local uint *room, uint words) {
        for (uint i = get_local_id(0); i < words; i += get_local_size(0)) room[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_global_id(0) == get_global_size(0) - 1) out[index] += get_global_size(0) << 16 | room[words - 1];
    }";
    compile(text).kernel("shape").unwrap()
});

#[test]
fn each_launch_keeps_its_own_shape_and_arguments() {
    const COUNT: u32 = 600;
    let shape = |index: u32| (1 + index % 3, 32 << (index / 5 % 2), 1 + index * 7 % 900);
    on_each_device(|rig| {
        // The later queues inherit what the earlier ones leave.
        for _ in 0..2 {
            let rigs = [Rig::new(rig.device), Rig::new(rig.device)];
            let out = rig.zeros::<u32>(COUNT as usize);
            for index in 0..COUNT {
                let (rig, (groups, size, words)) = (&rigs[index as usize / 3 % 2], shape(index));
                let room = Arg::Local(4 * words as usize);
                let args = [out.arg(), Arg::value(index), room, Arg::value(words)];
                rig.send(rig.launch(&SHAPE, line(groups, size), &args));
            }
            rigs.iter().for_each(Rig::finish);
            let expected = (0..COUNT).map(shape);
            let expected =
                expected.map(|(groups, size, words)| (groups * size) << 16 | (words - 1));
            assert_eq!(out.read(), Vec::from_iter(expected));
        }
    });
}

#[test]
fn a_launch_on_a_gpu_allocates_nothing() {
    const COUNT: u32 = 1000;
    isolated(|rig| {
        if rig.device.info().kind == DeviceKind::Cpu {
            return;
        }
        let kernel = compile("kernel void empty(uint value) {}");
        let kernel = kernel.kernel("empty").unwrap();
        let run = || {
            for value in 0..COUNT {
                let launch = kernel.launch(rig.device, line(1, 1), &value.to_ne_bytes(), 0);
                rig.send(rocclr::Operation::Launch(launch.unwrap()));
            }
            rig.finish();
        };
        run();
        // Lists still grow now and then, as when many launches are retired at once.
        let count = allocations::during(run);
        assert!(count < COUNT as usize / 10, "{count} allocations");
    });
}
