/* Conversions between numbers in each rounding mode, and reinterpretation of their bits. */
#pragma once

#include <hip/detail/math.h>
#include <hip/detail/saturate.h>

/* `name` converts from From to To, which the builtin library calls `types`. */
#define __CLR_TO_REAL(To, name, From, types)                        \
    __CLR_DEVICE To name##_rn(From x) { return x; }                 \
    __CLR_CALL(To, name##_rz, __ocml_cvtrtz_##types, (From x), (x)) \
    __CLR_CALL(To, name##_ru, __ocml_cvtrtp_##types, (From x), (x)) \
    __CLR_CALL(To, name##_rd, __ocml_cvtrtn_##types, (From x), (x))

__CLR_TO_REAL(float, __double2float, double, f32_f64)
__CLR_TO_REAL(float, __int2float, int, f32_s32)
__CLR_TO_REAL(float, __uint2float, unsigned, f32_u32)
__CLR_TO_REAL(float, __ll2float, long long, f32_s64)
__CLR_TO_REAL(float, __ull2float, unsigned long long, f32_u64)
__CLR_TO_REAL(double, __ll2double, long long, f64_s64)
__CLR_TO_REAL(double, __ull2double, unsigned long long, f64_u64)
__CLR_DEVICE double __int2double_rn(int x) { return x; }
__CLR_DEVICE double __uint2double_rn(unsigned x) { return x; }

#define __CLR_TO_INTEGER(T, f, name, Integer)                                                               \
    __CLR_DEVICE Integer __##T##2##name##_rn(T x) { return __clr_saturate<Integer>(__builtin_rint##f(x)); } \
    __CLR_DEVICE Integer __##T##2##name##_rz(T x) { return __clr_saturate<Integer>(x); }                    \
    __CLR_DEVICE Integer __##T##2##name##_ru(T x) { return __clr_saturate<Integer>(__builtin_ceil##f(x)); } \
    __CLR_DEVICE Integer __##T##2##name##_rd(T x) { return __clr_saturate<Integer>(__builtin_floor##f(x)); }
#define __CLR_TO_INTEGERS(T, f)            \
    __CLR_TO_INTEGER(T, f, int, int)       \
    __CLR_TO_INTEGER(T, f, uint, unsigned) \
    __CLR_TO_INTEGER(T, f, ll, long long)  \
    __CLR_TO_INTEGER(T, f, ull, unsigned long long)

__CLR_TO_INTEGERS(float, f)
__CLR_TO_INTEGERS(double, )

__CLR_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__CLR_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__CLR_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__CLR_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__CLR_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__CLR_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__CLR_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__CLR_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__CLR_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}
