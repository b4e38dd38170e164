// Uses a device function of a library, and a kernel of a module.
#include <cstdio>
#include <cuda.h>

__device__ int scale(int x);
__global__ void fill(int* values) { values[threadIdx.x] = scale(threadIdx.x); }

int main() {
#if CUDART_VERSION >= 6000
    int* values;
    if (cudaMallocManaged(&values, 4 * sizeof(int))) return 1;
#endif
    fill<<<1, 4>>>(values);

    CUmodule module;
    CUfunction increment;
    void* arguments[] = {&values};
    if (cuModuleLoad(&module, "module.fatbin") || cuModuleGetFunction(&increment, module, "increment")) return 2;
    if (cuLaunchKernel(increment, 1, 1, 1, 4, 1, 1, 0, 0, arguments, nullptr) || cudaDeviceSynchronize()) return 3;
    std::printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
}
