/* Generic pointers, program variables, and work-items that work together. The kernels are in the
 * folder that KERNELS names. */
#include "harness.h"
#include <math.h>

static cl_program program_in(const char *file, const char *more) {
    char source[64], options[4096];
    snprintf(source, sizeof source, "#include <%s>", file);
    snprintf(options, sizeof options, "-cl-std=CL3.0 -I \"%s\" %s", getenv("KERNELS"), more);
    return build(program_of(source), options);
}

/* Runs a kernel that checks itself, in two groups and a smaller third. */
static void check_itself(cl_kernel kernel) {
    enum { GROUP = 100, ITEMS = 2 * GROUP + 33 };
    int verdicts[ITEMS];
    cl_mem buffer = ramp(ITEMS, 0);
    ARG(kernel, 0, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(ITEMS), SIZES(GROUP), NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof verdicts, verdicts, NO_EVENTS));
    for (int i = 0; i < ITEMS; i++)
        if (verdicts[i] != 1)
            FAIL("%s fails at line %d in item %d\n", INFO_TEXT(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
                 -verdicts[i], i);
}

static void for_each_kernel(const char *file, void (*run)(cl_kernel)) {
    cl_kernel kernels[8];
    cl_uint count;
    OK(clCreateKernelsInProgram(program_in(file, ""), LENGTH(kernels), kernels, &count));
    CHECK(count > 0);
    for (cl_uint i = 0; i < count; i++) run(kernels[i]);
}

static void check_with_pointers(cl_kernel kernel) {
    OK(clSetKernelArg(kernel, 1, 400, NULL));
    OK(clSetKernelArg(kernel, 2, 16, (int[]){0, 1, 2, 3}));
    check_itself(kernel);
}

TEST(generic_pointers_know_where_they_lead) { for_each_kernel("spaces.cl", check_with_pointers); }

TEST(sub_groups_make_progress_independently) {
    CHECK(INFO(cl_bool, clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS));
    CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSubGroupInfoKHR"));
    for_each_kernel("progress.cl", check_itself);
}

TEST(variables_live_as_long_as_a_build) {
    const char *source = "int count = 10, *global pointer = &count;\n"
                         "char largest[CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE];\n"
                         "kernel void k(global int *out) {\n"
                         "    static int calls;\n"
                         "    *out = 100 * ++*pointer + 10 * ++calls + ++largest[sizeof largest - 1 - *out];\n"
                         "}\n";
    cl_program first = build(program_of(source), "-cl-std=CL2.0");
    cl_program second = build(program_of(source), "-cl-std=CL2.0");
    EQUAL(1111, result_of(first));
    EQUAL(1222, result_of(first));
    EQUAL(1111, result_of(second));
    EQUAL(1111, result_of(build(first, "-cl-std=CL2.0")));
    EQUAL(INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE) + 16,
          INFO(size_t, clGetProgramBuildInfo, first, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE));
}

/* Groups are 32 wide and as tall as the device allows, so those at the edges are partial. */
enum { WIDTH = 65, HEIGHT = 63, RESULTS = 12 };

static void check_group(const double *in, double (*out)[RESULTS], const int *items, int count, double least,
                        double greatest) {
    double folds[3] = {0, greatest, least};
    int has_100 = 0;
    for (int i = 0; i < count; i++) {
        double v = in[items[i]], next[3] = {folds[0] + v, fmin(folds[1], v), fmax(folds[2], v)};
        for (int f = 0; f < 3; f++) CHECK(out[items[i]][3 * f + 1] == next[f] && out[items[i]][3 * f + 2] == folds[f]);
        memcpy(folds, next, sizeof next);
        has_100 |= items[i] == 100;
    }
    for (int i = 0; i < count; i++) {
        const double *got = out[items[i]];
        for (int f = 0; f < 3; f++) CHECK(got[3 * f] == folds[f]);
        CHECK(got[9] == in[items[count - 1]] && got[10] == has_100 && got[11] == !has_100);
    }
}

TEST(collectives_in_whole_and_partial_groups) {
    /* Every sum is exact in its type. Both halves of a 64-bit value matter. */
    static const struct { const char *option; double least, greatest, scale, offset; } types[] = {
        {"-DT=int", INT32_MIN, INT32_MAX, 1, -400},
        {"-DT=ulong", 0, UINT64_MAX, 0x100000001, 1},
        {"-DT=double", -INFINITY, INFINITY, 0.125, -400},
        {"-DT=half", -INFINITY, INFINITY, 0, 0},
    };
    static double in[WIDTH * HEIGHT], out[WIDTH * HEIGHT][RESULTS];
    for (size_t t = 0; t < LENGTH(types); t++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            in[i] = types[t].scale ? (i * 577 % 1009 + types[t].offset) * types[t].scale : i * 577 % 1009 % 5 - 2;
        cl_kernel kernel = NEW(clCreateKernel, program_in("collectives.cl", types[t].option), "k");
        cl_mem results = NEW(clCreateBuffer, context, 0, sizeof out, NULL);
        ARG(kernel, 0, NEW(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof in, in));
        ARG(kernel, 1, results);
        int rows = INFO(size_t, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE) / 32;
        OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, SIZES(WIDTH, HEIGHT), SIZES(32, rows), NO_EVENTS));
        OK(clEnqueueReadBuffer(queue, results, CL_TRUE, 0, sizeof out, out, NO_EVENTS));
        for (int top = 0; top < HEIGHT; top += rows)
            for (int left = 0; left < WIDTH; left += 32) {
                int items[1024], count = 0;
                for (int y = top; y < top + rows && y < HEIGHT; y++)
                    for (int x = left; x < left + 32 && x < WIDTH; x++) items[count++] = y * WIDTH + x;
                check_group(in, out, items, count, types[t].least, types[t].greatest);
            }
    }
}

TEST(collectives_work_beside_all_local_memory) {
    cl_ulong all = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    cl_kernel kernel = kernel_of("kernel void k(global int *verdicts, local int *all, int count) {\n"
                                 "    int id = get_local_id(0), size = get_local_size(0), wrong = 0;\n"
                                 "    for (int i = id; i < count; i += size) all[i] = i;\n"
                                 "    for (int round = 0; round < 50; round++)\n"
                                 "        wrong |= work_group_reduce_add(round) != round * size;\n"
                                 "    for (int i = id; i < count; i += size) wrong |= all[i] != i;\n"
                                 "    verdicts[get_global_id(0)] = !wrong;\n"
                                 "}\n",
                                 "-cl-std=CL3.0");
    OK(clSetKernelArg(kernel, 1, all, NULL));
    ARG(kernel, 2, (int)(all / sizeof(int)));
    CHECK(INFO(cl_ulong, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE) > all);
    check_itself(kernel);
}
