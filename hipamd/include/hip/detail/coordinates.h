/* Where a thread is in its launch, and when. */
#pragma once

#include <hip/detail/primitives.h>
#include <hip/hip_vector_types.h>
#ifndef __HIPCC_RTC__
#include <hip/hip_runtime_api.h>
#include <time.h>
#endif

#define __CLR_AXIS(primitive, axis)                                       \
    __CLR_DEVICE unsigned __get_##axis() { return primitive##_##axis(); } \
    __declspec(property(get = __get_##axis)) unsigned axis;

#define __CLR_COORDINATES(name, primitive)                                           \
    struct __clr_##name {                                                            \
        __CLR_AXIS(primitive, x) __CLR_AXIS(primitive, y) __CLR_AXIS(primitive, z)   \
        __device__ __forceinline__ operator dim3() const { return dim3(x, y, z); }   \
        __device__ __forceinline__ operator uint3() const { return uint3(x, y, z); } \
    };                                                                               \
    static constexpr __clr_##name name{};

__CLR_COORDINATES(threadIdx, __clr_local_id)
__CLR_COORDINATES(blockIdx, __clr_group_id)
__CLR_COORDINATES(blockDim, __clr_local_size)
__CLR_COORDINATES(gridDim, __clr_group_count)

/* As in HIP 7, this is no constant expression: it belongs to the device that runs the kernel. */
static constexpr struct __clr_warpSize {
    __device__ __forceinline__ operator int() const { return __clr_wave_size(); }
} warpSize{};

/* The multiprocessor that runs the thread now. */
__CLR_DEVICE unsigned __smid() { return __clr_compute_unit(); }

/* These count at hipDeviceAttributeClockRate, and the last at hipDeviceAttributeWallClockRate. */
__CLR_DEVICE long long __clock() { return __clr_clock(); }
__CLR_DEVICE long long __clock64() { return __clr_clock(); }
__CLR_DEVICE long long clock() { return __clr_clock(); }
__CLR_DEVICE long long clock64() { return __clr_clock(); }
__CLR_DEVICE long long wall_clock64() { return __clr_wall_clock(); }

/* A hint for loops that wait: the thread pauses for anything up to twice this long. */
__CLR_DEVICE void __nanosleep(unsigned nanoseconds) { __clr_sleep(nanoseconds); }

/* Where every `extern __shared__` array starts. */
__CLR_DEVICE void* __get_dynamicgroupbaseptr() {
    extern __shared__ __align__(16) char __clr_dynamic_shared[];
    return __clr_dynamic_shared;
}
__CLR_DEVICE void* __amdgcn_get_dynamicgroupbaseptr() { return __get_dynamicgroupbaseptr(); }

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)
