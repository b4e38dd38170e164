//! Each kind of kernel argument, and local memory.

use clr_test_contract::{Arg, compile, line, on_each_device};

#[test]
fn scalars_and_vectors() {
    let text = "kernel void values(char a, double b, ushort c, int3 d, uchar e, long16 f, float g,
                                   char2 h, global double *out) {
        double all[] = {a, b, c, d.x, d.z, e, f.s0, f.sf, g, h.y};
        for (int i = 0; i < 10; i++) out[i] = all[i];
    }";
    on_each_device(|rig| {
        let out = rig.zeros::<f64>(10);
        let args = [
            Arg::value(-3i8),
            Arg::value(2.5f64),
            Arg::value(65000u16),
            Arg::value([4i32, 5, -6, 0]),
            Arg::value(200u8),
            Arg::value::<[i64; 16]>(std::array::from_fn(|index| 100 + index as i64)),
            Arg::value(0.25f32),
            Arg::value([1i8, -2]),
            out.arg(),
        ];
        rig.run(text, line(1, 1), &args);
        let expected = [
            -3.0, 2.5, 65000.0, 4.0, -6.0, 200.0, 100.0, 115.0, 0.25, -2.0,
        ];
        assert_eq!(out.read(), expected);
    });
}

#[test]
fn each_work_item_has_its_own_copy_of_a_struct() {
    let text = "typedef struct { char tag; int table[6]; } Record;
    kernel void records(uchar bias, Record changed, Record kept, global int *out) {
        size_t i = get_global_id(0);
        changed.table[i % 6] += bias;
        int sum = changed.tag;
        for (int j = 0; j < 6; j++) sum += changed.table[j];
        out[i] = sum + kept.table[i % 6];
    }";
    on_each_device(|rig| {
        let out = rig.zeros::<i32>(64);
        let changed = Arg::value([7i32, 1, 2, 3, 4, 5, 6]);
        let kept = Arg::value([0i32, 0, 100, 200, 300, 400, 500]);
        rig.run(
            text,
            line(1, 64),
            &[Arg::value(2u8), changed, kept, out.arg()],
        );
        assert!(out.read().into_iter().eq((0..64).map(|i| 30 + i % 6 * 100)));
    });
}

#[test]
fn the_largest_argument_block_arrives_whole() {
    on_each_device(|rig| {
        let count = rig.device.info().max_args_size.min(4096) / 4 - 2;
        let text = format!(
            "typedef struct {{ uint words[{count}]; }} Block;
            kernel void unpack(global uint *out, Block block) {{
                out[get_global_id(0)] = block.words[get_global_id(0)];
            }}"
        );
        let (words, out) = (Vec::from_iter(1..=count), rig.zeros::<u32>(count as usize));
        let block = Arg::Bytes(bytemuck::cast_slice(&words).into());
        rig.run(&text, line(count, 1), &[out.arg(), block]);
        assert_eq!(out.read(), words);
    });
}

#[test]
fn pointers_may_be_constant_null_or_the_same() {
    let text = "kernel void pointers(constant int *table, global int *none, global int *a,
                                     global const int *b) {
        int before = b[0];
        a[0] = table[2];
        a[1] = before + b[0] + (none == 0);
    }";
    on_each_device(|rig| {
        let (table, data) = (rig.array(&[10, 20, 30]), rig.array(&[100, 0]));
        let args = [table.arg(), Arg::value(0u64), data.arg(), data.arg()];
        rig.run(text, line(1, 1), &args);
        assert_eq!(data.read(), [30, 131]);
    });
}

/// Fills a declared array and two arguments, and sums what other work-items wrote in each.
fn local_memory_kernel(declared: usize) -> String {
    format!(
        "kernel void sums(global uint *out, local uint *a, local uint *b, uint count) {{
            local uint own[{declared}];
            uint id = get_local_id(0), group = get_group_id(0), sum = 0;
            for (uint i = id; i < {declared}; i += 64) own[i] = 1 + group;
            for (uint i = id; i < count; i += 64) b[i] = 3;
            a[id] = 1000;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint i = 63 - id; i < {declared}; i += 64) sum += own[i];
            for (uint i = 63 - id; i < count; i += 64) sum += b[i];
            atomic_add(out + group, sum + a[63 - id]);
        }}"
    )
}

#[test]
fn all_local_memory_can_be_declared_or_passed() {
    on_each_device(|rig| {
        let most = rig.device.info().local_memory_size as usize / 4 - 64 - 32;
        for (declared, passed) in [(32, 5), (32, most), (most, 32), (12 << 10, 32)] {
            let out = rig.zeros::<u32>(3);
            let count = Arg::value(passed as u32);
            let args = [out.arg(), Arg::Local(256), Arg::Local(4 * passed), count];
            rig.run(&local_memory_kernel(declared), line(3, 64), &args);
            let expected = [1, 2, 3].map(|own| (own * declared + 3 * passed + 64_000) as u32);
            assert_eq!(out.read(), expected, "{declared} and {passed}");
        }
    });
}

#[test]
fn a_kernel_may_have_any_name_and_call_another() {
    let names = [
        "_",
        "A7",
        "WARP_SZ",
        "function_name",
        "größe",
        "a$b",
        "exit",
        "vprintf",
    ];
    let define = |name| format!("kernel void {name}(global int *n) {{ first(n); first(n); }}");
    let first = "kernel void first(global int *n) { ++*n; }";
    let program = compile(&(first.to_owned() + &names.map(define).concat()));
    on_each_device(|rig| {
        let count = rig.zeros::<i32>(1);
        for name in names.into_iter().chain(["first"]) {
            rig.send(rig.launch(&program.kernel(name).unwrap(), line(1, 1), &[count.arg()]));
        }
        rig.finish();
        assert_eq!(count.read(), [17]);
    });
}
