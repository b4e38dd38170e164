/* Hyperbolic functions and their inverses. */
#define SOURCE "math/hyperbolic.cl"
#include "math/real.h"
#include "math/exp.h"
#include "math/log.h"

/* e^|x| / 2. */
INLINE real half_growth(real x) { return exp_in_range(at_most(ABS(x), EXP_LIMIT), -1); }

BUILTIN real sinh(real x) {
    real a = ABS(x), h = half_growth(x);
    return COPYSIGN(a < 1 ? ODD_POLYNOMIAL(a, SINH_TERMS) : h - REAL(0.25) / h, x);
}

BUILTIN real cosh(real x) {
    real h = half_growth(x);
    return h + REAL(0.25) / h;
}

BUILTIN real tanh(real x) {
    real a = ABS(x), far = 1 - 2 / (exp_in_range(at_most(2 * a, REAL(40)), 0) + 1);
    return COPYSIGN(a < REAL(0.625) ? ODD_POLYNOMIAL(a, TANH_TERMS) : far, x);
}

/* ln(1 + t), where 1 + t is a + sqrt(a^2 +- 1). For a large that is 2a, which may overflow. */
INLINE real log_of_root_sum(real a, real t) {
    bool large = a > 4 / EPSILON;
    Split parts = split_successor(large ? a : t);
    parts.e += large ? REAL(1) : 0;
    return a < INF ? log_of(parts) : a;
}

BUILTIN real asinh(real x) {
    real a = ABS(x), t = FMA(a, a / (1 + SQRT(FMA(a, a, 1))), a);
    return a < EPSILON ? x : COPYSIGN(log_of_root_sum(a, t), x);
}

BUILTIN real acosh(real x) {
    real d = x - 1;
    return x >= 1 ? log_of_root_sum(x, d + SQRT(FMA(d, d, 2 * d))) : NOT_A_NUMBER;
}

BUILTIN real atanh(real x) {
    real a = ABS(x);
    return COPYSIGN(log_successor(2 * a / (1 - a)) / 2, x);
}
