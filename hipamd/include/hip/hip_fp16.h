/* IEEE half precision: __half and __half2, on the host and the device. C sees only the raw types. */
#pragma once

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

using half = __half;
using half2 = __half2;

__CLR_ANYWHERE __half2 __half2half2(__half x) { return {x, x}; }

#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3c00)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define HIPRT_INF_FP16 __ushort_as_half(0x7c00)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7fff)

#endif
