/* What hipRTC gives every source without an #include. It needs no C or C++ library. */
#pragma once

#include <hip/hip_runtime.h>

#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_math_constants.h>
#include <hip/surface_types.h>
#include <hip/texture_types.h>

/* HIP 6 has these, and HIP 7 leaves the names to the source. */
#if defined(__CLR_HIP6) && !__HIP_NO_STD_DEFS__
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
namespace std {
using ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
}
#endif
