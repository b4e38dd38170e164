// The order of work: streams, events and host functions.
#include "check.h"

#include <hip/hip_ext.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

// Appends a decimal digit, so that the value spells the order of the launches.
__global__ void append(long* number, int digit) { *number = *number * 10 + digit; }
__global__ void count(long* number) { atomicAdd(number, 1); }

// Holds a stream until it is opened.
class Gate {
    std::promise<void> promise;
    std::thread opener;

public:
    explicit Gate(hipStream_t stream) {
        auto wait = [](void* future) { std::unique_ptr<std::future<void>>((std::future<void>*)future)->wait(); };
        OK(hipLaunchHostFunc(stream, wait, new std::future<void>(promise.get_future())));
    }
    ~Gate() {
        if (opener.joinable()) opener.join();
    }
    void open() { promise.set_value(); }
    // The delay gives a call that fails to wait the time to show it.
    void open_soon() {
        opener = std::thread([this] { std::this_thread::sleep_for(std::chrono::milliseconds(50)), open(); });
    }
};

static hipStream_t new_stream(unsigned flags = hipStreamDefault, int priority = 0) {
    hipStream_t stream;
    OK(hipStreamCreateWithPriority(&stream, flags, priority));
    return stream;
}

static hipEvent_t new_event(unsigned flags = hipEventDefault) {
    hipEvent_t event;
    OK(hipEventCreateWithFlags(&event, flags));
    return event;
}

// Pinned, so that the host reads it without any call that could wait.
static long* new_number() {
    long* number;
    OK(hipHostMalloc(&number, sizeof *number));
    *number = 0;
    return number;
}

CASE(null_stream_orders_blocking_streams) {
    long *number = new_number(), *apart = new_number();
    hipStream_t first = new_stream(), second = new_stream(), free_running = new_stream(hipStreamNonBlocking);
    Gate gate(first);
    append<<<1, 1, 0, first>>>(number, 1);
    GIVES(hipErrorNotReady, hipStreamQuery(0));
    append<<<1, 1>>>(number, 2);
    append<<<1, 1, 0, second>>>(number, 3);
    append<<<1, 1, 0, hipStreamLegacy>>>(number, 4);
    append<<<1, 1, 0, hipStreamPerThread>>>(number, 5);
    append<<<1, 1, 0, free_running>>>(apart, 9);
    OK(hipStreamSynchronize(free_running));
    EXPECT(*apart == 9 && *number == 0);
    EXPECT(hipStreamQuery(second) == hipErrorNotReady && hipGetLastError() == hipSuccess);
    gate.open_soon();
    OK(hipStreamSynchronize(0));
    EXPECT_EQ(*number, 12345);
    OK(hipStreamQuery(second));
}

CASE(each_thread_has_its_own_stream) {
    long *held = new_number(), *free_running = new_number();
    Gate gate(hipStreamPerThread);
    append<<<1, 1, 0, hipStreamPerThread>>>(held, 1);
    std::thread([&] {
        append<<<1, 1, 0, hipStreamPerThread>>>(free_running, 2);
        OK(hipStreamSynchronize(hipStreamPerThread));
    }).join();
    EXPECT(*held == 0 && *free_running == 2);
    gate.open_soon();
    OK(hipDeviceSynchronize());
    EXPECT_EQ(*held, 1);
}

CASE(events) {
    long* number = new_number();
    hipStream_t first = new_stream(hipStreamNonBlocking), second = new_stream(hipStreamNonBlocking);
    hipEvent_t start = new_event(), stop = new_event(), untimed = new_event(hipEventDisableTiming);
    float forward, backward;
    OK(hipEventQuery(start));
    OK(hipStreamWaitEvent(first, start));
    GIVES(hipErrorInvalidHandle, hipEventElapsedTime(&forward, start, stop));

    OK(hipEventRecord(start, first));
    Gate gate(first);
    append<<<1, 1, 0, first>>>(number, 1);
    OK(hipEventRecord(untimed, first));
    OK(hipStreamWaitEvent(second, untimed));
    append<<<1, 1, 0, second>>>(number, 2);
    OK(hipEventRecord(stop, second));
    GIVES(hipErrorInvalidHandle, hipEventElapsedTime(&forward, start, untimed));
    OK(hipEventDestroy(untimed));
    GIVES(hipErrorNotReady, hipEventQuery(stop));
    GIVES(hipErrorNotReady, hipEventElapsedTime(&forward, start, stop));
    gate.open_soon();
    OK(hipEventSynchronize(stop));
    EXPECT_EQ(*number, 12);
    OK(hipEventElapsedTime(&forward, start, stop));
    OK(hipEventElapsedTime(&backward, stop, start));
    EXPECT(forward > 0 && backward == -forward);
}

CASE(host_functions_between_event_waits) {
    static long* number = new_number();
    static long calls = 0;
    hipStream_t host = new_stream(), device = new_stream();
    hipEvent_t counted = new_event(), called = new_event();
    for (long round = 1; round <= 300; ++round) {
        count<<<1, 1, 0, device>>>(number);
        OK(hipEventRecord(counted, device));
        OK(hipStreamWaitEvent(host, counted));
        OK(hipLaunchHostFunc(host, [](void* round) { EXPECT(++calls == long(round) && *number == calls); }, (void*)round));
        OK(hipEventRecord(called, host));
        OK(hipStreamWaitEvent(device, called));
    }
    auto last = [](hipStream_t stream, hipError_t status, void* expected) {
        EXPECT(stream == expected && status == hipSuccess && calls++ == 300);
        GIVES(hipErrorNotSupported, hipDeviceSynchronize());
    };
    OK(hipStreamAddCallback(host, last, host, 0));
    OK(hipStreamSynchronize(host));
    EXPECT_EQ(calls, 301);
}

CASE(destroyed_streams_finish_their_work) {
    long* number = new_number();
    int least, greatest, priority;
    OK(hipDeviceGetStreamPriorityRange(&least, &greatest));
    Gate gate(0);
    for (int asked = -4; asked < 5; ++asked) {
        hipStream_t stream = new_stream(hipStreamDefault, asked);
        OK(hipStreamGetPriority(stream, &priority));
        EXPECT_EQ(priority, min(max(asked, greatest), least));
        count<<<2, 5, 0, stream>>>(number);
        OK(hipStreamDestroy(stream));
    }
    gate.open_soon();
    OK(hipDeviceSynchronize());
    EXPECT_EQ(*number, 90);
}

CASE(free_waits_for_every_stream) {
    long *result = new_number(), *number;
    OK(hipMalloc(&number, sizeof *number));
    hipStream_t stream = new_stream(hipStreamNonBlocking);
    Gate gate(stream);
    OK(hipMemsetAsync(number, 0, sizeof *number, stream));
    append<<<1, 1, 0, stream>>>(number, 7);
    OK(hipMemcpyAsync(result, number, sizeof *number, hipMemcpyDeviceToHost, stream));
    gate.open_soon();
    OK(hipFree(number));
    EXPECT_EQ(*result, 7);
}

CASE(streams_pass_a_held_one) {
    long *held = new_number(), *free_running = new_number();
    hipStream_t ninth = new_stream();
    Gate gate(ninth);
    for (int i = 0; i < 10000; ++i) count<<<1, 1, 0, ninth>>>(held);
    std::vector<std::thread> threads;
    for (int i = 0; i < 8; ++i)
        threads.emplace_back([&] {
            hipStream_t stream = new_stream();
            for (int launch = 0; launch < 100; ++launch) count<<<1, 1, 0, stream>>>(free_running);
            OK(hipStreamSynchronize(stream));
        });
    for (auto& thread : threads) thread.join();
    EXPECT(*held == 0 && *free_running == 800);
    gate.open();
    OK(hipStreamSynchronize(ninth));
    EXPECT_EQ(*held, 10000);
}

CASE(bad_handles) {
    hipStream_t stale = new_stream(hipStreamNonBlocking);
    hipEvent_t event = new_event();
    unsigned flags;
    OK(hipStreamGetFlags(stale, &flags));
    EXPECT_EQ(flags, hipStreamNonBlocking);
    OK(hipStreamDestroy(stale));
    EXPECT(new_stream() != stale);
    for (hipStream_t bad : {stale, (hipStream_t)event, (hipStream_t)&flags}) {
        GIVES(hipErrorInvalidHandle, hipStreamSynchronize(bad));
        GIVES(hipErrorInvalidHandle, hipEventRecord(event, bad));
        count<<<1, 1, 0, bad>>>(nullptr);
        GIVES(hipErrorInvalidHandle, hipGetLastError());
    }
    for (hipStream_t bad : {stale, hipStream_t(0), hipStreamPerThread}) GIVES(hipErrorInvalidHandle, hipStreamDestroy(bad));
    GIVES(hipErrorInvalidHandle, hipEventQuery(nullptr));
    GIVES(hipErrorInvalidValue, hipStreamCreateWithFlags(&stale, 2));
    GIVES(hipErrorInvalidValue, hipEventCreateWithFlags(&event, hipEventInterprocess));
    GIVES(hipErrorInvalidValue, hipLaunchHostFunc(0, nullptr, nullptr));
}

CASE(launches_nest_in_arguments) {
    long* number = new_number();
    auto inner = [&] { return count<<<1, 3>>>(number), number; };
    count<<<2, 20>>>(inner());
    OK(hipDeviceSynchronize());
    EXPECT_EQ(*number, 43);
}

CASE(allocation_in_stream_order) {
    hipStream_t stream = new_stream(hipStreamNonBlocking), other = new_stream(hipStreamNonBlocking);
    long *results[] = {new_number(), new_number()}, *numbers[2], *apart;
    // The first launch loads code, which may wait for the device.
    append<<<1, 1, 0, stream>>>(results[0], 0);
    Gate gate(stream);
    for (int round = 0; round < 2; ++round) {
        OK(hipMallocAsync(&numbers[round], sizeof(long), stream));
        OK(hipMemsetAsync(numbers[round], 0, sizeof(long), stream));
        append<<<1, 1, 0, stream>>>(numbers[round], round + 1);
        OK(hipMemcpyAsync(results[round], numbers[round], sizeof(long), hipMemcpyDefault, stream));
        OK(hipFreeAsync(numbers[round], stream));
    }
    GIVES(hipErrorInvalidValue, hipFreeAsync(numbers[1], stream));
    GIVES(hipErrorInvalidValue, hipFreeAsync(results[0], stream));
    OK(hipFreeAsync(nullptr, stream));
    // Memory whose free is pending serves its own stream again, and no other.
    OK(hipMallocAsync(&apart, sizeof(long), other));
    EXPECT(numbers[1] == numbers[0] && apart != numbers[0] && *results[0] == 0);
    gate.open();
    OK(hipStreamSynchronize(stream));
    EXPECT(*results[0] == 1 && *results[1] == 2);
    OK(hipFree(apart));
}

CASE(a_launch_records_its_events) {
    hipStream_t stream = new_stream();
    hipEvent_t start = new_event(), stop = new_event();
    long* number = new_number();
    hipExtLaunchKernelGGL(append, 1, 1, 0, stream, nullptr, nullptr, hipExtAnyOrderLaunch, number, 'a' - 96L);
    Gate gate(stream);
    hipExtLaunchKernelGGL(append, 1, 1, 0, stream, start, stop, 0, number, 2.0);
    OK(hipGetLastError());
    GIVES(hipErrorNotReady, hipEventQuery(start));
    gate.open_soon();
    OK(hipEventSynchronize(stop));
    EXPECT_EQ(*number, 12);
    float milliseconds;
    OK(hipEventElapsedTime(&milliseconds, start, stop));

    OK(hipEventDestroy(stop));
    hipExtLaunchKernelGGL(append, 1, 1, 0, stream, start, stop, 0, number, 3);
    GIVES(hipErrorInvalidHandle, hipGetLastError());
    OK(hipStreamSynchronize(stream));
    EXPECT_EQ(*number, 12);
}
