// Modules, libraries, and the program's own symbols.
#include "rtc.h"

#include <sys/mman.h>

extern "C" {
void* __hipRegisterFatBinary(const void* wrapper);
int __hipRegisterFunction(void* binary, const void* host, const char*, const char* name, int, void*, void*, void*, void*, void*);
void __hipUnregisterFatBinary(void* binary);
}

static const std::string counting = R"(
    __device__ int calls = 10;
    __managed__ int total[2] = {100, 200};
    extern "C" __global__ void count(int* out) { *out = ++calls; }
    extern "C" __global__ void sum(int* out) { *out = total[0] += total[1]; })";

struct Wrapper {
    unsigned magic, version;
    const void* bundle;
};

CASE(a_module_has_its_own_managed_variables) {
    std::string code = Source(counting).code();
    Module other(code);
    int* total;
    size_t size;
    {
        Module module(code);
        OK(hipModuleGetGlobal((void**)&total, &size, module.handle, "total"));
        EXPECT(size == 2 * sizeof(int) && total[1] == 200);
        total[1] = 5;
        EXPECT_EQ(module.run("sum"), 105);
        EXPECT_EQ(total[0], 105);
    }
    GIVES(hipErrorInvalidValue, hipMemset(total, 0, 1));
    EXPECT_EQ(other.run("sum"), 300);
}

CASE(a_module_loads_in_every_way) {
    std::string code = Source(counting).code();
    Wrapper wrapper{0x48495046, 1, code.data()};
    char errors[24] = "?";
    hipJitOption options[] = {hipJitOptionErrorLogBufferSizeBytes, hipJitOptionErrorLogBuffer, hipJitOptionMaxRegisters};
    void* values[] = {(void*)sizeof errors, errors, (void*)32};
    hipModule_t modules[4];
    GIVES(hipErrorInvalidImage, hipModuleLoadDataEx(modules, "no code at all", 3, options, values));
    EXPECT(contains(errors, "there is no code") && strlen(errors) == 23 && values[0] == (void*)23);
    OK(hipModuleLoadDataEx(&modules[0], code.data(), 3, options, values));
    EXPECT(!errors[0] && !values[0]);
    OK(hipModuleLoadFatBinary(&modules[1], code.data()));
    OK(hipModuleLoadFatBinary(&modules[2], &wrapper));
    OK(hipModuleLoad(&modules[3], write_file("counting.co", code)));
    for (hipModule_t module : modules) {
        unsigned count;
        hipFunction_t function;
        OK(hipModuleGetFunctionCount(&count, module));
        OK(hipModuleGetFunction(&function, module, "count"));
        EXPECT(count == 2 && hipKernelNameRef(function) == std::string("count"));
        EXPECT_EQ(result_of(function), 11);
        OK(hipModuleUnload(module));
        GIVES(hipErrorInvalidHandle, hipModuleUnload(module));
        EXPECT(!hipKernelNameRef(function) && hipGetLastError() == hipErrorInvalidHandle);
    }
    options[2] = hipJitOptionNumOptions;
    GIVES(hipErrorInvalidValue, hipModuleLoadDataEx(modules, code.data(), 3, options, values));
    GIVES(hipErrorInvalidValue, hipModuleLoad(modules, ""));
}

CASE(a_library_serves_every_device) {
    std::string code = Source(counting).code();
    hipLibrary_t library, from_file, owner;
    hipLibraryOption preserved = hipLibraryBinaryIsPreserved;
    void* yes = (void*)1;
    OK(hipLibraryLoadFromFile(&from_file, write_file("counting.co", code), nullptr, nullptr, 0, &preserved, &yes, 1));
    OK(hipLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    code.assign(code.size(), 0);
    GIVES(hipErrorInvalidImage, hipLibraryLoadData(&owner, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));

    unsigned kernels;
    const char* name;
    hipKernel_t count, sum, listed[3] = {};
    OK(hipLibraryGetKernelCount(&kernels, library));
    OK(hipLibraryEnumerateKernels(listed, 3, library));
    OK(hipLibraryGetKernel(&count, library, "count"));
    OK(hipLibraryGetKernel(&sum, library, "sum"));
    GIVES(hipErrorNotFound, hipLibraryGetKernel(listed, library, "calls"));
    OK(hipKernelGetName(&name, sum));
    OK(hipKernelGetLibrary(&owner, sum));
    EXPECT(kernels == 2 && listed[0] == count && listed[1] == sum && !listed[2]);
    EXPECT(name == std::string("sum") && owner == library);

    // Each device has its own `calls` until it is reset, and all share `total`.
    int devices, total = 100;
    OK(hipGetDeviceCount(&devices));
    for (int turn = 0; turn < 2 * devices; ++turn) {
        OK(hipSetDevice(turn % devices));
        EXPECT_EQ(result_of((hipFunction_t)count), 11);
        EXPECT_EQ(result_of((hipFunction_t)sum), total += 200);
        {
            Array<int> result(1);
            void* arguments[] = {&result.data};
            OK(hipLaunchKernel((const void*)count, 1, 1, arguments, 0, nullptr));
            EXPECT_EQ(result.read()[0], 12);
        }
        OK(hipDeviceReset());
    }
    OK(hipLibraryUnload(library));
    GIVES(hipErrorInvalidHandle, hipKernelGetName(&name, sum));
    GIVES(hipErrorInvalidHandle, hipLibraryUnload(library));
    OK(hipLibraryGetKernel(&sum, from_file, "sum"));
    EXPECT_EQ(result_of((hipFunction_t)sum), 300);
}

__device__ const int primes[] = {2, 3, 5, 7};
__device__ const int folded = 13;
__constant__ const int fixed = 17;

extern "C" __global__ void look_up(int* out) { *out = primes[*out + 3] + folded + fixed; }
__global__ void locate(const int** out) { *out = primes; }

CASE(the_programs_kernels_have_functions_and_names) {
    hipFunction_t function, again;
    hipLibrary_t library;
    OK(hipGetFuncBySymbol(&function, (const void*)look_up));
    OK(hipGetFuncBySymbol(&again, (const void*)look_up));
    EXPECT(function == again && result_of(function) == 37);
    EXPECT(hipKernelNameRef(function) == std::string("look_up"));
    EXPECT(hipKernelNameRefByPtr((const void*)locate, nullptr) == std::string("_Z6locatePPKi"));
    GIVES(hipErrorInvalidValue, hipKernelGetLibrary(&library, (hipKernel_t)function));
    GIVES(hipErrorInvalidDeviceFunction, hipGetFuncBySymbol(&again, primes));
    EXPECT(!hipKernelNameRefByPtr(nullptr, nullptr));
}

CASE(constants_are_symbols) {
    int values[4];
    void* address;
    size_t size;
    Array<const int*> seen(1);
    locate<<<1, 1>>>(seen.data);
    OK(hipGetSymbolAddress(&address, primes));
    OK(hipGetSymbolSize(&size, primes));
    OK(hipMemcpyFromSymbol(values, primes, size));
    EXPECT(address == seen.read()[0] && size == sizeof values && values[3] == 7);
    OK(hipMemcpyFromSymbol(values, fixed, sizeof fixed));
    OK(hipMemcpyFromSymbol(values + 1, folded, sizeof folded));
    EXPECT(values[0] == 17 && values[1] == 13);
}

static std::string word(uint64_t value) { return std::string((const char*)&value, sizeof value); }

static std::string bundle_of(const std::string& id, uint64_t offset, uint64_t size) {
    return "__CLANG_OFFLOAD_BUNDLE__" + word(1) + word(offset) + word(size) + word(id.size()) + id;
}

CASE(a_damaged_image_in_memory_is_an_error) {
    // The image ends where readable memory does.
    char* pages = (char*)mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT_EQ(mprotect(pages + 4096, 4096, PROT_NONE), 0);
    std::string id = "hip-spirv64-clr-portable-v1-wave32", code = Source(counting).code();
    for (std::string image : {bundle_of(id, 0, 4096), bundle_of(id, 1ull << 39, 1), bundle_of(id, 0, 64),
                              code.substr(0, 40), code.substr(0, 1000), std::string("\x7f" "ELF"), std::string("C")}) {
        hipModule_t module;
        GIVES(hipErrorInvalidImage, hipModuleLoadData(&module, memcpy(pages + 4096 - image.size(), image.data(), image.size())));
    }
}

CASE(code_from_amds_toolchain_has_no_kernels) {
    std::string elf = std::string("\x7f" "ELF\2\1\1\x40") + std::string(8, 0) + std::string("\3\0\xe0\0", 4);
    std::string images[] = {bundle_of("hipv4-amdgcn-amd-amdhsa--gfx90a", 0, 8), "CCOB\3", elf, "a later form"};
    for (std::string& image : images) {
        bool is_known = &image != images + 3;
        // An image comes without its size, so there must be bytes wherever a whole header would lie.
        image.resize(image.size() + 256);
        Wrapper wrapper{is_known ? 0x48495046u : 0x4b504948u, 1, image.data()};
        void* binary = __hipRegisterFatBinary(&wrapper);
        __hipRegisterFunction(binary, &wrapper, "foreign", "foreign", -1, nullptr, nullptr, nullptr, nullptr, nullptr);
        OK(hipGetLastError());
        hipDeviceProp_t device;
        hipModule_t module;
        OK(hipGetDeviceProperties(&device, 0));
        EXPECT(hipKernelNameRefByPtr(&wrapper, nullptr) == std::string("foreign"));
        GIVES(hipErrorNoBinaryForGpu, hipLaunchKernel(&wrapper, 1, 1, nullptr, 0, nullptr));
        if (is_known) GIVES(hipErrorNoBinaryForGpu, hipModuleLoadData(&module, image.data()));
        __hipUnregisterFatBinary(binary);
        GIVES(hipErrorInvalidDeviceFunction, hipLaunchKernel(&wrapper, 1, 1, nullptr, 0, nullptr));
    }
}

CASE(unregistering_ends_functions) {
    std::string code = Source(counting).code();
    Wrapper wrapper{0x48495046, 1, code.data()};
    for (int round = 0; round < 2; ++round) {
        hipFunction_t function;
        void* binary = __hipRegisterFatBinary(&wrapper);
        __hipRegisterFunction(binary, &wrapper, "count", "count", -1, nullptr, nullptr, nullptr, nullptr, nullptr);
        OK(hipGetFuncBySymbol(&function, &wrapper));
        EXPECT_EQ(result_of(function), 11);
        __hipUnregisterFatBinary(binary);
        GIVES(hipErrorInvalidHandle, hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    }
}
