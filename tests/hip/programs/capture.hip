// Capturing streams into graphs, and what is forbidden meanwhile.
#include "graph_parts.h"

#include <functional>

const hipStreamCaptureMode GLOBAL = hipStreamCaptureModeGlobal, LOCAL = hipStreamCaptureModeThreadLocal,
                           RELAXED = hipStreamCaptureModeRelaxed;

static hipStream_t capturing(hipStreamCaptureMode mode = GLOBAL, unsigned flags = hipStreamDefault) {
    hipStream_t stream = new_stream(flags);
    OK(hipStreamBeginCapture(stream, mode));
    return stream;
}

static hipGraph_t ended(hipStream_t stream) { return asked(hipStreamEndCapture, stream); }
static hipStreamCaptureStatus status(hipStream_t stream) { return asked(hipStreamIsCapturing, stream); }

static hipEvent_t recorded(hipStream_t stream) {
    hipEvent_t event = new_event();
    OK(hipEventRecord(event, stream));
    return event;
}

static hipStream_t forked(hipStream_t from) {
    hipStream_t stream = new_stream();
    OK(hipStreamWaitEvent(stream, recorded(from), 0));
    return stream;
}

static void expect_end(hipError_t code, hipStream_t stream) {
    hipGraph_t graph = new_graph();
    GIVES(code, hipStreamEndCapture(stream, &graph));
    EXPECT(!graph && status(stream) == hipStreamCaptureStatusNone);
}

static void expect_working(hipStream_t stream) {
    long* number = pinned();
    append<<<1, 1, 0, stream>>>(number, 1);
    OK(hipStreamSynchronize(stream));
    EXPECT_EQ(*number, 1);
}

static void in_another_thread(std::function<void()> work) { std::thread(work).join(); }

CASE(every_kind_of_work_becomes_a_node) {
    long *number = pinned(), *scratch, pageable = 5;
    unsigned* word = pinned<unsigned>();
    hipEvent_t event = new_event();
    hipStream_t stream = capturing();
    OK(hipMallocAsync(&scratch, 16, stream));
    OK(hipMemsetAsync(scratch, 0, 16, stream));
    OK(hipMemcpyAsync(scratch, &pageable, 8, hipMemcpyHostToDevice, stream));
    append<<<1, 1, 0, stream>>>(scratch, 2);
    OK(hipMemcpyAsync(number, scratch, 8, hipMemcpyDeviceToHost, stream));
    OK(hipFreeAsync(scratch, stream));
    OK(hipLaunchHostFunc(stream, [](void* number) { ++*(long*)number; }, number));
    OK(hipStreamWriteValue32(stream, word, 8, 0));
    OK(hipEventRecordWithFlags(event, stream, hipEventRecordExternal));
    OK(hipStreamWaitEvent(stream, event, hipEventWaitExternal));
    hipGraph_t graph = ended(stream);
    OK(hipDeviceSynchronize());
    EXPECT(*number == 0 && *word == 0);
    std::vector<hipGraphNodeType> types;
    for (Node node : listed(hipGraphGetNodes, graph)) types.push_back(asked(hipGraphNodeGetType, node));
    EXPECT(types == std::vector{hipGraphNodeTypeMemAlloc, hipGraphNodeTypeMemset, hipGraphNodeTypeMemcpy,
                                hipGraphNodeTypeKernel, hipGraphNodeTypeMemcpy, hipGraphNodeTypeMemFree, hipGraphNodeTypeHost,
                                hipGraphNodeTypeBatchMemOp, hipGraphNodeTypeEventRecord, hipGraphNodeTypeWaitEvent});
    pageable = 1;
    EXPECT(spelled(graph, number) == 13 && *word == 8);
}

CASE(forks_and_joins) {
    long *number = pinned(), *apart = pinned();
    hipStream_t origin = capturing();
    append<<<1, 1, 0, origin>>>(number, 1);
    hipStream_t fork = forked(origin), idle = forked(fork);
    append<<<1, 1, 0, fork>>>(number, 2);
    count<<<1, 1, 0, origin>>>(apart);
    OK(hipStreamWaitEvent(origin, recorded(fork), 0));
    append<<<1, 1, 0, origin>>>(number, 3);
    hipStreamCaptureStatus state;
    unsigned long long id, fork_id;
    OK(hipStreamGetCaptureInfo(origin, &state, &id));
    OK(hipStreamGetCaptureInfo(fork, &state, &fork_id));
    EXPECT(state == hipStreamCaptureStatusActive && id == fork_id);
    hipGraph_t graph = ended(origin);
    Nodes nodes = listed(hipGraphGetNodes, graph);
    EXPECT(listed(hipGraphNodeGetDependentNodes, nodes[0]) == Nodes{nodes[1], nodes[2]});
    EXPECT(listed(hipGraphNodeGetDependencies, nodes[3]) == Nodes{nodes[2], nodes[1]});
    EXPECT(spelled(graph, number) == 123 && *apart == 7);
    expect_working(fork), expect_working(idle);
}

CASE(capture_continues_a_graph) {
    long* number = pinned();
    hipGraph_t graph = new_graph(), filling;
    Node first = add_append(graph, {}, number, 1);
    hipStream_t stream = new_stream();
    OK(hipStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, GLOBAL));
    append<<<1, 1, 0, stream>>>(number, 2);
    hipStreamCaptureStatus state;
    const Node* ends;
    size_t end_count;
    OK(hipStreamGetCaptureInfo_v2(stream, &state, nullptr, &filling, &ends, &end_count));
    EXPECT(filling == graph && end_count == 1);
    GIVES(hipErrorIllegalState, hipGraphDestroy(graph));
    Node inserted = add_append(graph, {ends[0]}, number, 3);
    OK(hipStreamUpdateCaptureDependencies(stream, &inserted, 1, hipStreamSetCaptureDependencies));
    OK(hipStreamUpdateCaptureDependencies(stream, &first, 1, hipStreamAddCaptureDependencies));
    append<<<1, 1, 0, stream>>>(number, 4);
    EXPECT(ended(stream) == graph && spelled(graph, number) == 1234);
    EXPECT(listed(hipGraphNodeGetDependencies, listed(hipGraphGetNodes, graph)[3]) == Nodes{inserted, first});
}

CASE(a_joined_fork_stays_joined) {
    hipStream_t origin = capturing(), fork = forked(origin);
    count<<<1, 1, 0, fork>>>(nullptr);
    OK(hipStreamWaitEvent(origin, recorded(fork), 0));
    OK(hipStreamUpdateCaptureDependencies(origin, nullptr, 0, hipStreamSetCaptureDependencies));
    count<<<1, 1, 0, origin>>>(nullptr);
    EXPECT_EQ(listed(hipGraphGetRootNodes, ended(origin)).size(), 2);
}

#define TWIN(name) ([] { extern decltype(name) name##_twin __asm__(#name "_spt"); return name##_twin; }())

CASE(the_twins_capture_the_threads_own_stream) {
    long* number = pinned();
    GIVES(hipErrorStreamCaptureUnsupported, hipStreamBeginCapture(0, GLOBAL));
    OK(TWIN(hipStreamBeginCapture)(0, GLOBAL));
    append<<<1, 1, 0, hipStreamPerThread>>>(number, 6);
    hipStreamCaptureStatus state;
    unsigned long long id = 0;
    size_t end_count = 0;
    OK(TWIN(hipStreamGetCaptureInfo)(0, &state, &id));
    OK(TWIN(hipStreamGetCaptureInfo_v2)(0, &state, nullptr, nullptr, nullptr, &end_count));
    EXPECT(id > 0 && end_count == 1 && asked(TWIN(hipStreamIsCapturing), hipStream_t()) == hipStreamCaptureStatusActive);
    OK(TWIN(hipGraphLaunch)(instance(asked(TWIN(hipStreamEndCapture), hipStream_t())), 0));
    OK(hipStreamSynchronize(hipStreamPerThread));
    EXPECT_EQ(*number, 6);
}

CASE(modes_decide_about_unsafe_calls) {
    hipStream_t bystander = new_stream();
    void* memory;
    std::function<hipError_t()> calls[] = {
        [&] { return hipMalloc(&memory, 8); },
        [&] { return hipHostMalloc(&memory, 8); },
        [&] { return hipStreamQuery(bystander); },
        [&] { return hipStreamSynchronize(bystander); },
    };
    for (hipStreamCaptureMode capture : {GLOBAL, LOCAL, RELAXED}) {
        for (hipStreamCaptureMode caller : {GLOBAL, LOCAL, RELAXED}) {
            for (bool same_thread : {true, false}) {
                bool refused = same_thread ? capture != RELAXED && caller != RELAXED : capture == GLOBAL && caller == GLOBAL;
                for (auto& call : calls) {
                    hipStream_t stream = capturing(capture);
                    auto attempt = [&] {
                        hipStreamCaptureMode mode = caller;
                        OK(hipThreadExchangeStreamCaptureMode(&mode));
                        EXPECT(mode == GLOBAL);
                        GIVES((refused ? hipErrorStreamCaptureUnsupported : hipSuccess), call());
                        OK(hipThreadExchangeStreamCaptureMode(&mode));
                    };
                    same_thread ? attempt() : in_another_thread(attempt);
                    if (refused) expect_end(hipErrorStreamCaptureInvalidated, stream);
                    else EXPECT(ended(stream));
                    OK(hipStreamDestroy(stream));
                }
            }
        }
    }
    OK(hipMalloc(&memory, 8));
    hipStream_t stream = capturing();
    GIVES(hipErrorStreamCaptureUnsupported, hipFree(memory));
    expect_end(hipErrorStreamCaptureInvalidated, stream);
    OK(hipFree(memory));
}

CASE(some_calls_invalidate_in_every_mode) {
    long* number = pinned();
    Array<long> target(1);
    hipGraphExec_t executable = instance(new_graph());
    using Call = std::function<hipError_t(hipStream_t)>;
    std::pair<hipError_t, Call> mistakes[] = {
        {hipErrorStreamCaptureUnsupported, [](hipStream_t) { return hipDeviceSynchronize(); }},
        {hipErrorStreamCaptureUnsupported, [](hipStream_t stream) { return hipStreamQuery(stream); }},
        {hipErrorStreamCaptureUnsupported, [](hipStream_t stream) { return hipStreamSynchronize(stream); }},
        {hipErrorStreamCaptureUnsupported, [&](hipStream_t stream) { return hipGraphLaunch(executable, stream); }},
        {hipErrorStreamCaptureImplicit, [&](hipStream_t) { return hipMemcpy(target.data, number, 8, hipMemcpyDefault); }},
        {hipErrorStreamCaptureImplicit, [&](hipStream_t) { return hipMemset(target.data, 0, 8); }},
        {hipErrorCapturedEvent, [](hipStream_t stream) { return hipEventQuery(recorded(stream)); }},
        {hipErrorCapturedEvent, [](hipStream_t stream) { return hipEventSynchronize(recorded(stream)); }},
    };
    for (hipStreamCaptureMode mode : {GLOBAL, LOCAL, RELAXED}) {
        for (auto& [code, call] : mistakes) {
            hipStream_t origin = capturing(mode), fork = forked(origin);
            GIVES(code, call(fork));
            EXPECT(status(origin) == hipStreamCaptureStatusInvalidated);
            GIVES(hipErrorStreamCaptureInvalidated, hipMemsetAsync(target.data, 0, 8, origin));
            append<<<1, 1, 0, fork>>>(number, 1);
            GIVES(hipErrorStreamCaptureInvalidated, hipGetLastError());
            expect_end(hipErrorStreamCaptureInvalidated, origin);
            expect_working(origin), expect_working(fork);
        }
    }
    EXPECT_EQ(*number, 0);
}

CASE(ending_wrongly) {
    long* number = pinned();
    hipGraph_t graph;
    GIVES(hipErrorIllegalState, hipStreamEndCapture(new_stream(), &graph));
    hipStream_t origin = capturing(), fork = forked(origin);
    GIVES(hipErrorIllegalState, hipStreamBeginCapture(fork, GLOBAL));
    GIVES(hipErrorStreamCaptureUnmatched, hipStreamEndCapture(fork, &graph));
    in_another_thread([&] { GIVES(hipErrorStreamCaptureWrongThread, hipStreamEndCapture(origin, &graph)); });
    append<<<1, 1, 0, fork>>>(number, 1);
    expect_end(hipErrorStreamCaptureUnjoined, origin);
    expect_working(fork);

    origin = capturing(RELAXED);
    in_another_thread([&] { EXPECT(ended(origin)); });

    hipStream_t one = capturing(), other = capturing();
    GIVES(hipErrorStreamCaptureMerge, hipStreamWaitEvent(one, recorded(other), 0));
    expect_end(hipErrorStreamCaptureInvalidated, one), expect_end(hipErrorStreamCaptureInvalidated, other);

    origin = capturing(), fork = forked(origin);
    OK(hipStreamDestroy(origin));
    expect_working(fork);
}

CASE(the_null_stream_works_beside_a_non_blocking_capture) {
    hipStream_t stream = capturing(RELAXED, hipStreamNonBlocking);
    expect_working(nullptr);
    EXPECT(status(nullptr) == hipStreamCaptureStatusNone && listed(hipGraphGetNodes, ended(stream)).empty());
}
