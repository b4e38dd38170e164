// Compiling at run time, for the tests of hipRTC and of what loads its code.
#pragma once

#include "check.h"

#include <hip/hiprtc.h>

#define RTC_GIVES(expected, ...)                                                                                \
    do {                                                                                                        \
        hiprtcResult got = (__VA_ARGS__);                                                                       \
        if (got != expected) FAIL("%s gave %s, not %s\n", #__VA_ARGS__, hiprtcGetErrorString(got), #expected); \
    } while (0)

#define RTC_OK(...) RTC_GIVES(HIPRTC_SUCCESS, __VA_ARGS__)

using Words = std::vector<const char*>;

inline bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

struct Source {
    hiprtcProgram program;

    explicit Source(const std::string& text, Words headers = {}, Words names = {}) {
        RTC_OK(hiprtcCreateProgram(&program, text.c_str(), "unit.cu", names.size(), headers.data(), names.data()));
    }
    Source(const Source&) = delete;
    ~Source() { RTC_OK(hiprtcDestroyProgram(&program)); }

    hiprtcResult compile(Words options = {}) { return hiprtcCompileProgram(program, options.size(), options.data()); }

    std::string log() { return part(hiprtcGetProgramLogSize, hiprtcGetProgramLog); }
    std::string code(Words options = {}) { return compiled(options).part(hiprtcGetCodeSize, hiprtcGetCode); }
    std::string bitcode() { return compiled({"-fgpu-rdc"}).part(hiprtcGetBitcodeSize, hiprtcGetBitcode); }

    const char* symbol(const char* expression) {
        const char* name;
        RTC_OK(hiprtcGetLoweredName(program, expression, &name));
        return name;
    }

private:
    Source& compiled(Words options) {
        if (compile(options) != HIPRTC_SUCCESS) FAIL("%s", log().c_str());
        return *this;
    }

    std::string part(hiprtcResult (*measure)(hiprtcProgram, size_t*), hiprtcResult (*fetch)(hiprtcProgram, char*)) {
        size_t size;
        RTC_OK(measure(program, &size));
        std::string bytes(size, '?');
        RTC_OK(fetch(program, bytes.data()));
        return bytes;
    }
};

// What one thread of a kernel leaves in the int that it is given.
inline int result_of(hipFunction_t function) {
    Array<int> result(1);
    void* arguments[] = {&result.data};
    OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    return result.read()[0];
}

struct Module {
    hipModule_t handle;

    explicit Module(const void* image) { OK(hipModuleLoadData(&handle, image)); }
    explicit Module(const std::string& image) : Module(image.data()) {}
    Module(const Module&) = delete;
    ~Module() { OK(hipModuleUnload(handle)); }

    int run(const char* kernel = "run") {
        hipFunction_t function;
        OK(hipModuleGetFunction(&function, handle, kernel));
        return result_of(function);
    }

    int read(const char* variable) {
        hipDeviceptr_t address;
        int value;
        OK(hipModuleGetGlobal(&address, nullptr, handle, variable));
        OK(hipMemcpyDtoH(&value, address, sizeof value));
        return value;
    }
};

// A kernel named `run` whose result is `value`.
inline std::string giving(const std::string& value) {
    return "\nextern \"C\" __global__ void run(int* out) { *out = " + value + "; }\n";
}

// A file in the current folder, which the test runner makes for each program.
inline const char* write_file(const char* path, const std::string& bytes) {
    FILE* file = std::fopen(path, "wb");
    EXPECT(file && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && !std::fclose(file));
    return path;
}
