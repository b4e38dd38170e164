/* hip_bfloat16, the older of HIP's two types for the upper half of a float. C sees only its bits. */
#pragma once
#define _HIP_BFLOAT16_H_

#include <hip/hip_runtime.h>

typedef struct { unsigned short data; } hip_bfloat16_public;

#ifndef __cplusplus

typedef hip_bfloat16_public hip_bfloat16;

#else

#include <hip/detail/narrow_rounding.h>

struct hip_bfloat16 {
    enum truncate_t { truncate };

    hip_bfloat16() = default;
    __CLR_ANYWHERE explicit hip_bfloat16(float x) : data(__clr::bfloat16::narrow(x)) {}
    __CLR_ANYWHERE explicit hip_bfloat16(float x, truncate_t) : data(__clr::narrow<__clr::bfloat16>(x, __clr::Rounding::rz)) {}
    __CLR_ANYWHERE hip_bfloat16& operator=(const float& x) { return *this = hip_bfloat16(x); }
    __CLR_ANYWHERE operator float() const { return __clr::bfloat16::widen(data); }

    static __CLR_ANYWHERE hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
    static __CLR_ANYWHERE hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return hip_bfloat16(x, truncate); }

    unsigned short data;
};

#define __CLR_OPERATOR(op)                                                                                                 \
    __CLR_ANYWHERE hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { return hip_bfloat16(float(a) op float(b)); } \
    __CLR_ANYWHERE hip_bfloat16& operator op##=(hip_bfloat16& a, hip_bfloat16 b) { return a = a op b; }
#define __CLR_RELATION(op) \
    __CLR_ANYWHERE bool operator op(hip_bfloat16 a, hip_bfloat16 b) { return float(a) op float(b); }

__CLR_OPERATOR(+) __CLR_OPERATOR(-) __CLR_OPERATOR(*) __CLR_OPERATOR(/)
__CLR_RELATION(==) __CLR_RELATION(!=) __CLR_RELATION(<) __CLR_RELATION(<=) __CLR_RELATION(>) __CLR_RELATION(>=)
__CLR_STEPS(hip_bfloat16, hip_bfloat16(1))

#undef __CLR_RELATION
#undef __CLR_OPERATOR

__CLR_ANYWHERE hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
__CLR_ANYWHERE hip_bfloat16 operator-(hip_bfloat16 a) { return a.data ^= 0x8000, a; }

namespace std {
__CLR_ANYWHERE constexpr bool isinf(hip_bfloat16 a) { return (a.data & 0x7fff) == 0x7f80; }
__CLR_ANYWHERE constexpr bool isnan(hip_bfloat16 a) { return (a.data & 0x7fff) > 0x7f80; }
__CLR_ANYWHERE constexpr bool iszero(hip_bfloat16 a) { return (a.data & 0x7fff) == 0; }
}

#endif
