/* Floating-point intrinsics: approximations, and arithmetic in each rounding mode. */
#pragma once

#include <hip/detail/math.h>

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

/* Each of these rounds once, in the direction that its name ends with, and is never fused with its neighbours. */
#define __CLR_ROUNDED(T, name, library, width, parameters, arguments, value)             \
    __CLR_DEVICE T name##_rn parameters {                                                \
        _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)") return value; \
    }                                                                                    \
    __CLR_CALL(T, name##_rz, __ocml_##library##_rtz_##width, parameters, arguments)      \
    __CLR_CALL(T, name##_ru, __ocml_##library##_rtp_##width, parameters, arguments)      \
    __CLR_CALL(T, name##_rd, __ocml_##library##_rtn_##width, parameters, arguments)
#define __CLR_RECIPROCAL(T, letter, mode) \
    __CLR_DEVICE T __##letter##rcp_##mode(T x) { return __##letter##div_##mode(1, x); }
#define __CLR_ROUNDED_FAMILY(T, letter, f, width)                                                 \
    __CLR_ROUNDED(T, __##letter##add, add, width, (T x, T y), (x, y), x + y)                      \
    __CLR_ROUNDED(T, __##letter##sub, sub, width, (T x, T y), (x, y), x - y)                      \
    __CLR_ROUNDED(T, __##letter##mul, mul, width, (T x, T y), (x, y), x * y)                      \
    __CLR_ROUNDED(T, __##letter##div, div, width, (T x, T y), (x, y), x / y)                      \
    __CLR_ROUNDED(T, __##letter##sqrt, sqrt, width, (T x), (x), __builtin_sqrt##f(x))             \
    __CLR_ROUNDED(T, __fma##f, fma, width, (T x, T y, T z), (x, y, z), __builtin_fma##f(x, y, z)) \
    __CLR_RECIPROCAL(T, letter, rn) __CLR_RECIPROCAL(T, letter, rz)                               \
    __CLR_RECIPROCAL(T, letter, ru) __CLR_RECIPROCAL(T, letter, rd)

__CLR_ROUNDED_FAMILY(float, f, f, f32)
__CLR_ROUNDED_FAMILY(double, d, , f64)
__CLR_DEVICE float __frsqrt_rn(float x) { return 1 / __builtin_sqrt(x); }

/* Programs also call the builtin library's approximations by name. */
#define __CLR_NATIVE(name) extern "C" __CLR_CONST float __ocml_native_##name##_f32(float);
__CLR_NATIVE(sin) __CLR_NATIVE(cos) __CLR_NATIVE(exp) __CLR_NATIVE(exp2) __CLR_NATIVE(exp10) __CLR_NATIVE(log)
__CLR_NATIVE(log2) __CLR_NATIVE(log10) __CLR_NATIVE(recip) __CLR_NATIVE(sqrt) __CLR_NATIVE(rsqrt)
