// What AMD's machine code asks of a runtime beyond its arguments.
#include "peer.h"

extern "C" __device__ void* __ockl_dm_alloc(size_t);
extern "C" __device__ void __ockl_dm_dealloc(void*), __ockl_grid_sync();
extern "C" __device__ size_t __ockl_fprintf_stderr_begin(), __ockl_fprintf_append_string_n(size_t, const char*, size_t, unsigned);

__device__ int added = 5;

extern "C" __global__ void positions(int* out, char factor) {
    int at = blockIdx.x * 64 + threadIdx.x;
    out[at] = at * factor + added + 1000 * blockDim.x;
    if (at == 3) printf("%s %d\n", "thread", at);
}

CASE(launch) {
    int* out = zeros<int>(128);
    positions<<<2, 64>>>(out, 2);
    EXPECT(download(out, 128)[127] == 64259);
}

CASE(module) {
    hipModule_t module;
    hipFunction_t function;
    hipDeviceptr_t variable;
    size_t size;
    struct { int* out; char factor; } arguments = {zeros<int>(128), 3};
    OK(hipModuleLoad(&module, std::getenv("MODULE")));
    EXPECT(hipModuleGetFunction(&function, module, "absent") == hipErrorNotFound && hipGetLastError());
    OK(hipModuleGetFunction(&function, module, "positions"));
    OK(hipModuleGetGlobal(&variable, &size, module, "added"));
    OK(hipMemset(variable, 0, size));
    void* list[] = {&arguments.out, &arguments.factor};
    OK(hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, nullptr, list, nullptr));
    EXPECT(size == 4 && download(arguments.out, 128)[127] == 64381);
    OK(hipModuleUnload(module));
}

CASE(architecture) {
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, 0));
    EXPECT(!std::strcmp(properties.gcnArchName, "gfx1100"));
}

#ifndef BRIEF
__global__ void allocate(int** blocks, size_t size) {
    int* block = blocks[threadIdx.x] = (int*)__ockl_dm_alloc(size << threadIdx.x % 2 * 16);
    if (block) *block = threadIdx.x + 1;
}

__global__ void release(int** blocks, int* sum) { atomicAdd(sum, *blocks[threadIdx.x]), __ockl_dm_dealloc(blocks[threadIdx.x]); }

CASE(heap) {
    int **blocks = zeros<int*>(8), *sum = zeros<int>(1);
    allocate<<<1, 8>>>(blocks, 48);
    release<<<1, 8>>>(blocks, sum);
    EXPECT(download(sum, 1)[0] == 36);
}

__global__ void gather(int* counts) {
    atomicAdd(counts, 1);
    __ockl_grid_sync();
    if (threadIdx.x == 0) counts[1 + blockIdx.x] = atomicAdd(counts, 0);
}

CASE(cooperation) {
    int* counts = zeros<int>(4);
    void* list[] = {&counts};
    OK(hipLaunchCooperativeKernel((void*)gather, 3, 64, list, 0, nullptr));
    EXPECT(download(counts, 4) == std::vector<int>(4, 192));
}

// As AMD's `assert` does.
__global__ void complain() {
    const char text[] = "the claim is false\n";
    __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), text, sizeof text, 1);
    __builtin_trap();
}

// It comes last, since the GPU is of no use afterwards.
CASE(assertion) {
    complain<<<1, 1>>>();
    EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure);
}
#endif
