//! Floating-point arithmetic that the host lacks, or defines otherwise.

use std::f64::consts::TAU;

/// Defines the functions of one precision. Division scales by 2 to the `$shift`.
macro_rules! precision {
    ($module:ident, $float:ty, $bits:ty, $signed:ty, $shift:literal) => {
        pub mod $module {
            type Float = $float;
            const FRACTION: u32 = Float::MANTISSA_DIGITS - 1;
            const BIAS: i32 = Float::MAX_EXP - 1;
            const QUIET: $bits = 1 << (FRACTION - 1);
            const TINY: Float = Float::MIN_POSITIVE;

            /// The biased exponent.
            #[inline(always)]
            pub fn exponent(a: Float) -> i32 {
                (a.abs().to_bits() >> FRACTION) as i32
            }

            #[inline(always)]
            fn power(exponent: i32) -> Float {
                Float::from_bits(((exponent + BIAS) as $bits) << FRACTION)
            }

            #[inline(always)]
            fn quiet(a: Float) -> Float {
                Float::from_bits(a.to_bits() | QUIET)
            }

            #[inline(always)]
            pub fn flush(a: Float) -> Float {
                if a.abs() < TINY {
                    Float::copysign(0.0, a)
                } else {
                    a
                }
            }

            /// Orders numbers, with -0 below +0.
            #[inline(always)]
            fn rank(a: Float) -> $signed {
                let bits = a.to_bits() as $signed;
                if bits < 0 {
                    bits ^ <$signed>::MAX
                } else {
                    bits
                }
            }

            #[inline(always)]
            fn choose(a: Float, b: Float, first: bool, ieee: bool) -> Float {
                let signals = |x: Float| ieee & x.is_nan() & (x.to_bits() & QUIET == 0);
                let chosen = if b.is_nan() | first & !a.is_nan() {
                    a
                } else {
                    b
                };
                let chosen = if signals(b) { quiet(b) } else { chosen };
                if signals(a) { quiet(a) } else { chosen }
            }

            #[inline(always)]
            pub fn min(a: Float, b: Float, ieee: bool) -> Float {
                choose(a, b, rank(a) < rank(b), ieee)
            }

            #[inline(always)]
            pub fn max(a: Float, b: Float, ieee: bool) -> Float {
                choose(a, b, rank(a) > rank(b), ieee)
            }

            #[inline(always)]
            pub fn saturate(a: Float, clamps_nan: bool) -> Float {
                let keeps = (a > 0.0) | a.is_nan() & !clamps_nan;
                if a > 1.0 {
                    1.0
                } else if keeps {
                    a
                } else {
                    0.0
                }
            }

            #[inline(always)]
            pub fn fract(a: Float, below_one: Float) -> Float {
                let fraction = a - a.floor();
                if fraction > below_one {
                    below_one
                } else {
                    fraction
                }
            }

            #[inline(always)]
            pub fn frexp(a: Float) -> (Float, i32) {
                let shift = if a.abs() < TINY { $shift } else { 0 };
                let normal = a * power(shift);
                let fraction = normal.to_bits() & (2 * QUIET - 1) | Float::to_bits(0.5);
                let parts = (
                    Float::from_bits(fraction).copysign(a),
                    exponent(normal) - shift - BIAS + 1,
                );
                if a.is_finite() & (a != 0.0) {
                    parts
                } else {
                    (a, 0)
                }
            }

            /// Only the second product rounds.
            #[inline(always)]
            pub fn ldexp(a: Float, by: i32) -> Float {
                let (fraction, exponent) = frexp(a);
                let total = exponent
                    .saturating_add(by)
                    .clamp(-BIAS - $shift, BIAS + $shift);
                fraction * power(total / 2) * power(total - total / 2)
            }

            /// Scales `a`, which is one of the other two, so that no step of a division leaves the
            /// normal range. The flag says that only one of them was scaled.
            #[inline(always)]
            pub fn div_scale(a: Float, divisor: Float, dividend: Float) -> (Float, bool) {
                let (up, down) = (a * power($shift), a * power(-$shift));
                let only =
                    |which: Float, scaled: Float| (if a == which { scaled } else { a }, true);
                let huge_divisor = divisor.abs() > 1.0 / TINY;
                let tiny_quotient = (dividend / divisor).abs() < TINY;
                if divisor == 0.0 || dividend == 0.0 {
                    (Float::NAN, false)
                } else if exponent(dividend) - exponent(divisor) >= (BIAS + 1) / 4 * 3 {
                    only(divisor, up)
                } else if divisor.abs() < TINY {
                    (up, false)
                } else if huge_divisor && tiny_quotient {
                    only(divisor, down)
                } else if huge_divisor {
                    (down, false)
                } else if tiny_quotient {
                    only(dividend, up)
                } else if exponent(dividend) <= Float::MANTISSA_DIGITS as i32 {
                    (up, false)
                } else {
                    (a, false)
                }
            }

            /// Corrects the quotient `c` by `a * b`, undoes the scaling, and rounds once.
            #[inline(always)]
            pub fn div_fmas(a: Float, b: Float, c: Float, scaled: bool) -> Float {
                let sum = a.mul_add(b, c);
                if !scaled {
                    return sum;
                } else if exponent(c) > BIAS {
                    return sum * power($shift);
                }
                // The sum may have been rounded to halfway between two subnormal results.
                let missed = sum - sum * power(-$shift) * power($shift);
                let tie = missed.abs() == power($shift - BIAS - FRACTION as i32);
                let lost = a.mul_add(b, c - sum);
                let nudged = if lost > 0.0 {
                    sum.next_up()
                } else {
                    sum.next_down()
                };
                (if tie && lost != 0.0 { nudged } else { sum }) * power(-$shift)
            }

            #[inline(always)]
            pub fn div_fixup(quotient: Float, divisor: Float, dividend: Float) -> Float {
                let sign = Float::from_bits(divisor.to_bits() ^ dividend.to_bits());
                let infinite = (divisor == 0.0) | dividend.is_infinite();
                let zero = (dividend == 0.0) | divisor.is_infinite();
                let underflows = exponent(dividend) - exponent(divisor) < -BIAS - FRACTION as i32;
                if dividend.is_nan() {
                    quiet(dividend)
                } else if divisor.is_nan() {
                    quiet(divisor)
                } else if infinite & zero {
                    -quiet(Float::INFINITY)
                } else if zero | underflows & !infinite {
                    Float::copysign(0.0, sign)
                } else if infinite | !quotient.is_finite() {
                    Float::INFINITY.copysign(sign)
                } else {
                    quotient.copysign(sign)
                }
            }
        }
    };
}
precision!(single, f32, u32, i32, 64);
precision!(double, f64, u64, i64, 128);

pub mod half {
    use std::arch::x86_64::*;

    #[inline]
    #[target_feature(enable = "f16c")]
    pub fn widen(a: u16) -> f32 {
        _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(a.into())))
    }

    /// Rounds as the host is set to.
    #[inline]
    #[target_feature(enable = "f16c")]
    pub fn narrow(a: f32) -> u16 {
        _mm_cvtsi128_si32(_mm_cvtps_ph::<_MM_FROUND_CUR_DIRECTION>(_mm_set_ss(a))) as u16
    }

    #[inline]
    #[target_feature(enable = "f16c")]
    pub fn truncate(a: f32) -> u16 {
        _mm_cvtsi128_si32(_mm_cvtps_ph::<_MM_FROUND_TO_ZERO>(_mm_set_ss(a))) as u16
    }

    #[inline(always)]
    pub fn flush(a: u16) -> u16 {
        if a & 0x7c00 == 0 { a & 0x8000 } else { a }
    }

    /// An inexact result is made odd, so that narrowing it rounds as the exact one would.
    #[inline(always)]
    pub fn fma(a: f32, b: f32, c: f32) -> f32 {
        let exact = f64::from(a).mul_add(b.into(), c.into());
        let near = exact as f32;
        let error = f64::from(near).abs() - exact.abs();
        f32::from_bits((near.to_bits() - u32::from(error > 0.0)) | u32::from(error.abs() > 0.0))
    }

    #[inline(always)]
    pub fn from_brain(a: u16) -> f32 {
        f32::from_bits(u32::from(a) << 16)
    }

    #[inline(always)]
    pub fn to_brain(a: f32) -> u16 {
        let bits = a.to_bits();
        let increment = if a.is_nan() {
            0
        } else {
            0x7fff + (bits >> 16 & 1)
        };
        ((bits + increment) >> 16) as u16
    }
}

/// The sine of so many full turns.
pub fn turn_sine(turns: f32) -> f32 {
    let rest = f64::from(turns - turns.round());
    let folded = rest.abs().min(0.5 - rest.abs()).copysign(rest);
    if turns == 0.0 {
        turns
    } else {
        (folded * TAU).sin() as f32
    }
}

pub fn turn_cosine(turns: f32) -> f32 {
    ((0.25 - f64::from(turns - turns.round()).abs()) * TAU).sin() as f32
}

/// The first 1201 bits of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b0000,
];

/// 53 bits of 2/π for reducing `a`: those that give whole turns are skipped, and `part` times 53 more.
pub fn trig_preop(a: f64, part: u32) -> f64 {
    let exponent = double::exponent(a);
    let skipped = (part & 31) as i32 * 53 + (exponent - 1077).max(0);
    let word = |at: i32| u128::from(*TWO_OVER_PI.get(at as usize).unwrap_or(&0));
    let window = word(skipped / 64) << 64 | word(skipped / 64 + 1);
    let bits = (window << (skipped % 64) >> 75) as u64;
    double::ldexp(
        bits as f64,
        if exponent >= 1968 { 128 } else { 0 } - 53 - skipped,
    )
}
