/* Preloaded into an OpenCL program. Appends a line to the file CLR_BENCH_TIMES for each kernel that
 * runs: its name, a tab and the nanoseconds between its event's start and end. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static struct {
    cl_event event;
    char name[120];
} pending[4096];
static size_t count;

static void record(void) {
    FILE *times = count ? fopen(getenv("CLR_BENCH_TIMES"), "a") : NULL;
    for (size_t i = 0; times && i < count; i++) {
        cl_ulong start = 0, end = 0;
        clWaitForEvents(1, &pending[i].event);
        clGetEventProfilingInfo(pending[i].event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
        clGetEventProfilingInfo(pending[i].event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        clReleaseEvent(pending[i].event);
        fprintf(times, "%s\t%lu\n", pending[i].name, end - start);
    }
    if (times) fclose(times);
    count = 0;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *error) {
    return NEXT(clCreateCommandQueue)(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *error) {
    return clCreateCommandQueue(context, device, properties && *properties == CL_QUEUE_PROPERTIES ? properties[1] : 0, error);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits, const cl_event *list,
                              cl_event *wanted) {
    static int registered;
    if (count == sizeof pending / sizeof *pending) record();
    cl_event *event = &pending[count].event;
    cl_int error = NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, list, event);
    if (error) return error;
    /* Registered this late, it runs before the runtime's own handlers. */
    if (!registered++) atexit(record);
    if (wanted) clRetainEvent(*wanted = *event);
    return clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof pending->name, pending[count++].name, NULL);
}
