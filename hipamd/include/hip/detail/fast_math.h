/* Floating-point intrinsics: approximations, single roundings, conversions and reinterpretation. */
#pragma once

#include <hip/detail/math.h>
#include <hip/detail/saturate.h>

__CLR_DEVICE float __sinf(float x) { return __clr_fast_sin(x); }
__CLR_DEVICE float __cosf(float x) { return __clr_fast_cos(x); }
__CLR_DEVICE void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__CLR_DEVICE float __fdividef(float x, float y) { return x * __clr_fast_rcp(y); }
__CLR_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__CLR_DEVICE float __expf(float x) { return __clr_fast_exp2(x * 1.44269504f); }
__CLR_DEVICE float __exp10f(float x) { return __clr_fast_exp2(x * 3.32192809f); }
__CLR_DEVICE float __log2f(float x) { return __clr_fast_log2(x); }
__CLR_DEVICE float __logf(float x) { return __log2f(x) * 0.693147181f; }
__CLR_DEVICE float __log10f(float x) { return __log2f(x) * 0.301029996f; }
/* Programs written for AMD GPUs get the full function here, negative bases included. */
__CLR_DEVICE float __powf(float x, float y) { return powf(x, y); }
__CLR_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }

/* Each of these rounds once, to nearest, and is never fused with its neighbours. */
#define __CLR_ROUNDED(T, name, parameters, value)                                        \
    __CLR_DEVICE T name parameters {                                                     \
        _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)") return value; \
    }
#define __CLR_ROUNDED_FAMILY(T, letter, f)                             \
    __CLR_ROUNDED(T, __##letter##add_rn, (T x, T y), x + y)            \
    __CLR_ROUNDED(T, __##letter##sub_rn, (T x, T y), x - y)            \
    __CLR_ROUNDED(T, __##letter##mul_rn, (T x, T y), x * y)            \
    __CLR_ROUNDED(T, __##letter##div_rn, (T x, T y), x / y)            \
    __CLR_ROUNDED(T, __##letter##rcp_rn, (T x), 1 / x)                 \
    __CLR_ROUNDED(T, __##letter##sqrt_rn, (T x), __builtin_sqrt##f(x)) \
    __CLR_ROUNDED(T, __fma##f##_rn, (T x, T y, T z), __builtin_fma##f(x, y, z))

__CLR_ROUNDED_FAMILY(float, f, f)
__CLR_ROUNDED_FAMILY(double, d, )
__CLR_DEVICE float __frsqrt_rn(float x) { return 1 / __builtin_sqrt(x); }

#define __CLR_CONVERSIONS(T, f, name, Integer)                                                     \
    __CLR_DEVICE Integer __##T##2##name##_rn(T x) { return __clr_saturate<Integer>(rint##f(x)); }  \
    __CLR_DEVICE Integer __##T##2##name##_rz(T x) { return __clr_saturate<Integer>(trunc##f(x)); } \
    __CLR_DEVICE Integer __##T##2##name##_ru(T x) { return __clr_saturate<Integer>(ceil##f(x)); }  \
    __CLR_DEVICE Integer __##T##2##name##_rd(T x) { return __clr_saturate<Integer>(floor##f(x)); } \
    __CLR_DEVICE T __##name##2##T##_rn(Integer x) { return x; }
#define __CLR_CONVERSION_FAMILY(T, f)       \
    __CLR_CONVERSIONS(T, f, int, int)       \
    __CLR_CONVERSIONS(T, f, uint, unsigned) \
    __CLR_CONVERSIONS(T, f, ll, long long)  \
    __CLR_CONVERSIONS(T, f, ull, unsigned long long)

__CLR_CONVERSION_FAMILY(float, f)
__CLR_CONVERSION_FAMILY(double, )
__CLR_DEVICE float __double2float_rn(double x) { return x; }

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
