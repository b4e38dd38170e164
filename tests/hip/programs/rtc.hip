// hipRTC: compiling and linking.
#include "rtc.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>

CASE(every_architecture_gives_code_that_runs) {
    hipDeviceProp_t device;
    OK(hipGetDeviceProperties(&device, 0));
    for (std::string name : Words{device.gcnArchName, "gfx90a:sramecc+:xnack-", "gfx1100"})
        EXPECT_EQ(Module(Source(giving("warpSize")).code({("--gpu-architecture=" + name).c_str()})).run(), device.warpSize);
    Source source(giving("1"));
    RTC_GIVES(HIPRTC_ERROR_INVALID_OPTION, source.compile({"--offload-arch=z80"}));
    EXPECT(contains(source.log(), "z80"));
    EXPECT(!dlsym(RTLD_DEFAULT, "LLVMContextCreate"));
}

CASE(built_in_headers_need_no_system_headers) {
    const char* text = R"(
        #include <hip/hip_runtime.h>
        #include <hip/hip_fp16.h>
        // The source may define the standard names itself.
        typedef long long int64_t;
        namespace std { template <class> struct is_integral; }
        extern "C" __global__ void run(int* out) {
            __half2 pair = __floats2half2_rn(1, 2) * __floats2half2_rn(3, 4);
            hipFloatComplex z = hipCmulf(make_hipFloatComplex(0, 4), make_hipFloatComplex(0, -5));
            auto block = cooperative_groups::this_thread_block();
            assert(HIP_PI_F > 3 && sizeof(size_t) == 8 && hipAddressModeClamp == 1);
            atomicAdd(out, int(__high2float(pair) + z.x + sqrtf(9) + float(hip_bfloat16(100.f))) + block.size());
        })";
    EXPECT_EQ(Module(Source(text).code({"-nostdlibinc"})).run(), 8 + 20 + 3 + 100 + 1);
}

CASE(long_double_is_a_double) {
    EXPECT_EQ(Module(Source(giving("sizeof(long double) + (0.1 == 0.1L)")).code()).run(), 9);
}

CASE(system_headers_may_follow) {
    Source source("#include <cmath>\n#include <cstdint>\n#include <new>\n#include <type_traits>" +
                  giving("std::is_same_v<std::int64_t, long> + std::sqrt(16.0)"));
    EXPECT_EQ(Module(source.code()).run(), 5);
}

CASE(headers_come_from_the_caller_first) {
    mkdir("folder", 0700);
    write_file("one.h", "#error the caller's header has this name");
    write_file("folder/three.h", "#define THREE 3");
    Source source("#include \"one.h\"\n#include <three.h>" + giving("ONE * 100 + TWO * 10 + THREE"),
                  {"#include <sub/two.h>\n#define ONE 1", "#define TWO 2"}, {"one.h", "sub/two.h"});
    EXPECT_EQ(Module(source.code({"-I", "folder"})).run(), 123);
    // The cache notices the edit.
    write_file("folder/three.h", "#define THREE 4");
    EXPECT_EQ(Module(source.code({"-I", "folder"})).run(), 124);
}

CASE(options_apply_in_order) {
    // The built-in headers use these names too.
    Source source(giving("T(x) + __cplusplus / 100"));
    EXPECT_EQ(Module(source.code({"-DT=int", "-Dx=1000", "-O0", "-g", "-mcumode", ""})).run(), 3017);
    setenv("HIPRTC_COMPILE_OPTIONS_APPEND", " -Ux  -Dx=2000 -std=c++20", 1);
    EXPECT_EQ(Module(source.code({"-DT=int", "-Dx=1000"})).run(), 4020);
    unsetenv("HIPRTC_COMPILE_OPTIONS_APPEND");

    hipFunction_t function;
    int most;
    Module bounded(Source(giving("1")).code({"--gpu-max-threads-per-block=96"}));
    OK(hipModuleGetFunction(&function, bounded.handle, "run"));
    OK(hipFuncGetAttribute(&most, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    EXPECT_EQ(most, 96);
}

CASE(each_wave_size_is_compiled_if_it_matters) {
    std::string plain = Source(giving("32")).code(), sized = Source(giving("__AMDGCN_WAVEFRONT_SIZE")).code();
    EXPECT(contains(plain, "wave64") && contains(sized, "wave64"));
    EXPECT(sized.size() > plain.size() * 3 / 2);
    EXPECT_EQ(Module(sized).run(), 32);
}

CASE(the_log_explains) {
    Source good(giving("1")), warns("#warning look here" + giving("1")), bad(giving("missing"));
    good.code({"-Wall", "-Wextra", "-Wconversion"});
    EXPECT(good.log().empty());
    warns.code();
    EXPECT(contains(warns.log(), "unit.cu:1:2: warning: look here") && warns.log().back() == 0);
    RTC_GIVES(HIPRTC_ERROR_COMPILATION, warns.compile({"-Werror"}));
    RTC_GIVES(HIPRTC_ERROR_COMPILATION, bad.compile());
    EXPECT(contains(bad.log(), "unit.cu:2:") && contains(bad.log(), "'missing'"));
    RTC_GIVES(HIPRTC_ERROR_COMPILATION, good.compile({"--no-such-option"}));
    EXPECT(contains(good.log(), "--no-such-option"));

    Source undefined("__device__ int absent(int); __device__ int unused() { return absent(1); }" + giving("CALL"));
    RTC_GIVES(HIPRTC_ERROR_COMPILATION, undefined.compile({"-DCALL=absent(2)"}));
    EXPECT(contains(undefined.log(), "undefined symbol: absent(int)"));
    EXPECT_EQ(Module(undefined.code({"-DCALL=2"})).run(), 2);

    Source inlines("__device__ int seven() { return 7; }" + giving("seven()"));
    EXPECT_EQ(Module(inlines.code({"-Rpass=inline"})).run(), 7);
    EXPECT(contains(inlines.log(), "inlined into 'run'"));
}

CASE(a_crash_of_the_compiler_is_an_error) {
    Source crash("#pragma clang __debug crash\n");
    RTC_GIVES(HIPRTC_ERROR_COMPILATION, crash.compile());
    EXPECT(contains(crash.log(), "the compiler process ended"));
    EXPECT_EQ(Module(Source(giving("11")).code()).run(), 11);
}

CASE(expressions_name_kernels_and_variables) {
    Source source(R"(
        template <int n, typename T> __global__ void fill(T* out) { *out = n; }
        namespace space { template <int n> __device__ int counter = n; }
        __device__ const int limit = 9;
        __managed__ int both = 4;
        static __global__ void overloaded(int* out) { *out = 1; }
        static __global__ void overloaded(float*) {})");
    const char *cast = "(void (*)(int*))overloaded", *name;
    for (const char* expression : {"fill<2 + 3, int>", "&space::counter<6>", "&limit", "&both", cast})
        RTC_OK(hiprtcAddNameExpression(source.program, expression));
    RTC_GIVES(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, hiprtcGetLoweredName(source.program, "&limit", &name));
    Module module(source.code({"-Wall", "-Werror", "-Wno-unused"}));
    EXPECT(source.symbol("fill<2+3,int>") == std::string("_Z4fillILi5EiEvPT0_"));
    EXPECT_EQ(module.run(source.symbol("fill<2 + 3, int>")), 5);
    EXPECT_EQ(module.run(source.symbol(cast)), 1);
    EXPECT_EQ(module.read(source.symbol("&space::counter<6>")), 6);
    EXPECT_EQ(module.read(source.symbol("&limit")), 9);
    EXPECT_EQ(module.read(source.symbol("&both")), 4);
    RTC_GIVES(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID, hiprtcGetLoweredName(source.program, "fill<1, int>", &name));
    RTC_GIVES(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, hiprtcAddNameExpression(source.program, "&limit"));

    for (const char* expression : {"nothing", "1 + 1"}) {
        Source other(giving("1"));
        RTC_OK(hiprtcAddNameExpression(other.program, expression));
        RTC_GIVES(HIPRTC_ERROR_COMPILATION, other.compile());
        EXPECT(contains(other.log(), expression));
    }
}

CASE(threads_compile_at_once) {
    std::vector<std::thread> threads;
    for (int index = 0; index < 6; ++index)
        threads.emplace_back([=] { EXPECT_EQ(Module(Source(giving(std::to_string(index) + "* 7")).code()).run(), index * 7); });
    for (auto& thread : threads) thread.join();
}

CASE(a_cached_source_starts_no_compiler) {
    auto run = [] { EXPECT_EQ(Module(Source(giving("77")).code()).run(), 77); };
    if (!fork()) run(), std::exit(0);
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
    run();
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

CASE(mistakes_leave_the_last_error_alone) {
    EXPECT(hipSetDevice(-5) == hipErrorInvalidDevice);
    int major = 0, minor = -1;
    RTC_OK(hiprtcVersion(&major, &minor));
    EXPECT(major == 9 && minor == 0);
    EXPECT(hiprtcGetErrorString(HIPRTC_ERROR_LINKING) == std::string("HIPRTC_ERROR_LINKING"));

    hiprtcProgram program;
    size_t size;
    RTC_GIVES(HIPRTC_ERROR_INVALID_INPUT, hiprtcCreateProgram(&program, nullptr, nullptr, 0, nullptr, nullptr));
    RTC_GIVES(HIPRTC_ERROR_INVALID_INPUT, hiprtcCreateProgram(&program, "", nullptr, 1, nullptr, nullptr));
    RTC_OK(hiprtcCreateProgram(&program, "", nullptr, 0, nullptr, nullptr));
    RTC_GIVES(HIPRTC_ERROR_INVALID_PROGRAM, hiprtcGetCodeSize(program, &size));
    RTC_GIVES(HIPRTC_ERROR_INVALID_INPUT, hiprtcCompileProgram(program, -1, nullptr));
    RTC_OK(hiprtcCompileProgram(program, 0, nullptr));
    RTC_GIVES(HIPRTC_ERROR_INVALID_PROGRAM, hiprtcGetBitcodeSize(program, &size));
    RTC_OK(hiprtcDestroyProgram(&program));
    RTC_GIVES(HIPRTC_ERROR_INVALID_PROGRAM, hiprtcDestroyProgram(&program));
    EXPECT(hipGetLastError() == hipErrorInvalidDevice);
}

CASE(the_precompiled_header_is_clangs) {
    const char* header;
    unsigned size;
    __hipGetPCH(&header, &size);
    EXPECT(size > 4 && std::string(header, 4) == "CPCH");
}

static const std::string caller = "extern __device__ int base; __device__ int twice(int);" + giving("twice(base)");
static const char* const function = "static __device__ int two = 2; __device__ int twice(int x) { return two * x; }";
static const char* const variable = "static __device__ int two; __device__ int base = __AMDGCN_WAVEFRONT_SIZE - 11;";

static std::string archive_of(std::vector<std::string> members) {
    std::string archive = "!<arch>\n";
    for (auto& member : members) {
        char header[80];
        std::snprintf(header, sizeof header, "%-48s%-10zu`\n", "part.bc/", member.size());
        archive += header + member + std::string(member.size() % 2, '\n');
    }
    return archive;
}

CASE(hiprtc_links_bitcode_bundles_and_files) {
    char log[200] = "?";
    hipJitOption options[] = {HIPRTC_JIT_ERROR_LOG_BUFFER, HIPRTC_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void*)sizeof log}, *code;
    size_t size;
    hiprtcLinkState link;
    RTC_OK(hiprtcLinkCreate(2, options, values, &link));
    auto add = [&](std::string input, hipJitInputType kind = HIPRTC_JIT_INPUT_LLVM_BITCODE) {
        return hiprtcLinkAddData(link, kind, input.data(), input.size(), "part", 0, nullptr, nullptr);
    };
    auto add_file = [&](const char* path) {
        return hiprtcLinkAddFile(link, HIPRTC_JIT_INPUT_LLVM_BITCODE, path, 0, nullptr, nullptr);
    };
    RTC_OK(add(Source(caller).bitcode()));
    RTC_OK(add(Source(variable).bitcode()));
    RTC_GIVES(HIPRTC_ERROR_LINKING, hiprtcLinkComplete(link, &code, &size));
    EXPECT(contains(log, "undefined symbol: twice(int)"));
    RTC_GIVES(HIPRTC_ERROR_INVALID_INPUT, add("x", HIPRTC_JIT_INPUT_PTX));
    RTC_GIVES(HIPRTC_ERROR_PROGRAM_CREATION_FAILURE, add_file("absent.bc"));
    RTC_OK(add_file(write_file("function.bc", Source(function).bitcode())));
    RTC_OK(hiprtcLinkComplete(link, &code, &size));
    EXPECT_EQ(Module(std::string((char*)code, size)).run(), 42);

    RTC_OK(add_file("function.bc"));
    RTC_GIVES(HIPRTC_ERROR_LINKING, hiprtcLinkComplete(link, &code, &size));
    EXPECT(contains(log, "multiply defined"));
    RTC_OK(hiprtcLinkDestroy(link));
    RTC_GIVES(HIPRTC_ERROR_INVALID_INPUT, hiprtcLinkDestroy(link));
}

CASE(the_runtime_links_archives_and_text) {
    hipLinkState_t link;
    void* code;
    size_t size;
    std::string archive = archive_of({Source(caller).bitcode(), Source(function).code({"-fgpu-rdc"})});
    const char* text = write_file("base.ll", "target triple = \"spirv64-amd-amdhsa\"\n@base = addrspace(1) global i32 8\n");
    auto add = [&](size_t length) {
        return hipLinkAddData(link, hipJitInputLLVMArchivesOfBundledBitcode, archive.data(), length, "", 0, nullptr, nullptr);
    };
    OK(hipLinkCreate(0, nullptr, nullptr, &link));
    GIVES(hipErrorInvalidImage, add(archive.size() - 10));
    OK(add(archive.size()));
    OK(hipLinkAddFile(link, hipJitInputLLVMBitcode, text, 0, nullptr, nullptr));
    OK(hipLinkComplete(link, &code, &size));
    EXPECT_EQ(Module(code).run(), 16);
    OK(hipLinkDestroy(link));
    GIVES(hipErrorInvalidHandle, hipLinkComplete(link, &code, &size));
}
