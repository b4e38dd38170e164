// Launches whose blocks wait for each other.
#include "check.h"

#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

template <typename Kernel> static unsigned resident_blocks(Kernel kernel, int threads, size_t shared = 0) {
    int each, units;
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared));
    OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
    return each * units;
}

template <typename... Arguments>
static hipError_t cooperate(void (*kernel)(Arguments...), dim3 grid, dim3 block, hipStream_t stream, Arguments... arguments) {
    void* list[] = {&arguments...};
    return hipLaunchCooperativeKernel((void*)kernel, grid, block, list, 0, stream);
}

// In each round every thread takes the value of its mirror image, which is in another block.
template <typename Wait> __device__ void reflect(unsigned* values, unsigned rank, unsigned size, Wait wait) {
    __shared__ unsigned kept[1024];
    unsigned own = cg::this_thread_block().thread_rank();
    for (unsigned round = 0; round < 5; ++round) {
        kept[own] = values[size - 1 - rank] + rank;
        wait();
        values[rank] = kept[own];
        wait();
    }
}

static void expect_reflected(const unsigned* values, unsigned size) {
    for (unsigned rank = 0; rank < size; ++rank) EXPECT_EQ(values[rank], 1 + 2 * (size - 1) + rank);
}

__global__ void reflect_in_grid(unsigned* values) {
    cg::thread_group grid = cg::this_grid();
    if (grid.is_valid()) reflect(values, grid.thread_rank(), grid.size(), [&] { grid.sync(); });
}

CASE(a_grid_of_all_resident_blocks_synchronises) {
    for (unsigned threads : {32, 1024}) {
        unsigned blocks = resident_blocks(reflect_in_grid, threads);
        Array<unsigned> values(blocks * threads, 1);
        reflect_in_grid<<<blocks, threads>>>(values.data);
        GIVES(hipErrorCooperativeLaunchTooLarge, cooperate(reflect_in_grid, blocks + 1, threads, nullptr, values.data));
        OK(cooperate(reflect_in_grid, blocks, threads, nullptr, values.data));
        expect_reflected(values.read().data(), values.count);
    }
}

CASE(grids_in_several_streams_and_a_graph_keep_apart) {
    dim3 grid(2, 3, 2), block(5, 3, 3);
    Array<unsigned> values(4 * 540, 1);
    hipStream_t streams[3];
    for (int i = 0; i < 3; ++i) {
        OK(hipStreamCreate(&streams[i]));
        OK(cooperate(reflect_in_grid, grid, block, streams[i], values.data + 540 * i));
    }
    hipGraph_t graph;
    hipGraphExec_t executable;
    OK(hipStreamBeginCapture(streams[0], hipStreamCaptureModeGlobal));
    OK(hipMemsetD32Async((hipDeviceptr_t)(values.data + 3 * 540), 1, 540, streams[0]));
    OK(cooperate(reflect_in_grid, grid, block, streams[0], values.data + 3 * 540));
    OK(hipStreamEndCapture(streams[0], &graph));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 2; ++i) OK(hipGraphLaunch(executable, streams[1]));
    OK(hipDeviceSynchronize());
    for (int i = 0; i < 4; ++i) expect_reflected(values.read().data() + 540 * i, 540);
}

__global__ void reflect_with_own_barrier(unsigned* values, unsigned* arrivals) {
    unsigned wanted = 0;
    reflect(values, global_index(), gridDim.x * blockDim.x, [&] {
        wanted += gridDim.x;
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0)
            for (atomicAdd(arrivals, 1); atomicAdd(arrivals, 0) < wanted;) {}
        __threadfence();
        __syncthreads();
    });
}

CASE(resident_blocks_can_wait_for_each_other_in_any_launch) {
    unsigned blocks = resident_blocks(reflect_with_own_barrier, 64);
    Array<unsigned> values(blocks * 64, 1), arrivals(1);
    reflect_with_own_barrier<<<blocks, 64>>>(values.data, arrivals.data);
    expect_reflected(values.read().data(), values.count);
}

__global__ void reflect_across_devices(unsigned* values, unsigned* ranks) {
    cg::multi_grid_group all = cg::this_multi_grid();
    if (cg::this_grid().thread_rank() == 0) ranks[all.grid_rank()] = all.is_valid() * all.num_grids();
    reflect(values, all.thread_rank(), all.size(), [&] { all.sync(); });
}

CASE(one_launch_spans_all_devices) {
    int count;
    OK(hipGetDeviceCount(&count));
    unsigned size = count * 3 * 40, *values, *ranks;
    OK(hipHostMalloc(&values, sizeof *values * (size + count), hipHostMallocPortable));
    std::fill_n(values, size + count, 1);
    ranks = values + size;
    void* list[] = {&values, &ranks};
    std::vector<hipLaunchParams> launches(count, {(void*)reflect_across_devices, 3, 40, list, 0, nullptr});
    for (int device = 0; device < count; ++device) {
        ranks[device] = 0;
        OK(hipSetDevice(device));
        OK(hipStreamCreate(&launches[device].stream));
    }
    OK(hipLaunchCooperativeKernelMultiDevice(launches.data(), count, 0));
    for (auto& launch : launches) OK(hipStreamSynchronize(launch.stream));
    expect_reflected(values, size);
    for (int device = 0; device < count; ++device) EXPECT_EQ(ranks[device], count);
}

__global__ void desert(unsigned deserter) {
    assert(blockIdx.x != deserter);
    cg::this_grid().sync();
}

CASE(a_block_that_fails_ends_the_wait_of_the_others) {
    OK(cooperate(desert, 8, 64, nullptr, 5u));
    GIVES(hipErrorAssert, hipDeviceSynchronize());
}

CASE(waiting_for_a_grid_fails_in_an_ordinary_launch) {
    desert<<<2, 64>>>(9);
    GIVES(hipErrorAssert, hipDeviceSynchronize());
}
