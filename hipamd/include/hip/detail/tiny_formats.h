/* The floating-point formats of 8 bits and fewer, on the host and the device. */
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

namespace __clr {

/* What a format has besides numbers. `unsigned_zero` has a NaN in the place of -0. */
enum class Specials { none, nan, nan_and_infinity, unsigned_zero };

template <int exponent_bits, int fraction_bits, Specials specials> struct Tiny {
    /* How far apart the numbers are in a pair or a quadruple. */
    static constexpr int stride = exponent_bits + fraction_bits < 4 ? 4 : 8;
    static constexpr int bias = (1 << (exponent_bits - 1)) - (specials != Specials::unsigned_zero);
    static constexpr unsigned one = 1 << fraction_bits, sign = one << exponent_bits;
    static constexpr unsigned most = sign - 1 - (specials == Specials::nan_and_infinity ? one : specials == Specials::nan);

    static __CLR_ANYWHERE float power_of_two(int n) { return bits_as<float>((n + 127) << 23); }

    /* Ignores the bits above the format's. */
    static __CLR_ANYWHERE float widen(unsigned bits) {
        unsigned size = bits & (sign - 1), field = size < one ? 1 : size >> fraction_bits;
        float x = float(int(size - (field - 1) * one)) * power_of_two(int(field) - bias - fraction_bits);
        if (size > most) x = specials == Specials::nan_and_infinity && size == most + 1 ? __builtin_inff() : __builtin_nanf("");
        if (specials == Specials::unsigned_zero && (bits & sign) && size == 0) x = __builtin_nanf("");
        return bits & sign ? -x : x;
    }

    /* Only a finite number saturates, unless the format has nothing else. */
    static __CLR_ANYWHERE unsigned narrow(float x, bool saturate = true, Rounding mode = Rounding::rn) {
        bool negative = bits_as<int>(x) < 0, is_nan = (bits_as<unsigned>(x) << 1) > 0xff000000;
        float size = __builtin_fabsf(x) < 1e6f ? __builtin_fabsf(x) : 1e6f;
        int exponent = (bits_as<int>(size) >> 23) - 127;
        if (exponent < 1 - bias) exponent = 1 - bias;
        float steps = size * power_of_two(fraction_bits - exponent);
        bool outwards = mode == (negative ? Rounding::rd : Rounding::ru);
        steps = mode == Rounding::rn ? __builtin_rintf(steps) : outwards ? __builtin_ceilf(steps) : steps;
        unsigned bits = (exponent + bias - 1) * one + int(steps), minus = negative ? sign : 0;

        if (specials == Specials::none) return is_nan ? most : minus | (bits < most ? bits : most);
        bool finite = (bits_as<unsigned>(x) << 1) < 0xff000000;
        if (bits > most) bits = saturate && finite ? most : most + 1;
        if (specials == Specials::unsigned_zero) return bits == 0 || bits > most ? bits : minus | bits;
        return minus | (is_nan ? sign - 1 : bits);
    }
};

/* Every source of a conversion becomes floats that are rounded to odd, as narrow_rounding.h explains. */
__CLR_ANYWHERE float odd_float(__half_raw x) { return __half2float(x); }
__CLR_ANYWHERE float odd_float(__hip_bfloat16_raw x) { return __bfloat162float(x); }
__CLR_ANYWHERE float2 odd_floats(float2 a) { return a; }
__CLR_ANYWHERE float2 odd_floats(double2 a) { return {odd_float(a.x), odd_float(a.y)}; }
__CLR_ANYWHERE float2 odd_floats(__half2_raw a) { return __half22float2(a); }
__CLR_ANYWHERE float2 odd_floats(__hip_bfloat162_raw a) { return __bfloat1622float2(a); }

template <typename Format> __CLR_ANYWHERE unsigned narrow_pair(float2 a) {
    return Format::narrow(a.x) | Format::narrow(a.y) << Format::stride;
}
template <typename Format> __CLR_ANYWHERE unsigned narrow_pairs(float2 low, float2 high) {
    return narrow_pair<Format>(low) | narrow_pair<Format>(high) << 2 * Format::stride;
}
template <typename Format> __CLR_ANYWHERE float2 widen_pair(unsigned bits) {
    return {Format::widen(bits), Format::widen(bits >> Format::stride)};
}
template <typename Format> __CLR_ANYWHERE float4 widen_pairs(unsigned bits) {
    float2 low = widen_pair<Format>(bits), high = widen_pair<Format>(bits >> 2 * Format::stride);
    return {low.x, low.y, high.x, high.y};
}

}

#define __CLR_SPREAD(...) __VA_ARGS__

/* The __hip_cvt_ functions of `kind`, which is fp8, fp6 or fp4. They are built on __clr::narrow_KIND, which takes a
 * float and the `parameters`, and on __clr::widen_KIND, which takes the bits and the interpretation. */
#define __CLR_TINY_FROM(kind, stride, parameters, arguments, name, One, Two)                                         \
    __CLR_ANYWHERE __hip_##kind##_storage_t __hip_cvt_##name##_to_##kind(One x, __CLR_SPREAD parameters) {           \
        return __hip_##kind##_storage_t(__clr::narrow_##kind(__clr::odd_float(x), __CLR_SPREAD arguments));          \
    }                                                                                                                \
    __CLR_ANYWHERE __hip_##kind##x2_storage_t __hip_cvt_##name##2_to_##kind##x2(Two pair, __CLR_SPREAD parameters) { \
        float2 a = __clr::odd_floats(pair);                                                                          \
        unsigned low = __clr::narrow_##kind(a.x, __CLR_SPREAD arguments);                                            \
        return __hip_##kind##x2_storage_t(low | __clr::narrow_##kind(a.y, __CLR_SPREAD arguments) << stride);        \
    }
#define __CLR_TINY_FUNCTIONS(kind, stride, parameters, arguments)                                                 \
    __CLR_TINY_FROM(kind, stride, parameters, arguments, float, float, float2)                                    \
    __CLR_TINY_FROM(kind, stride, parameters, arguments, double, double, double2)                                 \
    __CLR_TINY_FROM(kind, stride, parameters, arguments, halfraw, __half_raw, __half2_raw)                        \
    __CLR_TINY_FROM(kind, stride, parameters, arguments, bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw)    \
    __CLR_ANYWHERE __half_raw __hip_cvt_##kind##_to_halfraw(__hip_##kind##_storage_t bits,                        \
                                                            __hip_##kind##_interpretation_t format) {             \
        return __float2half(__clr::widen_##kind(bits, format));                                                   \
    }                                                                                                             \
    __CLR_ANYWHERE __half2_raw __hip_cvt_##kind##x2_to_halfraw2(__hip_##kind##x2_storage_t bits,                  \
                                                                __hip_##kind##_interpretation_t format) {         \
        return __floats2half2_rn(__clr::widen_##kind(bits, format), __clr::widen_##kind(bits >> stride, format)); \
    }

/* The constructors of a type T that holds one, two or four numbers. `how` is `explicit` or nothing. */
#define __CLR_TINY_CONSTRUCTORS1(T, Format, how)                             \
    __CLR_ANYWHERE how T(float x) : __x(decltype(__x)(Format::narrow(x))) {} \
    __CLR_ANYWHERE how T(double x) : T(__clr::odd_float(x)) {}               \
    __CLR_ANYWHERE how T(__half x) : T(__half2float(x)) {}                   \
    __CLR_ANYWHERE how T(__hip_bfloat16 x) : T(__bfloat162float(x)) {}       \
    template <typename Integer, __clr::if_integer<Integer> = 0> __CLR_ANYWHERE how T(Integer x) : T(float(x)) {}
#define __CLR_TINY_CONSTRUCTORS2(T, Format, how)                                          \
    __CLR_ANYWHERE how T(float2 a) : __x(decltype(__x)(__clr::narrow_pair<Format>(a))) {} \
    __CLR_ANYWHERE how T(double2 a) : T(__clr::odd_floats(a)) {}                          \
    __CLR_ANYWHERE how T(__half2 a) : T(__half22float2(a)) {}                             \
    __CLR_ANYWHERE how T(__hip_bfloat162 a) : T(__bfloat1622float2(a)) {}
#define __CLR_TINY_FROM_PAIRS(Format, widen, low, high) \
    __x(decltype(__x)(__clr::narrow_pairs<Format>(widen(low), widen(high)))) {}
#define __CLR_TINY_CONSTRUCTORS4(T, Format, how)                                                               \
    __CLR_ANYWHERE how T(float4 a) : __CLR_TINY_FROM_PAIRS(Format, , float2(a.x, a.y), float2(a.z, a.w))       \
    __CLR_ANYWHERE how T(double4 a)                                                                            \
        : __CLR_TINY_FROM_PAIRS(Format, __clr::odd_floats, double2(a.x, a.y), double2(a.z, a.w))               \
    __CLR_ANYWHERE how T(__half2 low, __half2 high) : __CLR_TINY_FROM_PAIRS(Format, __half22float2, low, high) \
    __CLR_ANYWHERE how T(__hip_bfloat162 low, __hip_bfloat162 high)                                            \
        : __CLR_TINY_FROM_PAIRS(Format, __bfloat1622float2, low, high)
