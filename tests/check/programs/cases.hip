// Runs the case that its argument names. Kernels have 4 blocks of 64; `a` and `b` have 256 ints, and
// dynamic shared memory 64. The comments are as in kernels.cl.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) ((call) == hipSuccess ? (void)0 : (std::fprintf(stderr, "%s failed\n", #call), std::exit(3)))
#define G int(blockIdx.x * blockDim.x + threadIdx.x)
#define L int(threadIdx.x)

static int *a, *b;

struct Case {
    static inline const Case* all;
    const char* name;
    void (*run)();
    const Case* next = all;
    Case(const char* name, void (*run)()) : name(name), run(run) { all = this; }
};

#define HOST(name) \
    static void run_##name(); \
    static Case case_##name(#name, run_##name); \
    static void run_##name()
#define KERNEL(name) \
    __global__ void name(int* a, int* b, int n); \
    HOST(name) { name<<<4, 64, 256>>>(a, b, 256); } \
    __global__ void name(int* a, int* b, int n)

__constant__ int weights[8];
__device__ int counters[8];

KERNEL(write_past_end) {
    if (G <= n) a[G + 1] = 1; // BUG write_past_end: out-of-bounds write of 4 bytes; in kernel write_past_end(int*, int*, int); work-item (63, 0, 0) of group (3, 0, 0); through the kernel's argument 1; offset 1024 of a block of 1024 bytes of device memory; allocated at
}
KERNEL(atomic_before_start) {
    atomicAdd(b + G - 1, 1); // BUG atomic_before_start: out-of-bounds atomic write; offset -4 of
}
KERNEL(static_shared) {
    __shared__ float tile[8][8];
    tile[L / 8 + 1][L % 8] = 1; // BUG static_shared: out-of-bounds write; the local variable `tile`, which has 256 bytes
}
KERNEL(dynamic_shared) {
    extern __shared__ double values[];
    values[L] = 1; // BUG dynamic_shared: write of 8 bytes; work-item (32, 0, 0); `values`, which has 256 bytes
}
__device__ __noinline__ int pick(const int* values, int at) {
    return values[at]; // BUG private_in_a_call: out-of-bounds read; a private variable, which has 12 bytes; called from
}
KERNEL(private_in_a_call) {
    int values[3] = {G, n, L};
    a[G] = pick(values, L % 4);
}
KERNEL(constant_array) {
    a[G] = weights[L % 9]; // BUG constant_array: out-of-bounds read; the variable `weights`, which has 32 bytes
}
KERNEL(device_array) {
    counters[L - 1] = 0; // BUG device_array: out-of-bounds write; `counters`
}
__device__ int sum(const int* values, int count) {
    return count < 0 ? 0 : sum(values, count - 1) + values[count]; // BUG in_recursion: out-of-bounds read; offset 1024 of a block
}
KERNEL(in_recursion) {
    if (G == 0) *a = sum(b, n);
}

struct Span {
    int *data, count;
};
__global__ void fill(Span span) {
    if (G < span.count) span.data[G] = 1; // BUG pointer_in_a_struct: out-of-bounds write; offset 1000 of a block of 1000 bytes of managed memory
}
HOST(pointer_in_a_struct) {
    Span span = {nullptr, 251};
    OK(hipMallocManaged(&span.data, 1000));
    fill<<<4, 64>>>(span);
    OK(hipFree(span.data));
}

__global__ void clear(int* values) {
    values[G] = 0; // BUG freed: use after free: write; a block of 1024 bytes of device memory; allocated at; freed at
}
HOST(freed) {
    int *gone, *heir;
    OK(hipMalloc(&gone, 1024));
    OK(hipFree(gone));
    OK(hipMalloc(&heir, 1024));
    clear<<<4, 64>>>(gone);
    OK(hipFree(heir));
}
__global__ void copy(int* to, const int* from) {
    to[G] = from[G]; // BUG freed_in_order: use after free: read; from a memory pool
}
HOST(freed_in_order) {
    int* gone;
    OK(hipMallocAsync(&gone, 1024, nullptr));
    OK(hipFreeAsync(gone, nullptr));
    copy<<<4, 64>>>(a, gone);
}
HOST(freed_twice) {
    OK(hipFree(a));
    (void)hipFree(a); // BUG freed_twice: use after free by the host; freed at
    a = nullptr;
}
HOST(copy_from_freed) {
    int* gone;
    OK(hipHostMalloc(&gone, 1024));
    OK(hipHostFree(gone));
    (void)hipMemcpy(a, gone, 1024, hipMemcpyDefault); // BUG copy_from_freed: use after free by the host; pinned memory
    a[0] = 0;
}
HOST(leak) {
    int* lost;
    OK(hipMalloc(&lost, 100)); // BUG leak: leak of a block of 100 bytes of device memory
}
KERNEL(heap_overrun) {
    int* own = new int[3];
    own[L % 4] = 1; // BUG heap_overrun: out-of-bounds write; offset 12 of a block of 12 bytes from the device's heap
    delete[] own;
}
KERNEL(heap_freed) {
    if (G) return;
    int* own = (int*)malloc(4);
    free(own);
    *a = *own; // BUG heap_freed: use after free: read; device's heap
}
KERNEL(heap_leak) {
    *(int*)malloc(8) = 1; // BUG heap_leak: leak of a block of 8 bytes from the device's heap, and of 255 more; in kernel heap_leak
}

KERNEL(reduction_without_barrier) {
    __shared__ int sums[64];
    sums[L] = G;
    __syncthreads();
    for (int step = 32; step; step /= 2)
        if (L < step && step > 8) sums[L] += sums[L + step]; // BUG reduction_without_barrier: race on local memory: write after read; `sums`
}
KERNEL(warp_barrier_between_warps) {
    __shared__ int values[64];
    if (L < 32) values[L] = G;
    __syncwarp();
    if (L >= 32) a[G] = values[L - 32]; // BUG warp_barrier_between_warps: read after write
}
KERNEL(counter_cleared_too_late) {
    __shared__ int count;
    if (L == 0) count = 0;
    else atomicAdd(&count, 1); // BUG counter_cleared_too_late: atomic write after write; `count`
}
KERNEL(skipped_barrier) {
    if (L < 48) __syncthreads(); // BUG skipped_barrier: divergent barrier; only 48 of the group's 64
    a[G] = 1;
}
KERNEL(two_barriers) {
    if (L < 32) __syncthreads();
    else __syncthreads(); // BUG two_barriers: waits at another barrier
}

KERNEL(endless_search) {
    while (G == 0 && *a != n) a++;
    *b = *a;
}

KERNEL(early_return) { // SOUND early_return
    __shared__ int values[64];
    if (L >= 50) {
        a[G] = 0;
        return;
    }
    values[L] = G;
    __syncthreads();
    a[G] = values[49 - L];
}
KERNEL(warp_in_step) { // SOUND warp_in_step
    __shared__ int sums[64];
    sums[L] = G;
    __syncwarp();
    int neighbour = sums[L ^ 1];
    __syncthreads();
    volatile int* seen = sums;
    for (int step = 32; step && L < 32; step /= 2) seen[L] += seen[L + step];
    a[G] = neighbour + __shfl_xor(neighbour, 1) + __syncthreads_count(L & 1);
}
KERNEL(shared_atomics) { // SOUND shared_atomics
    __shared__ float largest;
    __shared__ int message, sent;
    if (L == 0) largest = sent = 0;
    __syncthreads();
    int* bits = (int*)&largest;
    for (int old = *bits, expected = ~old; old != expected;)
        expected = old, old = atomicCAS(bits, old, __float_as_int(fmaxf(__int_as_float(old), L)));
    if (L == 63) message = G, __threadfence_block(), *(volatile int*)&sent = 1;
    if (L == 0) {
        while (!*(volatile int*)&sent) {}
        a[G] = message;
    }
}
KERNEL(amd_intrinsics) { // SOUND amd_intrinsics
    a[G] = __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_grid_size_x();
}
__global__ void reverse(int* end) { end[-1 - G] = G; }
HOST(pool_reuse) { // SOUND pool_reuse
    for (int count : {4, 2, 3, 1}) {
        int *first, *second;
        OK(hipMallocAsync(&first, 256 * count, nullptr));
        OK(hipMallocAsync(&second, 256 * count, nullptr));
        reverse<<<count, 64>>>(first + 64 * count);
        copy<<<count, 64>>>(second, first);
        OK(hipFreeAsync(first, nullptr));
        OK(hipFreeAsync(second, nullptr));
    }
}
HOST(freed_at_exit) { // SOUND freed_at_exit
    static struct Owner {
        int* memory;
        ~Owner() { (void)hipFree(memory); }
    } owner;
    OK(hipMalloc(&owner.memory, 1024));
    clear<<<4, 64>>>(owner.memory);
}
HOST(freed_by_reset) { // SOUND freed_by_reset
    clear<<<4, 64>>>(a);
    OK(hipDeviceReset());
    a = b = nullptr;
}

int main(int, char** argv) {
    OK(hipMalloc(&a, 1024));
    OK(hipMalloc(&b, 1024));
    const Case* chosen = Case::all;
    while (std::strcmp(chosen->name, argv[1])) chosen = chosen->next;
    chosen->run();
    OK(hipDeviceSynchronize());
    OK(hipFree(a));
    OK(hipFree(b));
    std::puts("finished");
}
