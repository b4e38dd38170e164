/* Streams and events. */
#pragma once

#include <hip/api/attributes.h>
#include <hip/driver_types.h>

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
#define hipEventRecordDefault 0x0
#define hipEventRecordExternal 0x1
#define hipEventWaitDefault 0x0
#define hipEventWaitExternal 0x1

#define hipStreamWaitValueGte 0x0
#define hipStreamWaitValueEq 0x1
#define hipStreamWaitValueAnd 0x2
#define hipStreamWaitValueNor 0x3

typedef enum hipStreamBatchMemOpType {
    hipStreamMemOpWaitValue32 = 1,
    hipStreamMemOpWriteValue32 = 2,
    hipStreamMemOpFlushRemoteWrites = 3,
    hipStreamMemOpWaitValue64 = 4,
    hipStreamMemOpWriteValue64 = 5,
    hipStreamMemOpBarrier = 6
} hipStreamBatchMemOpType;

#define __CLR_WORD_OPERATION               \
    hipStreamBatchMemOpType operation;     \
    hipDeviceptr_t address;                \
    union {                                \
        uint32_t value;                    \
        uint64_t value64;                  \
    };                                     \
    unsigned flags;                        \
    hipDeviceptr_t alias;
#define __CLR_FENCE_OPERATION          \
    hipStreamBatchMemOpType operation; \
    unsigned flags;

typedef union hipStreamBatchMemOpParams_union {
    hipStreamBatchMemOpType operation;
    struct hipStreamMemOpWaitValueParams_t { __CLR_WORD_OPERATION } waitValue;
    struct hipStreamMemOpWriteValueParams_t { __CLR_WORD_OPERATION } writeValue;
    struct hipStreamMemOpFlushRemoteWritesParams_t { __CLR_FENCE_OPERATION } flushRemoteWrites;
    struct hipStreamMemOpMemoryBarrierParams_t { __CLR_FENCE_OPERATION } memoryBarrier;
    uint64_t pad[6];
} hipStreamBatchMemOpParams;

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
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long* id);
int hipGetStreamDeviceId(hipStream_t stream);
hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask);
hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask);
hipError_t hipStreamSetAttribute(hipStream_t stream, hipStreamAttrID id, const hipStreamAttrValue* value);
hipError_t hipStreamGetAttribute(hipStream_t stream, hipStreamAttrID id, hipStreamAttrValue* value);
hipError_t hipStreamCopyAttributes(hipStream_t to, hipStream_t from);

/* Waiting for a word of memory, and writing one */
hipError_t hipStreamWaitValue32(hipStream_t stream, void* word, uint32_t value, unsigned condition,
                                uint32_t mask __CLR_OR(UINT32_MAX));
hipError_t hipStreamWaitValue64(hipStream_t stream, void* word, uint64_t value, unsigned condition,
                                uint64_t mask __CLR_OR(UINT64_MAX));
hipError_t hipStreamWriteValue32(hipStream_t stream, void* word, uint32_t value, unsigned flags);
hipError_t hipStreamWriteValue64(hipStream_t stream, void* word, uint64_t value, unsigned flags);
hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned count, hipStreamBatchMemOpParams* operations, unsigned flags);

/* Events */
hipError_t hipEventCreate(hipEvent_t* event);
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream __CLR_OR(0)) __CLR_SPT(hipEventRecord);
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream __CLR_OR(0), unsigned flags __CLR_OR(0));
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);

__CLR_END_API
