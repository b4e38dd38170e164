//! Comparisons and classifications: 1 for true from a scalar, and all bits set from a vector.

use crate::kernels::{Checks, line_for};
use crate::samples::operands;
use crate::types::REALS;

/// The third operand is the type's least normal number.
type Reference = fn(f64, f64, f64) -> bool;

const RELATIONS: [(&str, Reference); 14] = [
    ("isequal(x, y)", |x, y, _| x == y),
    ("isnotequal(x, y)", |x, y, _| x != y),
    ("isgreater(x, y)", |x, y, _| x > y),
    ("isgreaterequal(x, y)", |x, y, _| x >= y),
    ("isless(x, y)", |x, y, _| x < y),
    ("islessequal(x, y)", |x, y, _| x <= y),
    ("islessgreater(x, y)", |x, y, _| {
        x.partial_cmp(&y).is_some_and(|order| order.is_ne())
    }),
    ("isordered(x, y)", |x, y, _| x.partial_cmp(&y).is_some()),
    ("isunordered(x, y)", |x, y, _| x.partial_cmp(&y).is_none()),
    ("isfinite(x)", |x, _, _| x.is_finite()),
    ("isinf(x)", |x, _, _| x.is_infinite()),
    ("isnan(x)", |x, _, _| x.is_nan()),
    ("isnormal(x)", |x, _, least| {
        x.is_finite() && x.abs() >= least
    }),
    ("signbit(x)", |x, _, _| x.is_sign_negative()),
];

#[test]
fn relational_functions() {
    for of_type in REALS {
        let operands = operands(&["x", "y"], of_type);
        let value = |operand: usize, item: usize| of_type.real(operands[operand].values[item]);
        let least = 2f64.powi(1 - of_type.precision().1);
        let mut checks = Checks::default();
        for (call, reference) in RELATIONS {
            let holds = move |item| u64::from(reference(value(0, item), value(1, item), least));
            checks.add(call, holds);
            let vector = call.replace("(x", "(vx").replace(" y", " vy") + ".w";
            checks.add(vector, move |item| holds(item).wrapping_neg());
        }
        checks.add("isnan(nan(as_uint((float)x)))", |_| 1);
        let setup = format!(
            "{}4 vx = {{y, 0, 1, x}}, vy = {{x, 0, 2, y}};\n",
            of_type.name
        );
        checks.verify(line_for(&operands), &operands, &setup);
    }
}
