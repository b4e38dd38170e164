// Each case makes LAUNCHES launches, and prints how many bytes the heap and the resident set have
// gained after the first tenth.
#include "both.h"

#include <thread>

// The host is never further ahead of the device, since a backlog does take memory.
constexpr unsigned long ROUND = 500;

template <typename Round, typename Result> void measure(Round round, Result result) {
    const unsigned long rounds = setting("LAUNCHES") / ROUND;
    long heap = 0, resident = 0;
    for (unsigned long i = 0; i < rounds; i++) {
        if (i == rounds / 10) heap = heap_size(), resident = status_size("VmRSS:");
        round();
    }
    heap = heap_size() - heap, resident = status_size("VmRSS:") - resident;
    EXPECT_EQ(result(), after_steps(rounds * ROUND));
    std::printf("%ld %ld\n", heap, resident);
}

template <typename Round> void measure_hip(Round round) {
    Array<unsigned> number(1);
    measure([&] { round(number.data); OK(hipDeviceSynchronize()); }, [&] { return number.read()[0]; });
}

CASE(hip_stream) {
    measure_hip([](unsigned* number) {
        for (unsigned i = 0; i < ROUND; i++) advance<<<1, 1>>>(number, 1);
    });
}

__global__ void linger(long ticks) {
    for (long start = wall_clock64(); wall_clock64() - start < ticks;) {}
}

CASE(hip_events_between_streams) {
    hipStream_t streams[2];
    for (auto& stream : streams) OK(hipStreamCreate(&stream));
    int rounds = 0, ticks_per_ms = 0;
    OK(hipDeviceGetAttribute(&ticks_per_ms, hipDeviceAttributeWallClockRate, 0));
    measure_hip([&](unsigned* number) {
        // A driver's events are kept for reuse, so an early round is held up to need as many as any can.
        if (++rounds == 2) linger<<<1, 1, 0, streams[0]>>>(200L * ticks_per_ms);
        for (unsigned i = 0; i < ROUND; i++) {
            hipEvent_t event;
            advance<<<1, 1, 0, streams[i % 2]>>>(number, 1);
            OK(hipEventCreate(&event));
            OK(hipEventRecord(event, streams[i % 2]));
            OK(hipStreamWaitEvent(streams[1 - i % 2], event, 0));
            OK(hipEventDestroy(event));
        }
    });
}

CASE(hip_graph) {
    hipGraphExec_t executable = nullptr;
    measure_hip([&](unsigned* number) {
        if (!executable) {
            hipGraph_t graph;
            OK(hipGraphCreate(&graph, 0));
            Advance node(number, 1, 1);
            node.add_to(graph, {node.add_to(graph, {})});
            OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
        }
        for (unsigned i = 0; i < ROUND / 2; i++) OK(hipGraphLaunch(executable, nullptr));
    });
}

__global__ void publish(volatile unsigned* flag, unsigned value) { *flag = value, __threadfence_system(); }

// The runtime is never asked whether anything has ended.
CASE(hip_without_waits) {
    Array<unsigned> number(1);
    unsigned *flag, rounds = 0;
    OK(hipHostMalloc(&flag, sizeof *flag));
    *flag = 0;
    auto round = [&] {
        for (unsigned i = 0; i < ROUND; i++) advance<<<1, 1>>>(number.data, 1);
        publish<<<1, 1>>>(flag, ++rounds);
        while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != rounds) std::this_thread::sleep_for(std::chrono::microseconds(50));
    };
    measure(round, [&] { return number.read()[0]; });
}

// Each launch waits for the one before, so an event that kept its dependencies would keep them all.
CASE(opencl_chain_of_events) {
    cl_command_queue queues[] = {cl().queue(CL_QUEUE_PROFILING_ENABLE), cl().queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    cl_mem number = cl().buffer({0});
    cl_kernel kernel = cl().kernel(number, 1);
    cl_event last, next;
    ZERO(clEnqueueMarkerWithWaitList(queues[0], 0, nullptr, &last));
    auto round = [&] {
        for (unsigned i = 0; i < ROUND; i++, last = next)
            ZERO(clEnqueueNDRangeKernel(queues[i % 2], kernel, 1, nullptr, &ONE, &ONE, 1, &last, &next) | clReleaseEvent(last));
        ZERO(clWaitForEvents(1, &last));
    };
    measure(round, [&] { return first_of(queues[0], number); });
}
