/* The C maths library on the device, with HIP's additions. `NAMEf` takes floats and `NAME` doubles.
 *
 * What is an instruction on every device is a builtin of clang's. The rest calls the device's
 * builtin library, under the names that AMD's has. */
#pragma once

#include <hip/detail/primitives.h>
#include <hip/detail/saturate.h>
#include <hip/detail/traits.h>

/* Applies `define` to the float and the double form of a function. */
#define __CLR_BOTH(define, name, library)                                  \
    define(float, name##f, __ocml_##library##_f32, __builtin_##library##f) \
    define(double, name, __ocml_##library##_f64, __builtin_##library)

#define __CLR_INSTRUCTION(T, name, library, parameters, value) \
    extern "C" __CLR_CONST T library parameters;               \
    __CLR_DEVICE T name parameters { return value; }
#define __CLR_INSTRUCTION1(T, name, library, builtin) __CLR_INSTRUCTION(T, name, library, (T x), builtin(x))
#define __CLR_INSTRUCTION2(T, name, library, builtin) __CLR_INSTRUCTION(T, name, library, (T x, T y), builtin(x, y))
#define __CLR_INSTRUCTION3(T, name, library, builtin) __CLR_INSTRUCTION(T, name, library, (T x, T y, T z), builtin(x, y, z))
#define __CLR_TO_LONG(T, name, library, builtin)                                \
    __CLR_DEVICE long l##name(T x) { return __clr_saturate<long>(builtin(x)); } \
    __CLR_DEVICE long long ll##name(T x) { return l##name(x); }

#define __CLR_CALL(result, name, library, parameters, arguments) \
    extern "C" __CLR_CONST result library parameters;            \
    __CLR_DEVICE result name parameters { return library arguments; }
#define __CLR_CALL1(T, name, library, builtin) __CLR_CALL(T, name, library, (T x), (x))
#define __CLR_CALL2(T, name, library, builtin) __CLR_CALL(T, name, library, (T x, T y), (x, y))
#define __CLR_CALL3(T, name, library, builtin) __CLR_CALL(T, name, library, (T x, T y, T z), (x, y, z))
#define __CLR_CALL4(T, name, library, builtin) __CLR_CALL(T, name, library, (T x, T y, T z, T w), (x, y, z, w))
#define __CLR_CALL_WITH_INT(T, name, library, builtin) __CLR_CALL(T, name, library, (T x, int n), (x, n))
#define __CLR_CALL_OF_ORDER(T, name, library, builtin) __CLR_CALL(T, name, library, (int n, T x), (n, x))

#define __CLR_UNARY(name) __CLR_BOTH(__CLR_CALL1, name, name)
#define __CLR_BINARY(name) __CLR_BOTH(__CLR_CALL2, name, name)

__CLR_BOTH(__CLR_INSTRUCTION1, sqrt, sqrt)
__CLR_BOTH(__CLR_INSTRUCTION1, fabs, fabs)
__CLR_BOTH(__CLR_INSTRUCTION1, floor, floor)
__CLR_BOTH(__CLR_INSTRUCTION1, ceil, ceil)
__CLR_BOTH(__CLR_INSTRUCTION1, trunc, trunc)
__CLR_BOTH(__CLR_INSTRUCTION1, rint, rint)
__CLR_BOTH(__CLR_INSTRUCTION1, nearbyint, rint)
__CLR_BOTH(__CLR_INSTRUCTION1, round, round)
__CLR_BOTH(__CLR_INSTRUCTION2, copysign, copysign)
__CLR_BOTH(__CLR_INSTRUCTION2, fmin, fmin)
__CLR_BOTH(__CLR_INSTRUCTION2, fmax, fmax)
__CLR_BOTH(__CLR_INSTRUCTION3, fma, fma)
__CLR_BOTH(__CLR_TO_LONG, rint, rint)
__CLR_BOTH(__CLR_TO_LONG, round, round)

__CLR_UNARY(sin) __CLR_UNARY(cos) __CLR_UNARY(tan) __CLR_UNARY(sinpi) __CLR_UNARY(cospi)
__CLR_UNARY(asin) __CLR_UNARY(acos) __CLR_UNARY(atan) __CLR_BINARY(atan2)
__CLR_UNARY(sinh) __CLR_UNARY(cosh) __CLR_UNARY(tanh) __CLR_UNARY(asinh) __CLR_UNARY(acosh) __CLR_UNARY(atanh)
__CLR_UNARY(exp) __CLR_UNARY(exp2) __CLR_UNARY(exp10) __CLR_UNARY(expm1)
__CLR_UNARY(log) __CLR_UNARY(log2) __CLR_UNARY(log10) __CLR_UNARY(log1p) __CLR_UNARY(logb)
__CLR_UNARY(cbrt) __CLR_UNARY(rsqrt) __CLR_BINARY(pow) __CLR_BINARY(hypot)
__CLR_UNARY(erf) __CLR_UNARY(erfc) __CLR_UNARY(lgamma) __CLR_UNARY(tgamma)
__CLR_UNARY(erfinv) __CLR_UNARY(erfcinv) __CLR_UNARY(erfcx) __CLR_UNARY(normcdf) __CLR_UNARY(normcdfinv)
__CLR_UNARY(rcbrt) __CLR_BINARY(rhypot)
__CLR_BOTH(__CLR_CALL3, norm3d, len3) __CLR_BOTH(__CLR_CALL3, rnorm3d, rlen3)
__CLR_BOTH(__CLR_CALL4, norm4d, len4) __CLR_BOTH(__CLR_CALL4, rnorm4d, rlen4)
__CLR_BINARY(fmod) __CLR_BINARY(remainder) __CLR_BINARY(fdim) __CLR_BINARY(nextafter)
__CLR_BOTH(__CLR_CALL_WITH_INT, ldexp, ldexp)
__CLR_BOTH(__CLR_CALL_WITH_INT, scalbn, ldexp)
__CLR_BOTH(__CLR_CALL_WITH_INT, powi, pown)
__CLR_UNARY(j0) __CLR_UNARY(j1) __CLR_BOTH(__CLR_CALL_OF_ORDER, jn, jn)
__CLR_UNARY(y0) __CLR_UNARY(y1) __CLR_BOTH(__CLR_CALL_OF_ORDER, yn, yn)
__CLR_BOTH(__CLR_CALL1, cyl_bessel_i0, i0) __CLR_BOTH(__CLR_CALL1, cyl_bessel_i1, i1)

/* Clang's <cmath> overloads name this. */
extern "C" __CLR_CONST _Float16 __ocml_pown_f16(_Float16, int);

/* The payload in the text given to `nan`: decimal, octal or hexadecimal, and 0 if it is malformed. */
__CLR_DEVICE unsigned long __clr_nan_payload(const char* text) {
    unsigned long base = 10, payload = 0;
    if (*text == '0') base = (*++text | 0x20) == 'x' ? (++text, 16) : 8;
    for (; *text; ++text) {
        unsigned long letter = (*text | 0x20) - 'a';
        unsigned long digit = *text >= '0' && *text <= '9' ? *text - '0' : letter < 6 ? letter + 10 : base;
        if (digit >= base) return 0;
        payload = payload * base + digit;
    }
    return payload;
}

/* `f` ends the C names for T, and `width` the library's. */
#define __CLR_REMAINING(T, f, width, Bits, quiet_nan)                                                       \
    extern "C" __CLR_CONST int __ocml_ilogb##width(T);                                                      \
    extern "C" __device__ T __ocml_len##width(int, const T*), __ocml_rlen##width(int, const T*);            \
    extern "C" __device__ T __ocml_frexp##width(T, int*), __ocml_modf##width(T, T*),                        \
        __ocml_remquo##width(T, T, int*), __ocml_sincos##width(T, T*);                                      \
    /* The host's FP_ILOGBNAN is the least int, and the library's the greatest. */                          \
    __CLR_DEVICE int ilogb##f(T x) { return x == x ? __ocml_ilogb##width(x) : -__INT_MAX__ - 1; }           \
    __CLR_DEVICE T norm##f(int count, const T* parts) { return __ocml_len##width(count, parts); }           \
    __CLR_DEVICE T rnorm##f(int count, const T* parts) { return __ocml_rlen##width(count, parts); }         \
    __CLR_DEVICE T frexp##f(T x, int* exponent) { return __ocml_frexp##width(x, exponent); }                \
    __CLR_DEVICE T modf##f(T x, T* whole) { return __ocml_modf##width(x, whole); }                          \
    __CLR_DEVICE T remquo##f(T x, T y, int* quotient) { return __ocml_remquo##width(x, y, quotient); }      \
    __CLR_DEVICE void sincos##f(T x, T* sine, T* cosine) { *sine = __ocml_sincos##width(x, cosine); }       \
    __CLR_DEVICE void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi##f(x), *cosine = cospi##f(x); }  \
    __CLR_DEVICE T scalbln##f(T x, long n) { return ldexp##f(x, n < -9999 ? -9999 : n > 9999 ? 9999 : n); } \
    __CLR_DEVICE T nan##f(const char* text) {                                                               \
        return __builtin_bit_cast(T, (Bits)(quiet_nan | (__clr_nan_payload(text) & ((Bits)-1 >> 1))));      \
    }                                                                                                       \
    __CLR_DEVICE bool __isnan##f(T x) { return __builtin_isnan(x); }                                        \
    __CLR_DEVICE bool __isinf##f(T x) { return __builtin_isinf(x); }                                        \
    __CLR_DEVICE bool __finite##f(T x) { return __builtin_isfinite(x); }                                    \
    __CLR_DEVICE bool __signbit##f(T x) { return __builtin_signbit(x); }

__CLR_REMAINING(float, f, _f32, unsigned, 0x7fc00000u)
__CLR_REMAINING(double, , _f64, unsigned long, 0x7ff8000000000000ul)

#define __CLR_FLOAT_OVERLOAD(name)                                                                        \
    template <typename T, __clr::if_same<T, float> = 0> __CLR_DEVICE void name(T x, T* sine, T* cosine) { \
        name##f(x, sine, cosine);                                                                         \
    }

__CLR_FLOAT_OVERLOAD(sincos) __CLR_FLOAT_OVERLOAD(sincospi)

__CLR_DEVICE float fdividef(float x, float y) { return x / y; }

__CLR_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
__CLR_DEVICE long labs(long x) { return x < 0 ? 0ul - x : x; }
__CLR_DEVICE long long llabs(long long x) { return x < 0 ? 0ull - x : x; }

/* Operands of mixed signedness compare as unsigned, and of mixed precision as doubles. */
#define __CLR_ORDERED(T, A, B)                                                                 \
    __CLR_YIELDING static __CLR_ANYWHERE T min(A a, B b) { return (T)a < (T)b ? (T)a : (T)b; } \
    __CLR_YIELDING static __CLR_ANYWHERE T max(A a, B b) { return (T)a > (T)b ? (T)a : (T)b; }
#define __CLR_ORDERED_INTEGERS(T)                     \
    __CLR_ORDERED(T, T, T)                            \
    __CLR_ORDERED(unsigned T, unsigned T, unsigned T) \
    __CLR_ORDERED(unsigned T, unsigned T, T)          \
    __CLR_ORDERED(unsigned T, T, unsigned T)
#define __CLR_ORDERED_REALS(T, f, A, B)                                                      \
    __CLR_YIELDING static __CLR_ANYWHERE T min(A a, B b) { return __builtin_fmin##f(a, b); } \
    __CLR_YIELDING static __CLR_ANYWHERE T max(A a, B b) { return __builtin_fmax##f(a, b); }

__CLR_ORDERED_INTEGERS(int)
__CLR_ORDERED_INTEGERS(long)
__CLR_ORDERED_INTEGERS(long long)
__CLR_ORDERED_REALS(float, f, float, float)
__CLR_ORDERED_REALS(double, , double, double)
__CLR_ORDERED_REALS(double, , float, double)
__CLR_ORDERED_REALS(double, , double, float)

#undef __CLR_UNARY
#undef __CLR_BINARY
