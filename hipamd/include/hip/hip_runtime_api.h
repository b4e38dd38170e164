/* The HIP runtime API, for C and C++. It declares exactly what libamdhip64 exports. */
#pragma once
/* Programs test for this, as they test for the guard of CUDA's header. */
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <hip/detail/device_properties.h>
#include <hip/detail/errors.h>
#include <hip/driver_types.h>
#include <hip/hip_common.h>
#include <hip/hip_version.h>

typedef int hipDevice_t;
typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;
typedef struct ihipModule_t* hipModule_t;
typedef struct ihipModuleSymbol_t* hipFunction_t;

typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void* data);
typedef void (*hipHostFn_t)(void* data);

typedef struct dim3 {
    uint32_t x, y, z;
#ifdef __cplusplus
    __host__ __device__ constexpr dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1)
        : x(width), y(height), z(depth) {}
#endif
} dim3;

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

typedef enum hipFuncCache_t {
    hipFuncCachePreferNone = 0,
    hipFuncCachePreferShared = 1,
    hipFuncCachePreferL1 = 2,
    hipFuncCachePreferEqual = 3
} hipFuncCache_t;

typedef enum hipSharedMemConfig {
    hipSharedMemBankSizeDefault = 0,
    hipSharedMemBankSizeFourByte = 1,
    hipSharedMemBankSizeEightByte = 2
} hipSharedMemConfig;

typedef enum hipDeviceP2PAttr {
    hipDevP2PAttrPerformanceRank = 0,
    hipDevP2PAttrAccessSupported = 1,
    hipDevP2PAttrNativeAtomicSupported = 2,
    hipDevP2PAttrHipArrayAccessSupported = 3
} hipDeviceP2PAttr;

#define hipOccupancyDefault 0x0
#define hipOccupancyDisableCachingOverride 0x1

#define hipExtAnyOrderLaunch 0x1

#define hipDeviceScheduleAuto 0x0
#define hipDeviceScheduleSpin 0x1
#define hipDeviceScheduleYield 0x2
#define hipDeviceScheduleBlockingSync 0x4
#define hipDeviceScheduleMask 0x7
#define hipDeviceMapHost 0x8
#define hipDeviceLmemResizeToMax 0x10

#define hipCpuDeviceId ((int)-1)
#define hipInvalidDeviceId ((int)-2)

#define hipStreamDefault 0x0
#define hipStreamNonBlocking 0x1
#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)

#define hipEventDefault 0x0
#define hipEventBlockingSync 0x1
#define hipEventDisableTiming 0x2
#define hipEventInterprocess 0x4
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000
#define hipEventWaitDefault 0x0

#define hipHostMallocDefault 0x0
#define hipHostMallocPortable 0x1
#define hipHostMallocMapped 0x2
#define hipHostMallocWriteCombined 0x4
#define hipHostMallocUncached 0x10000000
#define hipHostMallocNumaUser 0x20000000
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipHostAllocDefault hipHostMallocDefault
#define hipHostAllocPortable hipHostMallocPortable
#define hipHostAllocMapped hipHostMallocMapped
#define hipHostAllocWriteCombined hipHostMallocWriteCombined
#define hipHostAllocUncached hipHostMallocUncached

#define hipMemAttachGlobal 0x1
#define hipMemAttachHost 0x2
#define hipMemAttachSingle 0x4

/* The keys in the `extra` list of hipModuleLaunchKernel. */
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)0x1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)0x2)
#define HIP_LAUNCH_PARAM_END ((void*)0x3)

/* With -fgpu-default-stream=per-thread, a function marked __CLR_SPT binds to its twin that takes
 * the null stream for hipStreamPerThread. */
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define __CLR_SPT(name) __asm__(#name "_spt")
#else
#define __CLR_SPT(name)
#endif

#ifdef __cplusplus
#define __CLR_OR(value) = value
extern "C" {
#else
#define __CLR_OR(value)
#endif
#pragma GCC visibility push(default)

/* Versions and errors */
hipError_t hipInit(unsigned flags);
hipError_t hipDriverGetVersion(int* version);
hipError_t hipRuntimeGetVersion(int* version);
hipError_t hipGetLastError(void);
hipError_t hipPeekAtLastError(void);
const char* hipGetErrorName(hipError_t error);
const char* hipGetErrorString(hipError_t error);
hipError_t hipDrvGetErrorName(hipError_t error, const char** name);
hipError_t hipDrvGetErrorString(hipError_t error, const char** text);

/* Devices */
hipError_t hipGetDeviceCount(int* count);
hipError_t hipGetDevice(int* device);
hipError_t hipSetDevice(int device);
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal);
hipError_t hipSetDeviceFlags(unsigned flags);
hipError_t hipGetDeviceFlags(unsigned* flags);
hipError_t hipDeviceSynchronize(void);
hipError_t hipDeviceReset(void);
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t* properties, int device);
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device);
hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device);
hipError_t hipDeviceGetPCIBusId(char* id, int size, int device);
hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device);
hipError_t hipDeviceTotalMem(size_t* size, hipDevice_t device);
hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device);
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference);
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* preference);
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig banks);
hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* banks);

/* Peers */
hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer);
hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int device, int peer);
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
hipError_t hipDeviceDisablePeerAccess(int peer);

/* Allocation */
hipError_t hipMalloc(void** pointer, size_t size);
hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height);
hipError_t hipMalloc3D(hipPitchedPtr* pointer, hipExtent extent);
hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t stream);
hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags __CLR_OR(hipMemAttachGlobal));
hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags);
hipError_t hipHostAlloc(void** pointer, size_t size, unsigned flags);
hipError_t hipMallocHost(void** pointer, size_t size);
hipError_t hipFree(void* pointer);
hipError_t hipFreeAsync(void* pointer, hipStream_t stream);
hipError_t hipHostFree(void* pointer);
hipError_t hipFreeHost(void* pointer);
hipError_t hipMemGetInfo(size_t* available, size_t* total);

/* Pointers and symbols */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer);
hipError_t hipMemPtrGetInfo(void* pointer, size_t* size);
hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size, hipDeviceptr_t pointer);
hipError_t hipHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags);
hipError_t hipHostGetFlags(unsigned* flags, void* pointer);
hipError_t hipGetSymbolAddress(void** pointer, const void* symbol);
hipError_t hipGetSymbolSize(size_t* size, const void* symbol);

/* Copies */
hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind kind) __CLR_SPT(hipMemcpy);
hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream __CLR_OR(0)) __CLR_SPT(hipMemcpyAsync);
hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size, hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t size);
hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size);
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream);
hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) __CLR_SPT(hipMemcpy2D);
hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                            size_t height, hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpy2DAsync);
hipError_t hipMemcpy3D(const hipMemcpy3DParms* parameters) __CLR_SPT(hipMemcpy3D);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* parameters, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpy3DAsync);
hipError_t hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size);
hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size,
                              hipStream_t stream __CLR_OR(0));
hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset __CLR_OR(0),
                             hipMemcpyKind kind __CLR_OR(hipMemcpyHostToDevice)) __CLR_SPT(hipMemcpyToSymbol);
hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset __CLR_OR(0),
                               hipMemcpyKind kind __CLR_OR(hipMemcpyDeviceToHost)) __CLR_SPT(hipMemcpyFromSymbol);
hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpyToSymbolAsync);
hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                    hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpyFromSymbolAsync);

/* Fills. The D8, D16 and D32 forms count elements, and the others bytes. */
hipError_t hipMemset(void* to, int value, size_t size) __CLR_SPT(hipMemset);
hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemsetAsync);
hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) __CLR_SPT(hipMemset2D);
hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream __CLR_OR(0)) __CLR_SPT(hipMemset2DAsync);
hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) __CLR_SPT(hipMemset3D);
hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemset3DAsync);
hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count);
hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count);
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, hipStream_t stream __CLR_OR(0));
hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count, hipStream_t stream __CLR_OR(0));
hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream __CLR_OR(0));

/* Streams */
hipError_t hipStreamCreate(hipStream_t* stream);
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority);
hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device);
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) __CLR_SPT(hipStreamGetFlags);
hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) __CLR_SPT(hipStreamGetPriority);
hipError_t hipStreamQuery(hipStream_t stream) __CLR_SPT(hipStreamQuery);
hipError_t hipStreamSynchronize(hipStream_t stream) __CLR_SPT(hipStreamSynchronize);
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags __CLR_OR(0))
    __CLR_SPT(hipStreamWaitEvent);
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned flags)
    __CLR_SPT(hipStreamAddCallback);
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) __CLR_SPT(hipLaunchHostFunc);

/* Events */
hipError_t hipEventCreate(hipEvent_t* event);
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream __CLR_OR(0)) __CLR_SPT(hipEventRecord);
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);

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
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
hipError_t hipLaunchKernel_spt(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                               hipStream_t stream);
#endif

/* Modules, as `hipcc --genco` writes them */
hipError_t hipModuleLoad(hipModule_t* module, const char* path);
hipError_t hipModuleLoadData(hipModule_t* module, const void* image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name);
hipError_t hipModuleGetGlobal(hipDeviceptr_t* pointer, size_t* size, hipModule_t module, const char* name);
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                 hipStream_t stream, void** arguments, void** extra);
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
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int block,
                                                              size_t shared);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t function, int block,
                                                                       size_t shared, unsigned flags);
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t function, size_t shared,
                                                   int limit);
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, hipFunction_t function,
                                                            size_t shared, int limit, unsigned flags);

#pragma GCC visibility pop
#undef __CLR_OR
#undef __CLR_SPT

#ifdef __cplusplus
}

#include <hip/detail/typed_api.h>
#endif
