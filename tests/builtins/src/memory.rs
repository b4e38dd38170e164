//! Vector loads and stores, halves in memory, and copies between global and local memory.

use crate::kernels::{Checks, devices, line, line_for, run};
use crate::samples::{Random, operands, operands_from};
use crate::types::{self, DOUBLE, FLOAT, HALF, Rounding};

/// The elements are only as aligned as their own type, and their neighbours must not change.
#[test]
fn vectors_load_and_store_at_any_element() {
    for of_type in types::all() {
        let mut body = format!(
            "typedef {} T; size_t id = get_global_id(0);
            global T *from = (global T *)data + 1, *to = (global T *)(data + 2048) + 1;
            local T staged[64 * 16 + 1];
            T own[17];",
            of_type.name
        );
        let size = of_type.bits as usize / 8;
        let mut random = Random(1);
        let data: Vec<_> = (0..2048 * 6)
            .map(|_| random.word() & !0x4000_4000_4000_4000)
            .collect();
        let mut wanted: Vec<_> = data.iter().flat_map(|word| word.to_le_bytes()).collect();
        for (index, n) in [2, 3, 4, 8, 16].into_iter().enumerate() {
            body += &format!(
                "vstore{n}(vload{n}(id, from), id, staged + 1);
                barrier(CLK_LOCAL_MEM_FENCE);
                vstore{n}(vload{n}(63 - id, staged + 1), 0, own + 1);
                vstore{n}(vload{n}(0, own + 1), 63 - id, to + {index} * 2048 * 8 / sizeof(T));
                barrier(CLK_LOCAL_MEM_FENCE);"
            );
            wanted.copy_within(size..size + 64 * n * size, (index + 1) * 2048 * 8 + size);
        }
        for device in devices() {
            let got = run(device, &body, line(1, 64), data.clone());
            let bytes = got.iter().flat_map(|word| word.to_le_bytes());
            assert!(
                bytes.eq(wanted.iter().copied()),
                "{device:?}: {}",
                of_type.name
            );
        }
    }
}

/// The word of a float, or -1 for a NaN, as `VALUE` gives on the device.
fn canonical(value: f64) -> u64 {
    if value.is_nan() {
        u64::MAX
    } else {
        FLOAT.nearest(value)
    }
}

const HALVES: &str = "
    #define VALUE(load) (loaded = load, isnan(loaded) ? -1 : bits(loaded))
    float loaded;
    ushort8 room = 0;
    ushort *words = (ushort *)&room;
    half *halves = (half *)words;
";

#[test]
fn every_half_loads_exactly() {
    let mut checks = Checks::default();
    for load in [
        "vload_half(6, halves)",
        "vload_half3(2, halves - 1).y",
        "vloada_half3(1, halves).z",
        "vload_half8(0, halves).s6",
    ] {
        checks.add(format!("VALUE({load})"), |item| {
            canonical(HALF.real(item as u64))
        });
    }
    checks.verify(line(256, 256), &[], &format!("{HALVES} words[6] = item;\n"));
}

#[test]
fn halves_store_with_every_rounding() {
    for of_type in [FLOAT, DOUBLE] {
        // Halves, the ties between them, and the neighbours of both.
        let draw = |random: &mut Random, _| {
            let bits = random.word() & 0xfffe;
            let sum = HALF.real(bits) + HALF.real(bits + random.word() % 2);
            let near = of_type.nearest(sum / 2.0) + random.word() % 3;
            match random.word() % 4 {
                _ if !sum.is_normal() => of_type.nearest(random.between([65500.0, 65540.0])),
                0 => random.any(of_type),
                _ => near - 1,
            }
        };
        let operands = operands_from(&[("x", of_type)], 8000, draw);
        let values = &operands[0].values;
        let mut checks = Checks::default();
        for (suffix, rounding) in Rounding::suffixes(Rounding::Nearest) {
            let vector = format!("({}3)(1, 2, x)", of_type.name);
            for (store, index) in [
                (format!("vstore_half{suffix}(x, 1, halves)"), 1),
                (format!("vstore_half3{suffix}({vector}, 1, halves)"), 5),
                (format!("vstorea_half3{suffix}({vector}, 1, halves)"), 6),
                (format!("halves[2] = convert_half{suffix}(x)"), 2),
            ] {
                let expression = format!("room = 0, {store}, VALUE(vload_half({index}, halves))");
                checks.add(expression, move |item| {
                    canonical(rounding.to_format(of_type.real(values[item]), HALF.precision()))
                });
            }
        }
        checks.verify(line_for(&operands), &operands, HALVES);
    }
}

#[test]
fn halves_move_as_their_bits() {
    let setup = "
        local half2 staged[64];
        half4 v = (half4)(0, x, 1, 2), w = (half4)(3, 4, 5, y);
        global half2 *group = (global half2 *)(data + get_group_id(0) * 64);
        event_t event = async_work_group_strided_copy(staged, group, 64, 2, 0);
        wait_group_events(1, &event);\n";
    let operands = operands(&["x", "y"], HALF);
    let [x, y] = [0, 1].map(|operand| &operands[operand].values);
    let mut checks = Checks::default();
    checks.add("staged[item % 64].x", |item| x[item]);
    checks.add(
"({ half own[4] = {0, y, y, y}; vstore3(v.xyz, 0, own + 1); own[2 + get_global_offset(0)]; })",
|item| x[item]);
    checks.add("shuffle(v, (ushort2)(0, 5)).y", |item| x[item]);
    checks.add("shuffle2(v, w, (ushort8)7).s3", |item| y[item]);
    checks.add("bitselect(x, y, as_half((ushort)0x81f0))", |item| {
        x[item] & !0x81f0 | y[item] & 0x81f0
    });
    checks.add("select(x, y, (short)(item % 2))", |item| {
        [x, y][item % 2][item]
    });
    checks.add("select(v, w.wwww, (ushort4)(item << 14)).y", |item| {
        [x, y][item / 2 % 2][item]
    });
    checks.verify(line_for(&operands), &operands, setup);
}

/// Each group gathers every third vector into local memory, reverses them and scatters them back.
#[test]
fn groups_copy_asynchronously() {
    const COUNT: usize = 100;
    let body = format!(
        "local ulong2 first[{COUNT}], second[{COUNT}];
        global ulong2 *mine = (global ulong2 *)data + get_group_id(0) * {COUNT} * 4;
        prefetch(mine, {COUNT});
        event_t events[2] = {{async_work_group_strided_copy(first, mine, {COUNT} / 2, 3, 0)}};
        events[1] = async_work_group_strided_copy(first + {COUNT} / 2, mine + {COUNT} / 2 * 3, {COUNT} / 2, 3, 0);
        wait_group_events(2, events);
        for (size_t i = get_local_linear_id(); i < {COUNT}; i += 42) second[i] = first[{COUNT} - 1 - i];
        barrier(CLK_LOCAL_MEM_FENCE);
        event_t event = async_work_group_strided_copy(mine + 1, second, {COUNT}, 3, 0);
        event = async_work_group_copy(mine + {COUNT} * 3, first, {COUNT}, event);
        wait_group_events(1, &event);"
    );
    let data: Vec<u64> = (0..COUNT as u64 * 8 * 3).collect();
    let mut wanted = data.clone();
    for group in wanted.as_chunks_mut::<2>().0.chunks_mut(COUNT * 4) {
        for i in 0..COUNT {
            group[3 * (COUNT - 1 - i) + 1] = group[3 * i];
            group[3 * COUNT + i] = group[3 * i];
        }
    }
    for device in devices() {
        let grid = rocclr::Grid::new([3, 1, 1], [7, 3, 2]);
        assert_eq!(run(device, &body, grid, data.clone()), wanted, "{device:?}");
    }
}
