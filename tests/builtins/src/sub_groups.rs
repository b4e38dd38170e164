//! Sub-group functions, in work-groups whose last sub-group is short.

use std::ops::Range;

use rocclr::WAVE_SIZE;

use crate::kernels::{Checks, line};
use crate::types::{self, Class};

const GROUP: usize = 75;
const WAVE: usize = WAVE_SIZE as usize;

const SETUP: &str = "uint lane = get_sub_group_local_id();\n";

/// The work-items of the sub-group that `item` is in.
fn members(item: usize) -> Range<usize> {
    let start = item - item % GROUP % WAVE;
    start..(start + WAVE).min(item - item % GROUP + GROUP)
}

fn lane(item: usize) -> usize {
    item - members(item).start
}

/// A bit for each lane of `item`'s sub-group whose work-item passes the test.
fn ballot(item: usize, test: impl Fn(usize) -> bool) -> u64 {
    let passing = members(item).filter(|&other| test(other));
    passing.map(|other| 1 << lane(other)).sum()
}

#[test]
fn positions_votes_and_ballots() {
    let thirds = |item| ballot(item, |other| other % 3 == 0);
    let below = |item| (1u64 << lane(item)) - 1;
    let mut checks = Checks::default();
    checks.add("lane", |item| lane(item) as u64);
    checks.add("get_sub_group_id()", |item| (item % GROUP / WAVE) as u64);
    checks.add("get_sub_group_size()", |item| members(item).len() as u64);
    checks.add("get_max_sub_group_size()", |_| WAVE as u64);
    checks.add("get_num_sub_groups()", |_| GROUP.div_ceil(WAVE) as u64);
    checks.add("sub_group_any(item == 40)", |item| {
        members(item).contains(&40).into()
    });
    checks.add("sub_group_all(item - 70)", |item| {
        (!members(item).contains(&70)).into()
    });
    checks.add("thirds.x", thirds);
    checks.add("thirds.y | thirds.z | thirds.w", |_| 0);
    checks.add("sub_group_inverse_ballot(thirds)", |item| {
        (item % 3 == 0).into()
    });
    checks.add("sub_group_ballot_bit_extract(thirds, 4)", |item| {
        thirds(item) >> 4 & 1
    });
    checks.add("sub_group_ballot_bit_count(~(uint4)0)", |item| {
        members(item).len() as u64
    });
    checks.add("sub_group_ballot_exclusive_scan(thirds)", |item| {
        (thirds(item) & below(item)).count_ones().into()
    });
    checks.add("sub_group_ballot_inclusive_scan(~(uint4)0)", |item| {
        lane(item) as u64 + 1
    });
    checks.add("sub_group_ballot_find_lsb(thirds)", |item| {
        thirds(item).trailing_zeros().into()
    });
    checks.add("sub_group_ballot_find_msb(thirds)", |item| {
        thirds(item).ilog2().into()
    });
    type Comparison = fn(&usize, &usize) -> bool;
    let masks: [(&str, Comparison); 5] = [
        ("eq", usize::eq),
        ("lt", usize::lt),
        ("le", usize::le),
        ("gt", usize::gt),
        ("ge", usize::ge),
    ];
    for (name, compare) in masks {
        checks.add(format!("get_sub_group_{name}_mask().x"), move |item| {
            ballot(item, |other| compare(&other, &item))
        });
    }
    checks.add(
        "row[item % 75] = item, sub_group_barrier(CLK_LOCAL_MEM_FENCE), row[item % 75 - lane]",
        |item| members(item).start as u64,
    );
    let setup = "local int row[75]; uint4 thirds = sub_group_ballot(item % 3 == 0);\n";
    checks.verify(line(2, GROUP), &[], &(SETUP.to_owned() + setup));
}

#[test]
fn only_active_lanes_take_part() {
    let active = |item: usize| item % 4 == 3;
    let first = |item| members(item).find(|&other| active(other)).unwrap();
    let cases: [(&str, &dyn Fn(usize) -> u64); 6] = [
        ("sub_group_ballot(1).x", &|item| ballot(item, active)),
        ("sub_group_elect()", &|item| (item == first(item)).into()),
        ("sub_group_broadcast_first(item)", &|item| {
            first(item) as u64
        }),
        ("sub_group_non_uniform_all(item % 2)", &|_| 1),
        (
            "sub_group_non_uniform_any(item == 6 || item == 35)",
            &|item| members(item).contains(&35).into(),
        ),
        (
            "sub_group_non_uniform_all_equal(item % 4 + (item == 35))",
            &|item| (!members(item).contains(&35)).into(),
        ),
    ];
    let mut checks = Checks::default();
    for (call, expected) in cases {
        checks.add(format!("item % 4 == 3 ? (ulong){call} : 99"), move |item| {
            if active(item) { expected(item) } else { 99 }
        });
    }
    checks.verify(line(2, GROUP), &[], "");
}

#[test]
fn shuffles_and_scans() {
    for of_type in types::all() {
        // Both halves of a 64-bit value differ between lanes.
        let scale: i128 = if of_type.bits == 64 { 0x1_0000_0001 } else { 1 };
        let value = move |item: usize| (item as i128 * 37 % 101 + 1) * scale;
        let word = move |value: i128| match of_type.class {
            Class::Real => of_type.nearest(value as f64),
            _ => of_type.wrap(value),
        };
        let mut checks = Checks::default();
        type SourceLane = fn(usize) -> usize;
        let sources: [(&str, SourceLane); 6] = [
            ("shuffle(v, lane * 7 % 11)", |lane| lane * 7 % 11),
            ("shuffle_xor(v, 5)", |lane| lane ^ 5),
            ("shuffle_up(v, 3)", |lane| lane.wrapping_sub(3)),
            ("shuffle_down(v, 3)", |lane| lane + 3),
            ("non_uniform_broadcast(v, 9)", |_| 9),
            ("non_uniform_broadcast((V)(0, 0, v), 2).z", |_| 2),
        ];
        for (call, source) in sources {
            checks.add_partial(format!("sub_group_{call}"), move |item| {
                members(item).nth(source(lane(item))).map(value).map(word)
            });
        }
        if of_type.bits >= 32 {
            checks.add("sub_group_broadcast(v, 4)", move |item| {
                word(value(members(item).start + 4))
            });
            let (least, greatest) = match of_type.class {
                Class::Real => (
                    of_type.nearest(f64::NEG_INFINITY),
                    of_type.nearest(f64::INFINITY),
                ),
                _ => (of_type.saturate(i128::MIN), of_type.saturate(i128::MAX)),
            };
            let add: fn(i128, i128) -> i128 = |a, b| a + b;
            for (name, combine, identity) in [
                ("add", add, 0),
                ("min", i128::min, greatest),
                ("max", i128::max, least),
            ] {
                let fold = move |item, end| {
                    let values = (members(item).start..end).map(value);
                    values.reduce(combine).map_or(identity, word)
                };
                checks.add(format!("sub_group_reduce_{name}(v)"), move |item| {
                    fold(item, members(item).end)
                });
                checks.add(format!("sub_group_scan_inclusive_{name}(v)"), move |item| {
                    fold(item, item + 1)
                });
                checks.add(format!("sub_group_scan_exclusive_{name}(v)"), move |item| {
                    fold(item, item)
                });
            }
        }
        let name = of_type.name;
        let setup =
            format!("{SETUP}typedef {name}3 V; {name} v = (item * 37 % 101 + 1) * {scale};\n");
        checks.verify(line(2, GROUP), &[], &setup);
    }
}
