#include "parts.h"

__constant__ int factor = 2;

__device__ int scaled(int value) {
    ++calls;
    return factor * value;
}

__global__ void add_offset(int* value) { *value += offset; }

hipError_t count_calls(int* count) {
    const int own = 100;
    if (hipError_t error = hipMemcpyToSymbol(offset, &own, sizeof own)) return error;
    if (hipError_t error = hipMemcpyFromSymbol(count, calls, sizeof *count)) return error;
    add<1000><<<1, 1>>>(count);
    return hipDeviceSynchronize();
}
