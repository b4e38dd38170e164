// What programs share that use OpenCL beside HIP.
#pragma once

#include "../../hip/programs/check.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/opencl.h>
#include <hip/hiprtc.h>
#include <malloc.h>

#include <fstream>

// For calls of OpenCL and hipRTC, in both of which zero is success.
#define ZERO(...) \
    if (int status = (__VA_ARGS__)) FAIL("%s gave %d\n", #__VA_ARGS__, status)
#define NEW(function, ...) ({ cl_int error; auto made = function(__VA_ARGS__, &error); ZERO(error); made; })
#define NO_EVENTS 0, nullptr, nullptr

inline const size_t ONE = 1;

inline unsigned long setting(const char* name) {
    const char* value = std::getenv(name);
    return value ? std::stoul(value) : 0;
}

// The bytes that `malloc` has given out.
inline long heap_size() {
    auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// The bytes in a line of the process's status, such as "VmRSS:".
inline long status_size(const char* name) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;)
        if (long size; word == name && status >> size) return size << 10;
    FAIL("the process has no %s\n", name);
}

// Every kernel here maps each number x to 3 x + c. So a step that is lost, repeated or early shows.
__global__ void advance(unsigned* numbers, unsigned c) { numbers[global_index()] = 3 * numbers[global_index()] + c; }

inline std::string opencl_source(const std::string& name, const std::string& c) {
    return "kernel void " + name + "(global uint *v, uint c) { v += get_global_id(0); *v = 3 * *v + " + c + "; }\n";
}

inline std::string hip_source(const std::string& name, const std::string& c) {
    return "extern \"C\" __global__ void " + name + "(unsigned* v) { v += threadIdx.x; *v = 3 * *v + " + c + "; }\n";
}

inline hipModule_t build_module(const std::string& source) {
    hiprtcProgram program;
    size_t size;
    ZERO(hiprtcCreateProgram(&program, source.c_str(), nullptr, 0, nullptr, nullptr));
    ZERO(hiprtcCompileProgram(program, 0, nullptr));
    ZERO(hiprtcGetCodeSize(program, &size));
    std::vector<char> code(size);
    ZERO(hiprtcGetCode(program, code.data()));
    ZERO(hiprtcDestroyProgram(&program));
    hipModule_t module;
    OK(hipModuleLoadData(&module, code.data()));
    return module;
}

inline void launch_from(hipModule_t module, const std::string& name, unsigned* numbers, unsigned count, hipStream_t stream) {
    hipFunction_t function;
    void* arguments[] = {&numbers};
    OK(hipModuleGetFunction(&function, module, name.c_str()));
    OK(hipModuleLaunchKernel(function, 1, 1, 1, count, 1, 1, 0, stream, arguments, nullptr));
}

// The parameters of a graph's node that runs `advance`.
struct Advance : hipKernelNodeParams {
    unsigned *numbers, c;
    void* arguments[2] = {&numbers, &c};

    Advance(unsigned* numbers, unsigned count, unsigned c) : hipKernelNodeParams{}, numbers(numbers), c(c) {
        func = (void*)advance, gridDim = 1, blockDim = count, kernelParams = arguments;
    }

    hipGraphNode_t add_to(hipGraph_t graph, const std::vector<hipGraphNode_t>& earlier) const {
        hipGraphNode_t node;
        OK(hipGraphAddKernelNode(&node, graph, earlier.empty() ? nullptr : earlier.data(), earlier.size(), this));
        return node;
    }
};

// A context with every device, and a program with the kernel `advance`.
struct OpenCl {
    cl_platform_id platform;
    cl_device_id devices[16];
    cl_uint device_count;
    cl_context context;
    cl_program program;

    OpenCl() {
        ZERO(clGetPlatformIDs(1, &platform, nullptr));
        ZERO(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, &device_count));
        context = NEW(clCreateContext, nullptr, device_count, devices, nullptr, nullptr);
        program = build(opencl_source("advance", "c"));
    }

    cl_program build(const std::string& source) const {
        const char* text = source.c_str();
        cl_program built = NEW(clCreateProgramWithSource, context, 1, &text, nullptr);
        ZERO(clBuildProgram(built, 0, nullptr, "", nullptr, nullptr));
        return built;
    }

    cl_command_queue queue(cl_queue_properties bits = 0, unsigned device = 0) const {
        cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, bits, 0};
        return NEW(clCreateCommandQueueWithProperties, context, devices[device % device_count], properties);
    }

    cl_mem buffer(std::vector<unsigned> numbers) const {
        return NEW(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4 * numbers.size(), numbers.data());
    }

    cl_kernel kernel(cl_mem numbers, unsigned c, cl_program from = nullptr, const std::string& name = "advance") const {
        cl_kernel made = NEW(clCreateKernel, from ? from : program, name.c_str());
        ZERO(clSetKernelArg(made, 0, sizeof numbers, &numbers));
        ZERO(clSetKernelArg(made, 1, sizeof c, &c));
        return made;
    }

    // Calls a function of cl_khr_command_buffer, whose declarations in distributions are out of date.
    template <typename Result = cl_int, typename... Arguments> Result call(const char* name, Arguments... arguments) const {
        return ((Result(*)(Arguments...))clGetExtensionFunctionAddressForPlatform(platform, name))(arguments...);
    }

    // A command buffer of `launches` launches, one after the other.
    void* record(cl_command_queue queue, cl_kernel kernel, size_t items, unsigned launches) const {
        void* commands = NEW(call<void*>, "clCreateCommandBufferKHR", 1, &queue, nullptr);
        for (cl_uint i = 0, last; i < launches; i++)
            ZERO(call("clCommandNDRangeKernelKHR", commands, nullptr, nullptr, kernel, 1, nullptr, &items, nullptr,
                      cl_uint(i > 0), i > 0 ? &last : nullptr, &last, nullptr));
        ZERO(call("clFinalizeCommandBufferKHR", commands));
        return commands;
    }
};

inline const OpenCl& cl() {
    static const OpenCl shared;
    return shared;
}

inline unsigned first_of(cl_command_queue queue, cl_mem numbers) {
    unsigned first;
    ZERO(clEnqueueReadBuffer(queue, numbers, CL_TRUE, 0, sizeof first, &first, NO_EVENTS));
    return first;
}

// What zero becomes in `count` steps that add one.
inline unsigned after_steps(unsigned long count) {
    unsigned number = 0;
    while (count--) number = 3 * number + 1;
    return number;
}
