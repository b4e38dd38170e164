/* Rounding to the 16-bit floating-point formats, on the host and the device.
 *
 * Every operand first becomes a float that is rounded to odd: cut towards zero, with its last bit
 * set if anything was lost. Rounding that to 16 bits gives what rounding the operand would. */
#pragma once

#include <hip/detail/saturate.h>
#include <hip/detail/traits.h>

#ifdef __HIP__
extern "C" __device__ __attribute__((const)) _Float16 __ocml_fma_f16(_Float16, _Float16, _Float16);
#endif

namespace __clr {

using u16 = __hip_uint16_t;
using u32 = __hip_uint32_t;
using u64 = __hip_uint64_t;

/* A number rounded to odd, from its `nearest` value and the `rest` that this leaves. */
template <typename T, typename Rest> __CLR_ANYWHERE T make_odd(T nearest, Rest rest) {
    using Bits = typename __hip_internal::conditional<sizeof(T) == 4, u32, u64>::type;
    Bits bits = bits_as<Bits>(nearest);
    bool inexact = rest < 0 || rest > 0, too_far = (rest < 0) != bool(bits >> (8 * sizeof(T) - 1));
    return bits_as<T>(inexact ? Bits((bits - too_far) | 1) : bits);
}

__CLR_ANYWHERE float odd_float(float x) { return x; }
__CLR_ANYWHERE float odd_float(double x) { return make_odd(float(x), x - double(float(x))); }
template <typename T, if_same<T, long double> = 0> __CLR_ANYWHERE float odd_float(T x) { return make_odd(float(x), x - float(x)); }

template <typename T, if_integer<T> = 0> __CLR_ANYWHERE float odd_float(T x) {
    if (sizeof(T) <= 2) return float(x);
    bool negative = __hip_internal::is_signed<T>::value && __hip_int64_t(x) < 0;
    u64 size = negative ? 0 - u64(x) : u64(x);
    u64 last = u64(1) << (40 - __builtin_clzll(size | 1 << 23)), lost = size & (last - 1);
    float odd = float((size - lost) | (lost ? last : 0));
    return negative ? -odd : odd;
}

/* x * y + z, where the product is exact in T. */
template <typename T> __CLR_ANYWHERE float odd_fma(T x, T y, T z) {
    T product = x * y, sum = product + z, share = sum - product;
    return odd_float(make_odd(sum, (product - (sum - share)) + (z - share)));
}

/* Each format widens its bits exactly, and narrows to the nearest or else the even neighbour.
 * Its `fma` takes its own numbers, and gives a float that narrows to the right one. */
struct binary16 {
#ifdef __HIP_DEVICE_COMPILE__
    static __CLR_ANYWHERE float fma(float x, float y, float z) { return __ocml_fma_f16(x, y, z); }
    static __CLR_ANYWHERE float widen(u16 bits) { return bits_as<_Float16>(bits); }
    static __CLR_ANYWHERE u16 narrow(float x) { return bits_as<u16>(_Float16(x)); }
#else
    static __CLR_ANYWHERE float fma(float x, float y, float z) { return odd_fma(x, y, z); }
    /* Not every host compiler has _Float16. */
    static __CLR_ANYWHERE float widen(u16 bits) {
        u32 size = bits & 0x7fff, rebiased = (size << 13) + (size < 0x7c00 ? 0x38000000 : 0x70000000);
        if (size < 0x400) rebiased = bits_as<u32>(float(size) / (1 << 24));
        return bits_as<float>(u32(bits & 0x8000) << 16 | rebiased);
    }
    static __CLR_ANYWHERE u16 narrow(float x) {
        u32 bits = bits_as<u32>(x), sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff;
        if (size >= 0x47800000) return u16(sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00));
        if (size < 0x33000000) return u16(sign);
        bool normal = size >= 0x38800000;
        u32 digits = normal ? size - 0x38000000 : (size & 0x7fffff) | 0x800000;
        u32 shift = normal ? 13 : 126 - (size >> 23);
        return u16(sign | (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift);
    }
#endif
};

struct bfloat16 {
    static __CLR_ANYWHERE float fma(float x, float y, float z) { return odd_fma<double>(x, y, z); }
    static __CLR_ANYWHERE float widen(u16 bits) { return bits_as<float>(u32(bits) << 16); }
    static __CLR_ANYWHERE u16 narrow(float x) {
        u32 bits = bits_as<u32>(x);
        bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
        return u16((is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    }
};

/* To nearest, towards zero, up and down. */
enum class Rounding { rn, rz, ru, rd };

template <typename Format> __CLR_ANYWHERE u16 narrow(float x, Rounding mode) {
    u16 bits = Format::narrow(x);
    if (mode == Rounding::rn) return bits;
    float got = __builtin_fabsf(Format::widen(bits)), wanted = __builtin_fabsf(x);
    bool outwards = mode == (bits >> 15 ? Rounding::rd : Rounding::ru);
    return u16(outwards ? bits + (got < wanted) : bits - (got > wanted));
}

}

/* ++ and -- for a type T that has += and -=. */
#define __CLR_STEP_BY(T, op, change, one)                        \
    __CLR_ANYWHERE T& operator op(T& a) { return a change one; } \
    __CLR_ANYWHERE T operator op(T& a, int) {                    \
        T before = a;                                            \
        op a;                                                    \
        return before;                                           \
    }
#define __CLR_STEPS(T, one) __CLR_STEP_BY(T, ++, +=, one) __CLR_STEP_BY(T, --, -=, one)
