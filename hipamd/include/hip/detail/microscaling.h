/* What the 4-bit and the 6-bit floating-point types share. They hold only finite numbers. */
#pragma once

#include <hip/hip_fp8.h>

/* In the order of __clr::Rounding. */
enum hipRoundMode { hipRoundNearest, hipRoundZero, hipRoundPosInf, hipRoundMinInf };

#define __CLR_MICROSCALING_FUNCTIONS(kind, stride)                                                  \
    __CLR_TINY_FUNCTIONS(kind, stride, (__hip_##kind##_interpretation_t format, hipRoundMode mode), \
                         (format, __clr::Rounding(mode)))

#define __CLR_MICROSCALING_TYPES(kind, name)                                                         \
    struct __hip_##kind##_##name {                                                                   \
        __hip_##kind##_storage_t __x;                                                                \
        __hip_##kind##_##name() = default;                                                           \
        __CLR_TINY_CONSTRUCTORS1(__hip_##kind##_##name, __clr::name, explicit)                       \
        __CLR_ANYWHERE operator float() const { return __clr::name::widen(__x); }                    \
        __CLR_ANYWHERE operator double() const { return float(*this); }                              \
        __CLR_ANYWHERE operator __half_raw() const { return __float2half(*this); }                   \
        __CLR_ANYWHERE operator __hip_bfloat16_raw() const { return __float2bfloat16(*this); }       \
    };                                                                                               \
    struct __hip_##kind##x2_##name {                                                                 \
        __hip_##kind##x2_storage_t __x;                                                              \
        __hip_##kind##x2_##name() = default;                                                         \
        __CLR_TINY_CONSTRUCTORS2(__hip_##kind##x2_##name, __clr::name, explicit)                     \
        __CLR_ANYWHERE operator float2() const { return __clr::widen_pair<__clr::name>(__x); }       \
        __CLR_ANYWHERE operator double2() const {                                                    \
            float2 a = *this;                                                                        \
            return {a.x, a.y};                                                                       \
        }                                                                                            \
        __CLR_ANYWHERE operator __half2_raw() const { return __float22half2_rn(*this); }             \
        __CLR_ANYWHERE operator __hip_bfloat162_raw() const { return __float22bfloat162_rn(*this); } \
    };                                                                                               \
    struct __hip_##kind##x4_##name {                                                                 \
        __hip_##kind##x4_storage_t __x;                                                              \
        __hip_##kind##x4_##name() = default;                                                         \
        __CLR_TINY_CONSTRUCTORS4(__hip_##kind##x4_##name, __clr::name, explicit)                     \
        __CLR_ANYWHERE operator float4() const { return __clr::widen_pairs<__clr::name>(__x); }      \
        __CLR_ANYWHERE operator double4() const {                                                    \
            float4 a = *this;                                                                        \
            return {a.x, a.y, a.z, a.w};                                                             \
        }                                                                                            \
    };
