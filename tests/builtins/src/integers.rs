//! The integer functions, as scalars and as a component of a vector.

use crate::kernels::{Checks, line_for};
use crate::samples::operands;
use crate::types::{Class, INTEGERS, Type};

type Reference = fn(Type, [i128; 3]) -> Option<u64>;

fn unsigned(of_type: Type, value: i128) -> u128 {
    value as u128 & ((1 << of_type.bits) - 1)
}

fn high_half(t: Type, a: i128, b: i128) -> i128 {
    a.wrapping_mul(b) >> t.bits
}

fn rotate(t: Type, [a, b, _]: [i128; 3]) -> Option<u64> {
    let shifted = unsigned(t, a) << (unsigned(t, b) % u128::from(t.bits));
    Some(t.wrap((shifted | shifted >> t.bits) as i128))
}

const FUNCTIONS: [(&str, Reference); 17] = [
    ("abs(a)", |_, [a, ..]| Some(a.unsigned_abs() as u64)),
    ("abs_diff(a, b)", |_, [a, b, _]| Some(a.abs_diff(b) as u64)),
    ("add_sat(a, b)", |t, [a, b, _]| Some(t.saturate(a + b))),
    ("sub_sat(a, b)", |t, [a, b, _]| Some(t.saturate(a - b))),
    ("hadd(a, b)", |t, [a, b, _]| Some(t.wrap((a + b) >> 1))),
    ("rhadd(a, b)", |t, [a, b, _]| Some(t.wrap((a + b + 1) >> 1))),
    ("min(a, b)", |t, [a, b, _]| Some(t.wrap(a.min(b)))),
    ("max(a, b)", |t, [a, b, _]| Some(t.wrap(a.max(b)))),
    ("clamp(a, b, c)", |t, [a, b, c]| {
        (b <= c).then(|| t.wrap(a.clamp(b, c)))
    }),
    ("clz(a)", |t, [a, ..]| {
        Some((unsigned(t, a).leading_zeros() + t.bits - 128).into())
    }),
    ("ctz(a)", |t, [a, ..]| {
        Some(a.trailing_zeros().min(t.bits).into())
    }),
    ("popcount(a)", |t, [a, ..]| {
        Some(unsigned(t, a).count_ones().into())
    }),
    ("rotate(a, b)", rotate),
    ("mul_hi(a, b)", |t, [a, b, _]| {
        Some(t.wrap(high_half(t, a, b)))
    }),
    ("mad_hi(a, b, c)", |t, [a, b, c]| {
        Some(t.wrap(high_half(t, a, b) + c))
    }),
    ("mad_sat(a, b, c)", |t, [a, b, c]| {
        Some(t.saturate(a.saturating_mul(b).saturating_add(c)))
    }),
    ("bitselect(a, b, c)", |t, [a, b, c]| {
        Some(t.wrap(a & !c | b & c))
    }),
];

#[test]
fn integer_functions() {
    for of_type in INTEGERS {
        let operands = operands(&["a", "b", "c"], of_type);
        let values = |item: usize| [0, 1, 2].map(|i| of_type.integer(operands[i].values[item]));
        let name = of_type.name;
        let unsigned_name = format!("u{}", name.trim_start_matches('u'));
        let mut checks = Checks::default();
        for (call, reference) in FUNCTIONS {
            let expected = move |item| reference(of_type, values(item));
            checks.add_partial(call, expected);
            let (function, arguments) = call.split_once('(').unwrap();
            let arguments = arguments
                .replace('a', "va")
                .replace('b', "vb")
                .replace('c', "vc");
            checks.add_partial(format!("{function}({arguments}.z"), expected);
        }
        checks.add(
            format!("shuffle2(va.xz, vb.xz, ({unsigned_name}2)(c, 0)).x"),
            |item| {
                let [a, b, c] = values(item);
                of_type.wrap([1, a, 2, b][c as usize % 4])
            },
        );
        checks.add("select(a, b, c)", |item| {
            let [a, b, c] = values(item);
            of_type.wrap(if c != 0 { b } else { a })
        });
        checks.add("select(va, vb, vc).z", |item| {
            let [a, b, c] = values(item);
            of_type.wrap(if c >> (of_type.bits - 1) != 0 { b } else { a })
        });
        if of_type.class == Class::Signed {
            checks.add("any(va)", |item| (values(item)[0] < 0).into());
            checks.add("all(va.zz | vb.xz)", |item| (values(item)[0] < 0).into());
        }
        if of_type.bits < 64 {
            checks.add(format!("upsample(a, ({unsigned_name})b)"), |item| {
                let [a, b, _] = values(item);
                (a << of_type.bits | unsigned(of_type, b) as i128) as u64
            });
        }
        if of_type.bits == 32 {
            let product = |item| (values(item)[0] >> 8) * (values(item)[1] >> 8);
            checks.add("mul24(a >> 8, b >> 8)", move |item| {
                of_type.wrap(product(item))
            });
            checks.add("mad24(a >> 8, b >> 8, c)", move |item| {
                of_type.wrap(product(item) + values(item)[2])
            });
        }
        let setup = format!("{name}3 va = {{1, 0, a}}, vb = {{2, 0, b}}, vc = {{3, 0, c}};\n");
        checks.verify(line_for(&operands), &operands, &setup);
    }
}
