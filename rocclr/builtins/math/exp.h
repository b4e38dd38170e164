/* e^x as 2^n e^r, for the functions built on it. */

/* Beyond this, e^x is zero or overflows, even when halved. */
#define EXP_LIMIT BY_PRECISION(105.0f, 747.0)

INLINE real exp_near_zero(real r) { return FMA(FMA(POLYNOMIAL(r, EXP_TERMS), r, 1), r, 1); }

/* 2^n e^r, for n in the form that `times_power_of_two` takes. */
INLINE real exp_of_parts(real rounded, real r) { return times_power_of_two(exp_near_zero(r), rounded); }

/* 2^shift e^x, for |x| <= EXP_LIMIT. */
INLINE real exp_in_range(real x, int shift) {
    real rounded = FMA(x, LOG2_E, EXPONENT_ROUNDER + shift), n = rounded - (EXPONENT_ROUNDER + shift);
    return exp_of_parts(rounded, FMA(n, -LN2_REST, FMA(n, -LN2, x)));
}

INLINE real exp_wide(Wide x) {
    real high = within(x.high, EXP_LIMIT), low = ABS(x.high) < EXP_LIMIT ? x.low : 0;
    real rounded = FMA(high, LOG2_E, EXPONENT_ROUNDER), n = rounded - EXPONENT_ROUNDER;
    return exp_of_parts(rounded, FMA(n, -LN2, high) + FMA(n, -LN2_REST, low));
}
