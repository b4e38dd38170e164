/* The error function and its relatives. */
#define SOURCE "math/erf.cl"
#include "math/real.h"
#include "math/exp.h"
#include "math/log.h"

BUILTIN real erf(real x) {
    real a = ABS(x), near = FMA(a, POLYNOMIAL(a * a, ERF_TERMS), a);
    real t = at_most(a - 1, BY_PRECISION(3.0f, 5.0));
    real far = 1 - exp_in_range(POLYNOMIAL(t, ERF_TAIL_TERMS), 0);
    return COPYSIGN(a < 1 ? near : far, x);
}

/* e^(a^2) erfc(a) for a >= 0, after Shepherd and Laframboise's change of variable. */
INLINE real scaled_tail(real a) {
    real k = BY_PRECISION(2, 4), b = at_most(a, 16 / EPSILON), reciprocal = 1 / (b + k);
    real q = (b - k) * reciprocal;
    q = FMA(FMA(q, -b, FMA(q + 1, -k, b)), reciprocal, q);
    return a < EPSILON / 4 ? 1 : FMA(POLYNOMIAL(q, ERFCX_TERMS), 0.5, 0.5) / (a + REAL(0.5));
}

BUILTIN real erfc(real x) {
    real tail = scaled_tail(ABS(x)) * exp_wide(exact_product(x, -x));
    return x < 0 ? 2 - tail : tail;
}

real OCML(erfcx)(real x) {
    real tail = scaled_tail(ABS(x));
    return x < 0 ? 2 * exp_wide(exact_product(x, x)) - tail : tail;
}

real OCML(normcdf)(real x) {
    real tail = scaled_tail(ABS(x) * REAL(M_SQRT1_2)) / 2 * exp_wide(exact_product(x, x / -2));
    return x > 0 ? 1 - tail : tail;
}

/* The x with erf(x) = p and erfc(|x|) = q. Only p must be exact when |p| <= 1/2, and only q otherwise. */
INLINE real inverse_erf(real p, real q) {
    if (!(q < REAL(0.5))) return COPYSIGN(FMA(ABS(p), POLYNOMIAL(p * p, ERFINV_TERMS), ABS(p)), p);
    /* Newton's method on ln(erfc(x)) - ln(q), from the first terms of the asymptotic series. */
    real depth = -log_of(split(q));
    real x = SQRT(depth - log_of(split(FMA(depth, M_PI, 0.35))) / 2), tail;
#pragma nounroll
    for (int i = 0; i < BY_PRECISION(3, 4); i++) {
        tail = scaled_tail(x);
        x = FMA(FMA(x, -x, depth) + log_of(split(tail)), tail * REAL(1 / M_2_SQRTPI), x);
    }
    /* Below 1, a last step on erf itself is more exact. */
    if (x < 1) x = FMA(FMA(x, POLYNOMIAL(x * x, ERF_TERMS), (x - 1) + q), tail / q * REAL(-1 / M_2_SQRTPI), x);
    return COPYSIGN(q > 0 ? x : q == 0 ? INF : NOT_A_NUMBER, p);
}

real OCML(erfinv)(real p) { return inverse_erf(p, 1 - ABS(p)); }
real OCML(erfcinv)(real q) { return inverse_erf(1 - q, q > 1 ? 2 - q : q); }
real OCML(normcdfinv)(real p) { return FMA(OCML(erfcinv)(2 * p), -M_SQRT2, 0); }
