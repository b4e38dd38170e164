/* Exponentials. */
#define SOURCE "math/exp.cl"
#include "math/real.h"
#include "math/exp.h"

real OCML(exp)(real x) {
    if (UNLIKELY(!(ABS(x) < BY_PRECISION(86.0f, 700.0)))) return exp_in_range(within(x, EXP_LIMIT), 0);
    /* The result is a normal number, so n can be added to its exponent. */
    real rounded = FMA(x, LOG2_E, ROUNDER), n = rounded - ROUNDER, r = FMA(n, -LN2_REST, FMA(n, -LN2, x));
    return as_real(as_word(exp_near_zero(r)) + (as_word(rounded) << FRACTION_BITS));
}

/* OpenCL allows more error than HIP, so a device may replace this one alone. */
BUILTIN real exp(real x) { return OCML(exp)(x); }

BUILTIN real exp2(real x) {
    x = within(x, BY_PRECISION(151.0f, 1076.0));
    real rounded = x + EXPONENT_ROUNDER, r = x - (rounded - EXPONENT_ROUNDER);
    return times_power_of_two(FMA(POLYNOMIAL(r, EXP2_TERMS), r, 1), rounded);
}

BUILTIN real exp10(real x) {
    x = within(x, BY_PRECISION(46.0f, 325.0));
    real rounded = FMA(x, M_LN10 / M_LN2, EXPONENT_ROUNDER), n = rounded - EXPONENT_ROUNDER;
    real r = FMA(n, -LOG10_2_REST, FMA(n, -LOG10_2, x));
    return times_power_of_two(FMA(POLYNOMIAL(r, EXP10_TERMS), r, 1), rounded);
}

/* 2^n (e^r - 1) + (2^n - 1), formed at half the size so that 2^n does not overflow before the result. */
BUILTIN real expm1(real x) {
    real limited = at_most(at_least(x, REAL(-40)), BY_PRECISION(89.0f, 710.0));
    real rounded = FMA(limited, LOG2_E, ROUNDER + BIAS - 1), n = rounded - (ROUNDER + BIAS - 1);
    real r = FMA(n, -LN2, limited), r_rest = n * -LN2_REST, sum = r + r_rest;
    real curve = FMA(sum * sum, POLYNOMIAL(sum, EXPM1_TERMS), r_rest);
    real scale = as_real(as_word(rounded) << FRACTION_BITS);
    real result = 2 * FMA(scale, curve, FMA(scale, r, scale - REAL(0.5)));
    return ABS(x) < EPSILON / 4 ? x : result;
}
