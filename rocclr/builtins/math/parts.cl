/* Functions whose results are exact: the parts of a number, and remainders. */
#define SOURCE "math/parts.cl"
#include "math/real.h"

INLINE bool has_exponent(real x) { return x != 0 & ABS(x) < INF; }
INLINE real normalized(real x) { return ABS(x) < LEAST_NORMAL ? x / EPSILON : x; }

/* For x that has an exponent, x = significand(x) 2^exponent(x) with 1 <= |significand(x)| < 2. */
INLINE int exponent(real x) {
    return (int)(as_word(ABS(normalized(x))) >> FRACTION_BITS) - (ABS(x) < LEAST_NORMAL ? BIAS + FRACTION_BITS : BIAS);
}
INLINE real significand(real x) {
    return as_real((as_word(normalized(x)) & (SIGN_MASK | FRACTION_MASK)) | as_word(REAL(1)));
}

#define CLAMPED(n, limit) __builtin_elementwise_min(__builtin_elementwise_max(n, -(limit)), limit)

BUILTIN real ldexp(real x, int n) {
    int total = CLAMPED(exponent(x) + CLAMPED(n, 4 * BIAS), BIAS + 2 * FRACTION_BITS);
    return has_exponent(x) ? times_power_of_two(significand(x), total + EXPONENT_ROUNDER) : x;
}

BUILTIN real frexp(real x, private int *n) {
    *n = has_exponent(x) ? exponent(x) + 1 : 0;
    return has_exponent(x) ? significand(x) / 2 : x;
}

BUILTIN int ilogb(real x) {
    return has_exponent(x) ? exponent(x) : x == 0 ? FP_ILOGB0 : x == x ? INT_MAX : FP_ILOGBNAN;
}

BUILTIN real logb(real x) { return has_exponent(x) ? exponent(x) : x == 0 ? -INF : ABS(x); }

BUILTIN real modf(real x, private real *whole) {
    *whole = TRUNC(x);
    return COPYSIGN(ABS(x) == INF ? 0 : x - TRUNC(x), x);
}

BUILTIN real fract(real x, private real *whole) {
    *whole = FLOOR(x);
    return x == 0 | ABS(x) == INF ? COPYSIGN(0, x) : at_most(x - FLOOR(x), 1 - EPSILON / 2);
}

BUILTIN real nextafter(real x, real y) {
    real away = as_real(as_word(x) + 1), toward_zero = as_real(as_word(x) - 1);
    real next = x == 0 ? COPYSIGN(as_real((word)1), y) : (y > x) == (x > 0) ? away : toward_zero;
    return x != x | y != y ? x + y : x == y ? y : next;
}

/* The bits of quotient that one division may produce, and how many low bits remquo reports. */
#define STEP_BITS (FRACTION_BITS - 2)
#define REPORTED_BITS 7

/* a modulo b for a quotient of STEP_BITS. Rounding the quotient can only make it one too large. */
INLINE real divide_once(real a, real b, private real *quotient) {
    real q = TRUNC(a / b), rest = FMA(-q, b, a);
    *quotient = rest < 0 ? q - 1 : q;
    return rest < 0 ? rest + b : rest;
}

/* |x| modulo |y|, with a number that shares its low REPORTED_BITS with the quotient. */
INLINE real divide(real x, real y, private real *quotient) {
    real a = ABS(x), b = ABS(y);
    while (UNLIKELY(a > b * REAL(1UL << STEP_BITS) & a < INF & b > 0))
        a = divide_once(a, ldexp(b, exponent(a) - exponent(b) - STEP_BITS + REPORTED_BITS), quotient);
    real rest = divide_once(a, b, quotient);
    return b == INF & a < INF ? a : rest;
}

BUILTIN real fmod(real x, real y) {
    real quotient;
    return COPYSIGN(divide(x, y, &quotient), x);
}

BUILTIN real remquo(real x, real y, private int *low_bits) {
    real quotient, rest = divide(x, y, &quotient), beyond = ABS(y) - rest;
    int n = as_word(quotient + 1 / EPSILON);
    bool round_up = rest > beyond | (rest == beyond & n & 1);
    n = rest == rest ? (n + (uint)round_up) % (1 << REPORTED_BITS) : 0;
    *low_bits = has_sign(x) == has_sign(y) ? n : -n;
    return flip_sign(round_up ? -beyond : rest, as_word(x));
}

BUILTIN real remainder(real x, real y) {
    int low_bits;
    return remquo(x, y, &low_bits);
}
