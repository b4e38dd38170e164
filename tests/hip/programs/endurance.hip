// Long runs, abrupt ends and hard times.
#include "check.h"

#include <hip/hiprtc.h>

#include <atomic>
#include <ctime>
#include <fstream>
#include <malloc.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

__global__ void add(int* sum, int step) { atomicAdd(sum, step); }

// Threads that never end have work on their own streams, and another is in the compiler.
CASE(exit_with_threads_at_work) {
    static std::atomic<int> started;
    int* sum;
    OK(hipMalloc(&sum, sizeof *sum));
    for (int i = 0; i < 3; ++i)
        std::thread([=] {
            for (int launch = 0; launch < 50; ++launch) add<<<4, 64, 0, hipStreamPerThread>>>(sum, 1);
            for (++started;;) pause();
        }).detach();
    while (started < 3) usleep(100);
    std::thread([] {
        hiprtcProgram program;
        if (!hiprtcCreateProgram(&program, "__device__ char at[] = __TIME__;", "at", 0, nullptr, nullptr))
            hiprtcCompileProgram(program, 0, nullptr);
    }).detach();
    usleep(getpid() * 7919u % 20000);
    for (int launch = 0; launch < 50; ++launch) add<<<4, 64>>>(sum, 1);
}

// The process's whole and resident size.
static std::pair<long, long> sizes() {
    long whole, resident;
    EXPECT(bool(std::ifstream("/proc/self/statm") >> whole >> resident));
    return {whole * 4096, resident * 4096};
}

// A leak of the smallest block in each round of the short form would be twice the heap's allowance.
template <typename Step> void check_flat(const char* what, Step step) {
    auto after = [&](int rounds) {
        for (int round = 0; round < rounds; ++round) {
            step(round);
            if (round % 100 == 99) OK(hipDeviceSynchronize());
        }
        return std::pair<long, long>(mallinfo2().uordblks + mallinfo2().hblkhd, sizes().second);
    };
    auto before = after(2000), now = after(std::atoi(std::getenv("ROUNDS")));
    long heap = now.first - before.first, resident = now.second - before.second;
    std::printf("%s: the heap has grown by %ld bytes, and the process by %ld\n", what, heap, resident);
    EXPECT(heap < 160000 && resident < 16 << 20);
}

CASE(flat_memory) {
    Array<int> values(2);
    check_flat("copies", [&](int round) {
        int back;
        OK(hipMemcpyAsync(values.data, &round, sizeof round, hipMemcpyHostToDevice));
        OK(hipMemcpyAsync(values.data + 1, values.data, sizeof round, hipMemcpyDeviceToDevice));
        OK(hipMemcpy(&back, values.data + 1, sizeof back, hipMemcpyDeviceToHost));
        EXPECT_EQ(back, round);
    });
    check_flat("streams", [&](int round) {
        hipStream_t stream;
        OK(hipStreamCreateWithPriority(&stream, round % 2, round % 3 - 1));
        OK(hipMemsetAsync(values.data, 0, sizeof round, stream));
        OK(hipStreamDestroy(stream));
    });
    int step = 0, expected = 0;
    void* arguments[] = {&values.data, &step};
    hipKernelNodeParams launch{};
    launch.func = (void*)add, launch.gridDim = launch.blockDim = 1, launch.kernelParams = arguments;
    hipGraph_t graph;
    hipGraphNode_t node;
    hipGraphExec_t executable;
    OK(hipGraphCreate(&graph, 0));
    OK(hipGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    check_flat("graph updates", [&](int round) {
        step = round % 7;
        OK(hipGraphExecKernelNodeSetParams(executable, node, &launch));
        if (round % 10 == 0) {
            OK(hipGraphLaunch(executable, 0));
            expected += step;
        }
    });
    EXPECT_EQ(values.read()[0], expected);
}

// Sleeps, and requires that the whole process does.
static void rest(void*) {
    usleep(200000);
    std::clock_t before = std::clock();
    usleep(500000);
    double used = double(std::clock() - before) / CLOCKS_PER_SEC;
    if (used > 0.025) FAIL("%.3f s of CPU time in half a second of rest\n", used);
}

CASE(rest_and_long_waits) {
    Array<int> sum(1);
    hipStream_t held, follower;
    hipEvent_t event;
    OK(hipStreamCreate(&held));
    OK(hipStreamCreate(&follower));
    OK(hipEventCreate(&event));
    add<<<4, 64>>>(sum.data, 1);
    OK(hipDeviceSynchronize());
    rest(nullptr);
    // The host waits for a stream, which waits for another.
    OK(hipLaunchHostFunc(held, rest, nullptr));
    OK(hipEventRecord(event, held));
    OK(hipStreamWaitEvent(follower, event));
    add<<<4, 64, 0, follower>>>(sum.data, 1);
    OK(hipStreamSynchronize(follower));
    EXPECT_EQ(sum.read()[0], 512);
}

// The rest is for the CPU.

__device__ __noinline__ int descend(int depth) {
    volatile int mark = depth;
    return depth ? descend(depth + 1) * mark + 1 : 0;
}

__global__ void dive(int* out, int depth) { *out = descend(depth); }
__global__ void call(int* out, int (*function)()) { *out = function(); }

static void recover(hipError_t error) {
    GIVES(error, hipDeviceSynchronize());
    OK(hipDeviceReset());
    Array<int> sum(1);
    add<<<2, 50>>>(sum.data, 1);
    EXPECT_EQ(sum.read()[0], 100);
}

CASE(a_reset_follows_each_fault) {
    int unused;
    add<<<100, 64>>>(nullptr, 1);
    recover(hipErrorIllegalAddress);
    call<<<2, 64>>>(&unused, (int (*)())64);
    recover(hipErrorIllegalAddress);
    dive<<<2, 64>>>(&unused, 1);
    recover(hipErrorLaunchFailure);
}

CASE(exhausted_memory) {
    size_t free, total;
    std::vector<void*> blocks(9);
    OK(hipMemGetInfo(&free, &total));
    for (size_t i = 0; hipMalloc(&blocks.at(i), total / 8) == hipSuccess;) ++i;
    GIVES(hipErrorOutOfMemory, hipGetLastError());
    for (void* block : blocks) OK(hipFree(block));

    // The runtime's thread has started once it has run this.
    OK(hipLaunchHostFunc(0, [](void*) { usleep(1000); }, nullptr));
    OK(hipDeviceSynchronize());
    usleep(100000);
    rlimit before, tight;
    hipEvent_t event;
    EXPECT(!getrlimit(RLIMIT_AS, &before));
    tight = {rlim_t(sizes().first), before.rlim_max};
    EXPECT(!setrlimit(RLIMIT_AS, &tight));
    while (hipEventCreate(&event) == hipSuccess) {}
    GIVES(hipErrorOutOfMemory, hipGetLastError());
    EXPECT(!setrlimit(RLIMIT_AS, &before));
    recover(hipSuccess);
}
