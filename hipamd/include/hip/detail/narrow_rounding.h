/* Rounding to the 16-bit floating-point formats, on the host and the device.
 *
 * Every operand first becomes a float that is rounded to odd: cut towards zero, with its last bit
 * set if anything was lost. Rounding that to 16 bits gives what rounding the operand would. */
#pragma once

#include <hip/detail/saturate.h>

#include <stdint.h>
#include <type_traits>

namespace __clr {

template <typename To, typename From> __CLR_ANYWHERE To bits_as(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

template <typename T> using if_integer = typename std::enable_if<std::is_integral<T>::value, int>::type;

/* A number rounded to odd, from its `nearest` value and the `rest` that this leaves. */
template <typename T, typename Rest> __CLR_ANYWHERE T make_odd(T nearest, Rest rest) {
    using Bits = typename std::conditional<sizeof(T) == 4, uint32_t, uint64_t>::type;
    Bits bits = bits_as<Bits>(nearest);
    bool inexact = rest < 0 || rest > 0, too_far = (rest < 0) != bool(bits >> (8 * sizeof(T) - 1));
    return bits_as<T>(inexact ? Bits((bits - too_far) | 1) : bits);
}

__CLR_ANYWHERE float odd_float(float x) { return x; }
__CLR_ANYWHERE float odd_float(double x) { return make_odd(float(x), x - double(float(x))); }

template <typename T, if_integer<T> = 0> __CLR_ANYWHERE float odd_float(T x) {
    if (sizeof(T) <= 2) return float(x);
    bool negative = std::is_signed<T>::value && int64_t(x) < 0;
    uint64_t size = negative ? 0 - uint64_t(x) : uint64_t(x);
    uint64_t last = uint64_t(1) << (40 - __builtin_clzll(size | 1 << 23)), lost = size & (last - 1);
    float odd = float((size - lost) | (lost ? last : 0));
    return negative ? -odd : odd;
}

/* x * y + z, where the product is exact in T. */
template <typename T> __CLR_ANYWHERE float odd_fma(T x, T y, T z) {
    T product = x * y, sum = product + z, share = sum - product;
    return odd_float(make_odd(sum, (product - (sum - share)) + (z - share)));
}

/* Each format widens its bits exactly, and narrows to the nearest or else the even neighbour. */
struct binary16 {
    using Product = float;
#ifdef __HIP_DEVICE_COMPILE__
    static __CLR_ANYWHERE float widen(uint16_t bits) { return bits_as<_Float16>(bits); }
    static __CLR_ANYWHERE uint16_t narrow(float x) { return bits_as<uint16_t>(_Float16(x)); }
#else
    /* Not every host compiler has _Float16. */
    static __CLR_ANYWHERE float widen(uint16_t bits) {
        uint32_t size = bits & 0x7fff, rebiased = (size << 13) + (size < 0x7c00 ? 0x38000000 : 0x70000000);
        if (size < 0x400) rebiased = bits_as<uint32_t>(float(size) / (1 << 24));
        return bits_as<float>(uint32_t(bits & 0x8000) << 16 | rebiased);
    }
    static __CLR_ANYWHERE uint16_t narrow(float x) {
        uint32_t bits = bits_as<uint32_t>(x), sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff;
        if (size >= 0x47800000) return uint16_t(sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00));
        if (size < 0x33000000) return uint16_t(sign);
        bool normal = size >= 0x38800000;
        uint32_t digits = normal ? size - 0x38000000 : (size & 0x7fffff) | 0x800000;
        uint32_t shift = normal ? 13 : 126 - (size >> 23);
        return uint16_t(sign | (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift);
    }
#endif
};

struct bfloat16 {
    using Product = double;
    static __CLR_ANYWHERE float widen(uint16_t bits) { return bits_as<float>(uint32_t(bits) << 16); }
    static __CLR_ANYWHERE uint16_t narrow(float x) {
        uint32_t bits = bits_as<uint32_t>(x);
        bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
        return uint16_t((is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    }
};

/* To nearest, towards zero, up and down. */
enum class Rounding { rn, rz, ru, rd };

template <typename Format> __CLR_ANYWHERE uint16_t narrow(float x, Rounding mode) {
    uint16_t bits = Format::narrow(x);
    if (mode == Rounding::rn) return bits;
    float got = __builtin_fabsf(Format::widen(bits)), wanted = __builtin_fabsf(x);
    bool outwards = mode == (bits >> 15 ? Rounding::rd : Rounding::ru);
    return uint16_t(outwards ? bits + (got < wanted) : bits - (got > wanted));
}

}
