// What the tests of graphs and of capture share.
#pragma once

#include "check.h"

#include <atomic>
#include <thread>

using Node = hipGraphNode_t;
using Nodes = std::vector<Node>;

// Appends a decimal digit, so that the value spells the order of the launches.
__global__ void append(long* number, int digit) { *number = *number * 10 + digit; }
__global__ void count(long* number) { atomicAdd((unsigned long long*)number, 1ull); }

// Pinned, so that the host reads it without any call that could wait.
template <typename T = long> T* pinned(size_t count = 1) {
    T* data;
    OK(hipHostMalloc(&data, count * sizeof(T)));
    std::fill_n(data, count, T());
    return data;
}

// The result of a call that puts it into its first argument.
template <typename T, typename... Parameters, typename... Arguments>
T made(hipError_t (*make)(T*, Parameters...), Arguments... arguments) {
    T result{};
    OK(make(&result, arguments...));
    return result;
}

// The same for its second.
template <typename T, typename Subject> T asked(hipError_t (*ask)(Subject, T*), Subject subject) {
    T result{};
    OK(ask(subject, &result));
    return result;
}

template <typename Subject> Nodes listed(hipError_t (*list)(Subject, Node*, size_t*), Subject subject) {
    size_t count = 0;
    OK(list(subject, nullptr, &count));
    Nodes nodes(count);
    OK(list(subject, nodes.data(), &count));
    return nodes;
}

template <typename... Parameters, typename... Arguments>
Node added(hipError_t (*add)(Node*, hipGraph_t, const Node*, size_t, Parameters...), hipGraph_t graph, Nodes after,
           Arguments... arguments) {
    return made(add, graph, after.data(), after.size(), arguments...);
}

inline hipGraph_t new_graph() { return made(hipGraphCreate, 0); }
inline hipStream_t new_stream(unsigned flags = hipStreamDefault) { return made(hipStreamCreateWithFlags, flags); }
inline hipEvent_t new_event() { return made(hipEventCreateWithFlags, 0); }
inline hipGraphExec_t instance(hipGraph_t graph, int flags = 0) { return made(hipGraphInstantiateWithFlags, graph, flags); }

// The parameters of one thread of `append`.
struct Append : hipKernelNodeParams {
    long* number;
    int digit;
    void* list[2] = {&number, &digit};

    Append(long* number, int digit) : hipKernelNodeParams{1, nullptr, (void*)append, 1, list, 0}, number(number), digit(digit) {}
    operator const hipKernelNodeParams*() const { return this; }
};

inline Node add_append(hipGraph_t graph, Nodes after, long* number, int digit) {
    return made(hipGraphAddKernelNode, graph, after.data(), after.size(), &(const hipKernelNodeParams&)Append(number, digit));
}

inline void run(hipGraphExec_t executable, hipStream_t stream = nullptr) {
    OK(hipGraphLaunch(executable, stream));
    OK(hipStreamSynchronize(stream));
}

// What one launch makes of a zero. A device may replay differently from the third on, so all must agree.
inline long spelled(hipGraphExec_t executable, long* number) {
    long first = 0;
    for (int round = 0; round < 7; round++) {
        *number = 0;
        run(executable);
        if (round == 0) first = *number;
        EXPECT_EQ(*number, first);
    }
    return first;
}

inline long spelled(hipGraph_t graph, long* number) {
    hipGraphExec_t executable = instance(graph);
    long value = spelled(executable, number);
    OK(hipGraphExecDestroy(executable));
    return value;
}
