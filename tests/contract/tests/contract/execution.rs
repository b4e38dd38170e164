//! What work-items can do together, and what they print.

use clr_test_contract::{Arg, compile, isolated, line, on_each_device};

#[test]
fn atomics_lose_no_update_in_any_address_space() {
    let text = "
        __attribute__((noinline)) void count(volatile atomic_int *any) { atomic_fetch_add(any, 1); }
        kernel void contend(global int *out, global atomic_long *wide) {
            local int own;
            int id = get_global_id(0);
            if (get_local_id(0) == 0) own = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_inc(&own);
            count((local atomic_int *)&own);
            count((global atomic_int *)out + 1);
            atomic_sub(out + 2, 2);
            atomic_min(out + 3, -id);
            atomic_max((global uint *)out + 4, id - 1);
            atomic_or(out + 5, 1 << id % 31);
            for (int seen = 0, old; (old = atomic_cmpxchg(out + 6, seen, seen + 3)) != seen;) seen = old;
            atomic_fetch_add_explicit(wide, 1L << 32, memory_order_acq_rel, memory_scope_device);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0) atomic_add(out, own);
        }";
    on_each_device(|rig| {
        let (out, wide) = (rig.zeros::<i32>(7), rig.zeros::<i64>(1));
        rig.run(text, line(10, 100), &[out.arg(), wide.arg()]);
        assert_eq!(out.read(), [2000, 1000, -2000, -999, -1, i32::MAX, 3000]);
        assert_eq!(wide.read(), [1000 << 32]);
    });
}

#[test]
fn the_last_group_to_arrive_sees_what_the_others_released() {
    let text = "kernel void gather(global uint *parts, global atomic_uint *arrived) {
        uint groups = get_num_groups(0), sum = 0;
        parts[get_group_id(0)] = get_group_id(0) + 1;
        if (atomic_fetch_add_explicit(arrived, 1, memory_order_acq_rel, memory_scope_device) < groups - 1)
            return;
        for (uint i = 0; i < groups; i++) sum += parts[i];
        parts[groups] = sum;
    }";
    on_each_device(|rig| {
        let (parts, arrived) = (rig.zeros::<u32>(5001), rig.zeros::<u32>(1));
        rig.run(text, line(5000, 1), &[parts.arg(), arrived.arg()]);
        assert_eq!(parts.read()[5000], 5000 * 5001 / 2);
    });
}

#[test]
fn a_wave_is_a_run_of_work_items() {
    let text = "kernel void waves(global uint *out) {
        uint id = get_local_id(0);
        out[id] = sub_group_broadcast(id, 3) * 100000 + sub_group_reduce_add(id);
    }";
    on_each_device(|rig| {
        let (wave, out) = (rig.device.info().wave_size, rig.zeros::<u32>(100));
        rig.run(text, line(1, 100), &[out.arg()]);
        let firsts = (0..100).map(|id| id / wave * wave);
        let own = |first: u32| (first + 3) * 100_000 + (first..100.min(first + wave)).sum::<u32>();
        assert_eq!(out.read(), Vec::from_iter(firsts.map(own)));
    });
}

#[test]
fn division_and_roots_are_exact_and_products_round_when_asked_to() {
    let text = "#pragma OPENCL FP_CONTRACT OFF
    kernel void exact(global double *out, double a, double b, float c) {
        out[0] = a / b;
        out[1] = sqrt(b);
        out[2] = a * a - 1;
        out[3] = fma(a, a, -1);
        out[4] = c * 0.5f;
    }";
    let (a, tiny) = (1.0 + 2f64.powi(-30), f32::MIN_POSITIVE);
    on_each_device(|rig| {
        let out = rig.zeros::<f64>(5);
        let args = [out.arg(), Arg::value(a), Arg::value(3f64), Arg::value(tiny)];
        rig.run(text, line(1, 1), &args);
        let (rounded, fused) = (a * a - 1.0, a.mul_add(a, -1.0));
        let expected = [a / 3.0, 3f64.sqrt(), rounded, fused, f64::from(tiny) / 2.0];
        assert_eq!(out.read(), expected);
    });
}

#[test]
fn the_low_bits_of_a_real_number_are_stored_as_they_are() {
    let text = "typedef struct { uchar bytes[9]; } Record;
    __attribute__((noinline)) void keep(Record record, global uint *out) { *out = record.bytes[3]; }
    kernel void low_bits(global uint *out, double x, float y) {
        out[0] = as_ulong(x * 3);
        *(global uchar *)(out + 1) = as_ulong(x * 5);
        *(global ushort *)(out + 2) = as_uint(y * 3);
        *(global uchar2 *)(out + 3) = (uchar2)(as_uint(y * 5), as_uint(y * 7));
        keep((Record){{1, 2, 3, as_ulong(x * 7)}}, out + 4);
    }";
    let (x, y) = (1.1f64, 1.1f32);
    let [wide, narrow] = [
        [3.0, 5.0, 7.0].map(|factor| (x * factor).to_bits() as u32),
        [3.0, 5.0, 7.0].map(|factor| (y * factor).to_bits()),
    ];
    let pair = narrow[1] & 0xff | (narrow[2] & 0xff) << 8;
    let expected = [
        wide[0],
        wide[1] & 0xff,
        narrow[0] & 0xffff,
        pair,
        wide[2] & 0xff,
    ];
    on_each_device(|rig| {
        let out = rig.zeros::<u32>(5);
        rig.run(text, line(1, 1), &[out.arg(), Arg::value(x), Arg::value(y)]);
        assert_eq!(out.read(), expected);
    });
}

#[test]
fn the_compilers_own_maths_builtins_are_accurate() {
    let text = "kernel void builtins(global double *out, float x) {
        out[0] = __builtin_sinf(x);
        out[1] = __builtin_fmodf(x, 3);
        out[2] = __builtin_pow(x, 0.3);
        out[3] = __builtin_elementwise_log((double2)(1, x)).y;
    }";
    let x = 1e10f64;
    on_each_device(|rig| {
        let out = rig.zeros::<f64>(4);
        rig.run(text, line(1, 1), &[out.arg(), Arg::value(x as f32)]);
        for (found, exact) in out
            .read()
            .iter()
            .zip([x.sin(), x % 3.0, x.powf(0.3), x.ln()])
        {
            assert!((found / exact - 1.0).abs() < 1e-6, "{found} is not {exact}");
        }
    });
}

#[test]
fn each_work_item_prints_whole_lines_by_the_time_its_launch_ends() {
    let outputs = isolated(|rig| {
        let program = compile(
            r#"kernel void speak(int round) {
                printf("<%d %3d %s %.2f %v2hld>\n", round, (int)get_global_id(0), "says", 0.5f, (int2)(1, -2));
            }"#,
        );
        let speak = program.kernel("speak").unwrap();
        for round in 0..2 {
            rig.send(rig.launch(&speak, line(3, 50), &[Arg::value(round)]));
            rig.finish();
            println!("<end>");
        }
    });
    for output in outputs {
        let starts = output
            .stdout
            .lines()
            .filter_map(|line| line.find('<').map(|at| &line[at..]));
        let mut lines: Vec<_> = starts.collect();
        assert_eq!(lines.len(), 302, "{output}");
        for (round, lines) in lines.chunks_mut(151).enumerate() {
            lines[..150].sort();
            let expected = (0..150).map(|id| format!("<{round} {id:3} says 0.50 1,-2>"));
            assert_eq!(lines, Vec::from_iter(expected.chain(["<end>".into()])));
        }
    }
}

#[test]
fn a_kernel_may_have_the_name_of_a_c_function() {
    on_each_device(|rig| {
        let words: Vec<u32> = (0..4000).collect();
        let (from, to) = (rig.array(&words), rig.zeros::<u32>(words.len()));
        let text = "typedef struct { uint words[1000]; } Page;
            kernel void memcpy(global Page *to, global const Page *from) {
                to[get_global_id(0)] = from[get_global_id(0)];
            }";
        rig.run(text, line(1, 4), &[to.arg(), from.arg()]);
        assert_eq!(to.read(), words);
    });
}
