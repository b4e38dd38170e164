/* Building, compiling, linking and program binaries. */
#include "harness.h"
#include <sys/stat.h>

static const char *const ANSWER = "kernel void k(global int *out) { *out = VALUE; }";

#define BUILD_INFO(type, program, name) INFO(type, clGetProgramBuildInfo, program, device, name)

static cl_program compiled(const char *source) {
    cl_program program = program_of(source);
    OK(clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    return program;
}

static unsigned char *binary_of(cl_program program, size_t *size) {
    size_t sizes[LENGTH(devices)];
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    unsigned char *binaries[LENGTH(devices)] = {malloc(*size = sizes[0])};
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    return binaries[0];
}

static cl_program reloaded(cl_program program) {
    size_t size;
    const unsigned char *binary = binary_of(program, &size);
    return NEW(clCreateProgramWithBinary, context, 1, &device, &size, &binary, NULL);
}

static void CL_CALLBACK note_status(cl_program program, void *status) {
    *(atomic_int *)status = BUILD_INFO(cl_build_status, program, CL_PROGRAM_BUILD_STATUS);
}

TEST(a_program_describes_itself_before_and_after_a_build) {
    const char *parts[] = {"kernel void k(global int *out) { *out = 3; }ignored", " kernel void other() {}"};
    cl_program program = NEW(clCreateProgramWithSource, context, 2, parts, SIZES(strlen(parts[0]) - 7, 0));
    HOLDS(INFO_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "3; } kernel void other");
    EQUAL(CL_BUILD_NONE, BUILD_INFO(cl_build_status, program, CL_PROGRAM_BUILD_STATUS));
    EQUAL(CL_INVALID_PROGRAM_EXECUTABLE, clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, NULL, NULL));
    REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");

    atomic_int seen = CL_BUILD_NONE;
    OK(clBuildProgram(program, 1, &device, " -w", note_status, &seen));
    EVENTUALLY(seen != CL_BUILD_NONE);
    EQUAL(CL_BUILD_SUCCESS, seen);
    SAME_TEXT(" -w", INFO_TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS));
    EQUAL(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, BUILD_INFO(cl_uint, program, CL_PROGRAM_BINARY_TYPE));
    EQUAL(2, INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS));
    SAME_TEXT("k;other", INFO_TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES));
    EQUAL(3, result_of(program));
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithSource, context, 1, (const char *[]){NULL}, NULL);
}

TEST(a_compile_error_gives_the_log_of_clang) {
    cl_program program = program_of("kernel void k(global int *out) {\n  *out = VALUE;\n}");
    atomic_int seen = CL_BUILD_NONE;
    EQUAL(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, NULL, note_status, &seen));
    EQUAL(CL_BUILD_ERROR, seen);
    HOLDS(log_of(program), ":2:10: error: use of undeclared identifier 'VALUE'");
    EQUAL(CL_COMPILE_PROGRAM_FAILURE, clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    EQUAL(4, result_of(build(program, "-DVALUE=4")));
    SAME_TEXT("", log_of(program));
}

TEST(an_undefined_function_fails_the_build_by_name) {
    cl_program program = program_of("int absent(void); kernel void k(global int *out) { *out = absent(); }");
    EQUAL(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, "", NULL, NULL));
    HOLDS(log_of(program), "absent");
}

TEST(warnings_follow_the_options) {
    cl_program program = program_of("#warning careful\nkernel void k() {}");
    HOLDS(log_of(build(program, "")), "careful");
    SAME_TEXT("", log_of(build(program, "-w")));
    EQUAL(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
    EQUAL(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL));
    HOLDS(log_of(program), "-no-such-option");
    EQUAL(CL_INVALID_COMPILER_OPTIONS, clCompileProgram(program, 0, NULL, "-D", 0, NULL, NULL, NULL, NULL));
}

TEST(options_reach_the_compiler) {
    cl_program program = program_of(ANSWER);
    EQUAL(5, result_of(build(program, "-D VALUE=\"2 + 3\"")));
    EQUAL('a', result_of(build(program, "-DVALUE='a'")));
    EQUAL(300, result_of(build(program, "-DVALUE=__OPENCL_VERSION__")));
    EQUAL(120, result_of(build(program, "-DVALUE=__OPENCL_C_VERSION__")));
    EQUAL(110, result_of(build(program, "-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL1.1")));
    EQUAL(300, result_of(build(program, "-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL3.0")));
    EQUAL(1, result_of(build(program, "-DVALUE=__FAST_RELAXED_MATH__ -cl-fast-relaxed-math -cl-mad-enable")));
    EQUAL(4, result_of(build(program, "-DVALUE=sizeof(1.0) -cl-single-precision-constant -cl-opt-disable")));
    EQUAL(200, result_of(build(program, "-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL2.0")));
    EQUAL(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program, 0, NULL, "-DVALUE=1 -cl-std=CL2.1", NULL, NULL));
    HOLDS(log_of(program), "CL2.1");
}

TEST(untidy_headers_are_found_in_folders_with_spaces) {
    const char *text = "\xEF\xBB\xBF/* na\xEFve */\r\n#define VALUE \\\r\n 6\r\n";
    CHECK(!mkdir("my  h\xC3\xA9" "aders", 0700));
    FILE *header = fopen("my  h\xC3\xA9" "aders/the value.h", "w");
    CHECK(fputs(text, header) >= 0 && !fclose(header));
    cl_program program = program_of("#include \"the value.h\"\nkernel void k(global int *out) { *out = VALUE; }");
    const char *options[] = {"-Werror -I \"my  h\xC3\xA9" "aders\"", "-I'my  h\xC3\xA9" "aders'", "-I ./my\\ \\ h\xC3\xA9" "aders"};
    for (size_t i = 0; i < LENGTH(options); i++) EQUAL(6, result_of(build(program, options[i])));
    OK(clCompileProgram(program, 0, NULL, "-Werror", 1, (cl_program[]){program_of(text)}, (const char *[]){"the value.h"}, NULL, NULL));
    EQUAL(6, result_of(NEW(clLinkProgram, context, 0, NULL, "", 1, &program, NULL, NULL)));
}

TEST(a_build_knows_the_size_of_its_variables) {
    cl_program program = program_of("global int table[100]; constant int fixed = 1;"
                                    "kernel void k(global int *out) { static global long calls; *out = table[calls++] + fixed; }");
    EQUAL(0, BUILD_INFO(size_t, program, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE));
    EQUAL(408, BUILD_INFO(size_t, build(program, "-cl-std=CL2.0"), CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE));
}

TEST(the_compiler_defines_exactly_what_all_devices_advertise) {
    static char source[32768];
    char *end = source;
    for (int features = 0; features < 2; features++) {
        cl_name_version names[128];
        size_t size;
        OK(features ? clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, sizeof names, names, &size)
                    : clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, sizeof names, names, &size));
        for (size_t i = 0; i < size / sizeof *names; i++)
            end += sprintf(end, "#ifndef %1$s\n#error %1$s is missing\n#endif\n", names[i].name);
    }
    const char *absent[] = {"cl_intel_subgroups", "cl_intel_device_side_avc_motion_estimation", "cl_khr_gl_msaa_sharing"};
    for (size_t i = 0; i < LENGTH(absent); i++) end += sprintf(end, "#ifdef %1$s\n#error %1$s is defined\n#endif\n", absent[i]);
    strcpy(end, ANSWER);
    EQUAL(1, result_of(build(program_of(source), "-cl-std=CL3.0 -DVALUE=cl_khr_fp64")));
}

TEST(untidy_source_builds) {
    const char *source = "\xEF\xBB\xBF// caf\xE9\r\n#define VALUE \\\r\n 8\r\nkernel void k(global int *out) { *out = VALUE; }\r\n";
    EQUAL(8, result_of(build(program_of(source), "-Werror")));
    /* Applications often count the terminator in the length. */
    cl_program program = NEW(clCreateProgramWithSource, context, 1, &source, SIZES(strlen(source) + 1));
    EQUAL(8, result_of(build(program, "-Werror")));
    program = NEW(clCreateProgramWithSource, context, 2, (const char *[]){"\xEF\xBB\xBF// one file\r\n", source}, NULL);
    EQUAL(8, result_of(build(program, "-Werror")));
}

TEST(a_program_with_kernels_cannot_be_rebuilt) {
    cl_program program = build(program_of(ANSWER), "-DVALUE=1");
    cl_kernel kernel = NEW(clCreateKernel, program, "k");
    EQUAL(CL_INVALID_OPERATION, clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL));
    OK(clReleaseKernel(kernel));
    EQUAL(2, result_of(build(program, "-DVALUE=2")));
    OK(clUnloadCompiler());
    OK(clUnloadPlatformCompiler(platform));
    EQUAL(3, result_of(build(program, "-DVALUE=3")));
}

TEST(objects_and_libraries_link) {
    cl_program user = program_of("#include \"lib/api.h\"\nkernel void k(global int *out) { *out = twice(SEED); }");
    cl_program headers[] = {program_of("int twice(int);\n#include \"seed.h\"\n"), program_of("#define SEED 21\n")};
    OK(clCompileProgram(user, 0, NULL, "", 2, headers, (const char *[]){"lib/api.h", "seed.h"}, NULL, NULL));
    EQUAL(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, BUILD_INFO(cl_uint, user, CL_PROGRAM_BINARY_TYPE));
    REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, user, "k");

    cl_program object = compiled("int twice(int n) { return 2 * n; }");
    cl_program library = NEW(clLinkProgram, context, 0, NULL, "-create-library", 1, &object, NULL, NULL);
    EQUAL(CL_PROGRAM_BINARY_TYPE_LIBRARY, BUILD_INFO(cl_uint, library, CL_PROGRAM_BINARY_TYPE));
    cl_program whole = NEW(clLinkProgram, context, 0, NULL, NULL, 2, (cl_program[]){user, library}, NULL, NULL);
    EQUAL(42, result_of(whole));
    cl_program stored[] = {reloaded(user), reloaded(library)};
    EQUAL(42, result_of(NEW(clLinkProgram, context, 1, &device, "", 2, stored, NULL, NULL)));

    cl_program failed = clLinkProgram(context, 0, NULL, "", 1, &user, NULL, NULL, &error);
    EQUAL(CL_LINK_PROGRAM_FAILURE, error);
    HOLDS(log_of(failed), "twice");
    failed = clLinkProgram(context, 0, NULL, "", 3, (cl_program[]){user, object, library}, NULL, NULL, &error);
    EQUAL(CL_LINK_PROGRAM_FAILURE, error);
    HOLDS(log_of(failed), "twice");
    REFUSED(CL_INVALID_LINKER_OPTIONS, clLinkProgram, context, 0, NULL, "-DA", 1, &user, NULL, NULL);
    REFUSED(CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL, "", 2, (cl_program[]){user, headers[0]}, NULL, NULL);
    EQUAL(CL_INVALID_OPERATION, clBuildProgram(whole, 0, NULL, "", NULL, NULL));
    EQUAL(CL_INVALID_OPERATION, clCompileProgram(stored[0], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
}

TEST(a_binary_builds_again) {
    cl_program program = reloaded(build(program_of(ANSWER), "-DVALUE=9"));
    EQUAL(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, BUILD_INFO(cl_uint, program, CL_PROGRAM_BINARY_TYPE));
    SAME_TEXT("", INFO_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE));
    EQUAL(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL));
    EQUAL(9, result_of(build(program, "-DVALUE=10")));
    EQUAL(9, result_of(reloaded(program)));
}

TEST(a_damaged_or_foreign_binary_is_refused) {
    size_t size;
    unsigned char *good = binary_of(build(program_of(ANSWER), "-DVALUE=9"), &size);
    unsigned char *flipped = memcpy(malloc(size), good, size);
    flipped[size / 2] ^= 1;
    unsigned char *later = memcpy(malloc(size), good, size);
    later[8]++;
    const unsigned char *bare_bitcode = good + 48;
    const unsigned char *binaries[] = {good, good, flipped, later, bare_bitcode, (const unsigned char *)"\177ELF"};
    const size_t sizes[] = {size - 1, 12, size, size, size - 48, 4};
    cl_int status;
    for (size_t i = 0; i < LENGTH(binaries); i++) {
        REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &sizes[i], &binaries[i], &status);
        EQUAL(CL_INVALID_BINARY, status);
    }
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, &device, SIZES(0), binaries, &status);
    EQUAL(CL_INVALID_VALUE, status);
}

TEST(a_binary_of_format_1_still_runs) {
    static unsigned char bytes[1 << 16];
    FILE *file = fopen(getenv("BINARY_V1"), "rb");
    CHECK(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    cl_program program = NEW(clCreateProgramWithBinary, context, 1, &device, &size, (const unsigned char *[]){bytes}, NULL);
    EQUAL(42, result_of(build(program, "")));
}
