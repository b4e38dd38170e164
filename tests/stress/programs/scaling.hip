// Each case makes, uses, checks and frees a number of objects that are all alive at once. That number is
// PERCENT of a usual one. It prints the number, the seconds, and the bytes that the peak resident set gained.
#include "both.h"

#include <atomic>
#include <chrono>
#include <thread>

static void measure(unsigned usual, void (*run)(unsigned)) {
    const unsigned count = std::max(usual * setting("PERCENT") / 100, 2ul);
    // The runtime starts, and the usual kernel is compiled.
    run(1);
    const long resident = status_size("VmHWM:");
    const auto start = std::chrono::steady_clock::now();
    run(count);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("%u %f %ld\n", count, time.count(), status_size("VmHWM:") - resident);
}

#define SCALES(name, usual)                   \
    static void name##_run(unsigned);         \
    CASE(name) { measure(usual, name##_run); } \
    static void name##_run(unsigned count)

// A number that OpenCL's launches advance.
struct Counter {
    cl_command_queue queue = cl().queue();
    cl_mem number = cl().buffer({0});
    cl_kernel kernel = cl().kernel(number, 1);

    cl_event launch(cl_command_queue on, const std::vector<cl_event>& waits = {}, cl_kernel other = nullptr) {
        cl_event event;
        ZERO(clEnqueueNDRangeKernel(on, other ? other : kernel, 1, nullptr, &ONE, &ONE, waits.size(),
                                    waits.empty() ? nullptr : waits.data(), &event));
        return event;
    }

    void check(unsigned steps) { EXPECT_EQ(first_of(queue, number), after_steps(steps)); }
};

static void wait_and_release(const std::vector<cl_event>& events) {
    ZERO(clWaitForEvents(events.size(), events.data()));
    for (cl_event event : events) ZERO(clReleaseEvent(event));
}

SCALES(opencl_buffers, 10000) {
    Counter counter;
    std::vector<cl_mem> buffers;
    for (unsigned i = 0; i < count; i++) {
        buffers.push_back(cl().buffer({i}));
        ZERO(clSetKernelArg(counter.kernel, 0, sizeof(cl_mem), &buffers[i]));
        ZERO(clReleaseEvent(counter.launch(counter.queue)));
    }
    for (unsigned i = 0; i < count; i++) {
        EXPECT_EQ(first_of(counter.queue, buffers[i]), 3 * i + 1);
        ZERO(clReleaseMemObject(buffers[i]));
    }
}

SCALES(opencl_shared_allocations, 10000) {
    Counter counter;
    std::vector<unsigned*> numbers;
    for (unsigned i = 0; i < count; i++) {
        numbers.push_back((unsigned*)clSVMAlloc(cl().context, CL_MEM_READ_WRITE, 4, 0));
        ZERO(clEnqueueSVMMemFill(counter.queue, numbers[i], &i, 4, 4, NO_EVENTS));
        ZERO(clSetKernelArgSVMPointer(counter.kernel, 0, numbers[i]));
        ZERO(clReleaseEvent(counter.launch(counter.queue)));
    }
    for (unsigned i = 0, found; i < count; i++) {
        ZERO(clEnqueueSVMMemcpy(counter.queue, CL_TRUE, &found, numbers[i], 4, NO_EVENTS));
        EXPECT_EQ(found, 3 * i + 1);
        clSVMFree(cl().context, numbers[i]);
    }
}

// Every other block is freed first, and then larger ones are asked for, which fit none of the holes.
template <typename Allocate, typename Free> void fragment(unsigned count, Allocate allocate, Free free) {
    std::vector<unsigned*> numbers(count);
    auto start = [&](unsigned i, size_t size) {
        OK(allocate(&numbers[i], size));
        OK(hipMemsetD32Async((hipDeviceptr_t)numbers[i], i, 1, nullptr));
        advance<<<1, 1>>>(numbers[i], 1);
    };
    for (unsigned i = 0; i < count; i++) start(i, 4);
    for (unsigned i = 0; i < count; i += 2) OK(free(numbers[i]));
    for (unsigned i = 0; i < count; i += 2) start(i, 1000);
    for (unsigned i = 0, found; i < count; i++) {
        OK(hipMemcpy(&found, numbers[i], 4, hipMemcpyDeviceToHost));
        EXPECT_EQ(found, 3 * i + 1);
        OK(free(numbers[i]));
    }
}

SCALES(hip_allocations, 10000) { fragment(count, [](auto to, size_t size) { return hipMalloc(to, size); }, hipFree); }

SCALES(hip_pool_allocations, 10000) {
    fragment(count, [](auto to, size_t size) { return hipMallocAsync(to, size, nullptr); },
             [](void* memory) { return hipFreeAsync(memory, nullptr); });
}

// A chain that goes back and forth between two queues, all of it behind a gate.
SCALES(opencl_events_in_a_chain, 10000) {
    Counter counter;
    cl_command_queue queues[] = {counter.queue, cl().queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    std::vector<cl_event> events = {NEW(clCreateUserEvent, cl().context)};
    for (unsigned i = 0; i < count; i++) events.push_back(counter.launch(queues[i % 2], {events.back()}));
    ZERO(clSetUserEventStatus(events[0], CL_COMPLETE));
    ZERO(clWaitForEvents(1, &events.back()));
    wait_and_release(events);
    counter.check(count);
}

// Markers with a gate and a callback each, and one launch that waits for them all.
SCALES(opencl_events_side_by_side, 10000) {
    static std::atomic<unsigned> due;
    Counter counter;
    cl_command_queue free = cl().queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    std::vector<cl_event> gates(count), markers(count);
    due = count;
    for (unsigned i = 0; i < count; i++) {
        gates[i] = NEW(clCreateUserEvent, cl().context);
        ZERO(clEnqueueMarkerWithWaitList(free, 1, &gates[i], &markers[i]));
        ZERO(clSetEventCallback(markers[i], CL_COMPLETE, [](cl_event, cl_int, void*) { due--; }, nullptr));
    }
    ZERO(clReleaseEvent(counter.launch(counter.queue, markers)));
    for (cl_event gate : gates) ZERO(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    counter.check(1);
    wait_and_release(markers);
    while (due) std::this_thread::yield();
}

static void hop(unsigned count, unsigned stream_count) {
    Array<unsigned> number(1);
    std::vector<hipStream_t> streams(stream_count);
    std::vector<hipEvent_t> events(count);
    for (auto& stream : streams) OK(hipStreamCreate(&stream));
    for (unsigned i = 0; i < count; i++) {
        hipStream_t stream = streams[i % stream_count];
        if (i > 0) OK(hipStreamWaitEvent(stream, events[i - 1], 0));
        advance<<<1, 1, 0, stream>>>(number.data, 1);
        OK(hipEventCreate(&events[i]));
        OK(hipEventRecord(events[i], stream));
    }
    for (auto stream : streams) OK(hipStreamDestroy(stream));
    OK(hipEventSynchronize(events.back()));
    EXPECT_EQ(number.read()[0], after_steps(count));
    for (auto event : events) OK(hipEventDestroy(event));
}

SCALES(hip_events, 10000) { hop(count, 2); }
SCALES(hip_streams, 1000) { hop(count, count); }

// Clones the graph, launches it, updates it from the clone, launches it again, and takes it apart.
static void use(hipGraph_t graph) {
    hipGraph_t clone;
    hipGraphExec_t executable;
    hipGraphNode_t culprit;
    hipGraphExecUpdateResult result;
    OK(hipGraphClone(&clone, graph));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(hipGraphLaunch(executable, nullptr));
    OK(hipGraphExecUpdate(executable, clone, &culprit, &result));
    OK(hipGraphLaunch(executable, nullptr));
    size_t count;
    OK(hipGraphGetNodes(graph, nullptr, &count));
    std::vector<hipGraphNode_t> nodes(count);
    OK(hipGraphGetNodes(graph, nodes.data(), &count));
    for (auto node : nodes) {
        hipKernelNodeParams parameters;
        OK(hipGraphKernelNodeGetParams(node, &parameters));
        OK(hipGraphExecKernelNodeSetParams(executable, node, &parameters));
    }
    for (auto node : nodes) OK(hipGraphDestroyNode(node));
    OK(hipGraphExecDestroy(executable));
    OK(hipGraphDestroy(clone));
    OK(hipGraphDestroy(graph));
}

SCALES(hip_graph_nodes_captured, 5000) {
    Array<unsigned> number(1);
    hipStream_t stream;
    hipGraph_t graph;
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (unsigned i = 0; i < count; i++) advance<<<1, 1, 0, stream>>>(number.data, 1);
    OK(hipStreamEndCapture(stream, &graph));
    use(graph);
    EXPECT_EQ(number.read()[0], after_steps(2 * count));
}

SCALES(hip_graph_nodes_side_by_side, 5000) {
    Array<unsigned> numbers(count + 1);
    hipGraph_t graph;
    OK(hipGraphCreate(&graph, 0));
    auto root = Advance(numbers.data + count, 1, 0).add_to(graph, {});
    std::vector<hipGraphNode_t> middle;
    for (unsigned i = 0; i < count; i++) middle.push_back(Advance(numbers.data + i, 1, i).add_to(graph, {root}));
    auto last = Advance(numbers.data + count, 1, 0).add_to(graph, {});
    for (auto node : middle) OK(hipGraphAddDependencies(graph, &node, &last, 1));
    use(graph);
    auto found = numbers.read();
    for (unsigned i = 0; i < count; i++) EXPECT_EQ(found[i], 4 * i);
}

SCALES(opencl_recorded_commands, 5000) {
    Counter counter;
    void* commands = cl().record(counter.queue, counter.kernel, 1, count);
    ZERO(cl().call("clEnqueueCommandBufferKHR", 0, nullptr, commands, NO_EVENTS));
    counter.check(count);
    ZERO(cl().call("clReleaseCommandBufferKHR", commands));
}

SCALES(opencl_kernel_objects, 10000) {
    Counter counter;
    std::vector<cl_kernel> kernels;
    for (unsigned i = 0; i < count; i++) kernels.push_back(cl().kernel(counter.number, 1));
    for (cl_kernel kernel : kernels) ZERO(clReleaseEvent(counter.launch(counter.queue, {}, kernel)) | clReleaseKernel(kernel));
    counter.check(count);
}

// The two cases below compile one program of different kernels, and launch each.
static std::string name(unsigned i) { return "k" + std::to_string(i); }

static std::string all(unsigned count, decltype(hip_source) source, unsigned& result) {
    std::string text;
    for (unsigned i = result = 0; i < count; result = 3 * result + i++) text += source(name(i), std::to_string(i));
    return text;
}

SCALES(opencl_kernels_in_a_program, 50) {
    Counter counter;
    unsigned result;
    cl_program program = cl().build(all(count, opencl_source, result));
    for (unsigned i = 0; i < count; i++) counter.launch(counter.queue, {}, cl().kernel(counter.number, 0, program, name(i)));
    EXPECT_EQ(first_of(counter.queue, counter.number), result);
}

SCALES(hip_kernels_in_a_module, 50) {
    Array<unsigned> number(1);
    unsigned result;
    hipModule_t module = build_module(all(count, hip_source, result));
    for (unsigned i = 0; i < count; i++) launch_from(module, name(i), number.data, 1, nullptr);
    EXPECT_EQ(number.read()[0], result);
    OK(hipModuleUnload(module));
}
