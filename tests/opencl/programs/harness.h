/* Runs the TEST cases of a file in order, each in a new context that holds every device.
 * Names on the command line select cases. The first failed check ends the program. */
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/opencl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_platform_id platform;
static cl_device_id devices[16], device;
static cl_uint device_count;
static cl_context context;
/* In order, on `device`. */
static cl_command_queue queue;
/* For the last argument of calls that create something. */
static _Thread_local cl_int error;

#define LENGTH(array) (sizeof(array) / sizeof *(array))
/* The last three arguments of an enqueue that waits for nothing and returns no event. */
#define NO_EVENTS 0, NULL, NULL
#define SIZES(...) ((const size_t[]){__VA_ARGS__})

#define FAIL(...) (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, __VA_ARGS__), _exit(1))
#define CHECK(...) ((__VA_ARGS__) ? (void)0 : FAIL("%s is false\n", #__VA_ARGS__))
#define EQUAL(expected, ...) ({ \
    long long wanted_ = (expected), got_ = (__VA_ARGS__); \
    if (got_ != wanted_) FAIL("%s is %lld, not %s (%lld)\n", #__VA_ARGS__, got_, #expected, wanted_); })
#define OK(...) EQUAL(CL_SUCCESS, __VA_ARGS__)

/* Both append the error argument to a call that creates something. */
#define NEW(function, ...) ({ __auto_type new_ = function(__VA_ARGS__, &error); OK(error); CHECK(new_); new_; })
#define REFUSED(code, function, ...) ({ CHECK(!function(__VA_ARGS__, &error)); EQUAL(code, error); })

/* The value of a query, whose size must be that of `type`. */
#define INFO(type, function, ...) ({ \
    type value_; size_t size_; \
    OK(function(__VA_ARGS__, sizeof value_, &value_, &size_)); EQUAL(sizeof value_, size_); value_; })
#define INFO_SIZE(function, ...) ({ size_t size_; OK(function(__VA_ARGS__, 0, NULL, &size_)); size_; })
#define INFO_TEXT(function, ...) ({ \
    size_t length_ = INFO_SIZE(function, __VA_ARGS__); char *text_ = malloc(length_); \
    OK(function(__VA_ARGS__, length_, text_, NULL)); EQUAL(length_, strlen(text_) + 1); text_; })
#define SAME_TEXT(expected, text) ({ \
    const char *got_ = (text); if (strcmp(got_, expected)) FAIL("\"%s\" is not \"%s\"\n", got_, expected); })
#define HOLDS(text, part) ({ \
    const char *got_ = (text); if (!strstr(got_, part)) FAIL("\"%s\" lacks \"%s\"\n", got_, part); })

#define ARG(kernel, index, value) ({ __auto_type arg_ = (value); OK(clSetKernelArg(kernel, index, sizeof arg_, &arg_)); })

/* Waits for what a callback does on another thread. The test's runner ends a wait without end. */
#define EVENTUALLY(condition) while (!(condition)) usleep(200)

static inline cl_int status_of(cl_event event) {
    return INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

static inline char *log_of(cl_program program) {
    return INFO_TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

static inline cl_program program_of(const char *source) {
    return NEW(clCreateProgramWithSource, context, 1, &source, NULL);
}

static inline cl_program build(cl_program program, const char *options) {
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (status != CL_SUCCESS) FAIL("the build failed with %d: %s\n", status, log_of(program));
    return program;
}

/* The kernel `k` of `source`. */
static inline cl_kernel kernel_of(const char *source, const char *options) {
    cl_program program = build(program_of(source), options);
    cl_kernel kernel = NEW(clCreateKernel, program, "k");
    OK(clReleaseProgram(program));
    return kernel;
}

/* A buffer of the ints 0, step, 2 * step, ... */
static inline cl_mem ramp(size_t count, int step) {
    int *values = malloc(count * sizeof(int));
    for (size_t i = 0; i < count; i++) values[i] = i * step;
    cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, count * sizeof(int), values);
    free(values);
    return buffer;
}

static inline int int_at(cl_command_queue on, cl_mem buffer, size_t index) {
    int value;
    OK(clEnqueueReadBuffer(on, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, NO_EVENTS));
    return value;
}

/* What one work-item of `kernel void k(global int *out)` in a built program leaves in `*out`. */
static inline int result_of(cl_program program) {
    cl_kernel kernel = NEW(clCreateKernel, program, "k");
    cl_mem out = ramp(1, 0);
    ARG(kernel, 0, out);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    int result = int_at(queue, out, 0);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(out));
    return result;
}

static struct { const char *name; void (*run)(void); } cases[64];
static int case_count;

#define TEST(case) \
    static void case(void); \
    __attribute__((constructor(1000 + __LINE__))) static void add_##case(void) { \
        cases[case_count].name = #case; cases[case_count++].run = case; } \
    static void case(void)

int main(int argc, char **argv) {
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, LENGTH(devices), devices, &device_count));
    device = devices[0];
    int ran = 0;
    for (int i = 0; i < case_count; i++) {
        int selected = argc == 1;
        for (int j = 1; j < argc; j++) selected |= !strcmp(argv[j], cases[i].name);
        if (!selected) continue;
        fprintf(stderr, "case %s\n", cases[i].name);
        context = NEW(clCreateContext, NULL, device_count, devices, NULL, NULL);
        queue = NEW(clCreateCommandQueueWithProperties, context, device, NULL);
        cases[i].run();
        OK(clReleaseCommandQueue(queue));
        OK(clReleaseContext(context));
        ran++;
    }
    EQUAL(argc == 1 ? case_count : argc - 1, ran);
    return 0;
}
