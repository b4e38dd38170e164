/* Single steps whose outcome the runner compares between processes. */
#include "harness.h"

/* Builds with the options in OPTIONS, and prints the VALUE that value.h defines. */
TEST(value) {
    cl_program program = program_of("#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }");
    printf("%d", result_of(build(program, getenv("OPTIONS"))));
}

/* Prints how many queues can exist at once, up to 100. */
TEST(queues) {
    cl_command_queue last = NULL, next;
    int count = 1;
    for (; count < 100 && (next = clCreateCommandQueue(context, device, 0, &error)); count++) last = next;
    EQUAL(count < 100 ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS, error);
    OK(clReleaseCommandQueue(last));
    NEW(clCreateCommandQueue, context, device, 0);
    printf("%d", count);
}

/* Returns from main with launches under way and others that can never start. */
TEST(abandon) {
    cl_kernel kernel = kernel_of("kernel void k(global int *v) { v[get_global_id(0)]++; }", "");
    cl_event gate = NEW(clCreateUserEvent, context);
    ARG(kernel, 0, ramp(1 << 20, 0));
    for (int i = 0; i < 200; i++)
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(1 << 20), NULL, i == 100, i == 100 ? &gate : NULL, NULL));
}

/* A kernel traps, and the blocking read after it must not succeed. */
TEST(trap) {
    cl_kernel kernel = kernel_of("kernel void k(global int *v) { if (*v == 0) __builtin_trap(); }", "");
    cl_mem buffer = ramp(1, 0);
    cl_event launch;
    int value;
    ARG(kernel, 0, buffer);
    OK(clEnqueueTask(queue, kernel, 0, NULL, &launch));
    EQUAL(CL_OUT_OF_RESOURCES, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
    EQUAL(CL_OUT_OF_RESOURCES, status_of(launch));
}
