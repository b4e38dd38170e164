/* IEEE half precision: __half and __half2, on the host and the device. C sees only the raw types. */
#pragma once
/* Programs test for these to learn whether __half is declared. */
#define HIP_INCLUDE_HIP_HIP_FP16_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H

#include <hip/hip_runtime.h>

#ifdef __HIP__

typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));

struct __half_raw {
    union {
        _Float16 data;
        unsigned short x;
    };
};

struct __half2_raw {
    union {
        __extension__ struct { __half_raw x, y; };
        _Float16_2 data;
    };
};

#define __CLR_NATIVE_PAIR _Float16_2

/* The builtin library's functions for the compiler's own types. */
#define __CLR_LIBRARY(name)                                        \
    extern "C" __CLR_CONST _Float16 __ocml_##name##_f16(_Float16); \
    extern "C" __CLR_CONST _Float16_2 __ocml_##name##_2f16(_Float16_2);
__CLR_LIBRARY(ceil) __CLR_LIBRARY(floor) __CLR_LIBRARY(trunc) __CLR_LIBRARY(rint) __CLR_LIBRARY(fabs)
__CLR_LIBRARY(sqrt) __CLR_LIBRARY(rsqrt) __CLR_LIBRARY(sin) __CLR_LIBRARY(cos) __CLR_LIBRARY(exp) __CLR_LIBRARY(exp2)
__CLR_LIBRARY(exp10) __CLR_LIBRARY(log) __CLR_LIBRARY(log2) __CLR_LIBRARY(log10)
#undef __CLR_LIBRARY
extern "C" __CLR_CONST _Float16 __ocml_fmin_f16(_Float16, _Float16), __ocml_fmax_f16(_Float16, _Float16);
extern "C" __CLR_CONST _Float16_2 __ocml_fma_2f16(_Float16_2, _Float16_2, _Float16_2);

#else

typedef struct __half_raw { unsigned short x; } __half_raw;
typedef struct __align__(4) __half2_raw { unsigned short x, y; } __half2_raw;

#endif

#ifdef __cplusplus

#include <hip/detail/narrow_rounding.h>

#define __CLR_ONE __half
#define __CLR_TWO __half2
#define __CLR_ONE_RAW __half_raw
#define __CLR_TWO_RAW __half2_raw
#define __CLR_FORMAT __clr::binary16
#define __CLR_NAME(before, after) before##half##after

/* Libraries with a half type of their own switch these off. */
#ifdef __HIP_NO_HALF_CONVERSIONS__
#define __CLR_IMPLICIT 0
#else
#define __CLR_IMPLICIT 1
#endif
#ifdef __HIP_NO_HALF_OPERATORS__
#define __CLR_OPERATORS 0
#else
#define __CLR_OPERATORS 1
#endif

#include <hip/detail/narrow_types.h>

#include <hip/detail/narrow_functions.h>

#ifndef HIP_NO_HALF
using half = __half;
using half2 = __half2;
#endif

__CLR_ANYWHERE __half2 __half2half2(__half x) { return {x, x}; }

#ifdef __HIP__
/* Saturating clamps the sum to between 0 and 1. */
__CLR_DEVICE float amd_mixed_dot(__half2 a, __half2 b, float start, bool saturate) {
    float sum = fmaf(__high2float(a), __high2float(b), fmaf(__low2float(a), __low2float(b), start));
    return saturate ? __saturatef(sum) : sum;
}
#endif

#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3c00)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define HIPRT_INF_FP16 __ushort_as_half(0x7c00)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7fff)

#endif
