// What a back end has to find a way for: calls, stacks, variables, services and AMD's intrinsics.
#include <hip/hip_runtime.h>

struct Shape {
    __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
    __device__ int corners() const override { return 4; }
};
struct Table {
    char tag;
    int* out;
    int entries[40];
};

__device__ int total = 1;
__constant__ float weights[4];
__device__ Shape* shape;

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void calls(Table table, bool build) {
    if (build) shape = new Square;
    table.out[threadIdx.x] = shape->corners() + fibonacci(table.entries[threadIdx.x]);
}

__global__ void services(float* sum) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = weights[threadIdx.x % 4] * __builtin_sinf(*sum);
    assert(__syncthreads_count(staged[0] > 0) < total);
    printf("%f %lld %lld %u\n", atomicAdd(sum, staged[1]), clock64(), wall_clock64(), __smid());
}

__global__ void lanes(int* out) {
    int x = __shfl_xor(out[threadIdx.x], 33) + __popcll(__ballot(out[1]) ^ __match_any(out[threadIdx.x]));
    x = __builtin_amdgcn_mov_dpp(x, 0x142, 15, 15, true) + __builtin_amdgcn_mov_dpp(x, 0x161, 15, 15, true);
    x = __builtin_amdgcn_permlanex16(x, x, 0x76543210, 0xfedcba98, false, false) + __builtin_amdgcn_ds_permute(x, x);
    out[threadIdx.x] = __builtin_amdgcn_sdot4(x, x, __builtin_amdgcn_udot4(x, x, 0, false), false);
}
