/* Arithmetic and conversions that round up, down or towards zero.
 *
 * Each operation rounds to nearest, finds the sign of what that left over, and steps to a neighbour if it must. */
#define SOURCE "math/directed.cl"
#include "math/real.h"

#if BY_PRECISION(1, 0)
enum Direction { rtz, rtp, rtn };
#endif

/* `excess` is positive if the exact result is further from zero than `nearest`, and negative if it is closer. */
INLINE real steer(real nearest, double excess, enum Direction direction) {
    bool outwards = direction == (has_sign(nearest) ? rtn : rtp);
    return as_real(outwards ? as_word(nearest) + (excess > 0) : as_word(nearest) - (excess < 0));
}

/* For a sum that leaves `rest`. An exact zero is negative when rounding down, unless both terms are positive. */
INLINE real steer_sum(real nearest, double rest, bool has_negative_term, enum Direction direction) {
    if (direction == rtn & nearest == 0 & rest == 0 & has_negative_term) return REAL(-0.0);
    return steer(nearest, has_sign(nearest) ? -rest : rest, direction);
}

INLINE real add(real x, real y, enum Direction direction) {
    real larger = ABS(x) < ABS(y) ? y : x, smaller = ABS(x) < ABS(y) ? x : y;
    Wide sum = exact_sum(larger, smaller);
    return steer_sum(sum.high, sum.low, has_sign(x) | has_sign(y), direction);
}

INLINE real sub(real x, real y, enum Direction direction) { return add(x, -y, direction); }

#if BY_PRECISION(1, 0)

/* Knuth's sum without error. `*a` becomes the rounded sum, and what that leaves is returned. */
INLINE double accumulate(private double *a, double b) {
    double before = *a, sum = before + b, share = sum - before;
    *a = sum;
    return (before - (sum - share)) + (b - share);
}

/* A double holds the product of two floats, whatever their size. */
INLINE double product_excess(float x, float y, float product) { return ABS((double)x * y) - ABS(product); }
INLINE double quotient_excess(float x, float y, float quotient) { return -product_excess(quotient, y, x); }

INLINE double fused_rest(float x, float y, float z, float nearest) {
    double sum = (double)x * y, low = accumulate(&sum, z);
    return (sum - nearest) + low;
}

#else

/* These work on the significands, where nothing underflows. */
INLINE double product_excess(double x, double y, double product) {
    int m, n;
    double a = frexp(ABS(x), &m), b = frexp(ABS(y), &n);
    return FMA(a, b, -ldexp(ABS(product), -m - n));
}

INLINE double quotient_excess(double x, double y, double quotient) {
    int m, n;
    double a = frexp(ABS(x), &m), b = frexp(ABS(y), &n);
    return FMA(-ldexp(ABS(quotient), n - m), b, a);
}

INLINE double fused_rest(double x, double y, double z, double nearest) {
    int m, n, k;
    double a = frexp(x, &m), b = frexp(y, &n), c = frexp(z, &k);
    Wide product = exact_product(a, b);
    if (!(ABS(product.high) < INF & ABS(z) < INF & product.high != 0)) return 0;
    if (ABS(nearest) == INF) return -nearest;
    if (z != 0 & k - m - n > 60) return product.high;

    /* Shewchuk's expansion of the exact difference, whose largest part has its sign. Of a term far below
     * the product's last bit, only the sign counts. */
    double sum = ldexp(c, max(k - m - n, -120));
    double first = accumulate(&sum, product.low), second = accumulate(&sum, product.high), third = sum;
    sum = -ldexp(nearest, -m - n);
    first = accumulate(&sum, first);
    second = accumulate(&sum, second);
    third = accumulate(&sum, third);
    return sum != 0 ? sum : third != 0 ? third : second != 0 ? second : first;
}

#endif

INLINE real mul(real x, real y, enum Direction direction) { return steer(x * y, product_excess(x, y, x * y), direction); }
INLINE real div(real x, real y, enum Direction direction) { return steer(x / y, quotient_excess(x, y, x / y), direction); }

INLINE real root(real x, enum Direction direction) {
    return steer(SQRT(x), -product_excess(SQRT(x), SQRT(x), x), direction);
}

INLINE real fused(real x, real y, real z, enum Direction direction) {
    real nearest = FMA(x, y, z);
    return steer_sum(nearest, fused_rest(x, y, z, nearest), has_sign(x) != has_sign(y) | has_sign(z), direction);
}

#define BINARY(name, direction) real OCML(name##_##direction)(real x, real y) { return name(x, y, direction); }
#define OPERATIONS(direction)                                                                   \
    BINARY(add, direction) BINARY(sub, direction) BINARY(mul, direction) BINARY(div, direction) \
    real OCML(sqrt_##direction)(real x) { return root(x, direction); }                          \
    real OCML(fma_##direction)(real x, real y, real z) { return fused(x, y, z, direction); }
OPERATIONS(rtz) OPERATIONS(rtp) OPERATIONS(rtn)

#if BY_PRECISION(1, 0)
#define CONVERSION(To, From, types, direction) \
    To __ocml_cvt##direction##_##types(From x) { return convert_##To##_##direction(x); }
#define CONVERSIONS(...) CONVERSION(__VA_ARGS__, rtz) CONVERSION(__VA_ARGS__, rtp) CONVERSION(__VA_ARGS__, rtn)
CONVERSIONS(float, double, f32_f64)
CONVERSIONS(float, int, f32_s32) CONVERSIONS(float, uint, f32_u32)
CONVERSIONS(float, long, f32_s64) CONVERSIONS(float, ulong, f32_u64)
CONVERSIONS(double, long, f64_s64) CONVERSIONS(double, ulong, f64_u64)
#endif
