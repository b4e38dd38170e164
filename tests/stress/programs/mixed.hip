// Threads take turns at chains of work, so that what one creates, another uses and a third frees.
// Each step is chosen at random. SEED starts the choices, and STEPS or SECONDS ends the run.
#include "both.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <shared_mutex>
#include <thread>

constexpr unsigned THREADS = 32, CHAINS = 48, SHARED_QUEUES = 4;
constexpr size_t COUNT = 64, BYTES = COUNT * sizeof(unsigned);
// One step in `BUILD_ODDS` builds a program, whose source is new every `STEPS_PER_SOURCE` steps.
constexpr unsigned BUILD_ODDS = 200, STEPS_PER_SOURCE = 20000;

static thread_local std::mt19937 generator;
static std::atomic<unsigned long> steps, checks, builds, callbacks_due;

static unsigned below(unsigned limit) { return generator() % limit; }

static void advance_on_host(unsigned* numbers, unsigned c) {
    for (size_t i = 0; i < COUNT; i++) numbers[i] = 3 * numbers[i] + c;
}

// Numbers on a device, and what they will be when all that has been enqueued has run.
struct Chain {
    std::vector<unsigned> expected = std::vector<unsigned>(COUNT);

    Chain() { std::iota(expected.begin(), expected.end(), generator()); }
    virtual ~Chain() = default;
    virtual void step() = 0;
    virtual void build(unsigned c) = 0;
    virtual void read(unsigned* numbers) = 0;

    unsigned expect(unsigned c = generator()) { return advance_on_host(expected.data(), c), c; }

    void check() {
        std::vector<unsigned> numbers(COUNT);
        read(numbers.data());
        for (size_t i = 0; i < COUNT; i++) EXPECT_EQ(numbers[i], expected[i]);
        checks++;
    }
};

class HipChain : public Chain {
    // Waiting for the device is an error while any stream is being captured.
    static inline std::shared_mutex capturing;
    hipStream_t stream = nullptr;
    unsigned *numbers, *pinned;
    bool owns_stream = false, is_pooled = false;

    static hipStream_t new_stream(unsigned flags) {
        hipStream_t made;
        OK(hipStreamCreateWithPriority(&made, flags, int(below(3)) - 1));
        return made;
    }

    // Goes on in the null stream, a shared one or a new one. The old one is destroyed while it is busy.
    void change_stream() {
        static const auto shared = [] {
            std::vector<hipStream_t> streams = {nullptr};
            while (streams.size() < SHARED_QUEUES) streams.push_back(new_stream(streams.size() % 2));
            return streams;
        }();
        bool is_own = below(2);
        hipStream_t next = is_own ? new_stream(below(2)) : shared[below(SHARED_QUEUES)];
        hipEvent_t event;
        OK(hipEventCreateWithFlags(&event, below(2) ? hipEventDisableTiming : hipEventDefault));
        OK(hipEventRecord(event, stream));
        OK(hipStreamWaitEvent(next, event, 0));
        if (!below(8)) OK(hipEventSynchronize(event));
        OK(hipEventDestroy(event));
        if (owns_stream) OK(hipStreamDestroy(stream));
        stream = next, owns_stream = is_own;
    }

    void free_numbers() { OK(is_pooled ? hipFreeAsync(numbers, stream) : hipFree(numbers)); }

    void move() {
        unsigned* next;
        bool from_pool = below(4);
        size_t size = BYTES << below(10);
        OK(from_pool ? hipMallocAsync(&next, size, stream) : hipMalloc(&next, size));
        OK(hipMemsetAsync(next, 0xee, BYTES, stream));
        OK(hipMemcpyAsync(next, numbers, BYTES, hipMemcpyDeviceToDevice, stream));
        free_numbers();
        numbers = next, is_pooled = from_pool;
    }

    static void host_step(void* numbers) { advance_on_host((unsigned*)numbers, 7); }

    void visit_host(hipStream_t on) {
        OK(hipMemcpyAsync(pinned, numbers, BYTES, hipMemcpyDeviceToHost, on));
        OK(hipLaunchHostFunc(on, host_step, pinned));
        OK(hipMemcpyAsync(numbers, pinned, BYTES, hipMemcpyHostToDevice, on));
    }

    // Launches a graph twice, with a change in between, and destroys it while it is busy.
    template <typename Change> void replay(hipGraph_t graph, Change change) {
        hipGraphExec_t executable;
        OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
        OK(hipGraphLaunch(executable, stream));
        change(executable);
        OK(hipGraphLaunch(executable, stream));
        OK(hipGraphExecDestroy(executable));
        OK(hipGraphDestroy(graph));
    }

    void run_diamond() {
        hipGraph_t graph;
        OK(hipGraphCreate(&graph, 0));
        unsigned first = expect(), second = expect(), third = expect();
        auto top = Advance(numbers, COUNT, first).add_to(graph, {});
        auto left = Advance(numbers, COUNT / 2, second).add_to(graph, {top});
        auto right = Advance(numbers + COUNT / 2, COUNT / 2, second).add_to(graph, {top});
        auto bottom = Advance(numbers, COUNT, third).add_to(graph, {left, right});
        replay(graph, [&](hipGraphExec_t executable) {
            expect(first), expect(second);
            Advance changed(numbers, COUNT, expect());
            OK(hipGraphExecKernelNodeSetParams(executable, bottom, &changed));
        });
    }

    void run_captured() {
        hipGraph_t graph;
        hipStream_t recorder = new_stream(hipStreamNonBlocking);
        unsigned c = generator();
        {
            std::shared_lock lock(capturing);
            OK(hipStreamBeginCapture(recorder, hipStreamCaptureModeThreadLocal));
            advance<<<1, COUNT, 0, recorder>>>(numbers, c);
            visit_host(recorder);
            OK(hipStreamEndCapture(recorder, &graph));
        }
        OK(hipStreamDestroy(recorder));
        replay(graph, [&](hipGraphExec_t) { expect(c), expect(7), expect(c), expect(7); });
    }

  public:
    HipChain() {
        OK(hipMalloc(&numbers, BYTES));
        OK(hipHostMalloc(&pinned, BYTES));
        OK(hipMemcpy(numbers, expected.data(), BYTES, hipMemcpyHostToDevice));
    }

    ~HipChain() {
        free_numbers();
        OK(hipHostFree(pinned));
        if (owns_stream) OK(hipStreamDestroy(stream));
    }

    void step() override {
        switch (below(12)) {
        case 0: case 1: case 2: return change_stream();
        case 3: return move();
        case 4: return expect(7), visit_host(stream);
        case 5: return run_diamond();
        case 6: return run_captured();
        case 7:
            if (std::unique_lock lock(capturing, std::try_to_lock); lock && !below(16)) OK(hipDeviceSynchronize());
            if (hipError_t state = hipStreamQuery(stream); state != hipErrorNotReady) OK(state);
            return;
        default:
            advance<<<COUNT / 16, 16, 0, stream>>>(numbers, expect());
            OK(hipGetLastError());
        }
    }

    void build(unsigned c) override {
        hipModule_t module = build_module(hip_source("k", std::to_string(expect(c))));
        launch_from(module, "k", numbers, COUNT, stream);
        OK(hipStreamSynchronize(stream));
        OK(hipModuleUnload(module));
    }

    void read(unsigned* to) override {
        OK(hipMemcpyAsync(to, numbers, BYTES, hipMemcpyDeviceToHost, stream));
        OK(hipStreamSynchronize(stream));
    }
};

// Only events order its commands. Each object is released as soon as a command has it.
class OpenClChain : public Chain {
    cl_command_queue queue = new_queue(below(4));
    cl_mem numbers = cl().buffer(expected);
    cl_event last, next;

    // The kinds are in or out of order, and with or without profiling.
    static cl_command_queue new_queue(unsigned kind) { return cl().queue(kind, below(16)); }

    void follow(cl_int enqueued) {
        ZERO(enqueued);
        ZERO(clReleaseEvent(last));
        last = next;
    }

    void change_queue() {
        static const cl_command_queue shared[SHARED_QUEUES] = {new_queue(0), new_queue(1), new_queue(2), new_queue(3)};
        ZERO(clReleaseCommandQueue(queue));
        if (below(2)) return void(queue = new_queue(below(4)));
        ZERO(clRetainCommandQueue(queue = shared[below(SHARED_QUEUES)]));
    }

    void launch(cl_kernel kernel) {
        const size_t group = 16;
        follow(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &COUNT, &group, 1, &last, &next));
        ZERO(clReleaseKernel(kernel));
    }

    void move() {
        cl_mem target = NEW(clCreateBuffer, cl().context, CL_MEM_READ_WRITE, BYTES << below(10), nullptr);
        follow(clEnqueueCopyBuffer(queue, numbers, target, 0, 0, BYTES, 1, &last, &next));
        callbacks_due++;
        ZERO(clSetMemObjectDestructorCallback(numbers, [](cl_mem, void*) { callbacks_due--; }, nullptr));
        ZERO(clReleaseMemObject(numbers));
        numbers = target;
    }

    static void open(cl_event, cl_int outcome, void* gate) {
        ZERO(clSetUserEventStatus((cl_event)gate, outcome));
        ZERO(clReleaseEvent((cl_event)gate));
        callbacks_due--;
    }

    // Only a callback of the last command lets the next one start.
    void pass_through_host() {
        next = NEW(clCreateUserEvent, cl().context);
        ZERO(clRetainEvent(next));
        callbacks_due++;
        follow(clSetEventCallback(last, CL_COMPLETE, open, next));
    }

    // A launch behind a gate that fails must not run.
    void cancel() {
        cl_event waits[] = {last, NEW(clCreateUserEvent, cl().context)}, skipped;
        cl_command_queue aside = new_queue(below(4));
        cl_kernel kernel = cl().kernel(numbers, 1);
        ZERO(clEnqueueNDRangeKernel(aside, kernel, 1, nullptr, &COUNT, nullptr, 2, waits, &skipped));
        ZERO(clSetUserEventStatus(waits[1], -1));
        EXPECT_EQ(clWaitForEvents(1, &skipped), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        ZERO(clReleaseEvent(skipped) | clReleaseEvent(waits[1]) | clReleaseKernel(kernel) | clReleaseCommandQueue(aside));
    }

    void map() {
        void* mapped = NEW(clEnqueueMapBuffer, queue, numbers, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 1, &last, nullptr);
        advance_on_host((unsigned*)mapped, expect());
        follow(clEnqueueUnmapMemObject(queue, numbers, mapped, 0, nullptr, &next));
    }

    void replay() {
        unsigned c = generator();
        cl_kernel kernel = cl().kernel(numbers, c);
        void* commands = cl().record(queue, kernel, COUNT, 2);
        for (int i = 0; i < 2; i++, expect(c), expect(c))
            follow(cl().call("clEnqueueCommandBufferKHR", 0, nullptr, commands, 1, &last, &next));
        ZERO(clReleaseKernel(kernel) | cl().call("clReleaseCommandBufferKHR", commands));
    }

  public:
    OpenClChain() { ZERO(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &last)); }
    ~OpenClChain() { ZERO(clReleaseEvent(last) | clReleaseMemObject(numbers) | clReleaseCommandQueue(queue)); }

    void step() override {
        switch (below(14)) {
        case 0: case 1: case 2: return change_queue();
        case 3: return move();
        case 4: return pass_through_host();
        case 5: return cancel();
        case 6: return map();
        case 7: return replay();
        case 8: return follow(clEnqueueBarrierWithWaitList(queue, 1, &last, &next));
        case 9: ZERO(below(8) ? clFlush(queue) : clFinish(queue)); return;
        default: launch(cl().kernel(numbers, expect()));
        }
    }

    void build(unsigned c) override {
        cl_program program = cl().build(opencl_source("k", std::to_string(expect(c))));
        launch(cl().kernel(numbers, 0, program, "k"));
        ZERO(clReleaseProgram(program));
    }

    void read(unsigned* to) override { ZERO(clEnqueueReadBuffer(queue, numbers, CL_TRUE, 0, BYTES, to, 1, &last, nullptr)); }
};

static struct Place {
    std::mutex lock;
    std::unique_ptr<Chain> chain;
} places[CHAINS];

static void take_turn() {
    Place& place = places[below(CHAINS)];
    std::lock_guard lock(place.lock);
    if (!place.chain) place.chain.reset(below(2) ? (Chain*)new HipChain : new OpenClChain);
    for (unsigned left = 1 + below(8); left--; steps++) {
        if (below(BUILD_ODDS)) place.chain->step();
        else builds++, place.chain->build(steps / STEPS_PER_SOURCE);
    }
    unsigned fate = below(16);
    if (fate < 4) place.chain->check();
    if (fate == 0) place.chain.reset();
}

// The run has ten parts. After each, the threads end, and all is checked and freed.
CASE(mixed) {
    const auto start = std::chrono::steady_clock::now();
    const auto seconds = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
    const unsigned long seed = setting("SEED"), all_steps = setting("STEPS"), all_seconds = setting("SECONDS");
    std::puts("seconds      steps   checks   builds  heap kB  resident kB");
    for (unsigned long part = 1; part <= 10; part++) {
        std::vector<std::thread> threads;
        for (unsigned long number = 0; number < THREADS; number++)
            threads.emplace_back([&, number] {
                std::seed_seq sequence = {seed, part, number};
                generator.seed(sequence);
                while (steps * 10 < all_steps * part || seconds() * 10 < all_seconds * part) take_turn();
            });
        for (auto& thread : threads) thread.join();
        for (auto& place : places)
            if (place.chain) place.chain->check(), place.chain.reset();
        // The runner ends a wait without end.
        while (callbacks_due) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        std::printf("%7.0f %10lu %8lu %8lu %8ld %12ld\n", seconds(), steps.load(), checks.load(), builds.load(),
                    heap_size() / 1000, status_size("VmRSS:") / 1000);
        std::fflush(stdout);
    }
}
