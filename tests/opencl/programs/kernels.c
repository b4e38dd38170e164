/* Kernel objects, their arguments and launches. */
#include "harness.h"

#define GROUP_INFO(type, kernel, name) INFO(type, clGetKernelWorkGroupInfo, kernel, device, name)
#define ARG_INFO(kernel, index, name) INFO(cl_uint, clGetKernelArgInfo, kernel, index, name)

TEST(every_kind_of_argument_arrives) {
    typedef struct { cl_char c; cl_long l; cl_short s; } Mixed;
    cl_kernel kernel = kernel_of(
        "typedef struct { char c; long l; short s; } Mixed;\n"
        "kernel void k(global int *out, char c, float3 v, Mixed m, double d, constant int *table,\n"
        "              local char *bytes, local long16 *wide, global int *null, ushort16 many) {\n"
        "    bytes[2] = 7; wide[1] = 8; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[0] = c; out[1] = v.z; out[2] = m.l >> 32; out[3] = m.c + m.s; out[4] = d; out[5] = table[2];\n"
        "    out[6] = null == 0; out[7] = bytes[2]; out[8] = wide[1].s3; out[9] = many.sf;\n"
        "}", "");
    cl_mem out = ramp(10, 0);
    ARG(kernel, 0, out);
    ARG(kernel, 1, (cl_char)-1);
    ARG(kernel, 2, ((cl_float3){{0, 1, 2}}));
    ARG(kernel, 3, ((Mixed){1, 3L << 32, 3}));
    ARG(kernel, 4, 5.0);
    ARG(kernel, 5, ramp(4, 3));
    OK(clSetKernelArg(kernel, 6, 3, NULL));
    OK(clSetKernelArg(kernel, 7, 256, NULL));
    OK(clSetKernelArg(kernel, 8, sizeof(cl_mem), NULL));
    EQUAL(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
    ARG(kernel, 9, ((cl_ushort16){.s[15] = 9}));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    const int expected[] = {-1, 2, 3, 4, 5, 6, 1, 7, 8, 9};
    for (size_t i = 0; i < LENGTH(expected); i++) EQUAL(expected[i], int_at(queue, out, i));
    CHECK(GROUP_INFO(cl_ulong, kernel, CL_KERNEL_LOCAL_MEM_SIZE) >= 259);

    EQUAL(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 10, 4, &error));
    EQUAL(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 4, &error));
    EQUAL(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, 4, &out));
    EQUAL(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 6, 0, NULL));
    EQUAL(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, 1, NULL));
    EQUAL(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 6, 4, &error));
    EQUAL(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof queue, &queue));
    OK(clSetKernelArg(kernel, 6, SIZE_MAX, NULL));
    EQUAL(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, kernel, NO_EVENTS));
}

TEST(a_launch_keeps_the_arguments_it_was_given) {
    cl_kernel kernel = kernel_of("kernel void k(global int *out, global int *in, int i) { out[i] = in[i]; }", "");
    cl_event gate = NEW(clCreateUserEvent, context);
    cl_mem out = ramp(4, 0), in = ramp(4, 10);
    ARG(kernel, 0, out);
    ARG(kernel, 1, in);
    ARG(kernel, 2, 1);
    cl_kernel clone = NEW(clCloneKernel, kernel);
    ARG(kernel, 2, 2);
    OK(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    ARG(kernel, 2, 3);
    OK(clEnqueueTask(queue, clone, NO_EVENTS));
    OK(clReleaseKernel(clone));
    OK(clReleaseMemObject(in));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (int i = 0; i < 4; i++) EQUAL(i < 3 ? 10 * i : 0, int_at(queue, out, i));

    cl_mem gone = ramp(4, 0);
    ARG(kernel, 1, gone);
    OK(clReleaseMemObject(gone));
    EQUAL(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
}

TEST(options_must_ask_for_information_on_arguments) {
    const char *options[] = {NULL, "-w -cl-kernel-arg-info", "-w"};
    for (int i = 0; i < 3; i++) {
        cl_kernel kernel = NEW(clCreateKernel, build(program_of("kernel void k(int a) {}"), options[i]), "k");
        char name[2];
        EQUAL(i < 2 ? CL_SUCCESS : CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
              clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    }
}

TEST(a_kernel_describes_itself) {
    cl_program program = build(program_of(
        "__attribute__((reqd_work_group_size(4, 2, 1)))\n"
        "kernel void k(global const float4 *restrict a, local volatile int *b, constant char *c, uint d) {\n"
        "    local int tile[100]; tile[d] = a->x; barrier(CLK_LOCAL_MEM_FENCE); *b = tile[*c]; }\n"
        "kernel void plain() {}"), "-cl-kernel-arg-info");
    cl_kernel kernels[2];
    cl_uint count;
    EQUAL(CL_INVALID_VALUE, clCreateKernelsInProgram(program, 1, kernels, NULL));
    OK(clCreateKernelsInProgram(program, 2, kernels, &count));
    EQUAL(2, count);
    REFUSED(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "absent");
    cl_kernel kernel = kernels[0];
    SAME_TEXT("k", INFO_TEXT(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
    SAME_TEXT("reqd_work_group_size(4,2,1)", INFO_TEXT(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES));
    EQUAL(4, INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
    CHECK(INFO(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM) == program);

    const struct { const char *name, *type; cl_uint space; cl_ulong qualifiers; } params[] = {
        {"a", "float4*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
        {"b", "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_VOLATILE},
        {"c", "char*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST},
        {"d", "uint", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE},
    };
    for (cl_uint i = 0; i < LENGTH(params); i++) {
        SAME_TEXT(params[i].name, INFO_TEXT(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME));
        SAME_TEXT(params[i].type, INFO_TEXT(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME));
        EQUAL(params[i].space, ARG_INFO(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
        EQUAL(CL_KERNEL_ARG_ACCESS_NONE, ARG_INFO(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER));
        EQUAL(params[i].qualifiers, INFO(cl_ulong, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER));
    }
    EQUAL(CL_INVALID_ARG_INDEX, clGetKernelArgInfo(kernel, 4, CL_KERNEL_ARG_NAME, 0, NULL, NULL));

    size_t required[3];
    OK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL));
    CHECK(!memcmp(required, SIZES(4, 2, 1), sizeof required));
    CHECK(GROUP_INFO(cl_ulong, kernel, CL_KERNEL_LOCAL_MEM_SIZE) >= 400);
    EQUAL(0, GROUP_INFO(cl_ulong, kernels[1], CL_KERNEL_LOCAL_MEM_SIZE));
    size_t largest = GROUP_INFO(size_t, kernels[1], CL_KERNEL_WORK_GROUP_SIZE);
    OK(clEnqueueNDRangeKernel(queue, kernels[1], 1, NULL, &largest, &largest, NO_EVENTS));
    OK(clFinish(queue));
}

TEST(every_work_item_runs_once_whatever_the_range) {
    cl_kernel kernel = kernel_of(
        "kernel void k(global int *out) {\n"
        "    size_t at = 0;\n"
        "    for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);\n"
        "    out[at] += 1 + at + get_work_dim() + get_global_offset(0);\n"
        "}", "");
    const struct { cl_uint dimensions; size_t global[3], local[3]; } ranges[] = {
        {1, {1, 1, 1}}, {1, {10007, 1, 1}}, {1, {4096, 1, 1}}, {1, {1000, 1, 1}, {125}},
        {2, {100, 75, 1}}, {2, {3, 2048, 1}}, {2, {64, 6, 1}, {16, 3}}, {3, {7, 11, 13}}, {3, {8, 8, 8}, {2, 4, 8}},
    };
    static int result[10008];
    for (size_t i = 0; i < 2 * LENGTH(ranges); i++) {
        __auto_type range = &ranges[i / 2];
        size_t items = range->global[0] * range->global[1] * range->global[2];
        const size_t *offset = i % 2 ? SIZES(5, 1ul << 40, 7) : NULL;
        cl_mem out = ramp(items + 1, 0);
        ARG(kernel, 0, out);
        OK(clEnqueueNDRangeKernel(queue, kernel, range->dimensions, offset, range->global,
                                  range->local[0] ? range->local : NULL, NO_EVENTS));
        OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, (items + 1) * sizeof(int), result, NO_EVENTS));
        for (size_t at = 0; at < items; at++) EQUAL(1 + at + range->dimensions + (offset ? 5 : 0), result[at]);
        EQUAL(0, result[items]);
    }
}

TEST(the_suggested_group_size_is_the_one_a_launch_gets) {
    clGetKernelSuggestedLocalWorkSizeKHR_fn suggest =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
    cl_kernel kernel = kernel_of(
        "kernel void k(global int *out) { if (get_global_id(0) == 0 && get_global_id(1) < 2) \n"
        "    out[get_global_id(1)] = get_local_size(get_global_id(1)); }", "");
    cl_mem out = ramp(2, 0);
    size_t local[2];
    ARG(kernel, 0, out);
    OK(suggest(queue, kernel, 2, NULL, SIZES(960, 50), local));
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, SIZES(960, 50), NULL, NO_EVENTS));
    for (int d = 0; d < 2; d++) EQUAL(local[d], int_at(queue, out, d));
    EQUAL(0, local[0] % 32);
}

TEST(bad_ranges_are_refused) {
    cl_kernel kernel = kernel_of("kernel void k() {}", "");
    size_t largest = INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
#define LAUNCH(...) clEnqueueNDRangeKernel(queue, kernel, __VA_ARGS__, NO_EVENTS)
    EQUAL(CL_INVALID_WORK_DIMENSION, LAUNCH(0, NULL, SIZES(1), NULL));
    EQUAL(CL_INVALID_WORK_DIMENSION, LAUNCH(4, NULL, SIZES(1, 1, 1, 1), NULL));
    EQUAL(CL_INVALID_GLOBAL_OFFSET, LAUNCH(1, SIZES(SIZE_MAX), SIZES(2), NULL));
    EQUAL(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(1, NULL, SIZES(10), SIZES(3)));
    EQUAL(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(1, NULL, SIZES(10), SIZES(0)));
    EQUAL(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(2, NULL, SIZES(largest, 2), SIZES(largest, 2)));
    EQUAL(CL_INVALID_WORK_ITEM_SIZE, LAUNCH(1, NULL, SIZES(2 * largest), SIZES(2 * largest)));
    EQUAL(CL_INVALID_GLOBAL_WORK_SIZE, LAUNCH(1, NULL, SIZES(1ul << 60), SIZES(1)));
    kernel = kernel_of("__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k() {}", "");
    EQUAL(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(1, NULL, SIZES(8), SIZES(8)));
    EQUAL(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(1, NULL, SIZES(6), NULL));
    OK(LAUNCH(1, NULL, SIZES(8), NULL));
    OK(clFinish(queue));
}

TEST(an_empty_range_runs_nothing_and_completes) {
    cl_kernel kernel = kernel_of("kernel void k(global int *out) { *out = 1; }", "");
    cl_mem out = ramp(1, 0);
    cl_event done;
    ARG(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, SIZES(4, 0), NULL, 0, NULL, &done));
    OK(clWaitForEvents(1, &done));
    EQUAL(CL_COMMAND_NDRANGE_KERNEL, INFO(cl_command_type, clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
    EQUAL(0, int_at(queue, out, 0));
}

TEST(the_advertised_extensions_work_together) {
    cl_kernel kernel = kernel_of(
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
        "kernel void k(global long *out) {\n"
        "    local int sum;\n"
        "    if (get_local_id(0) == 0) sum = 0;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    atomic_add(&sum, get_global_id(0));\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    if (get_local_id(0) == 0) atom_add(&out[0], (long)sum << 32);\n"
        "    atom_max(&out[1], (long)(get_global_id(0) * 1e13 + 1.0));\n"
        "}", "");
    cl_mem out = ramp(4, 0);
    cl_long result[2];
    ARG(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(512), SIZES(64), NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, result, NO_EVENTS));
    EQUAL(511L * 256 << 32, result[0]);
    EQUAL(5110000000000001, result[1]);
}

static size_t sub_group_info(cl_kernel kernel, cl_kernel_sub_group_info name, size_t count, const size_t *input) {
    return INFO(size_t, clGetKernelSubGroupInfo, kernel, device, name, count * sizeof *input, input);
}

TEST(sub_group_queries_agree_with_the_kernel) {
    cl_kernel kernel = kernel_of(
        "kernel void k(global atomic_int *out) {\n"
        "    int size = sub_group_reduce_add(1), last = sub_group_shuffle(get_sub_group_local_id(), size - 1);\n"
        "    if (sub_group_elect()) atomic_fetch_add(&out[0], 1);\n"
        "    atomic_fetch_max_explicit(&out[1], last + 1, memory_order_acq_rel, memory_scope_device);\n"
        "}", "-cl-std=CL3.0");
    const size_t groups[][2] = {{5, 1}, {10, 7}, {64, 2}};
    for (size_t i = 0; i < LENGTH(groups); i++) {
        cl_mem out = ramp(2, 0);
        ARG(kernel, 0, out);
        OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, groups[i], groups[i], NO_EVENTS));
        EQUAL(int_at(queue, out, 0), sub_group_info(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 2, groups[i]));
        EQUAL(int_at(queue, out, 1), sub_group_info(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 2, groups[i]));
    }
    size_t most = sub_group_info(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL);
    size_t items = sub_group_info(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, &most);
    EQUAL(most, sub_group_info(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 1, &items));
    EQUAL(0, sub_group_info(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, SIZES(most + 1)));
    EQUAL(CL_INVALID_VALUE, clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0, NULL, 0, NULL, NULL));
}

static char reported[256];
static void CL_CALLBACK note_error(const char *text, const void *data, size_t size, void *unused) {
    snprintf(reported, sizeof reported, "%s", text);
}

TEST(the_context_callback_is_told_why_a_launch_failed) {
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    context = NEW(clCreateContext, NULL, 1, &device, note_error, NULL);
    queue = NEW(clCreateCommandQueue, context, device, 0);
    cl_kernel kernel = kernel_of("kernel void k(local int *tile) {}", "");
    OK(clSetKernelArg(kernel, 0, 1 << 30, NULL));
    EQUAL(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, kernel, NO_EVENTS));
    HOLDS(reported, "local memory");
}

/* The runner checks the output. */
TEST(printf_has_printed_when_the_kernel_completes) {
    cl_kernel kernel = kernel_of(
        "kernel void k() { if (get_global_id(0) == 2) printf(\"%d %s %.2f %v2hld\\n\", -3, \"text\", 1.5f, (int2)(4, 5)); }", "");
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(4), NULL, NO_EVENTS));
    OK(clFinish(queue));
    puts("after the kernel");
    fflush(stdout);
}
