//! Kernels that the CPU device arranges in ways of its own.

use clr_test_contract::{Arg, compile, line, on_each_device};
use rocclr::{DeviceKind, Grid, Operation, Status};
use std::sync::atomic::{AtomicU32, Ordering};

#[test]
fn columns_that_are_contiguous_run_in_whole_and_partial_groups() {
    let text = "kernel void columns(global uint *out, local uint *tile) {
        uint height = get_local_size(1), own = get_local_id(0) * height + get_local_id(1);
        uint x = get_global_id(0), y = get_global_id(1);
        global uint *place = out + (get_global_id(2) * get_global_size(0) + x) * get_global_size(1) + y;
        uint before = *place;
        tile[own] = x << 16 | y;
        barrier(CLK_LOCAL_MEM_FENCE);
        *place += before + tile[own - get_local_id(1)] + get_local_id(1);
    }";
    let kernel = compile(text).kernel("columns").unwrap();
    on_each_device(|rig| {
        for (size @ [x, y, _], last) in [
            ([16, 12, 1], [16, 12, 1]),
            ([4, 32, 1], [3, 9, 1]),
            ([16, 12, 1], [16, 5, 1]),
        ] {
            let (grid, width, height) =
                (Grid::new([5, 7, 2], size), 4 * x + last[0], 6 * y + last[1]);
            let out = rig.array(&vec![1u32; (2 * width * height) as usize]);
            let args = [out.address(), 0].map(u64::to_ne_bytes).concat();
            let launch = kernel.launch_partial(rig.device, grid, last, &args, 1024);
            rig.send(Operation::Launch(launch.unwrap()));
            rig.finish();
            let expected =
                (0..2 * width * height).map(|i| 2 + (((i / height % width) << 16) | (i % height)));
            assert!(out.read().into_iter().eq(expected), "{size:?}");
        }
    });
}

#[test]
fn output_that_is_larger_than_the_caches_arrives_at_any_alignment() {
    const ITEMS: u32 = 1 << 23;
    let text = "kernel void fill(global uint4 *out, uint count) {
        uint id = get_global_id(0), mixed = rotate(id * 7, id) ^ id;
        if (id < count) out[id] = (uint4)(id, mixed, mixed + 1, mixed / 3);
    }";
    on_each_device(|rig| {
        for skipped in (0..2).filter(|_| rig.device.info().kind == DeviceKind::Cpu) {
            let (out, count) = (rig.zeros::<[u32; 4]>(ITEMS as usize), ITEMS - 5);
            let start = Arg::value(out.address() + 16 * skipped as u64);
            rig.run(text, line(ITEMS / 256, 256), &[start, Arg::value(count)]);
            let item = |id: u32| {
                let mixed = id.wrapping_mul(7).rotate_left(id) ^ id;
                [id, mixed, mixed.wrapping_add(1), mixed / 3]
            };
            let found = out.read();
            let (written, rest) = found[skipped..].split_at(count as usize);
            assert!(written.iter().copied().eq((0..count).map(item)));
            assert!(rest.iter().all(|&words| words == [0; 4]));
        }
    });
}

#[test]
fn in_a_run_of_small_launches_each_ends_before_the_next_does() {
    let text = "kernel void step(global atomic_uint *gate, global uint *count, uint needed) {
        while (atomic_load_explicit(gate, memory_order_acquire, memory_scope_device) < needed) {}
        ++*count;
    }";
    let kernel = compile(text).kernel("step").unwrap();
    on_each_device(|rig| {
        if rig.device.info().kind != DeviceKind::Cpu {
            return;
        }
        let gate = rig.zeros::<u32>(1);
        let count = rig.zeros::<u32>(1);
        // SAFETY: the CPU device's memory is the host's, and the kernel too reads it atomically.
        let opened = unsafe { AtomicU32::from_ptr(gate.address() as *mut u32) };
        let step = |needed: u32| -> Operation {
            rig.launch(
                &kernel,
                line(1, 1),
                &[gate.arg(), count.arg(), Arg::value(needed)],
            )
        };
        let events = Vec::from_iter((0..300).map(|index| rig.track(step(index / 10 + 1), &[])));
        for (round, events) in (1..).zip(events.chunks(10)) {
            assert_ne!(events[0].status(), Status::Complete);
            opened.store(round, Ordering::Release);
            assert_eq!(events[9].wait(), Ok(()));
            assert_eq!(count.read(), [10 * round]);
        }
    });
}
