//! `convert_T`, from and to every type, with every rounding and with saturation.

use crate::kernels::{Checks, line_for};
use crate::samples::operands;
use crate::types::{self, Class, DOUBLE, HALF, Rounding, Type};

/// `value` with only as many leading digits as `to` holds.
fn round_integer(value: i128, to: Type, rounding: Rounding) -> f64 {
    let length = 128 - value.unsigned_abs().leading_zeros() as i32;
    let unit = 1 << (length - to.precision().0).max(0);
    // An even number of units changes no rounding, and what is left fits a double.
    let rest = value % (2 * unit);
    let units = rounding.to_integer(rest as f64 / unit as f64);
    (value - rest + units as i128 * unit) as f64
}

fn convert(word: u64, from: Type, to: Type, rounding: Rounding, saturate: bool) -> Option<u64> {
    let (integer, real) = (from.integer(word), from.real(word));
    match (from.class, to.class) {
        (Class::Real, Class::Real) if real.is_nan() => None,
        (Class::Real, _) if to == DOUBLE => Some(to.nearest(real)),
        (Class::Real, Class::Real) => Some(to.nearest(rounding.to_format(real, to.precision()))),
        (Class::Real, _) => {
            let rounded = rounding.to_integer(real) as i128;
            let fits = !real.is_nan() && to.integer(to.wrap(rounded)) == rounded;
            (saturate || fits).then(|| to.saturate(rounded))
        }
        (_, Class::Real) if to == HALF => {
            Some(to.nearest(rounding.to_format(integer as f64, to.precision())))
        }
        (_, Class::Real) => Some(to.nearest(round_integer(integer, to, rounding))),
        _ if saturate => Some(to.saturate(integer)),
        _ => Some(to.wrap(integer)),
    }
}

fn check(from: Type) {
    let operands = operands(&["x"], from);
    let values = &operands[0].values;
    let mut checks = Checks::default();
    for to in types::all() {
        let (default, saturations) = match to.class {
            Class::Real => (Rounding::Nearest, &[""][..]),
            _ => (Rounding::Zero, &["", "_sat"][..]),
        };
        for (suffix, rounding) in Rounding::suffixes(default) {
            for saturation in saturations {
                let saturate = !saturation.is_empty();
                let expected = move |item| convert(values[item], from, to, rounding, saturate);
                let (name, source) = (to.name, from.name);
                checks.add_partial(format!("convert_{name}{saturation}{suffix}(x)"), expected);
                // Compiling is the cost of this test, so one rounding stands for all in vectors.
                if suffix == "_rtn" {
                    let vector = format!("convert_{name}2{saturation}_rtn(({source}2)(1, x)).y");
                    checks.add_partial(vector, expected);
                }
            }
        }
    }
    checks.verify(line_for(&operands), &operands, "");
}

#[test]
fn from_integers() {
    types::INTEGERS.into_iter().for_each(check);
}

#[test]
fn from_reals() {
    types::REALS.into_iter().for_each(check);
}
