/* Events, callbacks and the order of commands. */
#include "harness.h"
#include <pthread.h>
#include <sys/syscall.h>

static const char *const INCREMENT = "kernel void k(global int *count) { atomic_inc(count); }";

static cl_command_queue queue_with(cl_command_queue_properties properties) {
    return NEW(clCreateCommandQueue, context, device, properties);
}

static cl_event store(cl_command_queue on, cl_mem buffer, size_t index, int value, cl_event after) {
    cl_event done;
    OK(clEnqueueFillBuffer(on, buffer, &value, 4, 4 * index, 4, !!after, after ? &after : NULL, &done));
    return done;
}

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *seen) { *(atomic_int *)seen = status; }

enum { UNSEEN = 100 };

TEST(a_user_event_is_set_once) {
    cl_event event = NEW(clCreateUserEvent, context);
    EQUAL(CL_SUBMITTED, status_of(event));
    EQUAL(CL_COMMAND_USER, INFO(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE));
    CHECK(!INFO(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
    EQUAL(CL_INVALID_VALUE, clSetUserEventStatus(event, CL_RUNNING));
    OK(clSetUserEventStatus(event, CL_COMPLETE));
    EQUAL(CL_INVALID_OPERATION, clSetUserEventStatus(event, CL_COMPLETE));
    EQUAL(CL_COMPLETE, status_of(event));
    EQUAL(CL_INVALID_EVENT, clSetUserEventStatus(store(queue, ramp(1, 0), 0, 1, NULL), CL_COMPLETE));
}

TEST(nothing_behind_a_user_event_blocks_the_caller) {
    cl_mem buffer = ramp(4, 1);
    cl_event gate = NEW(clCreateUserEvent, context), last;
    int source = 5, result = -1;
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &source, 1, &gate, NULL));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &result, NO_EVENTS));
    int *mapped = NEW(clEnqueueMapBuffer, queue, buffer, CL_FALSE, CL_MAP_READ, 0, 4, 0, NULL, &last);
    OK(clFlush(queue));
    CHECK(status_of(last) > CL_RUNNING && result == -1);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &last));
    CHECK(result == 5 && *mapped == 5);
}

TEST(a_failed_enqueue_leaves_no_event) {
    cl_mem buffer = ramp(1, 0);
    cl_event untouched = (cl_event)0x1234, foreign = NEW(clCreateUserEvent, NEW(clCreateContext, NULL, 1, &device, NULL, NULL));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, buffer, CL_FALSE, 8, 4, &error, 0, NULL, &untouched));
    EQUAL(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 1, NULL, &untouched));
    EQUAL(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 0, &foreign, &untouched));
    EQUAL(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 1, (cl_event *)&buffer, &untouched));
    EQUAL(CL_INVALID_CONTEXT, clEnqueueMarkerWithWaitList(queue, 1, &foreign, &untouched));
    CHECK(untouched == (cl_event)0x1234);
    EQUAL(CL_INVALID_CONTEXT, clWaitForEvents(2, (cl_event[]){NEW(clCreateUserEvent, context), foreign}));
    OK(clFinish(queue));
}

TEST(an_event_outlives_its_queue) {
    cl_command_queue own = queue_with(0);
    cl_mem buffer = ramp(2, 0);
    cl_event early = store(own, buffer, 0, 1, NULL), gate = NEW(clCreateUserEvent, context);
    OK(clFinish(own));
    OK(clReleaseEvent(store(own, buffer, 1, 2, gate)));
    cl_event late = store(own, buffer, 0, 3, NULL);
    OK(clReleaseCommandQueue(own));
    OK(clWaitForEvents(1, &early));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &late));
    CHECK(int_at(queue, buffer, 0) == 3 && int_at(queue, buffer, 1) == 2);
}

TEST(callbacks_fire_for_each_status_without_a_wait) {
    cl_event gate = NEW(clCreateUserEvent, context), done = store(queue, ramp(1, 0), 0, 1, gate);
    atomic_int seen[] = {UNSEEN, UNSEEN, UNSEEN}, late = UNSEEN;
    for (int status = CL_COMPLETE; status <= CL_SUBMITTED; status++) OK(clSetEventCallback(done, status, note_status, &seen[status]));
    EQUAL(CL_INVALID_VALUE, clSetEventCallback(done, CL_QUEUED, note_status, NULL));
    EQUAL(CL_INVALID_VALUE, clSetEventCallback(done, CL_COMPLETE, NULL, NULL));
    CHECK(seen[CL_RUNNING] == UNSEEN && seen[CL_COMPLETE] == UNSEEN);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (int status = CL_COMPLETE; status <= CL_SUBMITTED; status++) {
        EVENTUALLY(seen[status] != UNSEEN);
        EQUAL(status, seen[status]);
    }
    OK(clSetEventCallback(done, CL_COMPLETE, note_status, &late));
    EVENTUALLY(late == CL_COMPLETE);
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate) {
    OK(clReleaseEvent(event));
    EQUAL(CL_COMPLETE, status_of(event));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

TEST(a_callback_may_release_its_event_and_complete_a_user_event) {
    cl_mem buffer = ramp(2, 0);
    for (int round = 1; round <= 200; round++) {
        cl_event gate = NEW(clCreateUserEvent, context), first = store(queue, buffer, 0, round, NULL);
        OK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4, 4, 1, &gate, NULL));
        OK(clSetEventCallback(first, CL_COMPLETE, open_gate, gate));
        EQUAL(round, int_at(queue, buffer, 1));
    }
}

TEST(a_failed_user_event_skips_its_commands_and_the_queue_lives) {
    cl_mem buffer = ramp(2, 0);
    cl_event gate = NEW(clCreateUserEvent, context), skipped = store(queue, buffer, 0, 1, gate);
    cl_event chained = store(queue_with(0), buffer, 0, 2, skipped);
    atomic_int gate_seen = UNSEEN, command_seen = UNSEEN;
    OK(clSetEventCallback(gate, CL_COMPLETE, note_status, &gate_seen));
    OK(clSetEventCallback(skipped, CL_COMPLETE, note_status, &command_seen));
    OK(clSetUserEventStatus(gate, -1234));
    EQUAL(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &chained));
    EVENTUALLY(gate_seen != UNSEEN && command_seen != UNSEEN);
    CHECK(gate_seen == -1234 && status_of(gate) == -1234 && command_seen < 0 && status_of(skipped) < 0);
    EQUAL(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &error, 1, &gate, NULL));
    OK(clFinish(queue));
    store(queue, buffer, 1, 7, NULL);
    CHECK(int_at(queue, buffer, 0) == 0 && int_at(queue, buffer, 1) == 7);
}

TEST(an_out_of_order_queue_runs_past_a_gate_and_a_marker_but_not_a_barrier) {
    cl_command_queue own = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem held = ramp(1, 0), other = ramp(1, 0);
    cl_event gate = NEW(clCreateUserEvent, context), marker, listed;
    store(own, held, 0, 1, gate);
    OK(clEnqueueMarker(own, &marker));
    cl_event independent = store(own, other, 0, 2, NULL);
    OK(clEnqueueBarrierWithWaitList(own, 1, &independent, &listed));
    OK(clWaitForEvents(1, &listed));
    EQUAL(2, int_at(own, other, 0));
    CHECK(status_of(marker) > CL_COMPLETE);

    OK(clEnqueueBarrier(own));
    OK(clEnqueueCopyBuffer(own, held, other, 0, 0, 4, NO_EVENTS));
    EQUAL(2, int_at(queue, other, 0));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(own));
    EQUAL(CL_COMPLETE, status_of(marker));
    EQUAL(1, int_at(queue, other, 0));
}

TEST(the_old_wait_call_holds_later_commands) {
    cl_command_queue own = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = NEW(clCreateUserEvent, context);
    OK(clEnqueueWaitForEvents(own, 1, &gate));
    cl_event later = store(own, ramp(1, 0), 0, 1, NULL);
    CHECK(status_of(later) > CL_RUNNING);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &later));
    EQUAL(CL_INVALID_VALUE, clEnqueueWaitForEvents(own, 0, NULL));
    EQUAL(CL_INVALID_VALUE, clEnqueueMarker(own, NULL));
}

TEST(profiling_times_are_ordered) {
    cl_command_queue own = queue_with(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = kernel_of(INCREMENT, "");
    cl_mem count = ramp(1, 0);
    cl_event gate = NEW(clCreateUserEvent, context), events[3];
    cl_ulong before, after, host;
    ARG(kernel, 0, count);
    OK(clGetHostTimer(device, &before));
    OK(clEnqueueNDRangeKernel(own, kernel, 1, NULL, SIZES(1 << 16), NULL, 1, &gate, &events[0]));
    OK(clEnqueueMarkerWithWaitList(own, 0, NULL, &events[1]));
    events[2] = store(own, count, 0, 0, NULL);
    EQUAL(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(events[0], CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(3, events));
    OK(clGetDeviceAndHostTimer(device, &after, &host));
    cl_ulong times[3][5];
    for (int event = 0; event < 3; event++)
        for (int i = 0; i < 5; i++) {
            times[event][i] = INFO(cl_ulong, clGetEventProfilingInfo, events[event], CL_PROFILING_COMMAND_QUEUED + i);
            CHECK(times[event][i] >= (i ? times[event][i - 1] : before));
        }
    CHECK(times[0][2] < times[0][3] && times[0][3] <= times[2][2] && times[2][0] <= after);

    cl_event plain = store(queue, count, 0, 0, NULL);
    OK(clFinish(queue));
    EQUAL(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(plain, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    EQUAL(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(gate, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
}

static void *count_to_100(void *program) {
    cl_command_queue own = queue_with(0);
    cl_kernel kernel = NEW(clCreateKernel, program, "k");
    cl_mem count = ramp(1, 0);
    ARG(kernel, 0, count);
    for (int i = 0; i < 100; i++) OK(clEnqueueTask(own, kernel, NO_EVENTS));
    OK(clFinish(own));
    EQUAL(100, int_at(own, count, 0));
    OK(clReleaseCommandQueue(own));
    return NULL;
}

TEST(eight_queues_finish_while_10000_launches_wait_on_a_ninth) {
    enum { LAUNCHES = 10000 };
    static cl_event held[LAUNCHES];
    cl_program program = build(program_of(INCREMENT), "");
    cl_kernel kernel = NEW(clCreateKernel, program, "k");
    cl_mem count = ramp(1, 0);
    cl_event gate = NEW(clCreateUserEvent, context);
    ARG(kernel, 0, count);
    for (int i = 0; i < LAUNCHES; i++) OK(clEnqueueTask(queue, kernel, !i, i ? NULL : &gate, &held[i]));
    OK(clFlush(queue));

    pthread_t threads[8];
    for (size_t i = 0; i < LENGTH(threads); i++) CHECK(!pthread_create(&threads[i], NULL, count_to_100, program));
    for (size_t i = 0; i < LENGTH(threads); i++) CHECK(!pthread_join(threads[i], NULL));
    CHECK(status_of(held[0]) > CL_RUNNING);
    EQUAL(0, int_at(queue_with(0), count, 0));

    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(LAUNCHES, held));
    EQUAL(LAUNCHES, int_at(queue, count, 0));
}

TEST(kernels_that_are_released_together_each_have_their_own_times) {
    cl_command_queue own = queue_with(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = kernel_of(INCREMENT, "");
    cl_event gate = NEW(clCreateUserEvent, context), launches[200];
    ARG(kernel, 0, ramp(1, 0));
    for (size_t i = 0; i < LENGTH(launches); i++)
        OK(clEnqueueNDRangeKernel(own, kernel, 1, NULL, SIZES(4096), NULL, 1, &gate, &launches[i]));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(own));
    cl_ulong previous = 0;
    for (size_t i = 0; i < LENGTH(launches); i++) {
        cl_ulong start = INFO(cl_ulong, clGetEventProfilingInfo, launches[i], CL_PROFILING_COMMAND_START);
        CHECK(previous < start && start < INFO(cl_ulong, clGetEventProfilingInfo, launches[i], CL_PROFILING_COMMAND_END));
        previous = start;
    }
}

static atomic_int waiting_thread;

static void *wait_for(void *event) {
    waiting_thread = syscall(SYS_gettid);
    OK(clWaitForEvents(1, (cl_event *)&event));
    return NULL;
}

static int is_asleep(int thread) {
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    CHECK(file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1);
    fclose(file);
    return state == 'S';
}

TEST(a_wait_behind_10000_pending_events_sleeps) {
    cl_event gate = NEW(clCreateUserEvent, context), last = gate;
    cl_mem buffer = ramp(1, 0);
    pthread_t thread;
    for (int i = 1; i <= 10000; i++) last = store(queue, buffer, 0, i, last);
    CHECK(!pthread_create(&thread, NULL, wait_for, last));
    EVENTUALLY(waiting_thread && is_asleep(waiting_thread));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(!pthread_join(thread, NULL));
    EQUAL(10000, int_at(queue, buffer, 0));
}
