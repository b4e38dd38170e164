/* Streams and events. */
#pragma once

#include <hip/api/handles.h>

typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void* data);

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

__CLR_BEGIN_API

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

__CLR_END_API
