/* Halves and the integer extensions through the driver. tests/builtins checks each function's values. */
#include "harness.h"

#define FP16 "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"

TEST(subnormals_are_flushed_only_on_request) {
    const char *source = "kernel void k(global int *out) { *out = as_int(as_float(*out + 64) * as_float(*out + 0x40000000)); }";
    EQUAL(128, result_of(build(program_of(source), "")));
    int is_cpu = INFO(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
    int flushed = result_of(build(program_of(source), "-cl-denorms-are-zero"));
    if (getenv("CLR_TEST_VALGRIND")) fputs("skipping flushed subnormals: valgrind has no such mode\n", stderr);
    else EQUAL(is_cpu ? 0 : 128, flushed);
    EQUAL(128, result_of(build(program_of(source), "")));
    source = "kernel void k(global int *out) { *out = ilogb(as_float(*out + 64)); }";
    EQUAL(-143, result_of(build(program_of(source), "-cl-denorms-are-zero")));
}

TEST(mixing_pointer_types_is_only_a_warning) {
    cl_program program = build(program_of("kernel void k(global int *out) { global float *p = out; *p = 2; }"), "");
    HOLDS(log_of(program), "warning: incompatible pointer types");
    EQUAL(0x40000000, result_of(program));
}

TEST(half_queries) {
    HOLDS(INFO_TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), "cl_khr_fp16");
    cl_device_fp_config needed = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
    EQUAL(needed, INFO(cl_device_fp_config, clGetDeviceInfo, device, CL_DEVICE_HALF_FP_CONFIG) & needed);
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF));
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF));
}

/* 2048 + 1 is a tie, so each sum must round by itself. The cast from double must round only once. */
TEST(halves_are_arguments_and_round_after_each_operation) {
    cl_kernel kernel = kernel_of(FP16 "kernel void k(global int *out, half one, half3 v, double d) {"
                                      "    out[0] = v.z + one + one; out[1] = (half)d; out[2] = v.y / v.x;"
                                      "    printf(\"%.1f %.1v3hf\", one, v);"
                                      "}", "");
    cl_mem out = ramp(3, 0);
    ARG(kernel, 0, out);
    ARG(kernel, 1, (cl_half)0x3c00);
    ARG(kernel, 2, ((cl_ushort3){{0x0001, 0x8007, 0x6800}}));
    ARG(kernel, 3, 2049 + 0x1p-30);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    EQUAL(2048, int_at(queue, out, 0));
    EQUAL(2050, int_at(queue, out, 1));
    EQUAL(-7, int_at(queue, out, 2));
    OK(clFinish(queue));
}

TEST(integer_extensions_are_in_every_language_version) {
    const char *source = "kernel void k(global int *out) {"
                         "    *out = amd_sad(0x0103u, 0x0400u, 0u) + amd_bfm(1u, 4u) + bit_reverse((uchar)1)"
                         "         + dot_4x8packed_ss_int(0xff, 100) + dot((uchar4)1, (uchar4)250);"
                         "}";
    const char *versions[] = {"-cl-std=CL1.2", "-cl-std=CL3.0"};
    for (size_t i = 0; i < LENGTH(versions); i++)
        EQUAL(6 + 16 + 128 - 100 + 1000, result_of(build(program_of(source), versions[i])));
}
