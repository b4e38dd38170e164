// Runs a kernel through each API, and looks at the threads of the CPU device.
#include "check.h"

#include <CL/cl.h>
#include <filesystem>
#include <fstream>

const size_t items = 1 << 20;

__global__ void number(int* out) { out[global_index()] = global_index(); }

static void run_hip() {
    Array<int> out(items);
    number<<<items / 256, 256>>>(out.data);
    EXPECT_EQ(out.read().back(), items - 1);
}

static void run_opencl() {
    const char* source = "kernel void number(global int *out) { out[get_global_id(0)] = get_global_id(0); }";
    cl_platform_id platform;
    cl_device_id device;
    EXPECT(!clGetPlatformIDs(1, &platform, nullptr) && !clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    EXPECT(!clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "number", nullptr);
    cl_mem out = clCreateBuffer(context, 0, items * sizeof(int), nullptr, nullptr);
    int last;
    EXPECT(!clSetKernelArg(kernel, 0, sizeof out, &out));
    EXPECT(!clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    EXPECT(!clEnqueueReadBuffer(queue, out, CL_TRUE, (items - 1) * sizeof last, sizeof last, &last, 0, nullptr, nullptr));
    EXPECT_EQ(last, items - 1);
}

// One pool has one thread of each name.
static void check_pool() {
    std::map<std::string, int> pool;
    for (auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::ifstream(task.path() / "comm") >> name;
        if (name.rfind("clr-cpu-", 0) == 0) ++pool[name];
    }
    int cores;
    OK(hipDeviceGetAttribute(&cores, hipDeviceAttributeMultiprocessorCount, 0));
    EXPECT(!pool.empty() && int(pool.size()) <= cores);
    for (auto& [name, count] : pool) EXPECT_EQ(count, 1);
}

CASE(hip_first) { run_hip(), run_opencl(), check_pool(); }
CASE(opencl_first) { run_opencl(), run_hip(), check_pool(); }
