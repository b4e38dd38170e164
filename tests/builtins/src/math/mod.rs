//! Measures the error of each maths function in units in the last place (ULP).
//!
//! With `--nocapture` the tests print what they measure. `CLR_TEST_SAMPLES` sets the number of random
//! operands for each function.

mod cases;
mod mpfr;
mod vectors;

use rocclr::{Device, DeviceKind};

use crate::kernels::{Checks, Operand, devices, evaluate_in, line, line_for};
use crate::samples::{Random, operands_from};
use crate::types::{DOUBLE, FLOAT, HALF, INT, REALS, Type};
use mpfr::Big;

/// The greatest error of any function of halves.
const HALF_BOUND: f64 = 0.51;

/// The operands of an expression for one work-item, and the value that the device gave it.
#[derive(Debug)]
struct Sample {
    x: f64,
    y: f64,
    z: f64,
    n: i64,
    got: f64,
    of_type: Type,
}

/// An expression in `x`, `y`, `z` and the int `n`, which may use `r` and `i` for second results.
struct Case {
    expression: String,
    reference: Box<dyn Fn(&Sample) -> Big>,
    /// The greatest error allowed.
    bound: f64,
    /// The same for float on an NVIDIA GPU.
    nvidia_bound: f64,
    /// Half of the random operands are from here.
    range: [f64; 2],
    /// All operands are from `range`, and only float is checked.
    approximate: bool,
    /// The ULP of a smaller result counts as that of this number.
    floor: f64,
}

impl Case {
    fn operands(&self, of_type: Type) -> Vec<Operand> {
        let words: Vec<_> = self
            .expression
            .split(|c: char| !c.is_alphanumeric())
            .collect();
        let mut declared = vec![("x", of_type), ("y", of_type), ("z", of_type), ("n", INT)];
        declared.retain(|(name, _)| words.contains(name));
        let count = std::env::var("CLR_TEST_SAMPLES").map_or(2000, |count| {
            count.parse().expect("CLR_TEST_SAMPLES is a number")
        });
        let draw = |random: &mut Random, of_type: Type| match random.word() % 2 {
            0 if !self.approximate => random.any(of_type),
            _ if of_type == INT => random.between([-40.0, 40.0]) as i64 as u64,
            _ => of_type.nearest(random.between(self.range)),
        };
        let mut operands = operands_from(&declared, count, draw);
        if self.approximate {
            for operand in &mut operands {
                operand
                    .values
                    .drain(..operand.values.len() - count / 64 * 64);
            }
        }
        operands
    }

    /// The error of `sample.got`, which is infinite for the wrong sign or a wrong special value.
    fn error(&self, sample: &Sample) -> f64 {
        let exact = (self.reference)(sample);
        let (got, rounded) = (sample.got, exact.to_f64());
        let (digits, greatest) = sample.of_type.precision();
        let unit = |exponent: i64| exponent.max((1 - greatest).into()) + 1 - i64::from(digits);
        let in_units = |unit| (Big::new(got) - exact.apply("set")).with_integer("mul_2si", unit);
        let verdict = |right| if right { 0.0 } else { f64::INFINITY };
        let same = sample.of_type.nearest(rounded) == sample.of_type.nearest(got);
        let zero = exact.with_integer("mul_2si", 1 << 20).to_f64() == 0.0;
        if rounded.is_nan() || got.is_nan() {
            verdict(rounded.is_nan() && got.is_nan())
        } else if rounded.is_infinite() || got.is_infinite() {
            // Within the bound, a result next to overflow may fall on either side.
            let largest = sample
                .of_type
                .real(sample.of_type.nearest(f64::INFINITY) - 1);
            let ratio = |x: f64| x.clamp(-largest, largest) / largest;
            let distance = (ratio(got) - ratio(rounded)).abs() * 2f64.powi(digits);
            let finite = exact.exponent() <= i64::from(greatest) + 1 && exact.exponent() > 0;
            if finite && !same {
                distance + 1.0
            } else {
                verdict(same)
            }
        } else if rounded.abs() < self.floor {
            in_units(-unit(self.floor.log2() as i64)).to_f64().abs()
        } else if zero || got.is_sign_negative() != rounded.is_sign_negative() {
            verdict(same)
        } else {
            in_units(-unit(exact.exponent())).to_f64().abs()
        }
    }

    /// The greatest error on `device`, and where it is.
    fn measure(&self, device: &'static Device, of_type: Type) -> (f64, Sample) {
        let operands = self.operands(of_type);
        let (real, width) = (of_type.name, of_type.bits);
        let setup = format!(
            "{real} r; int i; typedef {real} real;
            #define OCML(name) __ocml_##name##_f{width}
            real OCML(exp)(real), OCML(rcbrt)(real), OCML(erfcx)(real), OCML(erfinv)(real), OCML(erfcinv)(real),
                OCML(normcdf)(real), OCML(normcdfinv)(real), OCML(rhypot)(real, real),
                OCML(len3)(real, real, real), OCML(rlen4)(real, real, real, real),
                OCML(j0)(real), OCML(j1)(real), OCML(jn)(int, real), OCML(i0)(real),
                OCML(y0)(real), OCML(y1)(real), OCML(yn)(int, real), OCML(i1)(real);\n"
        );
        let expression = [format!("(real)({})", self.expression)];
        let results = evaluate_in(device, line_for(&operands), &operands, &setup, &expression);
        let samples = results[0].iter().enumerate().map(|(item, &got)| {
            let word = |name| {
                let operand = operands.iter().find(|operand| operand.name == name);
                operand.map_or(0, |operand| operand.values[item])
            };
            let [x, y, z, got] = [word("x"), word("y"), word("z"), got].map(|w| of_type.real(w));
            let n = word("n") as i64;
            Sample {
                x,
                y,
                z,
                n,
                got,
                of_type,
            }
        });
        let errors = samples.map(|sample| (self.error(&sample), sample));
        errors
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there are samples")
    }
}

fn check(cases: &[Case]) {
    let mut failures = Vec::new();
    for device in devices() {
        for case in cases {
            let mut line = format!("{device:?}: {:<44}", case.expression);
            for of_type in REALS {
                let lacks_half = case.expression.contains("OCML");
                if case.approximate && of_type != FLOAT || lacks_half && of_type == HALF {
                    continue;
                }
                let (error, sample) = case.measure(device, of_type);
                line += &format!(" {} {error:<7.2}", of_type.name);
                let bound = if of_type == HALF {
                    HALF_BOUND.min(case.bound)
                } else if of_type == FLOAT && device.info().kind == DeviceKind::Cuda {
                    case.nvidia_bound
                } else {
                    case.bound
                };
                if error > bound {
                    let expression = &case.expression;
                    failures.push(format!(
                        "{device:?}: {expression} is {error} ULP off: {sample:?}"
                    ));
                }
            }
            println!("{line}");
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Programs convert such results to integers, so nearly right would be wrong by one.
#[test]
fn whole_results_are_exact() {
    for of_type in [FLOAT, DOUBLE] {
        let mut checks = Checks::default();
        let mut add = |expression, expected: fn(f64) -> f64| {
            checks.add(expression, move |item| {
                of_type.nearest(expected((item % 11) as f64))
            });
        };
        add("pow(10 + zero, x)", |x| 10f64.powi(x as i32));
        add("pow(x, 7 + zero)", |x| x.powi(7));
        add("exp10(x)", |x| 10f64.powi(x as i32));
        add("log10(exp10(x))", |x| x);
        add("log2(exp2(x))", |x| x);
        add("cbrt(x * x * x)", |x| x);
        add("hypot(3 * x, 4 * x)", |x| 5.0 * x);
        add("tgamma(x + 1)", |x| (1..=x as u32).product::<u32>().into());
        add("cos(zero) + cosh(zero) + erfc(zero) + exp(zero)", |_| 4.0);
        add(
            "acospi(zero - 1) + asinpi(zero + 1) + atanpi(zero + 1)",
            |_| 1.75,
        );
        let setup = format!("{} x = item % 11, zero = x * 0;\n", of_type.name);
        checks.verify(line(1, 11), &[], &setup);
    }
}
