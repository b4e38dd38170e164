//! Code that is compiled for particular launches gives what plain code gives, and serves no others.

use clr_test_contract::{Arg, Array, Rig, compile, line, on_each_device};
use rocclr::{DeviceKind, Grid, Kernel, Launch, MemoryKind, Operation, Specialise};
use std::sync::Arc;
use std::time::{Duration, Instant};

fn kernel(text: &str, when: Specialise) -> Kernel {
    let program = compile(text);
    program.set_specialise(when);
    program.kernel("k").unwrap()
}

/// Its result shows whether the load saw the store.
const REREAD: &str = "kernel void k(global int *a, global const int *b, int shift, int amount) {
    int i = get_global_id(0), before = b[i + shift];
    a[i] = before + amount;
    a[i] += b[i + shift];
}";

#[test]
fn a_launch_never_gets_the_assumptions_of_another() {
    on_each_device(|rig| {
        let kernel = kernel(REREAD, Specialise::Now);
        // There are more kinds of launch than a kernel has forms.
        let launches = [(2, 32, 1), (2, 32, 2), (4, 32, 2), (4, 16, 2), (1, 8, -3)];
        for (groups, size, amount) in launches.repeat(2) {
            for offset in [None, Some(0), Some(4)] {
                let (a, b) = (rig.array(&[5i32; 132]), rig.array(&[7i32; 132]));
                let (source, shift, expected) = match offset {
                    None => (b.arg(), 0i32, 14 + amount),
                    Some(bytes) => (
                        Arg::value(a.address() + bytes),
                        -(bytes as i32) / 4,
                        10 + 2 * amount,
                    ),
                };
                let args = [a.arg(), source, Arg::value(shift), Arg::value(amount)];
                rig.send(rig.launch(&kernel, line(groups, size), &args));
                rig.finish();
                let items = (groups * size) as usize;
                assert_eq!(
                    a.read(),
                    [vec![expected; items], vec![5; 132 - items]].concat()
                );
            }
        }
    });
}

#[test]
fn the_end_of_an_allocation_is_not_taken_for_its_neighbour() {
    on_each_device(|rig| {
        let arrays: Vec<_> = (0..8).map(|_| rig.array(&[5i32; 2048])).collect();
        let kernel = kernel(REREAD, Specialise::Now);
        for array in &arrays {
            let end = Arg::value(array.address() + 8192);
            let args = [array.arg(), end, Arg::value(-2048), Arg::value(1)];
            rig.send(rig.launch(&kernel, line(32, 64), &args));
            rig.finish();
            assert_eq!(array.read(), [12; 2048]);
        }
    });
}

#[test]
fn known_values_change_no_rounding() {
    let text = "kernel void k(global float *out, global const float *in, int n, int scale) {
        #pragma clang fp contract(fast)
        float x = in[get_global_id(0)], sum = 0, step = (float)scale / 7;
        float chosen = n > 2 ? x * 1.1f : x;
        for (int j = 0; j < n; j++) sum += step * (j + 0.3f) + x * x / scale;
        out[get_global_id(0)] = chosen + sum + native_sin((float)n) * native_exp2(step) + exp(step);
    }";
    on_each_device(|rig| {
        let input = rig.array(&Vec::from_iter((0..256).map(|i| (i as f32).sin())));
        let [plain, special] = [Specialise::Never, Specialise::Now].map(|when| {
            let output = rig.zeros::<u32>(256);
            let args = [output.arg(), input.arg(), Arg::value(5), Arg::value(3)];
            rig.send(rig.launch(&kernel(text, when), line(4, 64), &args));
            rig.finish();
            output.read()
        });
        assert!(!plain.contains(&0));
        assert_eq!(plain, special);
    });
}

#[test]
fn every_group_of_a_large_launch_of_a_small_kernel_runs_once() {
    let text = "kernel void k(global uchar *a, uint n) {
        uint i = get_global_id(1) * get_global_size(0) + get_global_id(0);
        if (i < n) switch (i % 5) {
            case 0: a[i] += get_group_id(0); break;
            case 3: a[i] += get_num_groups(0); break;
            default: a[i] += get_local_id(0);
        }
    }";
    on_each_device(|rig| {
        // Only NVIDIA's back end treats a large launch differently.
        let rows = if rig.device.info().kind == DeviceKind::Cuda {
            900
        } else {
            2
        };
        let kernel = kernel(text, Specialise::Now);
        for groups in [100, 102, 101] {
            let (width, grid) = (groups * 96, Grid::new([groups, rows, 1], [96, 1, 1]));
            let (cells, n) = (
                rig.array(&vec![1u8; (width * rows) as usize]),
                width * rows - 7,
            );
            rig.send(rig.launch(&kernel, grid, &[cells.arg(), Arg::value(n)]));
            rig.finish();
            let added = |i: u32| [i % width / 96, i % 96, i % 96, groups, i % 96][i as usize % 5];
            let expected = (0..width * rows).map(|i| (1 + u32::from(i < n) * added(i)) as u8);
            assert!(cells.read().into_iter().eq(expected), "{groups} groups");
        }
    });
}

#[test]
fn a_kernel_in_constant_use_gets_new_code() {
    on_each_device(|rig| {
        let kernel = kernel(REREAD, Specialise::Background);
        let (a, b) = (rig.zeros::<i32>(4096), rig.array(&[7i32; 4096]));
        let args = [a.arg(), b.arg(), Arg::value(0), Arg::value(1)];
        let launch = || rig.try_launch(&kernel, line(64, 64), &args).unwrap();
        let (plain, start) = (launch().function, Instant::now());
        while Arc::ptr_eq(&launch().function, &plain) {
            assert!(start.elapsed() < Duration::from_secs(200), "it never came");
            std::thread::sleep(Duration::from_millis(1));
        }
        rig.send(Operation::Launch(launch()));
        rig.finish();
        assert_eq!(a.read(), [15; 4096]);
    });
}

/// Sends `count` launches from a loop of three, and updates the model of their result.
fn repeat(rig: &Rig, steps: &[Launch; 3], count: usize, model: &mut u32) {
    for step in (0..3).cycle().take(count) {
        rig.send(Operation::Launch(steps[step].clone()));
        *model = model.wrapping_mul(3).wrapping_add(step as u32);
    }
}

#[test]
fn a_tight_loop_of_launches_keeps_its_order_and_ends_by_itself() {
    let text = "kernel void k(global uint *x, uint step) { *x = *x * 3 + step; }";
    on_each_device(|rig| {
        let kernel = kernel(text, Specialise::Never);
        let cell = Array::new(rig.device, MemoryKind::Host, &[1u32]);
        let step = |step: u32| rig.try_launch(&kernel, line(1, 1), &[cell.arg(), Arg::value(step)]);
        let (steps, mut model) = ([0, 1, 2].map(|it| step(it).unwrap()), 1);
        for count in [900, 1, 100, 131, 33, 500] {
            repeat(rig, &steps, count, &mut model);
            rig.finish();
            assert_eq!(cell.read(), [model], "after {count}");
        }
        repeat(rig, &steps, 1000, &mut model);
        let start = Instant::now();
        // SAFETY: the cell is pinned memory.
        while unsafe { (cell.address() as *const u32).read_volatile() } != model {
            assert!(start.elapsed() < Duration::from_secs(200), "work was left");
            std::thread::sleep(Duration::from_millis(1));
        }
        rig.finish();
    });
}
