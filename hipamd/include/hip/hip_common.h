/* The platform macro, and the qualifiers that say where code and data live. */
#pragma once
/* Unless it finds this, rocThrust undefines the qualifiers for ROCm's header to define again. */
#define HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H

#if defined(__HIP_PLATFORM_NVIDIA__)
#error "clr-rs reaches NVIDIA GPUs through its own runtime; do not define __HIP_PLATFORM_NVIDIA__"
#endif

/* This names the interface, not the hardware: it holds on every device. */
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#ifdef __HIP__

#define __HIP_CLANG_ONLY__ 1

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))

/* Only the most threads in a block is kept. A second argument is a hint for one kind of GPU, and merely counts as used. */
#define __CLR_BOUND(threads, hint, ...) (threads) + 0 * (hint)
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, __CLR_BOUND(__VA_ARGS__, 0, 0))))

#define __CLR_DEVICE static __device__ inline __attribute__((always_inline))

#else

#define __HIP_CLANG_ONLY__ 0

#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)

#endif

#define __forceinline__ inline __attribute__((always_inline))
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __HOST_DEVICE__ __host__ __device__
#define HIP_PUBLIC_API __attribute__((visibility("default")))
#define HIP_INTERNAL_EXPORTED_API HIP_PUBLIC_API

#define __CLR_ANYWHERE __host__ __device__ __inline__ __attribute__((always_inline))

/* Marks a function that programs may define themselves, because ROCm lacks it. Theirs is then chosen. */
#define __CLR_YIELDING template <typename = void>

#define HIP_SYMBOL(variable) variable
