/* Programs from SPIR-V. The working directory holds the modules made from fixtures/spirv. */
#include "harness.h"

typedef struct {
    unsigned char bytes[1 << 16];
    size_t size;
} File;

static File *file(const char *name) {
    File *file = calloc(1, sizeof *file);
    FILE *stream = fopen(name, "rb");
    CHECK(stream);
    file->size = fread(file->bytes, 1, sizeof file->bytes - 1, stream);
    CHECK(feof(stream) && !fclose(stream));
    return file;
}

static cl_program il_program(const char *name) {
    File *il = file(name);
    return NEW(clCreateProgramWithIL, context, il->bytes, il->size);
}

/* Runs a kernel whose first argument is for the results, and releases it. */
static int *results(cl_kernel kernel, size_t items, const size_t *group) {
    int *values = malloc(1024 * sizeof(int));
    cl_mem out = ramp(2048, 1);
    ARG(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 1024 * sizeof(int), values, NO_EVENTS));
    OK(clReleaseKernel(kernel));
    return values;
}

#define SAME_INTS(values, ...) ({ \
    const int *got = (values), wanted[] = {__VA_ARGS__}; \
    for (size_t i = 0; i < LENGTH(wanted); i++) if (got[i] != wanted[i]) FAIL("result %zu is %d, not %d\n", i, got[i], wanted[i]); })

TEST(the_device_offers_spirv) {
    HOLDS(INFO_TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), "cl_khr_il_program");
    HOLDS(INFO_TEXT(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V_1.0 SPIR-V_1.1");
    EQUAL(7 * sizeof(cl_name_version), INFO_SIZE(clGetDeviceInfo, device, CL_DEVICE_ILS_WITH_VERSION));
    File *il = file("instructions.spv"), back;
    clCreateProgramWithILKHR_fn create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
    cl_program program = NEW(create, context, il->bytes, il->size);
    OK(clSetProgramSpecializationConstant(program, 2, 1, "\1"));
    OK(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof back.bytes, back.bytes, &back.size));
    CHECK(back.size == il->size && !memcmp(back.bytes, il->bytes, il->size));
    SAME_TEXT("", INFO_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE));
    SAME_TEXT("arithmetic;memory;constants", INFO_TEXT(clGetProgramInfo, build(program, ""), CL_PROGRAM_KERNEL_NAMES));
}

TEST(instructions_of_every_version_run) {
    cl_program program = build(il_program("instructions.spv"), "");
    cl_kernel kernel = NEW(clCreateKernel, program, "arithmetic");
    SAME_TEXT("out", INFO_TEXT(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME));
    const uint32_t a = 0xFFFF8502, b = 0x8002FF03;
    ARG(kernel, 1, a);
    ARG(kernel, 2, b);
    int *values = results(kernel, 1, NULL);
    SAME_INTS(values, 1, 1, (uint64_t)a * b >> 32, (int64_t)(int)a * (int)b >> 32, a * b,
              2 * 3 + 123 - 2 + 128, 2 * 3 - 123 * 255 - 2 - 128, -1);
    /* The float nearest to 1e20 leaves 3 when divided by 7. */
    SAME_INTS(values + 8, -3, 4, 128, 1, -123, 0x200, 6, 9);

    values = results(NEW(clCreateKernel, program, "memory"), 100, NULL);
    for (int id = 0; id < 100; id++) SAME_INTS(values + 8 * id, 1, 2 + id, -id, id == 0, id != 0, 32);
}

TEST(constants_are_specialized_at_each_build) {
    cl_program program = build(il_program("instructions.spv"), "");
    SAME_INTS(results(NEW(clCreateKernel, program, "constants"), 2, SIZES(2)), 6, 0, 5, 1);
    OK(clSetProgramSpecializationConstant(program, 1, 4, &(cl_int){4}));
    OK(clSetProgramSpecializationConstant(program, 2, 1, &(cl_uchar){7}));
    OK(clSetProgramSpecializationConstant(program, 3, 2, &(cl_short){-3}));
    OK(clSetProgramSpecializationConstant(program, 4, 8, &(cl_double){-1e9}));
    EQUAL(CL_INVALID_SPEC_ID, clSetProgramSpecializationConstant(program, 5, 4, &(cl_int){0}));
    EQUAL(CL_INVALID_VALUE, clSetProgramSpecializationConstant(program, 1, 8, &(cl_long){0}));
    EQUAL(CL_INVALID_VALUE, clSetProgramSpecializationConstant(program, 1, 4, NULL));
    EQUAL(CL_INVALID_PROGRAM, clSetProgramSpecializationConstant(program_of(""), 1, 4, &(cl_int){0}));

    size_t sizes[LENGTH(devices)];
    OK(clGetProgramInfo(build(program, ""), CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    const unsigned char *binaries[LENGTH(devices)] = {malloc(sizes[0])};
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    program = build(NEW(clCreateProgramWithBinary, context, 1, &device, sizes, binaries, NULL), "");
    cl_kernel kernel = NEW(clCreateKernel, program, "constants");
    size_t group[3];
    OK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group, NULL));
    EQUAL(4, group[0]);
    SAME_INTS(results(kernel, 4, group), 12, 1, -3, -1000000000);
}

TEST(groups_may_be_partial_unless_the_options_forbid_it) {
    cl_program program = build(il_program("instructions.spv"), "");
    EQUAL(2 + 9, results(NEW(clCreateKernel, program, "memory"), 10, SIZES(4))[8 * 9 + 1]);
    cl_kernel kernel = NEW(clCreateKernel, build(program, "-cl-uniform-work-group-size"), "memory");
    ARG(kernel, 0, ramp(80, 0));
    EQUAL(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(10), SIZES(4), NO_EVENTS));
}

TEST(builtins_do_what_they_do_in_source) {
    cl_program programs[] = {il_program("builtins.spv"), program_of((char *)file("builtins.cl")->bytes)};
    unsigned char texels[2][3][4];
    for (size_t i = 0; i < sizeof texels; i++) ((unsigned char *)texels)[i] = 10 * i + 11;
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 3, .image_height = 2};
    cl_mem image = NEW(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, texels);
    int *mixed[2];
    for (int i = 0; i < 2; i++) {
        cl_kernel kernel = NEW(clCreateKernel, build(programs[i], "-cl-std=CL3.0"), "mixed");
        ARG(kernel, 1, ramp(128, 1));
        OK(clSetKernelArg(kernel, 2, 64 * sizeof(int), NULL));
        ARG(kernel, 3, ((struct { char tag; float scale; }){-7, 0.75f}));
        mixed[i] = results(kernel, 128, SIZES(64));

        kernel = NEW(clCreateKernel, programs[i], "sampled");
        ARG(kernel, 1, image);
        ARG(kernel, 2, NEW(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
        SAME_INTS(results(kernel, 4, NULL), 144, 161, 184, 201, 224, 241, 3, 241);
        results(NEW(clCreateKernel, programs[i], "talk"), 1, NULL);
    }
    EQUAL(63 - 40 - 7, mixed[0][0]);
    for (int i = 0; i < 1024; i++) EQUAL(mixed[1][i], mixed[0][i]);
}

TEST(spirv_links_with_source) {
    cl_program parts[] = {il_program("part.spv"), program_of("int twice_the_seed(void); int seed(void) { return 21; }"
                                                             "kernel void k(global int *out) { *out = twice_the_seed(); }")};
    EQUAL(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(parts[0], 0, NULL, "", NULL, NULL));
    HOLDS(log_of(parts[0]), "undefined symbol: seed");
    for (int i = 0; i < 2; i++) OK(clCompileProgram(parts[i], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    EQUAL(42, result_of(NEW(clLinkProgram, context, 0, NULL, "", 2, parts, NULL, NULL)));
}

static char cause[512];

static void CL_CALLBACK note_cause(const char *text, const void *data, size_t size, void *user) {
    snprintf(cause, sizeof cause, "%s", text);
}

TEST(what_is_no_whole_module_is_refused_with_a_cause) {
    cl_context told = NEW(clCreateContext, NULL, 1, &device, note_cause, NULL);
    File *il = file("instructions.spv"), *text = file("builtins.cl");
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, told, NULL, 4);
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, told, text->bytes, text->size);
    HOLDS(cause, "not a binary SPIR-V module");
    for (size_t size = 0; size < il->size; size += size < 64 ? 1 : 4) {
        /* A cut between the memory model and the first entry point leaves an empty module. */
        if (!memcmp(il->bytes + size, "\17\0", 2) && !memcmp(il->bytes + size - 12, "\16\0\3\0", 4)) continue;
        REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, told, il->bytes, size);
    }
    HOLDS(cause, "ends inside a function");
    il->bytes[5] = 7;
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, told, il->bytes, il->size);
    HOLDS(cause, "SPIR-V 1.7");
    File *narrow = file("narrow.spv");
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, told, narrow->bytes, narrow->size);
    HOLDS(cause, "64-bit");
}

TEST(damaged_operands_fail_the_build_and_nothing_else) {
    int failures = 0;
    for (size_t word = 200; word < 700; word += 23) {
        File *il = file("instructions.spv");
        CHECK(4 * word < il->size);
        il->bytes[4 * word] ^= 0x21;
        cl_program program = clCreateProgramWithIL(context, il->bytes, il->size, &error);
        if (program) error = clBuildProgram(program, 0, NULL, "", NULL, NULL);
        CHECK(error == CL_SUCCESS || error == (program ? CL_BUILD_PROGRAM_FAILURE : CL_INVALID_VALUE));
        if (error == CL_BUILD_PROGRAM_FAILURE) HOLDS(log_of(program), "error: "), failures++;
    }
    CHECK(failures > 0);
    build(il_program("instructions.spv"), "");
}
