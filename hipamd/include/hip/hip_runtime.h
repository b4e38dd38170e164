/* All of HIP: the runtime API and, in a HIP source, the device language. hipRTC gets only the language. */
#pragma once
/* Programs test for this, as they test for the guard of CUDA's header. */
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H

#include <hip/hip_vector_types.h>

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#endif

#ifdef __HIP__

#include <hip/detail/prelude.h>

#include <hip/detail/atomics.h>
#include <hip/detail/barriers.h>
#include <hip/detail/coordinates.h>
#include <hip/detail/features.h>
#include <hip/detail/integer.h>
#include <hip/detail/packed.h>
#include <hip/detail/textures.h>
#include <hip/detail/warp.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long ullong;
typedef int hipLaunchParm;

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

/* The outer macro lets HIP_KERNEL_NAME expand, inside parentheses that keep its commas. */
#define hipLaunchKernelGGL(kernel, ...) __CLR_LAUNCH((kernel), __VA_ARGS__)
#define __CLR_LAUNCH(kernel, grid, block, shared, stream, ...)        \
    do {                                                              \
        kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__); \
    } while (0)

#endif

/* Programs written for ROCm use these without including them. */
#if defined(__cplusplus) && !defined(__HIPCC_RTC__)
extern "C++" {
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <thread>
#include <tuple>
}
#endif
