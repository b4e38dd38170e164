/* cl_khr_command_buffer 0.9.8 and cl_khr_command_buffer_mutable_dispatch 0.9.5. Distributions have headers of earlier,
 * incompatible versions, so what is needed is declared here under other names. */
#include "harness.h"
#include <malloc.h>

enum {
    FLAGS = 0x1293, QUEUES = 0x1294, REFERENCES = 0x1296, STATE = 0x1297, PROPERTIES = 0x1298, COMMAND_TYPE = 0x12A8,
    RECORDING = 0, EXECUTABLE = 1, FINALIZED = 2, MUTABLE = 2,
    UPDATABLE = 0x12B1, GLOBAL_SIZE_FIELD = 2, GLOBAL_SIZE = 0x12A6,
    BAD_BUFFER = -1138, BAD_POINTS = -1139, INCOMPATIBLE_QUEUE = -1140, BAD_COMMAND = -1141,
};

typedef struct { cl_uint index; size_t size; const void *value; } argument;
typedef struct {
    void *command;
    cl_uint argument_count, pointer_count, info_count, dimensions;
    const argument *arguments, *pointers, *infos;
    const size_t *offset, *global, *local;
} change;

#define INTO void *, cl_command_queue, const cl_ulong *
#define POINTS cl_uint, const cl_uint *, cl_uint *, void **
#define NO_POINTS 0, NULL, NULL, NULL
#define FIND(name, result, ...) ({ \
    result (*found_)(__VA_ARGS__) = clGetExtensionFunctionAddressForPlatform(platform, "cl" #name "KHR"); CHECK(found_); found_; })
typedef const size_t *sizes;

#define create FIND(CreateCommandBuffer, void *, cl_uint, const cl_command_queue *, const cl_ulong *, cl_int *)
#define finalize FIND(FinalizeCommandBuffer, cl_int, void *)
#define retain FIND(RetainCommandBuffer, cl_int, void *)
#define release FIND(ReleaseCommandBuffer, cl_int, void *)
#define describe FIND(GetCommandBufferInfo, cl_int, void *, cl_uint, size_t, void *, size_t *)
#define enqueue FIND(EnqueueCommandBuffer, cl_int, cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *)
#define barrier FIND(CommandBarrierWithWaitList, cl_int, INTO, POINTS)
#define fill FIND(CommandFillBuffer, cl_int, INTO, cl_mem, const void *, size_t, size_t, size_t, POINTS)
#define copy FIND(CommandCopyBuffer, cl_int, INTO, cl_mem, cl_mem, size_t, size_t, size_t, POINTS)
#define copy_rect FIND(CommandCopyBufferRect, cl_int, INTO, cl_mem, cl_mem, sizes, sizes, sizes, size_t, size_t, size_t, size_t, POINTS)
#define fill_image FIND(CommandFillImage, cl_int, INTO, cl_mem, const void *, sizes, sizes, POINTS)
#define copy_image FIND(CommandCopyImage, cl_int, INTO, cl_mem, cl_mem, sizes, sizes, sizes, POINTS)
#define to_image FIND(CommandCopyBufferToImage, cl_int, INTO, cl_mem, cl_mem, size_t, sizes, sizes, POINTS)
#define from_image FIND(CommandCopyImageToBuffer, cl_int, INTO, cl_mem, cl_mem, sizes, sizes, size_t, POINTS)
#define fill_shared FIND(CommandSVMMemFill, cl_int, INTO, void *, const void *, size_t, size_t, POINTS)
#define copy_shared FIND(CommandSVMMemcpy, cl_int, INTO, void *, const void *, size_t, POINTS)
#define launch FIND(CommandNDRangeKernel, cl_int, INTO, cl_kernel, cl_uint, sizes, sizes, sizes, POINTS)
#define update_all FIND(UpdateMutableCommands, cl_int, void *, cl_uint, const cl_uint *, const change **)
#define describe_command FIND(GetMutableCommandInfo, cl_int, void *, cl_uint, size_t, void *, size_t *)

static const char *const APPEND = "kernel void k(global int *v, int digit) { v += get_global_id(0); *v = *v * 10 + digit; }";
static const cl_ulong IS_MUTABLE[] = {FLAGS, MUTABLE, 0};

static cl_int update(void *commands, change one) { return update_all(commands, 1, (cl_uint[]){0}, (const change *[]){&one}); }

static void run(void *commands) { OK(enqueue(0, NULL, commands, NO_EVENTS)); }

/* Records a launch that appends `digit` to the first `count` numbers of `target`. */
static void append(void *commands, cl_kernel kernel, cl_mem target, size_t count, int digit, void **handle) {
    ARG(kernel, 0, target);
    ARG(kernel, 1, digit);
    OK(launch(commands, NULL, NULL, kernel, 1, NULL, &count, NULL, 0, NULL, NULL, handle));
}

static void CL_CALLBACK note_destruction(cl_mem gone, void *flag) { *(atomic_int *)flag = 1; }

TEST(two_launches_of_one_kernel_keep_their_own_arguments_in_every_replay) {
    void *commands = NEW(create, 1, &queue, NULL);
    cl_kernel kernel = kernel_of(APPEND, "");
    cl_mem numbers = ramp(1000, 0);
    cl_event gate = NEW(clCreateUserEvent, context), done;
    append(commands, kernel, numbers, 1000, 1, NULL);
    append(commands, kernel, numbers, 1, 2, NULL);
    OK(clReleaseKernel(kernel));
    OK(finalize(commands));
    EQUAL(0, int_at(queue, numbers, 0));
    OK(enqueue(0, NULL, commands, 1, &gate, &done));
    run(commands);
    run(commands);
    OK(release(commands));
    EQUAL(COMMAND_TYPE, INFO(cl_command_type, clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(int_at(queue, numbers, 0) == 121212 && int_at(queue, numbers, 999) == 111);
}

TEST(a_replay_sees_what_the_host_and_other_devices_wrote_since_the_last) {
    void *commands = NEW(create, 1, &queue, NULL);
    cl_mem from = ramp(8, 1), to = ramp(8, 0);
    cl_command_queue far = NEW(clCreateCommandQueue, context, devices[device_count - 1], 0);
    OK(fill(commands, NULL, NULL, to, &(int){9}, 4, 0, 32, NO_POINTS));
    OK(copy(commands, NULL, NULL, from, to, 4, 0, 4, NO_POINTS));
    OK(copy_rect(commands, NULL, NULL, from, to, SIZES(8, 0, 0), SIZES(16, 0, 0), SIZES(4, 2, 1), 16, 0, 4, 0, NO_POINTS));
    OK(finalize(commands));
    for (int round = 20; round < 23; round++) {
        int *mapped = NEW(clEnqueueMapBuffer, far, from, CL_TRUE, CL_MAP_WRITE, 4, 4, NO_EVENTS), result[8];
        *mapped = round;
        OK(clEnqueueUnmapMemObject(far, from, mapped, NO_EVENTS));
        OK(clFinish(far));
        run(commands);
        OK(clFinish(queue));
        OK(clEnqueueReadBuffer(far, to, CL_TRUE, 0, sizeof result, result, NO_EVENTS));
        CHECK(!memcmp(result, (int[]){round, 9, 9, 9, 2, 6, 9, 9}, sizeof result));
    }
}

TEST(image_commands_are_recorded) {
    void *commands = NEW(create, 1, &queue, NULL);
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_mem first = NEW(clCreateImage2D, context, 0, &format, 2, 2, 0, NULL), numbers = ramp(4, 1);
    cl_mem second = NEW(clCreateImage2D, context, 0, &format, 2, 2, 0, NULL);
    sizes start = SIZES(0, 0, 0), all = SIZES(2, 2, 1);
    OK(to_image(commands, NULL, NULL, numbers, first, 0, start, all, NO_POINTS));
    OK(fill_image(commands, NULL, NULL, second, (int[4]){-7}, start, all, NO_POINTS));
    OK(copy_image(commands, NULL, NULL, first, second, SIZES(1, 0, 0), start, SIZES(1, 2, 1), NO_POINTS));
    OK(from_image(commands, NULL, NULL, second, numbers, start, all, 0, NO_POINTS));
    OK(clReleaseMemObject(first));
    OK(clReleaseMemObject(second));
    OK(finalize(commands));
    run(commands);
    for (int i = 0; i < 4; i++) EQUAL(i % 2 ? -7 : i + 1, int_at(queue, numbers, i));
}

TEST(shared_memory_is_filled_and_copied_to_and_from_the_hosts) {
    void *commands = NEW(create, 1, &queue, NULL);
    int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 0), in, out[4];
    OK(fill_shared(commands, NULL, NULL, shared, &(int){5}, 4, 16, NO_POINTS));
    OK(copy_shared(commands, NULL, NULL, shared, &in, 4, NO_POINTS));
    OK(copy_shared(commands, NULL, NULL, shared + 2, shared, 4, NO_POINTS));
    OK(copy_shared(commands, NULL, NULL, out, shared, 16, NO_POINTS));
    OK(finalize(commands));
    for (in = 1; in < 3; in++) {
        run(commands);
        OK(clFinish(queue));
        CHECK(!memcmp(out, (int[]){in, 5, in, 5}, sizeof out));
    }
}

TEST(sync_points_and_barriers_order_commands_for_any_queue_of_the_device) {
    cl_command_queue loose = NEW(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_queue timed = NEW(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    void *commands = NEW(create, 1, &loose, NULL);
    cl_mem numbers = ramp(2, 0);
    cl_uint filled;
    cl_event done;
    OK(fill(commands, NULL, NULL, numbers, &(int){3}, 4, 0, 4, 0, NULL, &filled, NULL));
    OK(copy(commands, NULL, NULL, numbers, numbers, 0, 4, 4, 1, &filled, NULL, NULL));
    OK(barrier(commands, NULL, NULL, NO_POINTS));
    append(commands, kernel_of(APPEND, ""), numbers, 2, 4, NULL);
    OK(finalize(commands));
    OK(enqueue(1, &timed, commands, 0, NULL, &done));
    EQUAL(34, int_at(timed, numbers, 1));
    CHECK(INFO(cl_command_queue, clGetEventInfo, done, CL_EVENT_COMMAND_QUEUE) == timed);
    CHECK(INFO(cl_ulong, clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_START) <
          INFO(cl_ulong, clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_END));
    cl_command_queue foreign = NEW(clCreateCommandQueue, NEW(clCreateContext, NULL, 1, &device, NULL, NULL), device, 0);
    EQUAL(CL_INVALID_CONTEXT, enqueue(1, &foreign, commands, NO_EVENTS));
    if (device_count == 1) return;
    foreign = NEW(clCreateCommandQueue, context, devices[1], 0);
    EQUAL(INCOMPATIBLE_QUEUE, enqueue(1, &foreign, commands, NO_EVENTS));
}

TEST(each_replay_prints) {
    void *commands = NEW(create, 1, &queue, NULL);
    cl_kernel kernel = kernel_of("kernel void k(global int *v, int step) { printf(\"%d;\", *v += step); }", "");
    append(commands, kernel, ramp(1, 0), 1, 4, NULL);
    OK(finalize(commands));
    run(commands);
    run(commands);
    OK(clFinish(queue));
}

TEST(a_command_buffer_describes_itself_and_refuses_misuse) {
    void *commands = NEW(create, 1, &queue, IS_MUTABLE), *handle;
    cl_mem numbers = ramp(2, 0);
    REFUSED(CL_INVALID_VALUE, create, 2, (cl_command_queue[]){queue, queue}, NULL);
    REFUSED(CL_INVALID_VALUE, create, 1, &queue, (cl_ulong[]){FLAGS, 64, 0});
    CHECK(INFO(cl_command_queue, describe, commands, QUEUES) == queue);
    EQUAL(sizeof IS_MUTABLE, INFO_SIZE(describe, commands, PROPERTIES));
    EQUAL(RECORDING, INFO(cl_uint, describe, commands, STATE));
    EQUAL(CL_INVALID_OPERATION, enqueue(0, NULL, commands, NO_EVENTS));
    EQUAL(CL_INVALID_COMMAND_QUEUE, barrier(commands, queue, NULL, NO_POINTS));
    EQUAL(CL_INVALID_VALUE, barrier(commands, NULL, IS_MUTABLE, NO_POINTS));
    EQUAL(CL_INVALID_VALUE, barrier(commands, NULL, NULL, 0, NULL, NULL, &handle));
    EQUAL(CL_MEM_COPY_OVERLAP, copy(commands, NULL, NULL, numbers, numbers, 0, 2, 4, NO_POINTS));
    EQUAL(BAD_POINTS, barrier(commands, NULL, NULL, 1, (cl_uint[]){1}, NULL, NULL));
    EQUAL(CL_INVALID_KERNEL_ARGS, launch(commands, NULL, NULL, kernel_of(APPEND, ""), 1, NULL, SIZES(1), NULL, NO_POINTS));
    OK(finalize(commands));
    EQUAL(EXECUTABLE, INFO(cl_uint, describe, commands, STATE));
    EQUAL(CL_INVALID_OPERATION, finalize(commands));
    EQUAL(CL_INVALID_OPERATION, barrier(commands, NULL, NULL, NO_POINTS));
    run(commands);
    OK(retain(commands));
    EQUAL(2, INFO(cl_uint, describe, commands, REFERENCES));
    OK(release(commands));
    OK(release(commands));
    EQUAL(BAD_BUFFER, release(commands));
}

TEST(an_update_leaves_pending_replays_and_the_kernel_alone) {
    void *commands = NEW(create, 1, &queue, IS_MUTABLE), *handle;
    cl_kernel kernel = kernel_of(APPEND, "");
    cl_mem numbers = ramp(3, 0);
    cl_event gate = NEW(clCreateUserEvent, context);
    append(commands, kernel, numbers, 1, 1, &handle);
    OK(finalize(commands));
    OK(enqueue(0, NULL, commands, 1, &gate, NULL));
    OK(update(commands, (change){handle, 1, .arguments = &(argument){1, 4, &(int){2}}, .global = SIZES(2)}));
    run(commands);
    OK(update(commands, (change){handle, .offset = SIZES(1)}));
    run(commands);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(int_at(queue, numbers, 0) == 121 && int_at(queue, numbers, 1) == 22 && int_at(queue, numbers, 2) == 2);
    EQUAL(2, INFO(size_t, describe_command, handle, GLOBAL_SIZE));
    OK(release(commands));
    EQUAL(BAD_COMMAND, describe_command(handle, GLOBAL_SIZE, 0, NULL, NULL));
}

TEST(a_refused_update_changes_nothing) {
    void *commands = NEW(create, 1, &queue, IS_MUTABLE), *fixed = NEW(create, 1, &queue, NULL), *open, *narrow, *foreign;
    cl_kernel kernel = kernel_of(APPEND, "");
    cl_mem numbers = ramp(1, 0);
    append(fixed, kernel, numbers, 1, 1, &foreign);
    append(commands, kernel, numbers, 1, 1, &open);
    OK(launch(commands, NULL, (cl_ulong[]){UPDATABLE, GLOBAL_SIZE_FIELD, 0}, kernel, 1, NULL, SIZES(1), NULL, 0, NULL, NULL, &narrow));
    change good = {open, 1, .arguments = &(argument){1, 4, &(int){2}}};
    EQUAL(CL_INVALID_OPERATION, update(commands, good));
    OK(finalize(commands));
    OK(finalize(fixed));
    EQUAL(CL_INVALID_OPERATION, update(fixed, (change){foreign}));
    struct { cl_int code; change bad; } mistakes[] = {
        {BAD_COMMAND, {foreign}},
        {CL_INVALID_OPERATION, {narrow, .offset = SIZES(0)}},
        {CL_INVALID_OPERATION, {open, .dimensions = 2}},
        {CL_INVALID_VALUE, {open, 1}},
        {CL_INVALID_ARG_SIZE, {open, 1, .arguments = &(argument){1, 2, &error}}},
        {CL_INVALID_WORK_GROUP_SIZE, {open, .global = SIZES(3), .local = SIZES(2)}},
    };
    for (size_t i = 0; i < LENGTH(mistakes); i++)
        EQUAL(mistakes[i].code, update_all(commands, 2, (cl_uint[]){0, 0}, (const change *[]){&good, &mistakes[i].bad}));
    run(commands);
    EQUAL(11, int_at(queue, numbers, 0));
}

TEST(a_launch_holds_its_memory_until_it_is_replaced_and_may_get_arguments_late) {
    void *commands = NEW(create, 1, &queue, IS_MUTABLE), *handle;
    cl_kernel kernel = kernel_of(APPEND, "");
    cl_mem first = ramp(1, 0), second = ramp(1, 0);
    static atomic_int destroyed;
    ARG(kernel, 0, first);
    OK(launch(commands, NULL, NULL, kernel, 1, NULL, SIZES(1), NULL, 0, NULL, NULL, &handle));
    OK(finalize(commands));
    OK(clSetMemObjectDestructorCallback(first, note_destruction, &destroyed));
    OK(clReleaseMemObject(first));
    EQUAL(FINALIZED, INFO(cl_uint, describe, commands, STATE));
    EQUAL(CL_INVALID_OPERATION, enqueue(0, NULL, commands, NO_EVENTS));
    OK(update(commands, (change){handle, 1, .arguments = &(argument){1, 4, &(int){7}}}));
    run(commands);
    OK(clFinish(queue));
    CHECK(!destroyed);
    OK(update(commands, (change){handle, 1, .arguments = &(argument){0, sizeof second, &second}}));
    EVENTUALLY(destroyed);
    run(commands);
    EQUAL(7, int_at(queue, second, 0));
}

TEST(updates_and_replays_without_end_take_no_more_memory) {
    void *commands = NEW(create, 1, &queue, IS_MUTABLE), *handle;
    cl_mem last = ramp(1, 0);
    size_t before = 0;
    append(commands, kernel_of("kernel void k(global int *v, int n) { *v = n; }", ""), last, 1, 0, &handle);
    OK(finalize(commands));
    for (int round = 1; round <= 50000; round++) {
        OK(update(commands, (change){handle, 1, .arguments = &(argument){1, 4, &round}}));
        run(commands);
        if (round % 100 == 0) EQUAL(round, int_at(queue, last, 0));
        if (round == 5000) before = mallinfo2().uordblks;
    }
    CHECK(mallinfo2().uordblks < before + 500000);
}
