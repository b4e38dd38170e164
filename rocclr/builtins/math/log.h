/* ln(x) as e ln(2) + ln(1 + f), for the functions built on it. */

#define Split BY_PRECISION(SplitFloat, SplitDouble)

/* The number 2^e (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
typedef struct {
    real e, f;
} Split;

/* Carries into the exponent exactly when the significand is sqrt(2) or more. */
#define SPLIT_CARRY (as_word(REAL(1)) - as_word(REAL(M_SQRT1_2)))

/* The exponent field of `bits`, less `bias`. Not every CPU converts 64-bit integers in SIMD registers. */
INLINE real exponent_field(word bits, real bias) {
    return as_real(bits >> FRACTION_BITS | as_word(1 / EPSILON)) - (1 / EPSILON + bias);
}

/* For finite x > 0. */
INLINE Split split(real x) {
    bool subnormal = x < LEAST_NORMAL;
    word bits = as_word(subnormal ? x / EPSILON : x) + SPLIT_CARRY;
    return (Split){exponent_field(bits, subnormal ? REAL(BIAS + FRACTION_BITS) : REAL(BIAS)),
                   as_real((bits & FRACTION_MASK) + as_word(REAL(M_SQRT1_2))) - 1};
}

/* 1 + x, for finite x > -1, without the error of rounding that sum. */
INLINE Split split_successor(real x) {
    word bits = as_word(1 + x) + SPLIT_CARRY;
    /* 2^-e itself may be subnormal. */
    real scale_by_4 = as_real(as_word(REAL(4)) + as_word(REAL(1)) - (bits & ~FRACTION_MASK));
    return (Split){exponent_field(bits, REAL(BIAS)), FMA(x / 4, scale_by_4, FMA(scale_by_4, 0.25, -1))};
}

/* ln(1 + f) - f + addend. */
INLINE real log_curve(real f, real addend) {
#if BY_PRECISION(1, 0)
    return FMA(f * f, POLYNOMIAL(f, LOG_TERMS), addend);
#else
    /* A polynomial in f would need three times the terms. 2s = f - f^2/2 + s f^2/2. */
    real s = f / (2 + f), half_square = f * (f / 2);
    return FMA(s, FMA(s * s, POLYNOMIAL(s * s, LOG_TERMS), half_square), addend) - half_square;
#endif
}

/* ln(2) with so few bits that its product with any exponent is exact. */
#define LN2_SHORT BY_PRECISION(0x1.62e4p-1f, 0x1.62e42fefa38p-1)
#define LN2_SHORT_REST BY_PRECISION(0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45)

INLINE real log_of(Split x) { return FMA(x.e, LN2_SHORT, x.f + log_curve(x.f, x.e * LN2_SHORT_REST)); }

/* ln(x) for finite x > 0, with some eleven bits to spare. */
INLINE Wide log_wide(real x) {
    Split parts = split(x);
    real f = parts.f, reciprocal = 1 / (2 + f);
    real s = f * reciprocal, s_rest = FMA(-s, f, FMA(-2, s, f)) * reciprocal;
    Wide square = exact_product(s, s), cube = exact_product(square.high, s);
    Wide third_order = exact_product(cube.high, REAL(2.0 / 3));
    real two_thirds_rest = BY_PRECISION(-0x1.555556p-26f, 0x1.5555555555555p-55);
    real low = FMA(FMA(square.low, s, cube.low), 2.0 / 3, third_order.low);
    low = FMA(FMA(square.high, FMA(square.high, 2, 2), 2), s_rest, low);
    low = FMA(parts.e, LN2_SHORT_REST, low);
    low = FMA(cube.high, FMA(square.high, POLYNOMIAL(square.high, LOG_WIDE_TERMS), two_thirds_rest), low);
    Wide series = exact_sum(2 * s, third_order.high), sum = exact_sum(parts.e * LN2_SHORT, series.high);
    return exact_sum(sum.high, sum.low + series.low + low);
}

/* `result` if x is finite and positive, and otherwise the logarithm of x to any base. */
INLINE real log_or_special(real x, real result) {
    real special = x == 0 ? -INF : NOT_A_NUMBER;
    return x > 0 ? (x == INF ? x : result) : special;
}

INLINE real log_successor(real x) {
    return ABS(x) < EPSILON / 4 ? x : log_or_special(1 + x, log_of(split_successor(x)));
}
