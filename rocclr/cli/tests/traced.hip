// Work of every kind that `clr trace` shows, in amounts that tell the kinds apart.
#include "../../../tests/stress/programs/both.h"

#include <csignal>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

template <typename T> __global__ void spin(volatile T* count) {
    for (int i = 0; i < 20000; i++) *count = *count + 1;
}

CASE(hip) {
    Array<unsigned> numbers(100);
    hipStream_t stream;
    hipEvent_t start, end;
    OK(hipStreamCreate(&stream));
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&end));
    OK(hipEventRecord(start, nullptr));
    spin<<<1, 1>>>(numbers.data + 99);
    OK(hipEventRecord(end, nullptr));
    OK(hipStreamWaitEvent(stream, end, 0));

    hipGraph_t graph;
    hipGraphExec_t executable;
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(hipMemsetAsync(numbers.data + 50, 0, 12, stream));
    for (int i = 0; i < 2; i++) advance<<<2, 4, 0, stream>>>(numbers.data, 1);
    OK(hipLaunchHostFunc(stream, [](void*) {}, nullptr));
    OK(hipMemcpyAsync(numbers.data + 10, numbers.data, 20, hipMemcpyDeviceToDevice, stream));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 3; i++) OK(hipGraphLaunch(executable, stream));

    GIVES(hipErrorInvalidDevice, hipSetDevice(99));
    EXPECT_EQ(numbers.read()[10], after_steps(6));
    float milliseconds;
    OK(hipEventElapsedTime(&milliseconds, start, end));
    std::printf("%f\n", 1000 * milliseconds);
}

CASE(opencl) {
    cl_command_queue queue = cl().queue(CL_QUEUE_PROFILING_ENABLE);
    cl_mem number = NEW(clCreateBuffer, cl().context, CL_MEM_READ_WRITE, 8, nullptr);
    cl_kernel kernel = cl().kernel(number, 1);
    cl_event gate = NEW(clCreateUserEvent, cl().context), event;
    cl_ulong zero = 0, start, end;
    ZERO(clEnqueueWriteBuffer(queue, number, CL_FALSE, 0, 8, &zero, 1, &gate, nullptr));
    ZERO(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &ONE, &ONE, 0, nullptr, &event));
    void* commands = cl().record(queue, kernel, 1, 3);
    for (int i = 0; i < 2; i++) ZERO(cl().call("clEnqueueCommandBufferKHR", 0, nullptr, commands, NO_EVENTS));
    ZERO(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(first_of(queue, number), after_steps(7));
    ZERO(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
    ZERO(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
    std::printf("%f\n", (end - start) / 1e3);
}

// More calls than a chunk of the records holds, from threads and a forked child, and then a crash.
CASE(crowd) {
    auto call = [] {
        for (int i = 0, version; i < 15000; i++) (void)hipRuntimeGetVersion(&version);
    };
    call();
    if (fork() == 0) call(), std::exit(0);
    std::thread threads[] = {std::thread(call), std::thread(call)};
    for (auto& thread : threads) thread.join();
    wait(nullptr);
    std::raise(SIGKILL);
}

// The runtime is never asked about the fill, which the CPU device does at once.
CASE(unasked) {
    char pattern = 1;
    ZERO(clEnqueueFillBuffer(cl().queue(), cl().buffer({0}), &pattern, 1, 0, 4, NO_EVENTS));
}
