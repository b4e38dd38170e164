// The floating-point types of 8, 6 and 4 bits, and hip_bfloat16, on the host and the device.
#include "check.h"

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp4.h>
#include <hip/hip_fp6.h>
#include <hip/hip_fp8.h>

#include <cmath>

static_assert(sizeof(__hip_fp8x4_e4m3) == 4 && sizeof(__hip_fp6x4_e2m3) == 4 && sizeof(__hip_fp4x4_e2m1) == 2);
static_assert(std::is_trivial<__hip_fp8_e5m2>::value && std::is_trivial<hip_bfloat16>::value);
static_assert(__hip_fp8_e4m3::__we == 4 && __hip_fp8x2_e5m2_fnuz::__wm == 2);

struct Sample {
    double x;
    unsigned char from_double, from_float;
    float widened;
};

template <typename T> __host__ __device__ void evaluate(Sample& s) {
    s.from_double = T(s.x).__x, s.from_float = T(float(s.x)).__x, s.widened = T(s.x);
}

template <typename T> __global__ void evaluate_all(Sample* samples) { evaluate<T>(samples[global_index()]); }

// Converts every number of a format, every tie, and the doubles and floats beside them.
template <typename T> void check_format(int width, int digits, int bias, double greatest, bool has_negative_zero = true) {
    std::vector<double> sizes;
    for (int bits = 0, one = 1 << digits; sizes.empty() || sizes.back() < greatest; ++bits)
        sizes.push_back(std::ldexp(bits % one + (bits >= one) * one, std::max(bits / one, 1) - bias - digits));
    std::vector<Sample> samples;
    for (size_t i = 0; i < sizes.size(); ++i)
        for (double point : {sizes[i], i + 1 < sizes.size() ? (sizes[i] + sizes[i + 1]) / 2 : 1e30})
            for (double factor : {1.0, 1 - 0x1p-50, 1 + 0x1p-50, 1 - 0x1p-22, 1 + 0x1p-22})
                for (double sign : {1, -1}) samples.push_back({sign * point * factor, 0, 0, 0});

    auto nearest = [&](double x) {
        size_t i = 0;
        while (i + 1 < sizes.size() && (2 * std::abs(x) > sizes[i] + sizes[i + 1] || (2 * std::abs(x) == sizes[i] + sizes[i + 1] && i % 2))) ++i;
        return i | (std::signbit(x) && (i || has_negative_zero)) << (width - 1);
    };
    Array<Sample> on_device(samples);
    evaluate_all<T><<<samples.size() / 20, 20>>>(on_device.data);
    for (Sample& s : samples) evaluate<T>(s);
    for (auto& side : {samples, on_device.read()})
        for (const Sample& s : side) {
            EXPECT_EQ(s.from_double, nearest(s.x));
            EXPECT_EQ(s.from_float, nearest(float(s.x)));
            EXPECT_EQ(s.widened, std::copysign(sizes[s.from_double % (1 << (width - 1))], s.x));
        }
}

CASE(every_number_and_tie) {
    check_format<__hip_fp8_e4m3>(8, 3, 7, 448);
    check_format<__hip_fp8_e5m2>(8, 2, 15, 57344);
    check_format<__hip_fp8_e4m3_fnuz>(8, 3, 8, 240, false);
    check_format<__hip_fp8_e5m2_fnuz>(8, 2, 16, 57344, false);
    check_format<__hip_fp6_e2m3>(6, 3, 1, 7.5);
    check_format<__hip_fp6_e3m2>(6, 2, 3, 28);
    check_format<__hip_fp4_e2m1>(4, 1, 1, 6);
}

__host__ __device__ void claim_of_tiny(int* line, float zero) {
    float huge = zero + 1e5f, infinity = 1 / zero, nan = zero / zero;
    CLAIM(__hip_cvt_float_to_fp8(huge, __HIP_NOSAT, __HIP_E4M3) == 0x7f && __hip_cvt_float_to_fp8(-huge, __HIP_NOSAT, __HIP_E5M2) == 0xfc);
    CLAIM(__hip_cvt_double_to_fp8(-huge, __HIP_NOSAT, __HIP_E4M3_FNUZ) == 0x80 && __hip_fp8_e5m2_fnuz(infinity).__x == 0x80);
    CLAIM(float(__hip_fp8_e5m2(-infinity)) == -infinity && std::isnan(float(__hip_fp8_e5m2(nan))));
    CLAIM(std::isnan(float(__hip_fp8_e4m3(infinity))) && std::isnan(float(__hip_fp8_e4m3_fnuz(nan))));
    CLAIM(int(__hip_fp8_e4m3(nan)) == 0 && (signed char)__hip_fp8_e4m3(huge) == 127 && unsigned(__hip_fp8_e5m2(zero - 3)) == 0);
    CLAIM(!__hip_fp8_e4m3(-zero) && float(__hip_fp8_e4m3(int(zero) + 17)) == 16 && float(__hip_fp4_e2m1(-infinity)) == -6);

    float2 low(zero + 1, -2), high(0.5, 3);
    float4 all(low.x, low.y, high.x, high.y);
    CLAIM(__hip_fp8x2_e4m3(low).__x == 0xc038 && __hip_fp6x2_e2m3(low).__x == 0x3008 && __hip_fp4x2_e2m1(low).__x == 0xc2);
    CLAIM(float4(__hip_fp8x4_e5m2(__float22half2_rn(low), __float22half2_rn(high))) == all && float4(__hip_fp6x4_e3m2(all)) == all);
    CLAIM(float4(__hip_fp4x4_e2m1(__float22bfloat162_rn(low), __float22bfloat162_rn(high))) == all);
    CLAIM(__half22float2(__hip_cvt_fp8x2_to_halfraw2(__hip_cvt_float2_to_fp8x2(low, __HIP_NOSAT, __HIP_E5M2), __HIP_E5M2)) == low);
    CLAIM(__half22float2(__hip_cvt_fp4x2_to_halfraw2(__hip_cvt_double2_to_fp4x2({zero + 4.5, -0.1}, __HIP_E2M1, hipRoundPosInf), __HIP_E2M1)) == float2(6, 0));
    CLAIM(__half2float(__hip_cvt_fp6_to_halfraw(__hip_cvt_float_to_fp6(zero - 1.2f, __HIP_E2M3, hipRoundZero), __HIP_E2M3)) == -1.125f);

    hip_bfloat16 a(zero + 259), cut(zero + 259, hip_bfloat16::truncate), three(zero + 3);
    CLAIM(a == 260 && cut.data == 0x4381 && a - cut == 2 && -three * three == -9 && cut < a);
    CLAIM(three++ == 3 && (three /= hip_bfloat16(8)) == 0.5f && std::isinf(a / hip_bfloat16(zero)) && std::isnan(hip_bfloat16(nan)));
}

__global__ void claim_on_device(int* line, float zero) { claim_of_tiny(line, zero); }

CASE(special_values_and_vectors) { claim_of_tiny(nullptr, 0), check_claims(claim_on_device); }
