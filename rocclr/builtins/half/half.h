/* The type half, and its conversions to and from float.
 *
 * Most functions compute in float and round once. A file that defines one overload of a name hides
 * clang's declarations of the others, so it declares those that it calls. */
#ifndef CLR_HALF_H
#define CLR_HALF_H

#include "overloads.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define ABS __builtin_elementwise_abs

INLINE float widen(half x) { return x; }
INLINE half narrow(float x) { return x; }

#define CASTS(N, ...)                                                                 \
    INLINE float##N widen(half##N x) { return __builtin_convertvector(x, float##N); } \
    INLINE half##N narrow(float##N x) { return __builtin_convertvector(x, half##N); }
EACH_WIDTH(CASTS)

/* `rounded`, a float next to a number, made odd if it is not that number. It is then no tie, and so
 * gives the same half as the number in every direction. */
INLINE float made_odd(float rounded, bool too_large, bool too_small) {
    return as_float((as_uint(rounded) - too_large) | (too_large | too_small));
}

/* A float that rounds to a half just as `x` does. LLVM's own conversion from double is a library call
 * on the CPU. An integer that a float does not hold is far beyond every half. */
#define EQUIVALENT(T) INLINE float equivalent(T x) { return x; }
EQUIVALENT(int) EQUIVALENT(uint) EQUIVALENT(long) EQUIVALENT(ulong) EQUIVALENT(half) EQUIVALENT(float)
INLINE float equivalent(double x) {
    float nearest = x;
    return made_odd(nearest, ABS((double)nearest) > ABS(x), ABS((double)nearest) < ABS(x));
}

/* The bits of the half that a float rounds to. */
INLINE ushort to_nearest(float x) { return as_ushort(narrow(x)); }

INLINE ushort directed(float x, bool away_from_zero) {
    float nearest = ABS(widen(narrow(x)));
    return to_nearest(x) + (away_from_zero ? nearest < ABS(x) : -(nearest > ABS(x)));
}

INLINE ushort toward_zero(float x) { return directed(x, false); }
INLINE ushort upward(float x) { return directed(x, x > 0); }
INLINE ushort downward(float x) { return directed(x, x < 0); }

/* Calls M(suffix, rounding, ...) for each way to round to a half. */
#define EACH_ROUNDING(M, ...)         \
    M(, to_nearest, __VA_ARGS__)      \
    M(_rte, to_nearest, __VA_ARGS__)  \
    M(_rtz, toward_zero, __VA_ARGS__) \
    M(_rtp, upward, __VA_ARGS__)      \
    M(_rtn, downward, __VA_ARGS__)

#endif
