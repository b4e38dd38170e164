/* Kernels that enqueue kernels. */
#include "harness.h"

#define ON_DEVICE (CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
#define DEFAULT (ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)
#define WITH(...) ((const cl_queue_properties[]){CL_QUEUE_PROPERTIES, __VA_ARGS__, 0})

/* The start of every program here. */
#define PRELUDE                                                                                         \
    "#define GO(range, ...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, " \
    "__VA_ARGS__)\n#define ONE ndrange_1D(1)\n"

static cl_command_queue new_queue(const cl_queue_properties *properties) {
    return NEW(clCreateCommandQueueWithProperties, context, device, properties);
}

/* Enqueues one work-item of `kernel void k(global int *out)` with 64 zeros. */
static cl_mem launch(cl_kernel kernel, cl_event *event) {
    cl_mem out = ramp(64, 0);
    ARG(kernel, 0, out);
    OK(clEnqueueTask(queue, kernel, 0, NULL, event));
    return out;
}

static cl_mem run(const char *source, cl_event *event) { return launch(kernel_of(source, "-cl-std=CL3.0"), event); }

#define RESULTS(out, ...) ({ \
    int all_[] = {__VA_ARGS__}; cl_mem out_ = (out); \
    for (size_t i = 0; i < LENGTH(all_); i++) \
        if (int_at(queue, out_, i) != all_[i]) FAIL("out[%zu] is %d, not %d\n", i, int_at(queue, out_, i), all_[i]); })

TEST(queues_on_the_device_are_not_for_the_host) {
    cl_command_queue first = new_queue(WITH(DEFAULT, CL_QUEUE_SIZE, 20000)), second = new_queue(WITH(ON_DEVICE));
    CHECK(new_queue(WITH(DEFAULT)) == first);
    EQUAL(2, INFO(cl_uint, clGetCommandQueueInfo, first, CL_QUEUE_REFERENCE_COUNT));
    EQUAL(20000, INFO(cl_uint, clGetCommandQueueInfo, first, CL_QUEUE_SIZE));
    CHECK(INFO(cl_command_queue, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE_DEFAULT) == first);
    EQUAL(CL_INVALID_COMMAND_QUEUE, clEnqueueBarrier(first));
    EQUAL(CL_INVALID_COMMAND_QUEUE, clSetDefaultDeviceCommandQueue(context, device, queue));
    OK(clSetDefaultDeviceCommandQueue(context, device, second));
    CHECK(INFO(cl_command_queue, clGetCommandQueueInfo, first, CL_QUEUE_DEVICE_DEFAULT) == second);
    OK(clReleaseCommandQueue(second));
    CHECK(!INFO(cl_command_queue, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE_DEFAULT));
    REFUSED(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device, WITH(CL_QUEUE_ON_DEVICE));
    REFUSED(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device, WITH(CL_QUEUE_ON_DEVICE_DEFAULT));
    REFUSED(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device, WITH(ON_DEVICE, CL_QUEUE_SIZE, ~0u));
}

TEST(children_get_their_captures_ranges_and_local_memory) {
    new_queue(WITH(DEFAULT));
    RESULTS(run(PRELUDE
        "global int counter = 40;"
        "kernel void k(global int *out) {"
        "  double16 wide = 3; char narrow = 2;"
        "  GO(ONE, ^{ out[0] = wide.sf * narrow; });"
        "  GO(ONE, ^{ counter += 2; });"
        "  size_t offset[] = {10, 20}, range[] = {7, 5}, group[] = {4, 2};"
        "  GO(ndrange_2D(offset, range, group), ^{"
        "    atomic_add(out + 1, get_global_id(0) * get_global_id(1)); atomic_min(out + 2, get_local_size(0) - 4); });"
        "  GO(ndrange_1D(64, 64), ^(local void *a, local void *b) {"
        "    local int *x = a; local char *y = b; int i = get_local_id(0);"
        "    x[i] = i; y[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(out + 3, x[63 - i] + y[63 - i]); }, 256u, 64u);"
        "  GO(ndrange_1D(1009), ^{ atomic_inc(out + 4); });"
        "  GO(ndrange_1D(0), ^{ out[0] = -1; });"
        "  GO(ONE, ^{ out[5] = counter; });"
        "  void (^block)(void) = ^{ out[6] += 9; };"
        "  block();"
        "  out[7] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(1000, 100), block)"
        "    * get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(1000, 100), block);"
        "  out[8] = get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(1000, 10), block);"
        "  out[9] = GO(ndrange_1D(4096, get_kernel_work_group_size(block) + 1), block);"
        "}", NULL), 6, 91 * 110, -1, 64 * 63 / 2 + 64, 1009, 42, 9, 128, 10, -101);
}

TEST(a_launch_is_complete_when_all_its_descendants_are) {
    new_queue(WITH(DEFAULT));
    OK(clReleaseCommandQueue(queue));
    queue = new_queue(WITH(CL_QUEUE_PROFILING_ENABLE));
    cl_event event;
    RESULTS(run(PRELUDE
        "void split(global int *out, int depth) { atomic_inc(out); if (depth) GO(ndrange_1D(2), ^{ split(out, depth - 1); }); }"
        "kernel void k(global int *out) {"
        "  clk_event_t tree;"
        "  GO(ONE, 0, NULL, &tree, ^{ split(out, 10); });"
        "  GO(ONE, 1, &tree, NULL, ^{ out[1] = out[0]; });"
        "  release_event(tree);"
        "}", &event), 2047, 2047);
    cl_ulong end = INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    CHECK(INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START) < end);
    CHECK(INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_COMPLETE) > end);
}

TEST(events_order_children_and_give_their_times) {
    new_queue(WITH(DEFAULT | CL_QUEUE_PROFILING_ENABLE));
    RESULTS(run(PRELUDE
        "kernel void k(global int *out) {"
        "  global ulong *times = (global ulong *)(out + 16);"
        "  clk_event_t gate = create_user_event(), first, marker = CLK_NULL_EVENT;"
        "  out[1] = !is_valid_event(marker) && is_valid_event(gate) && gate != CLK_NULL_EVENT;"
        "  GO(ONE, 1, &gate, &first, ^{ out[0] = out[0] * 10 + 2; GO(ONE, ^{ out[0] = out[0] * 10 + 3; }); });"
        "  capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, times);"
        "  enqueue_marker(get_default_queue(), 1, &first, &marker);"
        "  GO(ONE, 1, &marker, NULL, ^{"
        "    out[0] = out[0] * 10 + 4;"
        "    capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, times + 2);"
        "    out[2] = 0 < times[0] && times[0] < times[1] && times[2] == times[0] && times[3] == times[1];"
        "    release_event(first); });"
        "  GO(ONE, ^{ out[0] = 1; set_user_event_status(gate, CL_COMPLETE); release_event(gate); });"
        "  release_event(marker);"
        "}", NULL), 1234, 1, 1);
}

TEST(a_queue_can_be_an_argument_and_can_fill_up) {
    cl_command_queue small = new_queue(WITH(ON_DEVICE, CL_QUEUE_SIZE, 16384));
    cl_kernel kernel = kernel_of(PRELUDE
        "kernel void k(global int *out, queue_t q) {"
        "  out[0] = get_default_queue() == CLK_NULL_QUEUE && GO(ONE, ^{ out[0] = 7; }) == CLK_ENQUEUE_FAILURE;"
        "  int taken = 0;"
        "  while (enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, ^{ out[1]--; }) == CLK_SUCCESS) taken++;"
        "  out[1] = taken; out[2] = taken > 100;"
        "}", "-cl-std=CL2.0");
    EQUAL(CL_INVALID_DEVICE_QUEUE, clSetKernelArg(kernel, 1, sizeof queue, &queue));
    ARG(kernel, 1, small);
    for (int again = 0; again < 2; again++) RESULTS(launch(kernel, NULL), 1, 0, 1);
}

TEST(a_child_that_cannot_run_fails_the_launch) {
    new_queue(WITH(DEFAULT));
    cl_kernel kernel = kernel_of(PRELUDE
        "kernel void k(global int *out, int cancel) {"
        "  clk_event_t gate = create_user_event();"
        "  GO(ONE, 1, &gate, NULL, ^{ out[0] = 1; });"
        "  GO(ONE, ^{ out[1] = 1; });"
        "  if (cancel) set_user_event_status(gate, -1);"
        "}", "-cl-std=CL2.0");
    for (int cancel = 0; cancel < 2; cancel++) {
        cl_event event;
        ARG(kernel, 1, cancel);
        cl_mem out = launch(kernel, &event);
        EQUAL(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &event));
        RESULTS(out, 0, 1);
    }
}

TEST(blocks_survive_links_and_binaries_and_are_not_listed) {
    new_queue(WITH(DEFAULT));
#define UNIT(n, rest) PRELUDE "static void own(global int *out) { GO(ONE, ^{ out[0] += " #n "; }); }" rest
    cl_program parts[] = {
        program_of(UNIT(1, "void other(global int *); kernel void k(global int *out) { own(out); other(out); }")),
        program_of(UNIT(20, "void other(global int *out) { own(out); }")),
    };
    for (int i = 0; i < 2; i++) OK(clCompileProgram(parts[i], 1, &device, "-cl-std=CL2.0", 0, NULL, NULL, NULL, NULL));
    cl_program linked = NEW(clLinkProgram, context, 1, &device, NULL, 2, parts, NULL, NULL);
    SAME_TEXT("k", INFO_TEXT(clGetProgramInfo, linked, CL_PROGRAM_KERNEL_NAMES));
    EQUAL(21, result_of(linked));

    size_t sizes[LENGTH(devices)];
    OK(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    const unsigned char *binaries[LENGTH(devices)] = {malloc(sizes[0])};
    OK(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    EQUAL(21, result_of(build(NEW(clCreateProgramWithBinary, context, 1, &device, sizes, binaries, NULL), NULL)));
}
