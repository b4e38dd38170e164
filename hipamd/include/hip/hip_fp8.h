/* The 8-bit floating-point types, in the OCP and the FNUZ encodings, on the host and the device. */
#pragma once

#include <hip/detail/tiny_formats.h>

/* Every device has both. */
#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned int __hip_fp8x4_storage_t;

namespace __clr {

using e4m3 = Tiny<4, 3, Specials::nan>;
using e5m2 = Tiny<5, 2, Specials::nan_and_infinity>;
using e4m3_fnuz = Tiny<4, 3, Specials::unsigned_zero>;
using e5m2_fnuz = Tiny<5, 2, Specials::unsigned_zero>;

#define __CLR_BY_FORMAT(call)                      \
    (format == __HIP_E4M3        ? e4m3::call      \
     : format == __HIP_E5M2      ? e5m2::call      \
     : format == __HIP_E4M3_FNUZ ? e4m3_fnuz::call \
                                 : e5m2_fnuz::call)

__CLR_ANYWHERE float widen_fp8(unsigned bits, __hip_fp8_interpretation_t format) { return __CLR_BY_FORMAT(widen(bits)); }
__CLR_ANYWHERE unsigned narrow_fp8(float x, __hip_saturation_t saturation, __hip_fp8_interpretation_t format) {
    return __CLR_BY_FORMAT(narrow(x, saturation == __HIP_SATFINITE));
}

#undef __CLR_BY_FORMAT

}

__CLR_TINY_FUNCTIONS(fp8, 8, (__hip_saturation_t saturation, __hip_fp8_interpretation_t format), (saturation, format))

#define __CLR_STORAGE(kind, name, format)                                              \
    __hip_##kind##_storage_t __x;                                                      \
    static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;        \
    static constexpr __hip_fp8_interpretation_t __default_interpret = format;          \
    static constexpr unsigned __wm = __builtin_ctz(__clr::name::one), __we = 7 - __wm; \
    __hip_##kind##_##name() = default;
#define __CLR_INTEGERS(T)                                                                       \
    __CLR_ANYWHERE operator signed T() const { return __clr_saturate<signed T>(float(*this)); } \
    __CLR_ANYWHERE operator unsigned T() const { return __clr_saturate<unsigned T>(float(*this)); }

#define __CLR_TYPES(name, format)                                                                                     \
    struct __hip_fp8_##name {                                                                                         \
        __CLR_STORAGE(fp8, name, format)                                                                              \
        __CLR_TINY_CONSTRUCTORS1(__hip_fp8_##name, __clr::name, )                                                     \
        __CLR_ANYWHERE operator float() const { return __clr::name::widen(__x); }                                     \
        __CLR_ANYWHERE operator double() const { return float(*this); }                                               \
        __CLR_ANYWHERE operator __half() const { return __float2half(*this); }                                        \
        __CLR_ANYWHERE operator __hip_bfloat16() const { return __float2bfloat16(*this); }                            \
        __CLR_ANYWHERE operator bool() const { return float(*this) != 0; }                                            \
        __CLR_ANYWHERE operator char() const { return __clr_saturate<char>(float(*this)); }                           \
        __CLR_INTEGERS(char) __CLR_INTEGERS(short) __CLR_INTEGERS(int) __CLR_INTEGERS(long) __CLR_INTEGERS(long long) \
    };                                                                                                                \
    struct __hip_fp8x2_##name {                                                                                       \
        __CLR_STORAGE(fp8x2, name, format)                                                                            \
        __CLR_TINY_CONSTRUCTORS2(__hip_fp8x2_##name, __clr::name, )                                                   \
        __CLR_ANYWHERE operator float2() const { return __clr::widen_pair<__clr::name>(__x); }                        \
        __CLR_ANYWHERE operator __half2() const { return __float22half2_rn(*this); }                                  \
    };                                                                                                                \
    struct __hip_fp8x4_##name {                                                                                       \
        __CLR_STORAGE(fp8x4, name, format)                                                                            \
        __CLR_TINY_CONSTRUCTORS4(__hip_fp8x4_##name, __clr::name, )                                                   \
        __CLR_ANYWHERE operator float4() const { return __clr::widen_pairs<__clr::name>(__x); }                       \
    };

__CLR_TYPES(e4m3, __HIP_E4M3)
__CLR_TYPES(e5m2, __HIP_E5M2)
__CLR_TYPES(e4m3_fnuz, __HIP_E4M3_FNUZ)
__CLR_TYPES(e5m2_fnuz, __HIP_E5M2_FNUZ)

#undef __CLR_TYPES
#undef __CLR_INTEGERS
#undef __CLR_STORAGE
