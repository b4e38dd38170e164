// What the programs about memory share.
#pragma once

#include "check.h"

#include <atomic>
#include <thread>

const size_t MiB = 1 << 20;

__global__ void add(int* values, size_t count, int amount) {
    for (size_t i = global_index(); i < count; i += gridDim.x * blockDim.x) values[i] += amount;
}

inline void add_to(void* values, size_t size, int amount, hipStream_t stream = 0) {
    add<<<8, 64, 0, stream>>>((int*)values, size / sizeof(int), amount);
    OK(hipGetLastError());
}

inline void fill(void* values, size_t size, int value, hipStream_t stream = 0) {
    OK(hipMemsetD32Async(values, value, size / sizeof(int), stream));
}

inline bool holds(const void* values, size_t size, int value, hipStream_t stream = 0) {
    std::vector<int> copy(size / sizeof(int));
    OK(hipMemcpyWithStream(copy.data(), values, size, hipMemcpyDefault, stream));
    return copy == std::vector<int>(copy.size(), value);
}

inline int attribute(hipDeviceAttribute_t which) {
    int value;
    OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

inline bool on_cpu() { return attribute(hipDeviceAttributeIntegrated); }

inline size_t free_memory() {
    size_t available, total;
    OK(hipMemGetInfo(&available, &total));
    return available;
}

template <typename T> T pointer_attribute(hipPointer_attribute which, void* pointer) {
    T value;
    OK(hipPointerGetAttribute(&value, which, pointer));
    return value;
}

inline hipStream_t new_stream() {
    hipStream_t stream;
    OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

// Holds up a stream until it is opened. It must outlive the stream's work.
struct Gate {
    std::atomic<bool> open{false};

    explicit Gate(hipStream_t stream) {
        auto wait = [](void* gate) {
            while (!((Gate*)gate)->open) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        };
        OK(hipLaunchHostFunc(stream, wait, this));
    }
};

const hipMemLocation first_device = {hipMemLocationTypeDevice, 0};

inline hipMemPool_t new_pool(hipMemAllocationHandleType handles = hipMemHandleTypeNone, size_t limit = 0) {
    hipMemPoolProps properties = {hipMemAllocationTypePinned, handles, first_device, nullptr, limit, {}};
    hipMemPool_t pool;
    OK(hipMemPoolCreate(&pool, &properties));
    return pool;
}

inline hipMemAllocationProp physical(hipMemAllocationHandleType handles = hipMemHandleTypeNone) {
    return {hipMemAllocationTypePinned, {handles}, first_device, nullptr, {}};
}

inline size_t granularity() {
    size_t size;
    auto properties = physical();
    OK(hipMemGetAllocationGranularity(&size, &properties, hipMemAllocationGranularityMinimum));
    return size;
}

inline void allow(void* pointer, size_t size, hipMemAccessFlags flags = hipMemAccessFlagsProtReadWrite) {
    hipMemAccessDesc grant = {first_device, flags};
    OK(hipMemSetAccess(pointer, size, &grant, 1));
}
