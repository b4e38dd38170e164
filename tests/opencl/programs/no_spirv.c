/* The driver on a machine without a usable SPIR-V translator. */
#include "harness.h"

TEST(spirv_is_not_offered) {
    const char *extensions = INFO_TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    CHECK(!strstr(extensions, "_il_") && !strstr(extensions, "spirv"));
    SAME_TEXT("", INFO_TEXT(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION));
    EQUAL(0, INFO_SIZE(clGetDeviceInfo, device, CL_DEVICE_ILS_WITH_VERSION));
    REFUSED(CL_INVALID_OPERATION, clCreateProgramWithIL, context, "il", 2);
    cl_program program = build(program_of("kernel void k(global int *out) { *out = 1; }"), "");
    EQUAL(CL_INVALID_OPERATION, clSetProgramSpecializationConstant(program, 1, 1, ""));
    EQUAL(1, result_of(program));
}
