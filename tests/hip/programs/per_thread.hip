// Built with -fgpu-default-stream=per-thread. Every call that has a twin runs on the null stream while
// another blocking stream is held up, so one that took the legacy stream would never return.
#include "check.h"

#include <unistd.h>

#include <numeric>
#include <thread>

__device__ int symbol[8];

__global__ void bump(int* value) { ++*value; }

static void count_call(void* calls) { ++*(int*)calls; }

struct Held {
    uint32_t* gate;
    int* data;
    hipArray_t array;
    std::vector<int> given = std::vector<int>(8), seen = given;
    static constexpr size_t SIZE = 8 * sizeof(int);

    Held() {
        hipStream_t other;
        hipChannelFormatDesc format = hipCreateChannelDesc<int>();
        OK(hipMalloc(&data, SIZE));
        OK(hipMallocArray(&array, &format, 8, 1));
        OK(hipHostMalloc(&gate, sizeof *gate));
        *gate = 0;
        // A GPU may wait for all its work when it loads code.
        bump<<<1, 1>>>(data);
        OK(hipMemcpyToSymbol(symbol, given.data(), SIZE));
        OK(hipStreamCreate(&other));
        OK(hipStreamWaitValue32(other, gate, 1, hipStreamWaitValueEq));
    }
    ~Held() { __atomic_store_n(gate, 1, __ATOMIC_RELEASE); }

    // Sends fresh values there and back.
    template <typename Put, typename Get> void round_trip(Put put, Get get) {
        std::iota(given.begin(), given.end(), given[7] + 1);
        OK(put(given.data()));
        OK(get(seen.data()));
        OK(hipStreamSynchronize(nullptr));
        EXPECT(seen == given);
    }

    int word(int index) {
        int value;
        OK(hipMemcpy(&value, data + index, sizeof value, hipMemcpyDeviceToHost));
        return value;
    }
};

#define BOTH_WAYS(put, get) held.round_trip([&](int* host) { return put; }, [&](int* host) { return get; })

static hipMemcpy3DParms* box(void* to, void* from) {
    static hipMemcpy3DParms parameters;
    parameters = {nullptr, {}, {from, 16, 16, 1}, nullptr, {}, {to, 16, 16, 1}, {16, 1, 2}, hipMemcpyDefault};
    return &parameters;
}

CASE(copies) {
    Held held;
    int* data = held.data;
    hipArray_t array = held.array;
    const size_t size = Held::SIZE;
    const hipMemcpyKind any = hipMemcpyDefault, in = hipMemcpyHostToDevice, out = hipMemcpyDeviceToHost;
    BOTH_WAYS(hipMemcpy(data, host, size, in), hipMemcpyAsync(host, data, size, out));
    BOTH_WAYS(hipMemcpy2D(data, 16, host, 16, 16, 2, any), hipMemcpy2DAsync(host, 16, data, 16, 16, 2, any));
    BOTH_WAYS(hipMemcpy3D(box(data, host)), hipMemcpy3DAsync(box(host, data)));
    BOTH_WAYS(hipMemcpyToSymbol(symbol, host, size), hipMemcpyFromSymbolAsync(host, symbol, size, 0, out));
    BOTH_WAYS(hipMemcpyToSymbolAsync(symbol, host, size, 0, in), hipMemcpyFromSymbol(host, symbol, size));
    BOTH_WAYS(hipMemcpy2DToArray(array, 0, 0, host, size, size, 1, in), hipMemcpyFromArray(host, array, 0, 0, size, out));
    BOTH_WAYS(hipMemcpy2DToArrayAsync(array, 0, 0, host, size, size, 1, in, nullptr),
              hipMemcpy2DFromArray(host, size, array, 0, 0, size, 1, out));
    BOTH_WAYS(hipMemcpy2DToArray(array, 0, 0, host, size, size, 1, in),
              hipMemcpy2DFromArrayAsync(host, size, array, 0, 0, size, 1, out, nullptr));
}

CASE(fills) {
    Held held;
    int* data = held.data;
    OK(hipMemset(data, 1, 4));
    OK(hipMemsetAsync(data + 1, 2, 4));
    OK(hipMemset2D(data + 2, 2, 3, 2, 2));
    OK(hipMemset2DAsync(data + 3, 2, 4, 2, 2));
    OK(hipMemset3D({data + 4, 2, 2, 1}, 5, {2, 1, 2}));
    OK(hipMemset3DAsync({data + 5, 2, 2, 1}, 6, {2, 1, 2}));
    for (int i = 0; i < 6; i++) EXPECT_EQ(held.word(i), 0x01010101 * (i + 1));
}

CASE(launches_events_and_callbacks) {
    Held held;
    int calls = 0, priority = 1;
    unsigned flags = 1;
    void* list[] = {&held.data};
    hipEvent_t event;
    OK(hipEventCreate(&event));
    OK(hipMemset(held.data, 0, 4));
    bump<<<1, 1>>>(held.data);
    OK(hipLaunchCooperativeKernel(bump, 1, 1, list));
    OK(hipLaunchHostFunc(nullptr, count_call, &calls));
    OK(hipStreamAddCallback(nullptr, [](hipStream_t, hipError_t, void* calls) { count_call(calls); }, &calls, 0));
    OK(hipEventRecord(event));
    OK(hipStreamWaitEvent(nullptr, event));
    OK(hipStreamSynchronize(nullptr));
    OK(hipStreamQuery(nullptr));
    OK(hipEventQuery(event));
    OK(hipStreamGetFlags(nullptr, &flags));
    OK(hipStreamGetPriority(nullptr, &priority));
    EXPECT(held.word(0) == 2 && calls == 2 && flags == 0 && priority == 0);

    void *own, *found;
    OK(hipGetDriverEntryPoint("hipStreamQuery", &own, hipEnablePerThreadDefaultStream));
    OK(hipGetDriverEntryPoint("hipStreamQuery", &found, hipEnableDefault));
    EXPECT(own && found == own);
}

CASE(waits_and_records_concern_the_threads_own_stream) {
    uint32_t* gate;
    hipStream_t other;
    hipEvent_t opened, passed;
    OK(hipHostMalloc(&gate, sizeof *gate));
    *gate = 0;
    OK(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
    OK(hipEventCreate(&opened));
    OK(hipEventCreate(&passed));
    OK(hipStreamWaitValue32(other, gate, 1, hipStreamWaitValueEq));
    OK(hipEventRecord(opened, other));
    OK(hipStreamWaitEvent(nullptr, opened));
    OK(hipEventRecord(passed));
    GIVES(hipErrorNotReady, hipEventQuery(passed));
    GIVES(hipErrorNotReady, hipStreamQuery(nullptr));
    std::thread([] { OK(hipStreamQuery(nullptr)); }).join();
    std::thread opener([=] { usleep(50000), __atomic_store_n(gate, 1, __ATOMIC_RELEASE); });
    OK(hipStreamSynchronize(nullptr));
    OK(hipEventQuery(passed));
    opener.join();
}

CASE(capture) {
    Held held;
    hipStreamCaptureStatus states[3];
    unsigned long long ids[2];
    hipGraph_t graph;
    hipGraphExec_t executable;
    OK(hipMemset(held.data, 0, 4));
    OK(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal));
    bump<<<1, 1>>>(held.data);
    OK(hipStreamIsCapturing(nullptr, states));
    OK(hipStreamGetCaptureInfo(nullptr, states + 1, ids));
    OK(hipStreamGetCaptureInfo_v2(nullptr, states + 2, ids + 1));
    for (auto state : states) EXPECT_EQ(state, hipStreamCaptureStatusActive);
    EXPECT_EQ(ids[0], ids[1]);
    OK(hipStreamEndCapture(nullptr, &graph));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 3; i++) OK(hipGraphLaunch(executable, nullptr));
    EXPECT_EQ(held.word(0), 3);
}
