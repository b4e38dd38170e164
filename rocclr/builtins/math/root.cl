/* Roots and Euclidean norms. */
#define SOURCE "math/root.cl"
#include "math/real.h"
#include "math/log.h"

BUILTIN real sqrt(real x) { return SQRT(x); }
/* The primitive is within the 2 ULP that OpenCL and CUDA allow. */
BUILTIN real rsqrt(real x) { return BY_PRECISION(__clr_fast_rsqrt(x), 1 / SQRT(x)); }

#define Cube BY_PRECISION(CubeFloat, CubeDouble)

/* The number 2^(3n) t, with t^(-1/3) to about half the type's precision or better. */
typedef struct {
    real n, t, inverse_root;
} Cube;

/* Newton's step for t^(-1/3). */
INLINE real improve_inverse_root(real t, real y) { return FMA(y * REAL(1.0 / 3), FMA(-t * y, y * y, 1), y); }

INLINE Cube split_cube(real x) {
    Split parts = split(ABS(x));
    real n = RINT(parts.e * REAL(1.0 / 3)), rest = FMA(n, -3, parts.e);
    real t = (1 + parts.f) * (rest > 0 ? 2 : rest < 0 ? REAL(0.5) : 1);
    real y = POLYNOMIAL(parts.f, RCBRT_TERMS);
    y *= rest > 0 ? REAL(0x1.965fea53d6e3dp-1) : rest < 0 ? REAL(0x1.428a2f98d728bp0) : 1;
    y = improve_inverse_root(t, y);
    return (Cube){n, t, BY_PRECISION(y, improve_inverse_root(t, y))};
}

INLINE real power_of_two(real n) { return as_real(as_word(n + (ROUNDER + BIAS)) << FRACTION_BITS); }

BUILTIN real cbrt(real x) {
    Cube c = split_cube(x);
    real y2 = c.inverse_root * c.inverse_root, root = c.t * y2;
    Wide square = exact_product(root, root);
    real residual = FMA(-square.low, root, FMA(-square.high, root, c.t));
    root = FMA(residual, y2 * REAL(1.0 / 3), root) * power_of_two(c.n);
    return x != 0 & ABS(x) < INF ? COPYSIGN(root, x) : x;
}

real OCML(rcbrt)(real x) {
    Cube c = split_cube(x);
    real root = improve_inverse_root(c.t, c.inverse_root) * power_of_two(-c.n);
    return COPYSIGN(x == 0 ? INF : ABS(x) < INF ? root : x == x ? 0 : x, x);
}

/* The length of (a, b, c, d), or its reciprocal. Components from `count` on are ignored. */
INLINE real norm(int count, bool reciprocal, real a, real b, real c, real d) {
    const real v[] = {ABS(a), ABS(b), ABS(c), ABS(d)};
    real largest = v[0];
    bool infinite = v[0] == INF;
#pragma unroll
    for (int i = 1; i < count; i++) {
        largest = at_least(largest, v[i]);
        infinite |= v[i] == INF;
    }
    /* Scaling keeps the largest square a normal number. */
    real big = BY_PRECISION(0x1p50f, 0x1p450), shift = BY_PRECISION(0x1p90f, 0x1p600);
    real scale = largest > big ? 1 / shift : largest < 1 / big ? shift : 1;
    real unscale = as_real(2 * as_word(REAL(1)) - as_word(scale));
    real sum = (v[0] * scale) * (v[0] * scale);
#pragma unroll
    for (int i = 1; i < count; i++) sum = FMA(v[i] * scale, v[i] * scale, sum);
    real length = infinite ? INF : SQRT(sum);
    return reciprocal ? scale / length : length * unscale;
}

BUILTIN real hypot(real x, real y) { return norm(2, false, x, y, x, x); }
real OCML(rhypot)(real x, real y) { return norm(2, true, x, y, x, x); }
real OCML(len3)(real x, real y, real z) { return norm(3, false, x, y, z, x); }
real OCML(rlen3)(real x, real y, real z) { return norm(3, true, x, y, z, x); }
real OCML(len4)(real x, real y, real z, real w) { return norm(4, false, x, y, z, w); }
real OCML(rlen4)(real x, real y, real z, real w) { return norm(4, true, x, y, z, w); }
