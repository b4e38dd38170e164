/* The process runs out of something. Calls give an error or the right result, and later all is well. */
#include "harness.h"
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>

#define TRY(...) ({ __auto_type made_ = (__VA_ARGS__); if (error) return error; made_; })
#define ATTEMPT(...) TRY(error = (__VA_ARGS__))

/* From source to result, through a program's variable, which is loaded in another way than a kernel. */
static cl_int compute(int value) {
    char text[128];
    const char *source = text;
    int result = 0;
    sprintf(text, "global int v = %d; kernel void k(global int *out) { *out = v++; }", value);
    cl_program program = TRY(clCreateProgramWithSource(context, 1, &source, NULL, &error));
    ATTEMPT(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    cl_kernel kernel = TRY(clCreateKernel(program, "k", &error));
    cl_mem out = TRY(clCreateBuffer(context, 0, sizeof result, NULL, &error));
    ATTEMPT(clSetKernelArg(kernel, 0, sizeof out, &out));
    cl_event launch;
    ATTEMPT(clEnqueueTask(queue, kernel, 0, NULL, &launch));
    EVENTUALLY(status_of(launch) <= CL_COMPLETE);
    ATTEMPT(clFinish(queue));
    ATTEMPT(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, &result, NO_EVENTS));
    EQUAL(value, result);
    return CL_SUCCESS;
}

static void limit(int resource, rlim_t most) {
    struct rlimit limits;
    CHECK(!getrlimit(resource, &limits));
    limits.rlim_cur = most < limits.rlim_max ? most : limits.rlim_max;
    CHECK(!setrlimit(resource, &limits));
}

/* With ever more to spare: first when nothing has been compiled, and then with a warm cache. */
TEST(descriptors) {
    limit(RLIMIT_NOFILE, 64);
    for (int round = 0; round < 2; round++) {
        int held[64], count = 0;
        while ((held[count] = open("/dev/null", O_RDONLY)) >= 0) count++;
        CHECK(compute(1));
        do CHECK(count && !close(held[--count]));
        while (compute(1));
        while (count) close(held[--count]);
        OK(compute(2 + round));
    }
}

/* The compiler, which has started before, is not bound by the limit. */
TEST(file_size) {
    OK(compute(1));
    limit(RLIMIT_FSIZE, 1024);
    CHECK(compute(1));
    CHECK(compute(2));
    limit(RLIMIT_FSIZE, RLIM_INFINITY);
    OK(compute(2));
}

static int threads_awake(void) {
    glob_t files;
    int count = 0;
    CHECK(!glob("/proc/self/task/*/stat", 0, NULL, &files));
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "r");
        char state;
        if (file) count += fscanf(file, "%*d (%*[^)]) %c", &state) == 1 && state != 'S', fclose(file);
    }
    globfree(&files);
    return count;
}

/* Takes all but `spare` bytes of the heap and of the address space, as a list of blocks. */
static void **hoard(size_t spare) {
    /* The C library ends a process whose thread finds no memory while it starts. */
    EVENTUALLY(threads_awake() <= 1);
    long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%ld", &pages) == 1 && !fclose(file));
    limit(RLIMIT_AS, pages * 4096);
    void **list = NULL, **block;
    for (size_t size = 1 << 20; size >= sizeof list; size = size > 1024 ? size / 2 : size - 8)
        while ((block = malloc(size))) *block = list, list = block;
    limit(RLIMIT_AS, pages * 4096 + spare);
    return list;
}

static void give_back(void **list) {
    for (void **next; list; list = next) next = *list, free(list);
    limit(RLIMIT_AS, RLIM_INFINITY);
}

static void CL_CALLBACK note(cl_event event, cl_int status, void *seen) { *(atomic_int *)seen = 1; }

/* Commands pile up behind a gate until one is refused. Those that were accepted then run. */
TEST(heap) {
    cl_mem buffer = ramp(1, 0);
    cl_event gate = NEW(clCreateUserEvent, context);
    atomic_int seen = 0;
    int count = 0;
    OK(clSetEventCallback(gate, CL_COMPLETE, note, &seen));
    void **list = hoard(0);
    while (!(error = clEnqueueFillBuffer(queue, buffer, &(int){count + 1}, 4, 0, 4, 1, &gate, NULL))) count++;
    CHECK(error == CL_OUT_OF_HOST_MEMORY || error == CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CHECK(compute(1));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EVENTUALLY(seen);
    give_back(list);
    EQUAL(count, int_at(queue, buffer, 0));
    OK(compute(1));
}

/* With ever more to spare, each step in turn is the one that fails: threads, stacks, code. */
TEST(address_space) {
    size_t spare = 0;
    for (cl_int status = -1; status; spare += spare / 4 + 65536) {
        void **list = hoard(spare);
        status = compute(1);
        give_back(list);
        clFinish(queue);
    }
    CHECK(spare > 65536);
    OK(compute(2));
}

TEST(large_buffers) {
    cl_ulong size = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE) / 8 + 4096;
    cl_mem buffers[8];
    int count = 0;
    for (; !error; count++) {
        CHECK(count < 8);
        buffers[count] = NEW(clCreateBuffer, context, 0, size, NULL);
        error = clEnqueueWriteBuffer(queue, buffers[count], CL_TRUE, 0, sizeof count, &count, NO_EVENTS);
    }
    EQUAL(CL_MEM_OBJECT_ALLOCATION_FAILURE, error);
    OK(clReleaseMemObject(buffers[0]));
    OK(compute(1));
}
