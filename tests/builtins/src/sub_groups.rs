//! Sub-group functions, in work-groups whose last sub-group is short.

use std::ops::Range;

use crate::kernels::{Checks, line, wave};
use crate::types::{self, Class};

const GROUP: usize = 75;

const SETUP: &str = "uint lane = get_sub_group_local_id();\n";

/// The work-items of the sub-group that `item` is in.
fn members(item: usize) -> Range<usize> {
    let start = item - item % GROUP % wave();
    start..(start + wave()).min(item - item % GROUP + GROUP)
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
    checks.add("get_sub_group_id()", |item| (item % GROUP / wave()) as u64);
    checks.add("get_sub_group_size()", |item| members(item).len() as u64);
    checks.add("get_max_sub_group_size()", |_| wave() as u64);
    checks.add("get_num_sub_groups()", |_| GROUP.div_ceil(wave()) as u64);
    checks.add("sub_group_any(item == 40)", |item| {
        members(item).contains(&40).into()
    });
    checks.add("sub_group_all(item - 70)", |item| {
        (!members(item).contains(&70)).into()
    });
    checks.add("as_ulong(thirds.xy)", thirds);
    checks.add("thirds.z | thirds.w", |_| 0);
    checks.add("sub_group_inverse_ballot(thirds)", |item| {
        (item % 3 == 0).into()
    });
    checks.add("sub_group_ballot_bit_extract(thirds, 4)", |item| {
        thirds(item) >> 4 & 1
    });
    checks.add("sub_group_ballot_bit_count(~(uint4)0)", |_| wave() as u64);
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
        checks.add(
            format!("as_ulong(get_sub_group_{name}_mask().xy)"),
            move |item| ballot(item, |other| compare(&other, &item)),
        );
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
        ("as_ulong(sub_group_ballot(1).xy)", &|item| {
            ballot(item, active)
        }),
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
        let sources: [(&str, SourceLane); 9] = [
            ("shuffle(v, lane * 7 % 11)", |lane| lane * 7 % 11),
            ("shuffle_xor(v, 5)", |lane| lane ^ 5),
            ("shuffle_up(v, 3)", |lane| lane.wrapping_sub(3)),
            ("shuffle_down(v, 3)", |lane| lane + 3),
            ("rotate(v, -3)", |lane| (lane + wave() - 3) % wave()),
            ("clustered_rotate(v, 3, 4)", |lane| {
                lane / 4 * 4 + (lane + 3) % 4
            }),
            ("broadcast((V)(0, v, 0), 4).y", |_| 4),
            ("non_uniform_broadcast(v, 9)", |_| 9),
            ("non_uniform_broadcast((V)(0, 0, v), 2).z", |_| 2),
        ];
        for (call, source) in sources {
            checks.add_partial(format!("sub_group_{call}"), move |item| {
                members(item).nth(source(lane(item))).map(value).map(word)
            });
        }
        if of_type.name != "half" {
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

#[test]
fn rotation_wraps_at_the_size_of_a_small_group() {
    let mut checks = Checks::default();
    checks.add("sub_group_rotate((int)item, 9)", |item| {
        (item as u64 + 9) % 7
    });
    checks.add("sub_group_rotate((int)item, -9)", |item| {
        (item as u64 + 5) % 7
    });
    checks.verify(line(1, 7), &[], "");
}

/// Each case is a type, an operation, the operation's identity in that type, and its meaning.
#[test]
fn folds_skip_inactive_lanes() {
    type Combine = fn(i64, i64) -> i64;
    let cases: [(&str, &str, i64, Combine); 9] = [
        ("char", "add", 0, |a, b| (a + b) as i8 as i64),
        ("ushort", "min", 0xffff, i64::min),
        ("short", "max", -0x8000, i64::max),
        ("long", "mul", 1, i64::wrapping_mul),
        ("uchar", "and", 0xff, |a, b| a & b),
        ("uint", "xor", 0, |a, b| a ^ b),
        ("half", "add", 0, |a, b| a + b),
        ("int", "logical_and", 1, |a, b| (a != 0 && b != 0).into()),
        ("int", "logical_xor", 0, |a, b| {
            ((a != 0) != (b != 0)).into()
        }),
    ];
    // The gaps include the first lanes and the last of some sub-groups, and whole clusters.
    let active = |item: usize| item * item % 23 > 5 && item % 50 < 41;
    let value = |item: usize| (item * 37 % 59) as i64;
    for (of_type, name, identity, combine) in cases {
        type Span = fn(usize) -> Range<usize>;
        let calls: [(&str, &str, Span); 4] = [
            ("non_uniform_reduce", "", members),
            ("non_uniform_scan_inclusive", "", |item| {
                members(item).start..item + 1
            }),
            ("non_uniform_scan_exclusive", "", |item| {
                members(item).start..item
            }),
            ("clustered_reduce", ", 8", |item| {
                let start = item - lane(item) % 8;
                start..members(item).end.min(start + 8)
            }),
        ];
        let mut checks = Checks::default();
        for (form, cluster, span) in calls {
            let call = format!("active ? (long)sub_group_{form}_{name}(v{cluster}) : 0");
            checks.add_partial(call, move |item| {
                let values = span(item).filter(|&other| active(other)).map(value);
                active(item).then(|| values.fold(identity, combine) as u64)
            });
        }
        let setup = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
            bool active = item * item % 23 > 5 && item % 50 < 41;
            {of_type} v = item * 37 % 59;\n"
        );
        checks.verify(line(2, GROUP), &[], &setup);
    }
}
