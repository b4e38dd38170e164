/* Bit fields, dot products and approximate maths. */
#include "amd.h"

AMDGCN(uint, alignbyte, uint high, uint low, uint bytes) { return upsample(high, low) >> bytes % 4 * 8; }
AMDGCN(uint, ubfe_i32, uint x, uint offset, uint width) { return x >> offset & ((1u << width) - 1); }
AMDGCN(int, sbfe_i32, int x, uint offset, uint width) { return width % 32 ? x >> offset << -width >> -width : 0; }

/* Each byte of `picks` chooses a byte, the sign of an odd byte, zero or all ones. */
AMDGCN(uint, perm, uint high, uint low, uint picks) {
    ulong bytes = upsample(high, low);
    uint result = 0;
#pragma unroll
    for (uint at = 0; at < 32; at += 8) {
        uint pick = picks >> at & 0xff, sign = -(bytes >> (pick * 16 + 15) & 1);
        result |= ((pick < 8 ? (uint)(bytes >> pick * 8) : pick < 12 ? sign : -(pick > 12)) & 0xff) << at;
    }
    return result;
}

INLINE long field(uint word, uint at, uint width, bool is_signed) {
    return is_signed ? (long)((int)(word << (32 - at - width)) >> (32 - width)) : word >> at & ((1u << width) - 1);
}

INLINE long products(uint a, bool a_signed, uint b, bool b_signed, uint width) {
    long sum = 0;
#pragma unroll
    for (uint at = 0; at < 32; at += width) sum += field(a, at, width, a_signed) * field(b, at, width, b_signed);
    return sum;
}

#define DOT(T, name, Operand, width, is_signed)                                         \
    AMDGCN(T, name, Operand a, Operand b, T sum, bool clamps) {                         \
        long exact = products(as_uint(a), is_signed, as_uint(b), is_signed, width) + sum; \
        return clamps ? convert_##T##_sat(exact) : (T)exact;                            \
    }
DOT(int, sdot2, short2, 16, true)
DOT(uint, udot2, ushort2, 16, false)
DOT(int, sdot4, int, 8, true)
DOT(uint, udot4, uint, 8, false)
DOT(int, sdot8, int, 4, true)
DOT(uint, udot8, uint, 4, false)

#define MIXED_DOT(name, width)                                                         \
    AMDGCN(int, name, bool a_signed, uint a, bool b_signed, uint b, int sum, bool clamps) { \
        long exact = products(a, a_signed, b, b_signed, width) + sum;                  \
        return clamps ? convert_int_sat(exact) : (int)exact;                           \
    }
MIXED_DOT(sudot4, 8)
MIXED_DOT(sudot8, 4)

AMDGCN(float, fdot2, half2 a, half2 b, float sum, bool clamps) {
    sum = fma((float)a.x, (float)b.x, fma((float)a.y, (float)b.y, sum));
    return clamps ? fmin(fmax(sum, 0.0f), 1.0f) : sum;
}

#define LIBRARY_DOT(T, name, Operand, Passed)                                                          \
    OCKL(T, name, Operand a, Operand b, T sum, bool clamps) {                                          \
        return __clr_amdgcn_##name(as_##Passed(a), as_##Passed(b), sum, clamps);                       \
    }
LIBRARY_DOT(int, sdot2, short2, short2)
LIBRARY_DOT(uint, udot2, ushort2, ushort2)
LIBRARY_DOT(int, sdot4, char4, int)
LIBRARY_DOT(uint, udot4, uchar4, uint)
LIBRARY_DOT(int, sdot8, int, int)
LIBRARY_DOT(uint, udot8, uint, uint)
LIBRARY_DOT(float, fdot2, half2, half2)

OCKL(int, mul24_i32, int a, int b) { return field(a, 0, 24, true) * field(b, 0, 24, true); }
OCKL(uint, mul24_u32, uint a, uint b) { return field(a, 0, 24, false) * field(b, 0, 24, false); }
OCKL(int, mul_hi_i32, int a, int b) { return mul_hi(a, b); }
OCKL(uint, mul_hi_u32, uint a, uint b) { return mul_hi(a, b); }
OCKL(uint, sadd_u32, uint a, uint b, uint sum) { return abs_diff(a, b) + sum; }

#define COUNTS(T, suffix)                        \
    OCKL(T, clz_##suffix, T x) { return clz(x); } \
    OCKL(T, ctz_##suffix, T x) { return ctz(x); } \
    OCKL(T, popcount_##suffix, T x) { return popcount(x); }
COUNTS(uchar, u8)
COUNTS(ushort, u16)
COUNTS(uint, u32)
COUNTS(ulong, u64)

/* The logarithm is to base 2, and angles are in turns. */
#define APPROXIMATE(name, result)                     \
    AMDGCN(float, name##_f32, float x) { return result; } \
    AMDGCN(half, name##_f16, half x) { return __clr_amdgcn_##name##_f32(x); }
APPROXIMATE(rcp, __clr_fast_rcp(x))
APPROXIMATE(rsq, __clr_fast_rsqrt(x))
APPROXIMATE(sqrt, __clr_fast_sqrt(x))
APPROXIMATE(exp2, __clr_fast_exp2(x))
APPROXIMATE(log, __clr_fast_log2(x))
APPROXIMATE(sin, __clr_fast_sin((x - rint(x)) * (2 * M_PI_F)))
APPROXIMATE(cos, __clr_fast_cos((x - rint(x)) * (2 * M_PI_F)))

AMDGCN(double, rcp_f64, double x) { return 1 / x; }
AMDGCN(double, rsq_f64, double x) { return rsqrt(x); }
AMDGCN(double, sqrt_f64, double x) { return sqrt(x); }

/* The classes' bits are two for NaNs, and then from minus to plus infinity. */
#define PARTS(T, suffix, Bits, mantissa)                                                       \
    AMDGCN(T, fract_##suffix, T x) {                                                           \
        T whole;                                                                               \
        return isinf(x) ? NAN : fract(x, &whole);                                              \
    }                                                                                          \
    AMDGCN(T, frexp_mant_##suffix, T x) {                                                      \
        int exponent;                                                                          \
        return frexp(x, &exponent);                                                            \
    }                                                                                          \
    AMDGCN(int, frexp_exp_i32_##suffix, T x) { return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0; } \
    AMDGCN(bool, class_##suffix, T x, uint classes) {                                          \
        uint size = isinf(x) ? 3 : isnormal(x) ? 2 : x != 0;                                   \
        return classes >> (isnan(x) ? as_##Bits(x) >> (mantissa - 2) & 1 : signbit(x) ? 5 - size : 6 + size) & 1; \
    }
PARTS(float, f32, uint, FLT_MANT_DIG)
PARTS(double, f64, ulong, DBL_MANT_DIG)

AMDGCN(float, fmed3_f32, float a, float b, float c) {
    return isnan(a) || isnan(b) || isnan(c) ? fmin(fmin(a, b), c) : fmax(fmin(a, b), fmin(fmax(a, b), c));
}

AMDGCN(half2, cvt_pkrtz, float low, float high) { return (half2)(convert_half_rtz(low), convert_half_rtz(high)); }
