/* The gamma function and its logarithm. */
#define SOURCE "math/gamma.cl"
#include "math/real.h"
#include "math/angle.h"
#include "math/exp.h"
#include "math/log.h"

/* From here on Stirling's series serves. Below it the recurrence does, and gives exact factorials. */
#define STIRLING_FROM BY_PRECISION(14.5f, 23.5)

/* ln(gamma(a)) = (a - 1/2) ln(a) - a + ln(2 pi)/2 + 1/12a - 1/360a^3 + ... */
INLINE Wide stirling(real a) {
    Wide ln = log_wide(a), ln_less_1 = exact_sum(ln.high, REAL(-1));
    Wide product = exact_product(a - REAL(0.5), ln_less_1.high);
    real t = 1 / a;
    real series = POLYNOMIAL(t * t, BY_PRECISION((1.0 / 12, -1.0 / 360),
                                                 (1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188)));
    /* (ln(2 pi) - 1) / 2. */
    real offset = BY_PRECISION(0x1.acfe3ap-2f, 0x1.acfe390c97d69p-2);
    real offset_rest = BY_PRECISION(-0x1.e6d052p-27f, 0x1.3494bc9001442p-56);
    Wide sum = exact_sum(product.high, offset);
    real low = FMA(a - REAL(0.5), ln_less_1.low + ln.low, product.low) + FMA(series, t, offset_rest);
    return exact_sum(sum.high, sum.low + low);
}

/* first (first + 1) ..., over the factors up to `last`. */
INLINE real rising_product(real first, real last) {
    real product = 1;
#pragma nounroll
    for (real factor = first; factor <= last; factor += 1) product *= factor;
    return product;
}

/* For |x| < STIRLING_FROM, from gamma(1 + t) where t is x less the nearest integer. */
INLINE real gamma_by_recurrence(real x) {
    real n = RINT(x), t = n == 0 ? x : x - n;
    real reciprocal = FMA(POLYNOMIAL(t, RGAMMA_TERMS), t, 1);
    /* The factors, t + 1 to x - 1 or x to t, are exact. */
    real product = rising_product(n > 0 ? t + 1 : x, n > 0 ? x - 1 : t);
    return n > 0 ? product / reciprocal : 1 / reciprocal / product;
}

BUILTIN real tgamma(real x) {
    real a = ABS(x), result;
    if (a < STIRLING_FROM) {
        result = gamma_by_recurrence(x);
    } else {
        Wide ln = stirling(at_most(a, REAL(256)));
        /* gamma(x) = pi / (a sin(pi x) gamma(a)) for x < 0, where 1 / gamma(a) alone could underflow. */
        real exponent = x < 0 ? REAL(-0.5) : 1;
        result = exp_wide((Wide){ln.high * exponent, ln.low * exponent});
        if (x < 0) result = PI / (a * sine_of_half_turns(x)) * result * result;
    }
    return x < 0 & x == TRUNC(x) ? NOT_A_NUMBER : result;
}

/* ln(gamma(a)) for finite a > 0, with a small relative error at the zeros too. */
INLINE real log_gamma(real a) {
    if (a >= STIRLING_FROM) {
        /* Further out the two words could overflow, and the first term is all that counts. */
        return a < 1 / EPSILON ? stirling(a).high : a * (log_of(split(a)) - 1);
    }
    real n = RINT(a), t = a - n;
    /* gamma(a) is gamma(2 + t) divided by a (a + 1), by a or by 1, or multiplied by (2 + t) ... (a - 1). */
    real ln = log_of(split(n == 0 ? FMA(a, a, a) : n == 1 ? a : rising_product(t + 2, a - 1)));
    return FMA(t, POLYNOMIAL(t, LGAMMA_TERMS), n < 2 ? -ln : ln);
}

BUILTIN real lgamma_r(real x, private int *sign) {
    real a = ABS(x), result = log_gamma(a), s = 1;
    if (x < 0) {
        s = sine_of_half_turns(x);
        /* By reflection. For a tiny a, a^2 could underflow, and gamma(-a) is -gamma(a). */
        if (a > EPSILON) result = -(result + log_of(split(ABS(a * s) * REAL(M_1_PI))));
    }
    bool pole = x <= 0 & x == TRUNC(x);
    *sign = pole | x != x ? 0 : s < 0 ? -1 : 1;
    return pole ? INF : a < INF ? result : a;
}

BUILTIN real lgamma(real x) {
    int sign;
    return lgamma_r(x, &sign);
}
