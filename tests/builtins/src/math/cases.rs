//! Each maths function with its reference and the error that docs/builtins.md allows it.

use std::f64::consts::PI;

use super::{Big, Case, Sample, check};

fn case(expression: &str, bound: f64, reference: impl Fn(&Sample) -> Big + 'static) -> Case {
    Case {
        expression: expression.into(),
        reference: Box::new(reference),
        bound,
        nvidia_bound: bound,
        range: [-4.0, 4.0],
        approximate: false,
        floor: 0.0,
    }
}

/// `name(x)`, which MPFR calls `known_as`.
fn renamed(name: &str, known_as: &'static str, bound: f64) -> Case {
    case(&format!("{name}(x)"), bound, move |s| {
        big(s.x).apply(known_as)
    })
}

fn unary(name: &'static str, bound: f64) -> Case {
    renamed(name, name, bound)
}

fn binary(name: &str, known_as: &'static str, bound: f64) -> Case {
    let reference = move |s: &Sample| big(s.x).combine(known_as, &big(s.y));
    case(&format!("{name}(x, y)"), bound, reference)
}

fn with_int(name: &str, known_as: &'static str, bound: f64) -> Case {
    let reference = move |s: &Sample| big(s.x).with_integer(known_as, s.n);
    case(&format!("{name}(x, n)"), bound, reference)
}

/// An expression whose result Rust can compute exactly.
fn exact(expression: &str, reference: fn(&Sample) -> f64) -> Case {
    let rounded = move |s: &Sample| s.of_type.real(s.of_type.nearest(reference(s)));
    case(expression, 0.0, move |s| big(rounded(s)))
}

fn big(value: f64) -> Big {
    Big::new(value)
}

impl Case {
    fn over(self, low: f64, high: f64) -> Self {
        Self {
            range: [low, high],
            ..self
        }
    }

    fn only_over(self, low: f64, high: f64) -> Self {
        Self {
            approximate: true,
            ..self.over(low, high)
        }
    }

    fn absolute_below(self, floor: f64) -> Self {
        Self { floor, ..self }
    }
}

#[test]
fn exponentials_and_logarithms() {
    check(&[
        Case {
            nvidia_bound: 2.5,
            ..unary("exp", 1.0).over(-750.0, 720.0)
        },
        renamed("OCML(exp)", "exp", 1.0).over(-110.0, 95.0),
        unary("exp2", 1.0).over(-1100.0, 1100.0),
        unary("exp10", 1.0).over(-330.0, 330.0),
        unary("expm1", 1.5),
        unary("log", 1.0).over(0.0, 3.0),
        unary("log2", 1.5).over(0.0, 3.0),
        unary("log10", 1.5).over(0.0, 3.0),
        unary("log1p", 1.5).over(-1.0, 3.0),
    ]);
}

fn length(components: &[f64]) -> Big {
    let add = |length: Big, &x: &f64| length.combine("hypot", &big(x));
    components.iter().fold(big(0.0), add)
}

#[test]
fn powers_and_roots() {
    check(&[
        binary("pow", "pow", 1.0).over(-10.0, 150.0),
        // MPFR's powr(NaN, 0) and powr(1, NaN) are 1.
        case("powr(x, y)", 1.0, |s| match s.x.is_nan() || s.y.is_nan() {
            true => big(f64::NAN),
            false => big(s.x).combine("powr", &big(s.y)),
        })
        .over(0.0, 30.0),
        with_int("pown", "pow_si", 1.0),
        with_int("rootn", "rootn_si", 1.0),
        unary("sqrt", 0.5),
        case("rsqrt(x)", 2.0, |s| big(1.0) / big(s.x).apply("sqrt")),
        unary("cbrt", 1.0),
        case("OCML(rcbrt)(x)", 1.5, |s| big(1.0) / big(s.x).apply("cbrt")),
        binary("hypot", "hypot", 1.5),
        case("OCML(rhypot)(x, y)", 1.5, |s| {
            big(1.0) / length(&[s.x, s.y])
        }),
        case("OCML(len3)(x, y, z)", 2.0, |s| length(&[s.x, s.y, s.z])),
        case("OCML(rlen4)(x, y, z, y)", 1.5, |s| {
            big(1.0) / length(&[s.x, s.y, s.z, s.y])
        }),
    ]);
}

#[test]
fn trigonometry() {
    check(&[
        unary("sin", 2.0).over(-2e6, 2e6),
        unary("cos", 2.0).over(-100.0, 100.0),
        unary("tan", 3.0).over(-100.0, 100.0),
        case("sincos(x, &r)", 2.0, |s| big(s.x).apply("sin")),
        case("sincos(x, &r), r", 2.0, |s| big(s.x).apply("cos")),
        unary("sinpi", 2.0),
        unary("cospi", 2.0),
        unary("tanpi", 3.5),
        unary("asin", 2.5).over(-1.0, 1.0),
        unary("acos", 1.5).over(-1.0, 1.0),
        unary("atan", 2.0),
        binary("atan2", "atan2", 2.0),
        unary("asinpi", 3.5).over(-1.0, 1.0),
        unary("acospi", 2.5).over(-1.0, 1.0),
        unary("atanpi", 2.5),
        binary("atan2pi", "atan2pi", 3.0),
    ]);
}

#[test]
fn hyperbolic_functions() {
    check(&[
        unary("sinh", 2.0),
        unary("cosh", 1.5),
        unary("tanh", 1.5),
        unary("asinh", 2.0),
        unary("acosh", 2.5).over(1.0, 3.0),
        unary("atanh", 2.5).over(-1.0, 1.0),
    ]);
}

fn erfcx(s: &Sample) -> Big {
    let square = || big(s.x).apply("sqr");
    if s.x < 1e4 {
        return square().apply("exp") * big(s.x).apply("erfc");
    }
    let series = big(1.0) - (big(0.5) - big(0.75) / square()) / square();
    series / big(s.x) / Big::pi().apply("sqrt")
}

/// The x at which erf, or erfc if `complement`, is `target`: Newton's method from near `guess`.
fn invert(complement: bool, target: f64, guess: f64) -> Big {
    let (name, slope, centre) = if complement {
        ("erfc", -2.0, 1.0)
    } else {
        ("erf", 2.0, 0.0)
    };
    if !(target > centre - 1.0 && target < centre + 1.0) {
        let end = target == centre - 1.0 || target == centre + 1.0;
        return big(if end {
            (target - centre) * slope * f64::INFINITY
        } else {
            f64::NAN
        });
    }
    if target == centre {
        return big(target - centre);
    }
    (0..3).fold(big(if guess.is_finite() { guess } else { 0.5 }), |x, _| {
        let growth = x.apply("sqr").apply("exp") * Big::pi().apply("sqrt");
        (big(target) - x.apply(name)) * growth / big(slope) + x
    })
}

#[test]
fn error_and_gamma_functions() {
    let root_2 = || big(2.0).apply("sqrt");
    check(&[
        unary("erf", 1.5),
        unary("erfc", 5.0).over(-3.0, 28.0),
        case("OCML(erfcx)(x)", 5.0, erfcx).over(-10.0, 28.0),
        case("OCML(normcdf)(x)", 5.0, move |s| {
            (big(-s.x) / root_2()).apply("erfc") / big(2.0)
        })
        .over(-15.0, 5.0),
        case("OCML(erfinv)(x)", 2.5, |s| invert(false, s.x, s.got)).over(-1.0, 1.0),
        case("OCML(erfcinv)(x)", 2.5, |s| invert(true, s.x, s.got)).over(0.0, 2.0),
        case("OCML(normcdfinv)(x)", 6.5, move |s| {
            big(0.0) - root_2() * invert(true, 2.0 * s.x, -s.got / 2f64.sqrt())
        })
        .over(0.0, 1.0),
        renamed("tgamma", "gamma", 10.0).over(-45.0, 45.0),
        case("lgamma(fabs(x))", 6.0, |s| big(s.x.abs()).lgamma().0),
        case("lgamma(x)", 5.0, |s| big(s.x).lgamma().0)
            .over(-30.0, 0.0)
            .absolute_below(16.0),
        exact("lgamma_r(x, &i), i", |s| {
            match s.x.is_nan() || s.x <= 0.0 && s.x == s.x.trunc() {
                true => 0.0,
                false => big(s.x).lgamma().1.into(),
            }
        }),
    ]);
}

/// The modified Bessel function of order `n`, from its series.
fn modified_bessel(n: u8, x: f64) -> Big {
    let (half, order) = (x.clamp(-800.0, 800.0) / 2.0, f64::from(n));
    let terms = (1..60 + 2 * half.abs() as u32).rev().map(f64::from);
    let sum = terms.fold(big(1.0), |sum, k| {
        big(1.0) + sum * big(half) * big(half) / big(k * (k + order))
    });
    if n == 0 { sum } else { sum * big(x) / big(2.0) }
}

#[test]
fn bessel_functions() {
    let mut cases = vec![
        case("OCML(i0)(x)", 6.0, |s| modified_bessel(0, s.x)).over(-20.0, 20.0),
        case("OCML(i1)(x)", 6.0, |s| modified_bessel(1, s.x)).over(-20.0, 20.0),
    ];
    for name in ["j0", "j1", "y0", "y1"] {
        let near = format!("OCML({name})(fmod(x, 8))");
        cases.push(case(&near, 7.0, move |s| big(s.x % 8.0).apply(name)).over(0.0, 8.0));
    }
    // MPFR is very slow for negative orders, and for operands in the hundreds.
    for (call, name, order, bound) in [
        ("OCML(j0)(", "jn", 0, 7.0),
        ("OCML(y1)(", "yn", 1, 7.0),
        ("-OCML(jn)(-3, ", "jn", 3, 16.0),
        ("OCML(jn)(25, ", "jn", 25, 16.0),
        ("OCML(yn)(5, ", "yn", 5, 16.0),
    ] {
        let reference = move |s: &Sample| big(s.x % 32.0).of_order(name, order);
        let far = case(&format!("{call}fmod(x, 32))"), bound, reference);
        cases.push(far.over(-8.0, 32.0).absolute_below(1.0));
    }
    let decaying = |s: &Sample| big(s.x % 8.0).of_order("jn", 9);
    cases.push(case("OCML(jn)(9, fmod(x, 8))", 16.0, decaying).over(0.0, 8.0));
    check(&cases);
}

/// floor(log2 |x|), for x that is finite and not zero.
fn exponent(x: f64) -> Option<i64> {
    (x.is_finite() && x != 0.0).then(|| big(x).exponent())
}

fn next_after(s: &Sample) -> f64 {
    let word = s.of_type.nearest(s.x);
    match s.y.partial_cmp(&s.x) {
        None => f64::NAN,
        Some(std::cmp::Ordering::Equal) => s.y,
        _ if s.x == 0.0 => s.of_type.real(1).copysign(s.y),
        Some(order) if order.is_gt() == (s.x > 0.0) => s.of_type.real(word + 1),
        _ => s.of_type.real(word - 1),
    }
}

#[test]
fn parts_and_remainders() {
    check(&[
        with_int("ldexp", "mul_2si", 0.5),
        exact("frexp(x, &i)", |s| {
            big(s.x)
                .with_integer("mul_2si", exponent(s.x).map_or(0, |e| -e - 1))
                .to_f64()
        }),
        exact("frexp(x, &i), i", |s| {
            exponent(s.x).map_or(0.0, |e| e as f64 + 1.0)
        }),
        exact("ilogb(x)", |s| {
            let special = if s.x == 0.0 { i32::MIN } else { i32::MAX };
            exponent(s.x).unwrap_or(special.into()) as f64
        }),
        exact("logb(x)", |s| {
            exponent(s.x).map_or(s.x.abs().ln(), |e| e as f64)
        }),
        exact("modf(x, &r)", |s| {
            if s.x.is_infinite() { 0.0 } else { s.x.fract() }.copysign(s.x)
        }),
        exact("modf(x, &r), r", |s| s.x.trunc()),
        exact("fract(x, &r)", |s| match s.x == 0.0 || s.x.is_infinite() {
            true => 0f64.copysign(s.x),
            false => (s.x - s.x.floor()).clamp(0.0, s.of_type.real(s.of_type.nearest(1.0) - 1)),
        }),
        exact("fract(x, &r), r", |s| s.x.floor()),
        exact("nextafter(x, y)", next_after),
        binary("fmod", "fmod", 0.0),
        binary("remainder", "remainder", 0.0),
        exact("remquo(x, y, &i), i", |s| {
            (big(s.x).quotient_bits(&big(s.y)) % 128) as f64
        }),
    ]);
}

/// `x` if its magnitude is on the given side of `y`'s, `y` if on the other, and otherwise `tie`.
fn by_magnitude(s: &Sample, side: std::cmp::Ordering, tie: f64) -> f64 {
    match s.x.abs().partial_cmp(&s.y.abs()) {
        Some(order) if order == side => s.x + 0.0,
        Some(order) if order == side.reverse() => s.y + 0.0,
        _ => tie + 0.0,
    }
}

/// Adding zero hides the sign of a zero where OpenCL leaves it open.
#[test]
fn rounding_and_arithmetic() {
    use std::cmp::Ordering::{Greater, Less};
    check(&[
        exact("ceil(x)", |s| s.x.ceil()),
        exact("floor(x)", |s| s.x.floor()),
        exact("trunc(x)", |s| s.x.trunc()),
        exact("round(x)", |s| s.x.round()),
        exact("rint(x)", |s| s.x.round_ties_even()),
        exact("fabs(x)", |s| s.x.abs()),
        exact("copysign(x, y)", |s| s.x.copysign(s.y)),
        exact("fmax(x, y) + 0", |s| s.x.max(s.y) + 0.0),
        exact("fmin(x, y) + 0", |s| s.x.min(s.y) + 0.0),
        exact("maxmag(x, y) + 0", |s| {
            by_magnitude(s, Greater, s.x.max(s.y))
        }),
        exact("minmag(x, y) + 0", |s| by_magnitude(s, Less, s.x.min(s.y))),
        exact("isnan(x) ? sign(x) + 0 : sign(x)", |s| match s.x {
            0.0 => s.x,
            x if x.is_nan() => 0.0,
            x => x.signum(),
        }),
        binary("fdim", "dim", 0.5),
        case("x / y", 0.5, |s| big(s.x) / big(s.y)),
        case("fma(x, y, z)", 0.5, |s| big(s.x) * big(s.y) + big(s.z)),
        case("degrees(x)", 2.0, |s| big(s.x) * big(180.0) / Big::pi()),
        case("radians(x)", 2.0, |s| big(s.x) / big(180.0) * Big::pi()),
    ]);
}

#[test]
fn native_functions() {
    check(&[
        renamed("native_sin", "sin", 8.0)
            .only_over(-PI, PI)
            .absolute_below(1.0),
        renamed("native_cos", "cos", 8.0)
            .only_over(-PI, PI)
            .absolute_below(1.0),
        renamed("native_tan", "tan", 32.0)
            .only_over(-1.0, 1.0)
            .absolute_below(1.0),
        renamed("native_exp2", "exp2", 3.0).only_over(-120.0, 120.0),
        renamed("native_exp", "exp", 16.0).only_over(-10.0, 10.0),
        renamed("native_exp10", "exp10", 16.0).only_over(-4.0, 4.0),
        renamed("native_log2", "log2", 3.0)
            .only_over(0.0, 9.0)
            .absolute_below(1.0),
        renamed("native_log", "log", 4.0)
            .only_over(0.0, 9.0)
            .absolute_below(1.0),
        renamed("native_log10", "log10", 4.0)
            .only_over(0.0, 9.0)
            .absolute_below(1.0),
        renamed("native_sqrt", "sqrt", 2.0).only_over(0.0, 9.0),
        renamed("native_rsqrt", "rec_sqrt", 2.5).only_over(0.0, 9.0),
        case("native_recip(x)", 1.0, |s| big(1.0) / big(s.x)).only_over(-9.0, 9.0),
        binary("native_divide", "div", 2.5).only_over(-9.0, 9.0),
        binary("native_powr", "pow", 32.0).only_over(0.5, 4.0),
    ]);
}

#[test]
fn half_precision_functions() {
    const BOUND: f64 = 8192.0;
    let names = [
        ("sin", 65536.0),
        ("cos", 65536.0),
        ("tan", 65536.0),
        ("exp", 88.0),
        ("exp2", 127.0),
        ("exp10", 38.0),
        ("log", 2.0),
        ("log2", 2.0),
        ("log10", 2.0),
        ("sqrt", 9.0),
    ];
    let half = |(name, end)| renamed(&format!("half_{name}"), name, BOUND).only_over(0.0, end);
    check(&names.map(half));
    check(&[
        renamed("half_rsqrt", "rec_sqrt", BOUND).only_over(0.0, 9.0),
        case("half_recip(x)", BOUND, |s| big(1.0) / big(s.x)).only_over(-9.0, 9.0),
        binary("half_divide", "div", BOUND).only_over(-9.0, 9.0),
        binary("half_powr", "pow", BOUND).only_over(0.0, 20.0),
    ]);
}
