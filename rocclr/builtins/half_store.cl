/* `vstore_half` and `vstorea_half`. libclc's directed roundings are wrong for numbers below the least
 * half, and its conversions from double are library calls on the CPU. */
#include "overloads.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define ABS __builtin_elementwise_abs

/* A float that rounds to a half just as `x` does: an inexact one is made odd, so that it is no tie. */
INLINE float narrowed(float x) { return x; }
INLINE float narrowed(double x) {
    float nearest = x;
    bool above = ABS((double)nearest) > ABS(x), below = ABS((double)nearest) < ABS(x);
    return as_float((as_uint(nearest) - above) | (above | below));
}

INLINE ushort to_nearest(float x) { return as_ushort((half)x); }

INLINE ushort directed(float x, bool away_from_zero) {
    float nearest = ABS((float)(half)x);
    return to_nearest(x) + (away_from_zero ? nearest < ABS(x) : -(nearest > ABS(x)));
}

INLINE ushort toward_zero(float x) { return directed(x, false); }
INLINE ushort upward(float x) { return directed(x, x > 0); }
INLINE ushort downward(float x) { return directed(x, x < 0); }

#define STORE(name, N, stride, rounding, T, space)                                 \
    BUILTIN void name(T##N x, size_t offset, space half *p) {                      \
        _Pragma("unroll") for (int i = 0; i < N; i++)                              \
            ((space ushort *)p)[offset * (stride) + i] = rounding(narrowed(x[i])); \
    }

#define STORES_OF_WIDTH(N, suffix, ...)              \
    STORE(vstore_half##N##suffix, N, N, __VA_ARGS__) \
    STORE(vstorea_half##N##suffix, N, N + (N == 3), __VA_ARGS__)

#define STORES(suffix, rounding, T, space)                                \
    BUILTIN void vstore_half##suffix(T x, size_t offset, space half *p) { \
        ((space ushort *)p)[offset] = rounding(narrowed(x));              \
    }                                                                     \
    EACH_WIDTH(STORES_OF_WIDTH, suffix, rounding, T, space)

#define EACH_ROUNDING(...)                 \
    STORES(, to_nearest, __VA_ARGS__)      \
    STORES(_rte, to_nearest, __VA_ARGS__)  \
    STORES(_rtz, toward_zero, __VA_ARGS__) \
    STORES(_rtp, upward, __VA_ARGS__)      \
    STORES(_rtn, downward, __VA_ARGS__)

#define IN_SPACE(space) EACH_ROUNDING(float, space) EACH_ROUNDING(double, space)

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(private)
IN_SPACE(generic)
