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

/* A power of two that keeps the square of `largest` a normal number. */
INLINE real scale_for(real largest) {
    real big = BY_PRECISION(0x1p45f, 0x1p450), shift = BY_PRECISION(0x1p90f, 0x1p600);
    return largest > big ? 1 / shift : largest < 1 / big ? shift : 1;
}

INLINE real unscaled(real x, real scale) { return x * as_real(2 * as_word(REAL(1)) - as_word(scale)); }

/* Adds a square to a sum, and keeps what the rounding left over. */
INLINE Wide add_square(Wide sum, real x) {
    Wide square = exact_product(x, x);
    Wide next = exact_sum(at_least(sum.high, square.high), at_most(square.high, sum.high));
    return (Wide){sum.high + square.high, sum.low + square.low + next.low};
}

/* One step of Newton's method takes in the sum's low word. */
INLINE real reciprocal_root(Wide sum) {
    real y = 1 / SQRT(sum.high);
    Wide product = exact_product(sum.high, y);
    real residual = FMA(-FMA(sum.low, y, product.low), y, FMA(-product.high, y, 1));
    return y < INF ? FMA(y / 2, residual, y) : y;
}

INLINE real largest_of(int count, const generic real *parts) {
    real largest = 0;
    for (int i = 0; i < count; i++) largest = at_least(largest, ABS(parts[i]));
    return largest;
}

INLINE Wide sum_of_squares(int count, const generic real *parts, real scale) {
    Wide sum = {0, 0};
    for (int i = 0; i < count; i++) sum = add_square(sum, parts[i] * scale);
    return sum;
}

INLINE real reciprocal_length(int count, const generic real *parts) {
    real largest = largest_of(count, parts), scale = scale_for(largest);
    real result = reciprocal_root(sum_of_squares(count, parts, scale)) * scale;
    return largest == INF ? 0 : result;
}

/* For a few parts, whose errors need no second word. */
INLINE real short_length(int count, const generic real *parts) {
    real largest = largest_of(count, parts), scale = scale_for(largest), sum = (parts[0] * scale) * (parts[0] * scale);
    for (int i = 1; i < count; i++) sum = FMA(parts[i] * scale, parts[i] * scale, sum);
    return unscaled(SQRT(largest == INF ? INF : sum), scale);
}

real OCML(len)(int count, const generic real *parts) {
    real largest = largest_of(count, parts), scale = scale_for(largest);
    Wide sum = sum_of_squares(count, parts, scale);
    return unscaled(SQRT(largest == INF ? INF : sum.high + sum.low), scale);
}

BUILTIN real hypot(real x, real y) { return short_length(2, (real[]){x, y}); }
real OCML(len3)(real x, real y, real z) { return short_length(3, (real[]){x, y, z}); }
real OCML(len4)(real x, real y, real z, real w) { return short_length(4, (real[]){x, y, z, w}); }
real OCML(rhypot)(real x, real y) { return reciprocal_length(2, (real[]){x, y}); }
real OCML(rlen3)(real x, real y, real z) { return reciprocal_length(3, (real[]){x, y, z}); }
real OCML(rlen4)(real x, real y, real z, real w) { return reciprocal_length(4, (real[]){x, y, z, w}); }
real OCML(rlen)(int count, const generic real *parts) { return reciprocal_length(count, parts); }
