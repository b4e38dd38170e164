// What the sources of one -fgpu-rdc program share.
#pragma once

#include <hip/hip_runtime.h>

extern __constant__ int factor;
inline __device__ int calls = 0;

__device__ int scaled(int value);
__global__ void add_offset(int* value);
hipError_t count_calls(int* count);

// Each source has its own, under one name.
static __device__ int offset;

template <int Amount> __global__ void add(int* value) { *value += Amount; }
