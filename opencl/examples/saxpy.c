/* y = a * x + y on the first OpenCL device.  Build: cc saxpy.c -lOpenCL -o saxpy */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 20 };

static const char *source =
    "kernel void saxpy(float a, global const float *x, global float *y) {\n"
    "    size_t i = get_global_id(0);\n"
    "    y[i] = a * x[i] + y[i];\n"
    "}\n";

static float x[COUNT], y[COUNT];

static void check(cl_int status, const char *step) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "saxpy: %s failed with error %d\n", step, status);
        exit(1);
    }
}

int main(void) {
    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "naming the device");
    printf("OpenCL device: %s\n", name);

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "creating a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "creating a queue");

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "creating the program");
    status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[4096] = "";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    check(status, "building the program");
    cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
    check(status, "creating the kernel");

    for (int i = 0; i < COUNT; i++) {
        x[i] = i;
        y[i] = 1;
    }
    cl_mem xs = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, &status);
    check(status, "allocating x");
    cl_mem ys = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &status);
    check(status, "allocating y");

    const float a = 2;
    const size_t items = COUNT;
    check(clSetKernelArg(kernel, 0, sizeof a, &a), "passing a");
    check(clSetKernelArg(kernel, 1, sizeof xs, &xs), "passing x");
    check(clSetKernelArg(kernel, 2, sizeof ys, &ys), "passing y");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), "launching");
    check(clEnqueueReadBuffer(queue, ys, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "reading y");

    for (int i = 0; i < COUNT; i++) {
        if (y[i] != a * i + 1) {
            fprintf(stderr, "saxpy: y[%d] is %g, not %g\n", i, y[i], a * i + 1);
            return 1;
        }
    }
    printf("saxpy: all %d results are right\n", COUNT);

    clReleaseMemObject(xs);
    clReleaseMemObject(ys);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
