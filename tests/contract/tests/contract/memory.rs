//! Allocations of each kind.

use clr_test_contract::{Array, line, on_each_device};
use rocclr::{ALIGNMENT, Allocation, Command, Error, Event, Fill, MemoryKind, Operation, Tracking};
use std::sync::Arc;

pub const KINDS: [MemoryKind; 3] = [MemoryKind::Device, MemoryKind::Host, MemoryKind::Managed];

const DOUBLE: &str = "kernel void twice(global uint *a) { a[get_global_id(0)] *= 2; }";

#[test]
fn a_device_describes_itself() {
    on_each_device(|rig| {
        let info = rig.device.info();
        assert!(!info.name.is_empty() && !info.vendor.is_empty());
        assert!(info.compute_units > 0 && info.local_memory_size >= 32 << 10);
        assert!(info.max_group_size >= 256 && info.max_args_size >= 1024);
        let mut dims = info.max_group_dims.iter();
        assert!(dims.all(|dim| (1..=info.max_group_size).contains(dim)));
        assert!((1..=info.memory_size).contains(&info.max_allocation));
        assert!((1..=info.memory_size).contains(&rig.device.available_memory().unwrap()));
    });
}

#[test]
fn allocations_are_aligned_and_apart() {
    on_each_device(|rig| {
        let mut blocks = Vec::new();
        for kind in KINDS {
            for size in [0, 1, 1, 255, 257, 4097, 3 << 20] {
                blocks.push(Allocation::new(rig.device, size, kind).unwrap());
            }
        }
        blocks.sort_by_key(|block| block.address());
        for pair in blocks.windows(2) {
            assert!(pair[0].address() + pair[0].size().max(1) as u64 <= pair[1].address());
        }
        for block in blocks {
            assert_eq!(block.address() % ALIGNMENT as u64, 0, "{block:?}");
        }
    });
}

#[test]
fn kernels_reach_every_kind() {
    on_each_device(|rig| {
        for kind in KINDS {
            let array = Array::new(rig.device, kind, &Vec::from_iter(0..4096u32));
            rig.run(DOUBLE, line(64, 64), &[array.arg()]);
            assert!(
                array.read().into_iter().eq((0..8192).step_by(2)),
                "{kind:?}"
            );
        }
    });
}

#[test]
fn the_host_reaches_host_and_managed_memory_directly() {
    on_each_device(|rig| {
        for kind in [MemoryKind::Host, MemoryKind::Managed] {
            let array = Array::new(rig.device, kind, &[0u32; 64]);
            let pointer = array.address() as *mut [u32; 64];
            // SAFETY: the array has this size, and no command is using it.
            unsafe { pointer.write([21; 64]) };
            rig.run(DOUBLE, line(1, 64), &[array.arg()]);
            // SAFETY: as above.
            assert_eq!(unsafe { pointer.read() }, [42; 64], "{kind:?}");
        }
    });
}

#[test]
fn too_much_is_an_error_that_does_no_harm() {
    on_each_device(|rig| {
        for size in [1 << 50, usize::MAX] {
            let refused = Allocation::new(rig.device, size, MemoryKind::Device);
            assert_eq!(refused.err(), Some(Error::OutOfMemory));
        }
        assert_eq!(rig.array(&[7u8]).read(), [7]);
    });
}

#[test]
fn pinned_memory_is_released_when_its_command_completes() {
    on_each_device(|rig| {
        let (pinned, gate) = (
            Allocation::new(rig.device, 4096, MemoryKind::Host).unwrap(),
            Event::user(),
        );
        let mut command = Command::new(Operation::Fill(Fill::linear(pinned.address(), 4096, &[1])));
        let witness = Arc::downgrade(&pinned);
        command.keeps.push(pinned);
        command.waits.push(gate.clone());
        command.tracking = Tracking::Event;
        let event = rig.enqueue(command).unwrap().unwrap();
        assert_eq!(witness.strong_count(), 1);
        gate.set(Ok(()));
        assert_eq!((event.wait(), witness.strong_count()), (Ok(()), 0));
    });
}
