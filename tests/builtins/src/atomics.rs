//! Atomics under contention, in global and local memory.

use crate::kernels::{devices, line, run};
use crate::types::{INTEGERS, Type};

const GROUPS: usize = 16;
const SIZE: usize = 96;

/// Applies a work-item's `v` to an object.
type Step = fn(i128, i128) -> i128;

/// The operation's name, the object's first value, and what each work-item does to it.
const UPDATES: [(&str, i128, Step); 7] = [
    ("add", 5, |old, v| old + v),
    ("sub", 5, |old, v| old - v),
    ("min", 5, i128::min),
    ("max", 5, i128::max),
    ("and", -1, |old, v| old & v),
    ("or", 0, |old, v| old | v),
    ("xor", 5, |old, v| old ^ v),
];

/// Has every work-item run each statement on its own object `*p`, and compares what that leaves.
/// The objects are shared by the launch in global memory and by the group in local memory.
fn check(of_type: Type, object: &str, statements: &[(String, i128, Step)]) {
    let (name, count) = (of_type.name, statements.len());
    let mut body = format!(
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
        local ulong objects[{count}];
        size_t id = get_local_id(0), results = (get_group_id(0) + 1) * {count};
        {name} v = ((long)get_global_id(0) - 700) * 0x100100 + 0x11, seen;
        if (id < {count}) objects[id] = data[results + id];
        barrier(CLK_LOCAL_MEM_FENCE);\n"
    );
    for (index, (statement, ..)) in statements.iter().enumerate() {
        for (space, objects) in [("global", "data"), ("local", "objects")] {
            let pointer = format!("volatile {space} {object} *");
            body +=
                &format!("{{ {pointer} p = ({pointer})({objects} + {index}); {statement}; }}\n");
        }
    }
    body += &format!(
        "barrier(CLK_LOCAL_MEM_FENCE); if (id < {count}) data[results + id] = objects[id];"
    );
    let firsts = statements.iter().map(|&(_, first, _)| first as u64);
    let data: Vec<_> = firsts.cycle().take(count * (GROUPS + 1)).collect();
    for device in devices() {
        let results = run(device, &body, line(GROUPS, SIZE), data.clone());
        for (slot, got) in results.into_iter().enumerate() {
            let (statement, first, step) = &statements[slot % count];
            let items = match slot / count {
                0 => 0..GROUPS * SIZE,
                group => (group - 1) * SIZE..group * SIZE,
            };
            let v = |id| of_type.integer(of_type.wrap((id as i128 - 700) * 0x10_0100 + 0x11));
            let wanted = items.map(v).fold(*first, step);
            let [got, wanted] = [got.into(), wanted].map(|value| of_type.wrap(value));
            assert_eq!(
                got, wanted,
                "{device:?}: {statement} on {name}, slot {slot}"
            );
        }
    }
}

fn atomic_types() -> impl Iterator<Item = Type> {
    INTEGERS.into_iter().filter(|of_type| of_type.bits >= 32)
}

#[test]
fn opencl_1_atomics() {
    for of_type in atomic_types() {
        let a = if of_type.bits == 32 { "atomic" } else { "atom" };
        let update = |(name, first, step)| (format!("{a}_{name}(p, v)"), first, step);
        let mut statements = Vec::from(UPDATES.map(update));
        let add = UPDATES[0].2;
        statements.extend([
            (format!("{a}_inc(p)"), 5, (|old, _| old + 1) as Step),
            (format!("{a}_dec(p)"), 5, |old, _| old - 1),
            // Takes all there is and puts it back, which needs the old value to be right.
            (format!("{a}_add(p, {a}_xchg(p, 0) + v)"), 5, add),
            (
                format!("do seen = {a}_or(p, 0); while ({a}_cmpxchg(p, seen, seen + v) != seen)"),
                5,
                add,
            ),
        ]);
        check(of_type, of_type.name, &statements);
    }
}

#[test]
fn c11_atomics() {
    let orders = [
        "",
        ", memory_order_relaxed",
        ", memory_order_acq_rel, memory_scope_device",
    ];
    for of_type in atomic_types() {
        let mut statements = Vec::new();
        for ((name, first, step), order) in UPDATES.into_iter().zip(orders.iter().cycle()) {
            let suffix = if order.is_empty() { "" } else { "_explicit" };
            statements.push((
                format!("atomic_fetch_{name}{suffix}(p, v{order})"),
                first,
                step,
            ));
        }
        let sums = [
            "atomic_fetch_add(p, atomic_exchange(p, 0) + v)",
            "seen = atomic_load(p); while (!atomic_compare_exchange_strong(p, &seen, seen + v))",
            "seen = 0; while (!atomic_compare_exchange_weak_explicit(p, &seen, seen + v, \
             memory_order_release, memory_order_relaxed, memory_scope_device))",
        ];
        statements.extend(sums.map(|statement| (statement.into(), 5, UPDATES[0].2)));
        check(of_type, &format!("atomic_{}", of_type.name), &statements);
    }
}

#[test]
fn flags_and_real_objects() {
    let body = "
        volatile global atomic_flag *flag = (volatile global atomic_flag *)data;
        if (!atomic_flag_test_and_set(flag)) atom_inc(data + 1);
        volatile global atomic_double *sum = (volatile global atomic_double *)(data + 2);
        double seen = atomic_load_explicit(sum, memory_order_acquire);
        while (!atomic_compare_exchange_weak(sum, &seen, seen + 0.5));
        if (get_global_id(0) == 7) {
            volatile global atomic_float *cell = (volatile global atomic_float *)(data + 3);
            atomic_init(cell, 1.5f);
            atomic_store(cell, atomic_exchange(cell, 8.0f) + 1);
            atomic_xchg((volatile global float *)(data + 4), atomic_load(cell));
            atomic_flag_clear((volatile global atomic_flag *)(data + 5));
        }";
    let (sum, cell) = ((GROUPS * SIZE / 2) as f64, 2.5f32.to_bits().into());
    for device in devices() {
        let results = run(device, body, line(GROUPS, SIZE), vec![0, 0, 0, 0, 0, 1]);
        assert_eq!(results, [1, 1, sum.to_bits(), cell, cell, 0], "{device:?}");
    }
}

#[test]
fn real_arithmetic_keeps_subnormal_numbers() {
    let body = "
        volatile global atomic_double *wide = (volatile global atomic_double *)data;
        volatile global atomic_float *narrow = (volatile global atomic_float *)(data + 2);
        local atomic_float own;
        if (get_local_id(0) == 0) atomic_init(&own, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_sub(wide, 0.25);
        atomic_fetch_max(wide + 1, get_global_id(0) % 2 ? NAN : (double)get_global_id(0));
        atomic_fetch_add_explicit(narrow, as_float((uint)get_global_id(0) % 2), memory_order_relaxed);
        atomic_fetch_min(narrow + 2, 7.0f - get_global_id(0));
        atomic_fetch_add_explicit(&own, 0.5f, memory_order_relaxed, memory_scope_work_group);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) atomic_fetch_add(narrow + 4, atomic_load(&own));";
    let items = (GROUPS * SIZE) as f64;
    let single = |value: f64| u64::from((value as f32).to_bits());
    let wanted = [
        (-items / 4.0).to_bits(),
        (items - 2.0).to_bits(),
        items as u64 / 2,
        single(8.0 - items),
        single(items / 2.0),
    ];
    for device in devices() {
        let results = run(device, body, line(GROUPS, SIZE), vec![0; 5]);
        assert_eq!(results, wanted, "{device:?}");
    }
}
