// Graphs that are built node by node.
#include "graph_parts.h"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <sstream>

__device__ int table[4];

__global__ void spin(volatile unsigned* flag) {
    while (!*flag) {}
}
__global__ void raise_flag(volatile unsigned* flag) { *flag = 1; }
__global__ void fail(int zero) { assert(zero); }

static void times_ten_plus_nine(void* number) { *(long*)number = *(long*)number * 10 + 9; }

static Node add_host(hipGraph_t graph, Nodes after, hipHostFn_t function, void* data) {
    hipHostNodeParams call{function, data};
    return added(hipGraphAddHostNode, graph, after, &call);
}

template <typename T> static Node add_kernel(hipGraph_t graph, Nodes after, void (*kernel)(T), T argument) {
    void* list[] = {(void*)&argument};
    hipKernelNodeParams launch{1, nullptr, (void*)kernel, 1, list, 0};
    return added(hipGraphAddKernelNode, graph, after, &launch);
}

static hipMemsetParams row_of(int* to, size_t width, unsigned value) { return {to, 4, 1, 0, value, width}; }

CASE(edges_order_nodes_and_can_change) {
    long* number = pinned();
    hipGraph_t graph = new_graph();
    Node three = add_append(graph, {}, number, 3), two = add_append(graph, {}, number, 2);
    Node one = add_append(graph, {}, number, 1), join = added(hipGraphAddEmptyNode, graph, {three, one});
    Node from[] = {one, two}, to[] = {two, three};
    OK(hipGraphAddDependencies(graph, from, to, 2));
    EXPECT_EQ(spelled(graph, number), 123);
    EXPECT(listed(hipGraphGetNodes, graph) == Nodes{three, two, one, join});
    EXPECT(listed(hipGraphGetRootNodes, graph) == Nodes{one});
    EXPECT(listed(hipGraphNodeGetDependencies, join) == Nodes{three, one});
    EXPECT(listed(hipGraphNodeGetDependentNodes, two) == Nodes{three});
    EXPECT(asked(hipGraphNodeGetType, join) == hipGraphNodeTypeEmpty);
    Node sources[5], targets[5];
    size_t edges = 5;
    OK(hipGraphGetEdges(graph, sources, targets, &edges));
    EXPECT(edges == 4 && sources[1] == two && targets[1] == three && !sources[4] && !targets[4]);

    hipGraphExec_t executable;
    GIVES(hipErrorInvalidValue, hipGraphAddDependencies(graph, from, to, 1));
    OK(hipGraphAddDependencies(graph, &three, &one, 1));
    GIVES(hipErrorInvalidValue, hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(hipGraphRemoveDependencies(graph, from, to, 1));
    EXPECT_EQ(spelled(graph, number), 231);
    OK(hipGraphDestroyNode(two));
    EXPECT_EQ(spelled(graph, number), 31);
    GIVES(hipErrorInvalidValue, hipGraphDestroyNode(two));
    GIVES(hipErrorInvalidValue, hipGraphAddEmptyNode(&two, new_graph(), &one, 1));

    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(hipGraphDestroy(graph));
    GIVES(hipErrorInvalidValue, hipGraphDestroyNode(one));
    EXPECT_EQ(spelled(executable, number), 31);
    OK(hipGraphExecDestroy(executable));
    GIVES(hipErrorInvalidValue, hipGraphLaunch(executable, 0));
}

CASE(nodes_of_one_kernel_keep_their_own_arguments) {
    long* number = pinned();
    hipGraph_t graph = new_graph();
    Node first = add_append(graph, {}, number, 1), second = add_append(graph, {first}, number, 2);
    add_append(graph, {second}, number, 3);
    hipGraphExec_t executable = instance(graph);
    EXPECT_EQ(spelled(executable, number), 123);

    hipKernelNodeParams launch = asked(hipGraphKernelNodeGetParams, second);
    EXPECT(launch.func == (void*)append && *(long**)launch.kernelParams[0] == number && *(int*)launch.kernelParams[1] == 2);
    OK(hipGraphKernelNodeSetParams(first, &launch));
    EXPECT_EQ(spelled(graph, number), 223);
    OK(hipGraphExecKernelNodeSetParams(executable, second, Append(number, 7)));
    EXPECT_EQ(spelled(executable, number), 173);

    unsigned enabled = 1;
    OK(hipGraphNodeSetEnabled(executable, first, 0));
    OK(hipGraphExecKernelNodeSetParams(executable, first, Append(number, 5)));
    OK(hipGraphNodeGetEnabled(executable, first, &enabled));
    EXPECT(!enabled && spelled(executable, number) == 73);
    OK(hipGraphNodeSetEnabled(executable, first, 1));
    EXPECT_EQ(spelled(executable, number), 573);

    hipKernelNodeAttrValue value{};
    value.priority = -1;
    OK(hipGraphKernelNodeSetAttribute(first, hipKernelNodeAttributePriority, &value));
    OK(hipGraphKernelNodeCopyAttributes(first, second));
    OK(hipGraphKernelNodeSetParams(second, Append(number, 4)));
    value = {};
    OK(hipGraphKernelNodeGetAttribute(second, hipKernelNodeAttributePriority, &value));
    EXPECT_EQ(value.priority, -1);
}

CASE(an_update_leaves_earlier_launches_alone) {
    long* number = pinned();
    hipGraph_t graph = new_graph();
    std::atomic<bool> open{false};
    Node gate = add_host(graph, {}, [](void* open) { while (!*(std::atomic<bool>*)open) usleep(100); }, &open);
    Node node = add_append(graph, {gate}, number, 1);
    hipGraphExec_t executable = instance(graph);
    // Launches of one executable follow each other, even on different streams.
    for (int digit = 2; digit < 6; digit++) {
        OK(hipGraphLaunch(executable, new_stream(hipStreamNonBlocking)));
        OK(hipGraphExecKernelNodeSetParams(executable, node, Append(number, digit)));
    }
    OK(hipGraphExecDestroy(executable));
    open = true;
    OK(hipDeviceSynchronize());
    EXPECT_EQ(*number, 1234);
}

CASE(rows_and_symbols) {
    Array<int> middle(4);
    int in[] = {1, 2, 3, 4}, out[4] = {};
    auto gives = [&](hipGraphExec_t executable, std::vector<int> expected) {
        std::fill_n(out, 4, 0);
        run(executable);
        return std::vector<int>(out, out + 4) == expected;
    };
    hipGraph_t graph = new_graph();
    Node load = added(hipGraphAddMemcpyNodeToSymbol, graph, {}, (void*)table, in, 16, 0, hipMemcpyHostToDevice);
    Node pass = added(hipGraphAddMemcpyNodeFromSymbol, graph, {load}, middle.data, (void*)table, 16, 0, hipMemcpyDefault);
    Node store = added(hipGraphAddMemcpyNode1D, graph, {pass}, out, middle.data, 16, hipMemcpyDeviceToHost);
    hipGraphExec_t executable = instance(graph);
    in[0] = 9;
    EXPECT(gives(executable, {9, 2, 3, 4}));

    OK(hipGraphExecMemcpyNodeSetParamsToSymbol(executable, load, (void*)table, in, 4, 12, hipMemcpyHostToDevice));
    EXPECT(gives(executable, {9, 2, 3, 9}));
    OK(hipGraphExecMemcpyNodeSetParamsFromSymbol(executable, pass, middle.data, (void*)table, 8, 4, hipMemcpyDefault));
    EXPECT(gives(executable, {2, 3, 3, 9}));
    OK(hipGraphExecMemcpyNodeSetParams1D(executable, store, out + 2, middle.data, 8, hipMemcpyDeviceToHost));
    EXPECT(gives(executable, {0, 0, 2, 3}));
    GIVES(hipErrorInvalidValue, hipGraphExecMemcpyNodeSetParams1D(executable, store, middle.data, in, 8, hipMemcpyDefault));

    OK(hipGraphMemcpyNodeSetParamsToSymbol(load, (void*)table, in + 3, 4, 4, hipMemcpyHostToDevice));
    OK(hipGraphMemcpyNodeSetParamsFromSymbol(pass, middle.data + 1, (void*)table, 8, 0, hipMemcpyDefault));
    OK(hipGraphMemcpyNodeSetParams1D(store, out, middle.data, 12, hipMemcpyDeviceToHost));
    EXPECT(gives(instance(graph), {2, 9, 4, 0}));
    GIVES(hipErrorInvalidValue, hipGraphMemcpyNodeSetParams1D(store, out, middle.data, 17, hipMemcpyDeviceToHost));
}

CASE(boxes_and_fills) {
    // Two rows of three.
    Array<int> grid(6);
    int* out = pinned<int>(6);
    auto gives = [&](hipGraphExec_t executable, std::vector<int> expected) {
        for (int round = 0; round < 7; round++) {
            std::fill_n(out, 6, -1);
            OK(hipMemset(grid.data, 0, 24));
            run(executable);
            if (std::vector<int>(out, out + 6) != expected) return false;
        }
        return true;
    };
    hipMemsetParams column{grid.data, 4, 2, 12, 7, 1}, corner = row_of(grid.data + 5, 1, 8);
    hipMemcpy3DParms box{};
    box.srcPtr = make_hipPitchedPtr(grid.data, 12, 12, 2);
    box.dstPtr = make_hipPitchedPtr(out, 12, 12, 2);
    box.extent = make_hipExtent(12, 2, 1);
    box.kind = hipMemcpyDeviceToHost;
    hipGraph_t graph = new_graph();
    Node left = added(hipGraphAddMemsetNode, graph, {}, &column);
    Node right = added(hipDrvGraphAddMemsetNode, graph, {}, &corner, nullptr);
    Node copy = added(hipGraphAddMemcpyNode, graph, {left, right}, &box);
    hipGraphExec_t executable = instance(graph);
    EXPECT(gives(executable, {7, 0, 0, 7, 0, 8}));

    column = asked(hipGraphMemsetNodeGetParams, left);
    column.value = 5;
    corner = row_of(grid.data + 1, 2, 6);
    OK(hipGraphExecMemsetNodeSetParams(executable, left, &column));
    OK(hipDrvGraphExecMemsetNodeSetParams(executable, right, &corner, nullptr));
    EXPECT(gives(executable, {5, 6, 6, 5, 0, 0}));
    box = asked(hipGraphMemcpyNodeGetParams, copy);
    box.extent.width = 8;
    OK(hipGraphExecMemcpyNodeSetParams(executable, copy, &box));
    EXPECT(gives(executable, {5, 6, -1, 5, 0, -1}));
    HIP_MEMCPY3D driver = asked(hipDrvGraphMemcpyNodeGetParams, copy);
    EXPECT(driver.srcDevice == grid.data && driver.dstHost == out && driver.WidthInBytes == 12);
    driver.Height = 1;
    OK(hipDrvGraphExecMemcpyNodeSetParams(executable, copy, &driver, nullptr));
    EXPECT(gives(executable, {5, 6, 6, -1, -1, -1}));

    OK(hipGraphMemsetNodeSetParams(left, &column));
    OK(hipGraphMemcpyNodeSetParams(copy, &box));
    EXPECT(gives(instance(graph), {5, 0, -1, 5, 0, -1}));
    OK(hipDrvGraphMemcpyNodeSetParams(copy, &driver));
    EXPECT(gives(instance(graph), {5, 0, 0, -1, -1, -1}));
    driver.srcY = driver.dstY = 1;
    added(hipDrvGraphAddMemcpyNode, graph, {copy}, &driver, nullptr);
    EXPECT(gives(instance(graph), {5, 0, 0, 5, 0, 8}));
    GIVES(hipErrorInvalidValue, hipGraphMemsetNodeSetParams(copy, &column));
}

CASE(hip_6_has_its_own_struct_for_driver_fills) {
    void* library = dlopen("libamdhip64.so.6", RTLD_NOW);
    EXPECT(library);
    using Add = hipError_t(Node*, hipGraph_t, const Node*, size_t, const HIP_MEMSET_NODE_PARAMS*, hipCtx_t);
    using Set = hipError_t(hipGraphExec_t, Node, const HIP_MEMSET_NODE_PARAMS*, hipCtx_t);
    Array<int> row(3);
    HIP_MEMSET_NODE_PARAMS fill{row.data, 0, 7, 4, 2, 1};
    hipGraph_t graph = new_graph();
    Node node = added((Add*)dlsym(library, "hipDrvGraphAddMemsetNode"), graph, {}, &fill, nullptr);
    hipGraphExec_t executable = instance(graph);
    run(executable);
    fill.value = 8, fill.width = 1;
    OK(((Set*)dlsym(library, "hipDrvGraphExecMemsetNodeSetParams"))(executable, node, &fill, nullptr));
    run(executable);
    EXPECT(row.read() == std::vector<int>{8, 7, 0});
}

CASE(host_nodes_children_and_clones) {
    long *number = pinned(), other = 0;
    auto pair = [&](int first, int second) {
        hipGraph_t graph = new_graph();
        add_append(graph, {add_append(graph, {}, number, first)}, number, second);
        return graph;
    };
    hipGraph_t graph = new_graph(), inner = pair(2, 3);
    Node child = added(hipGraphAddChildGraphNode, graph, {add_append(graph, {}, number, 1)}, inner);
    Node hollow = added(hipGraphAddChildGraphNode, graph, {child}, new_graph());
    Node host = add_host(graph, {hollow}, times_ten_plus_nine, number);
    add_append(graph, {host}, number, 4);
    OK(hipGraphDestroy(inner));
    hipGraphExec_t executable = instance(graph);
    EXPECT_EQ(spelled(executable, number), 12394);

    hipGraph_t clone = made(hipGraphClone, graph);
    hipGraph_t embedded = asked(hipGraphChildGraphNodeGetGraph, made(hipGraphNodeFindInClone, child, clone));
    OK(hipGraphKernelNodeSetParams(listed(hipGraphGetRootNodes, embedded)[0], Append(number, 8)));
    GIVES(hipErrorInvalidValue, hipGraphDestroy(embedded));
    EXPECT(spelled(clone, number) == 18394 && spelled(graph, number) == 12394);

    OK(hipGraphExecChildGraphNodeSetParams(executable, child, pair(5, 6)));
    GIVES(hipErrorInvalidValue, hipGraphExecChildGraphNodeSetParams(executable, child, new_graph()));
    EXPECT_EQ(spelled(executable, number), 15694);
    hipHostNodeParams call = asked(hipGraphHostNodeGetParams, host);
    call.userData = &other;
    OK(hipGraphExecHostNodeSetParams(executable, host, &call));
    OK(hipGraphHostNodeSetParams(host, &call));
    EXPECT(spelled(executable, number) == 1564 && other == 9999999 && spelled(graph, number) == 1234);
}

CASE(whole_graph_update) {
    long* number = pinned();
    auto chain = [&](std::vector<int> digits) {
        hipGraph_t graph = new_graph();
        Nodes last;
        for (int digit : digits) last = {digit ? add_append(graph, last, number, digit) : added(hipGraphAddEmptyNode, graph, last)};
        return graph;
    };
    hipGraph_t original = chain({1, 2, 3}), retyped = chain({4, 0, 6}), loose = chain({4, 5});
    add_append(loose, {}, number, 6);
    hipGraphInstantiateParams request{};
    request.flags = hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagUseNodePriority;
    hipGraphExec_t executable = made(hipGraphInstantiateWithParams, original, &request);
    EXPECT(request.result_out == hipGraphInstantiateSuccess);
    EXPECT(asked(hipGraphExecGetFlags, executable) == hipGraphInstantiateFlagUseNodePriority);
    OK(hipGraphUpload(executable, 0));
    OK(hipDeviceSynchronize());
    EXPECT_EQ(*number, 0);

    Node culprit;
    hipGraphExecUpdateResult result;
    GIVES(hipErrorGraphExecUpdateFailure, hipGraphExecUpdate(executable, retyped, &culprit, &result));
    EXPECT(result == hipGraphExecUpdateErrorNodeTypeChanged && culprit == listed(hipGraphGetNodes, retyped)[1]);
    GIVES(hipErrorGraphExecUpdateFailure, hipGraphExecUpdate(executable, loose, &culprit, &result));
    EXPECT(result == hipGraphExecUpdateErrorTopologyChanged && spelled(executable, number) == 123);
    OK(hipGraphExecUpdate(executable, chain({4, 5, 6}), &culprit, &result));
    EXPECT(result == hipGraphExecUpdateSuccess && spelled(executable, number) == 456);

    hipGraphNodeParams any{};
    Append seven(number, 7), eight(number, 8);
    any.type = hipGraphNodeTypeKernel;
    any.kernel = seven;
    Nodes nodes = listed(hipGraphGetNodes, original);
    OK(hipGraphExecNodeSetParams(executable, nodes[0], &any));
    OK(hipGraphNodeSetParams(nodes[1], &any));
    any.kernel = eight;
    added(hipGraphAddNode, original, {nodes[2]}, &any);
    EXPECT(spelled(executable, number) == 756 && spelled(original, number) == 1738);
}

CASE(events_order_one_graph_after_another) {
    long* number = pinned();
    hipEvent_t unused = new_event(), start = new_event(), done = new_event();
    hipGraph_t producer = new_graph(), consumer = new_graph();
    Node slow = add_host(producer, {added(hipGraphAddEventRecordNode, producer, {}, start)}, [](void*) { usleep(20000); }, nullptr);
    Node record = added(hipGraphAddEventRecordNode, producer, {add_append(producer, {slow}, number, 1)}, unused);
    Node wait = added(hipGraphAddEventWaitNode, consumer, {}, unused);
    add_append(consumer, {wait}, number, 2);
    hipGraphExec_t early[] = {instance(producer), instance(consumer)};
    OK(hipGraphExecEventRecordNodeSetEvent(early[0], record, done));
    OK(hipGraphExecEventWaitNodeSetEvent(early[1], wait, done));
    OK(hipGraphEventRecordNodeSetEvent(record, done));
    OK(hipGraphEventWaitNodeSetEvent(wait, done));
    EXPECT(asked(hipGraphEventRecordNodeGetEvent, record) == done && asked(hipGraphEventWaitNodeGetEvent, wait) == done);
    hipGraphExec_t late[] = {instance(producer), instance(consumer)};
    for (hipGraphExec_t* pair : {early, late}) {
        *number = 0;
        OK(hipGraphLaunch(pair[0], new_stream()));
        run(pair[1], new_stream());
        EXPECT(*number == 12 && made(hipEventElapsedTime, start, done) > 0);
    }
}

static hipStreamBatchMemOpParams word_operation(hipStreamBatchMemOpType type, unsigned* word, unsigned value) {
    hipStreamBatchMemOpParams operation{};
    operation.writeValue.operation = type;
    operation.writeValue.address = word;
    operation.writeValue.value = value;
    return operation;
}

static Node add_word_operation(hipGraph_t graph, Nodes after, hipStreamBatchMemOpType type, unsigned* word) {
    hipStreamBatchMemOpParams operation = word_operation(type, word, 1);
    hipBatchMemOpNodeParams batch{nullptr, 1, &operation, 0};
    return added(hipGraphAddBatchMemOpNode, graph, after, &batch);
}

CASE(memory_operations) {
    unsigned* word = pinned<unsigned>();
    hipGraph_t graph = new_graph();
    Node node = add_word_operation(graph, {}, hipStreamMemOpWriteValue32, word);
    hipGraphExec_t executable = instance(graph);
    hipBatchMemOpNodeParams batch = asked(hipGraphBatchMemOpNodeGetParams, node);
    EXPECT(batch.count == 1 && batch.paramArray[0].writeValue.address == word);
    hipStreamBatchMemOpParams operation = word_operation(hipStreamMemOpWriteValue32, word, 2);
    batch.paramArray = &operation;
    OK(hipGraphBatchMemOpNodeSetParams(node, &batch));
    EXPECT((run(executable), *word == 1) && (run(instance(graph)), *word == 2));
    operation.writeValue.value = 3;
    OK(hipGraphExecBatchMemOpNodeSetParams(executable, node, &batch));
    EXPECT((run(executable), *word == 3));
    GIVES(hipErrorNotSupported, hipGraphAddExternalSemaphoresWaitNode(&node, graph, nullptr, 0, nullptr));
}

// Each kind of node that waits is made before each kind that releases it, and after it.
CASE(a_branch_may_wait_for_an_independent_one) {
    unsigned* flag = pinned<unsigned>();
    long* number = pinned();
    hipEvent_t event = new_event();
    hipStream_t beside = new_stream(hipStreamNonBlocking);
    using Maker = std::function<Node(hipGraph_t, Nodes)>;
    Maker waiters[] = {
        [&](hipGraph_t graph, Nodes after) { return add_host(graph, after, [](void* flag) { while (!*(volatile unsigned*)flag) usleep(100); }, flag); },
        [&](hipGraph_t graph, Nodes after) { return add_word_operation(graph, after, hipStreamMemOpWaitValue32, flag); },
        [&](hipGraph_t graph, Nodes after) { return added(hipGraphAddEventWaitNode, graph, after, event); },
        [&](hipGraph_t graph, Nodes after) { return add_kernel<volatile unsigned*>(graph, after, spin, flag); },
    };
    Maker releasers[] = {
        [&](hipGraph_t graph, Nodes after) { return add_host(graph, after, [](void* flag) { *(volatile unsigned*)flag = 1; }, flag); },
        [&](hipGraph_t graph, Nodes after) { return add_word_operation(graph, after, hipStreamMemOpWriteValue32, flag); },
        [&](hipGraph_t graph, Nodes after) { return add_kernel<volatile unsigned*>(graph, after, raise_flag, flag); },
    };
    hipDeviceProp_t device;
    OK(hipGetDeviceProperties(&device, 0));
    for (Maker& waiter : waiters) {
        for (Maker& releaser : releasers) {
            // A kernel that spins takes a whole thread of the CPU.
            if (&waiter == &waiters[3] && &releaser != releasers && device.multiProcessorCount < 2) continue;
            for (bool waiter_first : {true, false}) {
                hipGraph_t graph = new_graph();
                Node fork = add_append(graph, {}, number, 1), first = (waiter_first ? waiter : releaser)(graph, {fork});
                add_append(graph, {first, (waiter_first ? releaser : waiter)(graph, {fork})}, number, 2);
                hipGraphExec_t executable = instance(graph);
                *flag = 0, *number = 0;
                OK(hipStreamWaitValue32(beside, flag, 1, hipStreamWaitValueEq, ~0u));
                OK(hipEventRecord(event, beside));
                run(executable);
                OK(hipStreamSynchronize(beside));
                EXPECT_EQ(*number, 12);
            }
        }
    }
}

// Host nodes and kernels in a tangle that needs more lanes than there are. Each checks those before it.
struct Knot {
    int *done, index, before[2];
    __host__ __device__ void tie() const { done[index] = done[before[0]] && done[before[1]]; }
};
__global__ void tie(Knot knot) { knot.tie(); }

CASE(every_edge_holds_across_lanes) {
    const int size = 300;
    int* done = pinned<int>(size);
    std::vector<Knot> knots(size);
    hipGraph_t graph = new_graph();
    Nodes nodes{added(hipGraphAddEmptyNode, graph, {})};
    for (int index = 1; index < size; index++) {
        Knot& knot = knots[index] = {done, index, {rand() % index, rand() % index}};
        Nodes after{nodes[knot.before[0]]};
        if (knot.before[0] != knot.before[1]) after.push_back(nodes[knot.before[1]]);
        nodes.push_back(rand() % 3 ? add_kernel(graph, after, tie, knot) : add_host(graph, after, [](void* knot) { ((Knot*)knot)->tie(); }, &knot));
    }
    hipGraphExec_t executable = instance(graph);
    for (int round = 0; round < 10; round++) {
        std::fill_n(done, size, 0)[-size] = 1;
        run(executable);
        EXPECT_EQ(std::count(done, done + size, 1), size);
    }
}

CASE(a_failure_in_a_branch_reaches_the_stream) {
    hipGraph_t graph = new_graph();
    add_host(graph, {}, [](void*) {}, nullptr);
    add_kernel(graph, {}, fail, 0);
    hipGraphExec_t executable = instance(graph);
    hipStream_t stream = new_stream();
    OK(hipGraphLaunch(executable, stream));
    GIVES(hipErrorAssert, hipStreamSynchronize(stream));
}

static uint64_t graph_memory(hipGraphMemAttributeType attribute) {
    uint64_t value;
    OK(hipDeviceGetGraphMemAttribute(0, attribute, &value));
    return value;
}

CASE(memory_nodes) {
    const size_t size = 4 << 20;
    hipMemAllocNodeParams request{};
    request.poolProps.allocType = hipMemAllocationTypePinned;
    request.poolProps.location = {hipMemLocationTypeDevice, 0};
    request.bytesize = size;
    hipGraph_t graph = new_graph(), freeing = new_graph();
    Node first = added(hipGraphAddMemAllocNode, graph, {}, &request);
    int *memory = (int*)request.dptr, last = 0;
    Node free = added(hipGraphAddMemFreeNode, graph, {first}, memory);
    added(hipGraphAddMemAllocNode, graph, {}, &request);
    EXPECT(request.dptr != memory);
    added(hipDrvGraphAddMemFreeNode, graph, {listed(hipGraphGetNodes, graph).back()}, request.dptr);
    Node again = added(hipGraphAddMemAllocNode, graph, {free}, &request);
    void* freed;
    OK(hipGraphMemFreeNodeGetParams(free, &freed));
    EXPECT(freed == memory && asked(hipGraphMemAllocNodeGetParams, again).dptr == memory);
    hipMemsetParams fill = row_of(memory, size / 4, 7);
    added(hipGraphAddMemsetNode, graph, {again}, &fill);
    added(hipGraphAddMemFreeNode, freeing, {}, memory);
    GIVES(hipErrorNotSupported, hipGraphRemoveDependencies(graph, &free, &again, 1));

    hipGraphExec_t executable = instance(graph), release = instance(freeing), second;
    GIVES(hipErrorNotSupported, hipGraphInstantiateWithFlags(&second, graph, 0));
    GIVES(hipErrorInvalidValue, hipGraphLaunch(release, 0));
    EXPECT_EQ(graph_memory(hipGraphMemAttrReservedMemCurrent), 0);
    for (int way = 0; way < 3; way++) {
        run(executable);
        OK(hipMemcpy(&last, memory + size / 4 - 1, 4, hipMemcpyDeviceToHost));
        EXPECT(last == 7 && graph_memory(hipGraphMemAttrUsedMemCurrent) == size);
        GIVES(hipErrorInvalidValue, hipGraphLaunch(executable, 0));
        OK(way == 0 ? hipFree(memory) : way == 1 ? hipFreeAsync(memory, 0) : hipGraphLaunch(release, 0));
        OK(hipDeviceSynchronize());
        EXPECT(graph_memory(hipGraphMemAttrUsedMemCurrent) == 0 && graph_memory(hipGraphMemAttrReservedMemCurrent) == 2 * size);
        OK(hipDeviceGraphMemTrim(0));
        EXPECT_EQ(graph_memory(hipGraphMemAttrReservedMemCurrent), 0);
    }
    uint64_t zero = 0;
    EXPECT_EQ(graph_memory(hipGraphMemAttrReservedMemHigh), 2 * size);
    OK(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrReservedMemHigh, &zero));
    EXPECT_EQ(graph_memory(hipGraphMemAttrReservedMemHigh), 0);

    OK(hipGraphExecDestroy(executable));
    executable = instance(graph, hipGraphInstantiateFlagAutoFreeOnLaunch);
    run(executable), run(executable);
    // The allocation outlives its graphs, but not a reset.
    OK(hipGraphDestroy(graph));
    OK(hipGraphExecDestroy(executable));
    EXPECT_EQ(graph_memory(hipGraphMemAttrUsedMemCurrent), size);
    OK(hipDeviceReset());
    EXPECT_EQ(graph_memory(hipGraphMemAttrReservedMemCurrent), 0);
    GIVES(hipErrorInvalidValue, hipGraphLaunch(release, 0));
}

CASE(user_objects_outlive_all_that_use_them) {
    std::atomic<int> destroyed{0};
    std::atomic<bool> open{false};
    auto destroy = [](void* counter) { ++*(std::atomic<int>*)counter; };
    hipUserObject_t object = made(hipUserObjectCreate, &destroyed, +destroy, 1, hipUserObjectNoDestructorSync);
    hipGraph_t graph = new_graph(), parent = new_graph();
    add_host(graph, {}, [](void* open) { while (!*(std::atomic<bool>*)open) usleep(100); }, &open);
    OK(hipUserObjectRetain(object, 2));
    OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
    GIVES(hipErrorInvalidValue, hipUserObjectRelease(object, 3));
    OK(hipUserObjectRelease(object, 2));
    added(hipGraphAddChildGraphNode, parent, {}, graph);
    OK(hipGraphReleaseUserObject(graph, object));
    hipGraphExec_t executable = instance(parent);
    OK(hipGraphDestroy(parent));
    OK(hipGraphLaunch(executable, 0));
    OK(hipGraphExecDestroy(executable));
    EXPECT_EQ(destroyed, 0);
    open = true;
    OK(hipDeviceSynchronize());
    while (destroyed == 0) usleep(100);
    GIVES(hipErrorInvalidValue, hipUserObjectRetain(object));
    EXPECT_EQ(destroyed, 1);
}

CASE(dot_output) {
    hipGraph_t graph = new_graph(), child = new_graph();
    added(hipGraphAddEmptyNode, child, {});
    added(hipGraphAddChildGraphNode, graph, {add_append(graph, {}, nullptr, 1)}, child);
    auto has = [&](unsigned flags, const char* part) {
        char path[] = "/tmp/graph-XXXXXX";
        close(mkstemp(path));
        OK(hipGraphDebugDotPrint(graph, path, flags));
        std::stringstream text;
        text << std::ifstream(path).rdbuf();
        unlink(path);
        return text.str().find(part) != std::string::npos;
    };
    EXPECT(has(0, "node_0_0 -> node_0_1") && has(0, "append") && has(0, "EMPTY") && !has(0, "<<<"));
    EXPECT(has(hipGraphDebugDotFlagsKernelNodeParams, "<<<[1, 1, 1], [1, 1, 1], 0>>>"));
    GIVES(hipErrorOperatingSystem, hipGraphDebugDotPrint(graph, "", 0));
}

CASE(memory_stays_flat) {
    if (std::getenv("CLR_TEST_VALGRIND")) return (void)std::fputs("skipping flat memory: valgrind has its own heap\n", stderr);
    long* number = pinned();
    hipGraph_t graph = new_graph();
    Node node = add_kernel(graph, {add_kernel(graph, {add_kernel(graph, {}, count, number)}, count, number)}, count, number);
    hipGraphExec_t executable = instance(graph);
    hipKernelNodeParams launch = asked(hipGraphKernelNodeGetParams, node);
    auto in_use_after = [&](int rounds) {
        for (int round = 1; round <= rounds; round++) {
            for (int update = 0; update < 20; update++) OK(hipGraphExecKernelNodeSetParams(executable, node, &launch));
            hipGraph_t clone = made(hipGraphClone, graph);
            Node culprit;
            hipGraphExecUpdateResult result;
            OK(hipGraphExecUpdate(executable, clone, &culprit, &result));
            OK(hipGraphDestroy(clone));
            OK(hipGraphLaunch(executable, 0));
            if (round % 100 == 0) OK(hipDeviceSynchronize());
        }
        return (long)mallinfo2().uordblks;
    };
    // A leak of one small allocation in each round would be twice this in both halves. On a busy GPU,
    // NVIDIA's driver takes 2 MB once.
    long before = in_use_after(1000), between = in_use_after(25000), after = in_use_after(25000);
    if (long growth = std::min(between - before, after - between); growth >= 400000) FAIL("%ld more bytes are in use\n", growth);
    EXPECT_EQ(*number, 3 * 51000);
}
