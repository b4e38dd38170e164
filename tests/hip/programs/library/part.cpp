// Compiled once for each value of PART. All parts instantiate the same kernel.
#include <hip/hip_runtime.h>

template <typename T> __global__ void scale(T* value, T factor) { *value *= factor; }

static __device__ int addend = ADDEND;
static __global__ void add(int* value) { *value += addend++; }

extern "C" void PART(int* value) {
    add<<<1, 1>>>(value);
    scale<<<1, 1>>>(value, 10);
}
