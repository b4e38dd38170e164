/* Runs one case of kernels.cl, whose path is the first argument. It asks for a GPU. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) ((call) == CL_SUCCESS ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(3)))
#define IS(text) (!strcmp(name, text))

static cl_context context;
static cl_program program;
static cl_mem b, c;

static cl_mem buffer(size_t size) {
    static int zeros[256];
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeros, NULL);
}

static cl_kernel prepare(const char *name, cl_mem a) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof a, &a));
    OK(clSetKernelArg(kernel, 1, sizeof b, &b));
    OK(clSetKernelArg(kernel, 2, 256, NULL));
    OK(clSetKernelArg(kernel, 3, 256, NULL));
    OK(clSetKernelArg(kernel, 4, sizeof c, &c));
    OK(clSetKernelArg(kernel, 5, sizeof(int), &(int){256}));
    return kernel;
}

static cl_int run(cl_command_queue queue, cl_kernel kernel) {
    size_t items = 256, group = 64;
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL) ?: clFinish(queue);
}

int main(int argc, char **argv) {
    static char text[1 << 16];
    const char *source = text, *name = argv[2];
    if (!fread(text, 1, sizeof text - 1, fopen(argv[1], "r"))) return 3;
    cl_platform_id platform;
    cl_device_id device;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU | (argc > 3) * CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, argc > 3 ? argv[3] : "-cl-std=CL3.0", NULL, NULL));
    cl_mem a = buffer(1024);
    b = buffer(1024), c = buffer(64);

    if (IS("leaked_buffers")) {
        for (int i = argc; i < argc + argc; i++)
            clCreateBuffer(context, 0, 100, NULL, NULL); // BUG leaked_buffers: leak of a buffer of 100 bytes, and of 2 more
    } else if (IS("leaked_shared_virtual")) {
        clSVMAlloc(context, 0, 100, 0); // BUG leaked_shared_virtual: leak of a block of 100 bytes of shared virtual memory
    } else if (IS("released_argument")) {
        cl_mem gone = buffer(1024);
        cl_kernel kernel = prepare("keep", gone);
        OK(clReleaseMemObject(gone));
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL); // BUG released_argument: use after free by the host; `a` of kernel keep
    } else if (IS("released_buffer")) {
        cl_mem gone = buffer(1024);
        OK(run(queue, prepare("keep", gone)));
        OK(clReleaseMemObject(gone));
        OK(run(queue, prepare(name, a)));
    } else if (IS("sub_buffer")) {
        cl_mem half = clCreateSubBuffer(a, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 512}, NULL);
        OK(run(queue, prepare(name, half)));
        OK(clReleaseMemObject(half));
    } else if (IS("shared_virtual") || IS("freed_shared_virtual")) {
        void *block = clSVMAlloc(context, 0, 1020, 0);
        cl_kernel kernel = prepare(name, a);
        OK(clSetKernelArgSVMPointer(kernel, 0, block));
        if (IS("freed_shared_virtual")) clSVMFree(context, block), block = NULL;
        OK(run(queue, kernel));
        clSVMFree(context, block);
    } else {
        OK(run(queue, prepare(name, a)));
    }
    OK(clReleaseMemObject(a));
    OK(clReleaseMemObject(b));
    OK(clReleaseMemObject(c));
    puts("finished");
}
