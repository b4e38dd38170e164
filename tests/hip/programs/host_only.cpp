// The device library's types in a program that the system's C++ compiler builds.
#include <hip/amd_detail/amd_hip_bf16.h>
#include <hip/amd_detail/amd_hip_runtime.h>
#include <hip/amd_detail/host_defines.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp4.h>
#include <hip/hip_fp6.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_profile.h>

int main() {
    // hip_runtime.h brings in the standard headers and library_types.h.
    std::array<float, 5> got = {{__half(HIP_PI), __hip_bfloat16(HIP_PI_F), hip_bfloat16(HIP_PI_F), __hip_fp8_e4m3(HIP_PI),
                                 __hip_fp4_e2m1(HIP_PI)}};
    assert((got == std::array<float, 5>{{3.140625f, 3.140625f, 3.140625f, 3.25f, 3}}));
    assert(std::get<0>(std::make_tuple(HIP_R_8F_E4M3)) == 28 && *std::max_element(got.begin(), got.end()) == 3.25f);
    assert(__hfma2(__half2(2, 3), __half2(4, 5), __half2(1, 1)) == __half2(9, 16));
    assert(hipCdivf(make_hipComplex(3, 4), make_hipComplex(1, -2)) == make_float2(-1, 2));
}
