/* The upper half of a float: __hip_bfloat16 and __hip_bfloat162, on the host and the device.
 * C sees only the raw types. */
#pragma once

#include <hip/hip_runtime.h>

typedef struct __hip_bfloat16_raw { unsigned short x; } __hip_bfloat16_raw;
typedef struct __align__(4) __hip_bfloat162_raw { unsigned short x, y; } __hip_bfloat162_raw;

#ifdef __cplusplus

#include <hip/detail/narrow_rounding.h>

#define __CLR_ONE __hip_bfloat16
#define __CLR_TWO __hip_bfloat162
#define __CLR_ONE_RAW __hip_bfloat16_raw
#define __CLR_TWO_RAW __hip_bfloat162_raw
#define __CLR_FORMAT __clr::bfloat16
#define __CLR_NAME(before, after) before##bfloat16##after
#define __CLR_IMPLICIT 1
#define __CLR_OPERATORS 1

#include <hip/detail/narrow_types.h>

#include <hip/detail/narrow_functions.h>

__CLR_ANYWHERE __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 x) { return {x, x}; }

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
