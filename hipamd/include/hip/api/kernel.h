/* Launching kernels, and asking about them. */
#pragma once

#include <hip/api/attributes.h>
#include <hip/api/device.h>
#include <hip/driver_types.h>

typedef struct hipFuncAttributes {
    int binaryVersion, cacheModeCA;
    size_t constSizeBytes, localSizeBytes;
    int maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs, preferredShmemCarveout, ptxVersion;
    size_t sharedSizeBytes;
} hipFuncAttributes;

typedef enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize = 8,
    hipFuncAttributePreferredSharedMemoryCarveout = 9,
    hipFuncAttributeMax = 10
} hipFuncAttribute;

typedef struct hipLaunchParams_t {
    void* func;
    dim3 gridDim, blockDim;
    void** args;
    size_t sharedMem;
    hipStream_t stream;
} hipLaunchParams;

typedef struct hipFunctionLaunchParams_t {
    hipFunction_t function;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    hipStream_t hStream;
    void** kernelParams;
} hipFunctionLaunchParams;

typedef struct hipLaunchConfig_st {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    hipStream_t stream;
    hipLaunchAttribute* attrs;
    unsigned numAttrs;
} hipLaunchConfig_t;

typedef struct HIP_LAUNCH_CONFIG_st {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    hipStream_t hStream;
    hipLaunchAttribute* attrs;
    unsigned numAttrs;
} HIP_LAUNCH_CONFIG;

#define hipCooperativeLaunchMultiDeviceNoPreSync 0x1
#define hipCooperativeLaunchMultiDeviceNoPostSync 0x2

#define hipOccupancyDefault 0x0
#define hipOccupancyDisableCachingOverride 0x1

#define hipExtAnyOrderLaunch 0x1

/* The keys in the `extra` list of hipModuleLaunchKernel. */
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)0x1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)0x2)
#define HIP_LAUNCH_PARAM_END ((void*)0x3)

__CLR_BEGIN_API

/* Kernels. Clang turns <<<>>> into the last three calls. */
hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* kernel);
hipError_t hipFuncSetAttribute(const void* kernel, hipFuncAttribute attribute, int value);
hipError_t hipFuncSetCacheConfig(const void* kernel, hipFuncCache_t preference);
hipError_t hipFuncSetSharedMemConfig(const void* kernel, hipSharedMemConfig banks);
hipError_t hipExtLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int flags);
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared __CLR_OR(0),
                                      hipStream_t stream __CLR_OR(0));
hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, hipStream_t* stream);
hipError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                           size_t shared __CLR_OR(0), hipStream_t stream __CLR_OR(0)) __CLR_SPT(hipLaunchKernel);
hipError_t hipLaunchKernel_spt(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                               hipStream_t stream);

/* Other ways to launch */
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* configuration, const void* kernel, void** arguments);
hipError_t hipLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared __CLR_OR(0), hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipLaunchCooperativeKernel);
hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* launches, int count, unsigned flags __CLR_OR(0));
hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* launches, int count, unsigned flags __CLR_OR(0));
hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared __CLR_OR(0), hipStream_t stream __CLR_OR(0));
hipError_t hipSetupArgument(const void* value, size_t size, size_t offset);
hipError_t hipLaunchByPtr(const void* kernel);

/* Kernels of modules */
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                 hipStream_t stream, void** arguments, void** extra);
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* configuration, hipFunction_t function, void** arguments,
                                void** extra);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                            hipStream_t stream, void** arguments);
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* launches, unsigned count, unsigned flags);
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function);
/* In these two, `x`, `y` and `z` count threads and not blocks. */
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t x, uint32_t y, uint32_t z, uint32_t block_x,
                                    uint32_t block_y, uint32_t block_z, size_t shared, hipStream_t stream,
                                    void** arguments, void** extra, hipEvent_t start __CLR_OR(0),
                                    hipEvent_t stop __CLR_OR(0), uint32_t flags __CLR_OR(0));
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t x, uint32_t y, uint32_t z, uint32_t block_x,
                                    uint32_t block_y, uint32_t block_z, size_t shared, hipStream_t stream,
                                    void** arguments, void** extra, hipEvent_t start __CLR_OR(0),
                                    hipEvent_t stop __CLR_OR(0));

/* Occupancy. A `limit` of 0 allows any block size. */
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int block, size_t shared);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int block,
                                                                 size_t shared, unsigned flags __CLR_OR(0));
hipError_t hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* kernel, size_t shared, int limit);
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* kernel, int blocks, int block);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int block,
                                                              size_t shared);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t function, int block,
                                                                       size_t shared, unsigned flags);
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t function, size_t shared,
                                                   int limit);
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, hipFunction_t function,
                                                            size_t shared, int limit, unsigned flags);
__CLR_END_API

#ifdef __cplusplus
extern "C++" {

/* Converts the arguments to the kernel's parameters, as a call does, and passes a list of their addresses on. */
template <typename... Parameters> struct __clr_parameters {
    template <typename Launch> static hipError_t pass(Launch launch, Parameters... values) {
        void* list[] = {(void*)__builtin_addressof(values)..., nullptr};
        return launch(list);
    }
};

template <typename... Parameters, typename... Arguments>
inline hipError_t hipLaunchKernelEx(const hipLaunchConfig_t* configuration, void (*kernel)(Parameters...),
                                    Arguments&&... arguments) {
    auto launch = [=](void** list) { return hipLaunchKernelExC(configuration, (const void*)kernel, list); };
    return __clr_parameters<Parameters...>::pass(launch, static_cast<Arguments&&>(arguments)...);
}

template <typename Kernel>
inline hipError_t hipLaunchCooperativeKernel(Kernel kernel, dim3 grid, dim3 block, void** arguments, unsigned shared = 0,
                                             hipStream_t stream = 0) {
    return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

template <typename Kernel>
inline hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* shared, Kernel kernel, int blocks, int block) {
    return hipOccupancyAvailableDynamicSMemPerBlock(shared, (const void*)kernel, blocks, block);
}

template <typename Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel, int block,
                                                                        size_t shared, unsigned flags) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, block, shared, flags);
}

template <typename Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int block, size_t shared) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block, shared);
}

template <typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSize(int* grid, int* block, Kernel kernel, size_t shared = 0, int limit = 0) {
    return hipOccupancyMaxPotentialBlockSize(grid, block, (const void*)kernel, shared, limit);
}

template <typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, Kernel kernel, size_t shared = 0,
                                                             int limit = 0, unsigned = 0) {
    return hipOccupancyMaxPotentialBlockSize(grid, block, kernel, shared, limit);
}

/* `shared_for` gives the bytes of dynamic shared memory that a block size needs. */
template <typename Function, typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid, int* block, Kernel kernel,
                                                                         Function shared_for, int limit = 0,
                                                                         unsigned flags = 0) {
    int device, units, warp, best = 0;
    hipFuncAttributes attributes;
    if (!grid || !block || !kernel || limit < 0) return hipErrorInvalidValue;
    hipError_t error = hipGetDevice(&device);
    if (!error) error = hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, device);
    if (!error) error = hipDeviceGetAttribute(&warp, hipDeviceAttributeWarpSize, device);
    if (!error) error = hipFuncGetAttributes(&attributes, (const void*)kernel);
    if (error) return error;
    if (limit == 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
    *grid = *block = 0;
    for (int size = limit, blocks; size > 0; size = (size - 1) / warp * warp) {
        error = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, size, shared_for(size), flags);
        if (error) return error;
        if (blocks * size > best) best = blocks * size, *grid = blocks * units, *block = size;
    }
    return hipSuccess;
}

template <typename Function, typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, Kernel kernel, Function shared_for,
                                                                int limit = 0) {
    return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, kernel, shared_for, limit);
}

}
#endif
