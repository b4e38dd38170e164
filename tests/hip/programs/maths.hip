// The maths library and the intrinsics, against the host's C library.
#include "check.h"

#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>

#include <cmath>
#include <limits>

// Each is evaluated in T on the device, and in long double on the host.
#define FUNCTIONS(F)                                                                                     \
    F(sin(x)) F(cos(x)) F(tan(x)) F(asin(x)) F(acos(x)) F(atan(x)) F(atan2(x, y)) F(sinh(x)) F(cosh(x))  \
    F(tanh(x)) F(asinh(x)) F(acosh(y)) F(atanh(x)) F(exp(x)) F(exp2(x)) F(expm1(x)) F(log(y)) F(log2(y)) \
    F(log10(y)) F(log1p(x)) F(logb(y)) F(ilogb(y)) F(sqrt(y)) F(cbrt(x)) F(pow(y, x)) F(pow(x, 3))       \
    F(hypot(x, y)) F(erf(x)) F(erfc(x)) F(lgamma(y)) F(tgamma(y)) F(fmod(y, x)) F(remainder(y, x))       \
    F(fdim(y, x)) F(fma(x, y, y)) F(fmin(x, y)) F(fmax(x, y)) F(fabs(x)) F(abs(x)) F(copysign(y, x))     \
    F(floor(y)) F(ceil(y)) F(trunc(y)) F(round(y)) F(rint(y)) F(nearbyint(y)) F(lround(y)) F(llrint(y))  \
    F(ldexp(x, 5)) F(scalbn(x, -2)) F(scalbln(x, 3L)) F(frexp(y, &whole)) F(modf(y, &part))              \
    F(remquo(y, x, &whole)) F(signbit(x)) F(isnan(x)) F(isfinite(y))

#define NAME(call) #call,
#define STORE(call) *out++ = std::call;
static const std::vector<const char*> names = {FUNCTIONS(NAME) "the exponent of frexp", "the whole part of modf"};

#define EVALUATE(T)              \
    evaluate(T x, T y, T* out) { \
        int whole;               \
        T part;                  \
        FUNCTIONS(STORE)         \
        std::frexp(y, &whole);   \
        *out++ = whole;          \
        *out = part;             \
    }

template <typename T> __device__ void EVALUATE(T)
static void EVALUATE(long double)

template <typename T> __host__ __device__ T first_input(int i) { return (2 * i - 63) / T(64); }
template <typename T> __host__ __device__ T second_input(int i) { return 3 + i / T(4); }

template <typename T> __global__ void evaluate_all(T* out, unsigned stride) {
    evaluate(first_input<T>(threadIdx.x), second_input<T>(threadIdx.x), out + threadIdx.x * stride);
}

template <typename T> void check_library() {
    Array<T> out(64 * names.size());
    evaluate_all<<<1, 64>>>(out.data, names.size());
    auto values = out.read();
    std::vector<long double> expected(names.size());
    for (int i = 0; i < 64; ++i) {
        evaluate(first_input<T>(i), second_input<T>(i), expected.data());
        for (size_t f = 0; f < names.size(); ++f) {
            long double got = values[i * names.size() + f];
            if (!(std::abs(got - expected[f]) <= 16 * std::numeric_limits<T>::epsilon() * std::abs(expected[f])))
                FAIL("%s of input %d is %.20Lg, not %.20Lg\n", names[f], i, got, expected[f]);
        }
    }
}

CASE(float_library) { check_library<float>(); }
CASE(double_library) { check_library<double>(); }

__device__ bool near(double value, double expected) { return fabs(value - expected) < 2e-5 * fabs(expected); }

__global__ void claim_of_reals(int* line, float zero) {
    float half = zero + 0.5f, sine, cosine;
    CLAIM(near(__sinf(half), 0.4794255) && near(__cosf(half), 0.8775826) && near(__tanf(half), 0.5463025));
    CLAIM(near(__expf(half), 1.6487213) && near(__exp10f(half), 3.1622777) && near(__powf(-half, 3), -0.125));
    CLAIM(near(__logf(half), -0.6931472) && near(__log2f(half), -1) && near(__log10f(half), -0.30103));
    CLAIM(near(__fdividef(3, half), 6) && near(rsqrtf(half), 1.4142136) && near(rcbrt(half / 4.0), 2));
    CLAIM(near(exp10f(half), 3.1622777) && near(sinpi(half / 3.0), 0.5) && near(norm3df(2, 3, zero + 6), 7));
    CLAIM(near(erfinvf(half), 0.4769363) && near(erfcinv(half / 2.0), 0.8134198) && near(erfcxf(half * 40), 0.02817435));
    CLAIM(near(normcdff(half), 0.6914625) && near(normcdfinv(half / 2.0), -0.6744898) && near(rcbrtf(-half), -1.259921));
    CLAIM(near(rnorm3d(2, 3, zero + 6), 1 / 7.0) && near(norm4df(1, 2, 4, zero + 10), 11));
    // The lengths themselves are beyond the range of a float.
    CLAIM(near(rhypotf(zero + 2.4e38f, 3.2e38f), 2.5e-39) && near(rnorm4df(zero + 2e38f, 2e38f, 2e38f, 2e38f), 2.5e-39));
    sincosf(half, &sine, &cosine);
    CLAIM(near(sine, 0.4794255) && near(cosine, 0.8775826));
    CLAIM(__saturatef(half + 1) == 1 && __saturatef(-half) == 0 && __saturatef(nanf("")) == 0);
    CLAIM(nextafterf(half * 2, 2) == 1 + 0x1p-23f && __float_as_uint(nanf("0x1f")) == 0x7fc0001f);

    float just_over = zero + 1 + 0x1p-12f;
    CLAIM(__fadd_rn(__fmul_rn(just_over, just_over), -1) == 0x1p-11f);
    CLAIM(__fmaf_rn(just_over, just_over, -1) == 0x1p-11f + 0x1p-24f && __dsqrt_rn(half * 8) == 2);

    CLAIM(__float2int_rn(half + 2) == 2 && __float2int_ru(half) == 1 && __float2int_rd(-half) == -1);
    CLAIM(__float2int_rz(half * 1e20f) == INT_MAX && __float2int_rz(half * -1e20f) == INT_MIN);
    CLAIM(__float2uint_rd(-half) == 0 && __double2ull_rz(half * 1e30) == ULLONG_MAX && __float2ll_rn(zero / zero) == 0);
    CLAIM(__float_as_int(half) == 0x3f000000 && __hiloint2double(__double2hiint(half), 0) == 0.5);
    CLAIM(min(half, 2.0) == 0.5 && max(half, nanf("")) == half && sqrt(int(half * 8)) == 2);
}

__global__ void claim_of_integers(int* line, unsigned zero) {
    unsigned word = zero + 0x12345678;
    unsigned long long wide = word * 0x100000001ull;
    CLAIM(__popc(word) == 13 && __popcll(wide) == 26 && __brev(word) == 0x1e6a2c48 && __brevll(zero + 1) == 1ull << 63);
    CLAIM(__clz(word) == 3 && __clz(zero) == 32 && __clzll(word) == 35 && __clzll(zero) == 64);
    CLAIM(__ffs(word) == 4 && __ffs(zero) == 0 && __ffsll(wide << 32) == 36);
    CLAIM(__mul24(zero + 0x7fffffe, 3) == -6 && __umul24(word, 2) == 0x68acf0);
    CLAIM(__mulhi(-int(word), 256) == -0x13 && __umulhi(word, 256) == 0x12);
    CLAIM(__umul64hi(~0ull - zero, ~0ull) == ~1ull && __mul64hi(-(long long)wide, 256) == -0x13);
    CLAIM(__hadd(INT_MAX - zero, 2) == 1 << 30 && __urhadd(~zero, 0) == 1u << 31 && __rhadd(zero - 3, 0) == -1);
    CLAIM(__sad(zero - 3, 4, 10) == 17 && __usad(zero, 4, 1) == 5 && abs(int(zero) - 4) == 4);
    CLAIM(__byte_perm(word, 0xaabbccdd, 0x7403) == 0xaadd7812);
    CLAIM(__funnelshift_l(word, 0xab, 40) == 0xab12 && __funnelshift_rc(word, 0xab, 40) == 0xab);
    CLAIM(__bitextract_u32(word, 8, 12) == 0x456 && __bitinsert_u64(word, 0xfff, 32, 8) == 0xff12345678);
    CLAIM(min(zero + 1, -1) == 1 && max(int(zero), -1) == 0 && min(wide, 5ull) == 5);
}

__global__ void claim_of_special_functions(int* line, float zero) {
    float two = zero + 2, sine, cosine, parts[] = {two, 3, 6};
    double huge[] = {two * 1.5e300, 4e300};
    CLAIM(near(j0f(two), 0.2238908) && near(j1(two * 5), 0.04347275) && near(jnf(3, two), 0.1289432));
    CLAIM(near(y0(two), 0.5103757) && near(y1f(two), -0.1070324) && near(yn(-3, two), 1.127784));
    CLAIM(near(j1f(two * 5e5f), -7.259684e-4) && near(y0(two * 5e5), -7.259685e-4) && jn(2, 1 / zero) == 0 && y0f(zero) == -1 / zero);
    CLAIM(near(cyl_bessel_i0f(two), 2.279585) && near(cyl_bessel_i1(two * -5), -2670.988));
    CLAIM(normf(3, parts) == 7 && near(rnormf(3, parts), 1 / 7.0) && near(norm(2, huge), 5e300) && near(rnorm(2, huge), 2e-301));
    sincospi(two / 4, &sine, &cosine);
    CLAIM(sine == 1 && cosine == 0 && ilogbf(zero / zero) == FP_ILOGBNAN && llrintf(two * 1e30f) == LLONG_MAX);
    CLAIM(acosf(1 - two) == HIP_PI_F && 1 / zero == HIP_INF_F && __float_as_int(HIP_NAN_F) == INT_MAX);
}

// ROCm lacks these, so programs bring their own.
__device__ int __vsubss4(int, int) { return 7; }
__device__ long atomicAdd(long*, long) { return 7; }
inline size_t max(size_t, size_t) { return 7; }

__global__ void claim_of_packed(int* line, unsigned zero) {
    unsigned a = zero + 0x7f80ff01, b = 0x01ff02fe;
    CLAIM(__vadd4(a, b) == 0x807f01ff && __vaddss4(a, b) == 0x7f8001ff && __vaddus4(a, b) == 0x80ffffff);
    CLAIM(__vsub2(a, b) == 0x7d81fc03 && __vsubus4(a, b) == 0x7e00fd00 && __vsubss2(b ^ 1u << 31, a) == 0x800003fd);
    CLAIM(__vabs4(a) == 0x7f800101 && __vabsss4(a) == 0x7f7f0101 && __vneg2(a) == 0x808000ff && __vnegss4(a) == 0x817f01ff);
    CLAIM(__vmaxs4(a, b) == 0x7fff0201 && __vminu2(a, b) == 0x01ff02fe && __vabsdiffs4(a, b) == 0x7e7f0303);
    CLAIM(__vavgs4(a, b) == 0x40bf01ff && __vavgu4(a, b) == 0x40c08180 && __vhaddu4(a, b) == 0x40bf807f);
    CLAIM(__vcmpgts4(a, b) == 0xff0000ff && __vsetltu4(a, b) == 0x00010001 && __vcmpeq2(a, 0xff01) == 0xffff);
    CLAIM(__vsads4(a, b) == 259 && __vsadu4(a, b) == 759);
    CLAIM(__dp4a(int(a), int(b), 1) == 252 && __dp4a(a, b, 0u) == 33531 && __dp2a_hi(int(a), int(b), 0) == 32895);
    CLAIM(__dp2a_lo(ushort2(a, 2), uchar4(1, 2, 3, 4), 0u) == 0xff05 && amd_mixed_dot(int(zero) + 10, 20, 30, false) == 6);
    CLAIM(amd_mixed_dot(short2(a, 3), short2(-255, 4), INT_MAX, true) == INT_MAX);
    CLAIM(amd_mixed_dot(uchar4(a, 2, 3, 4), uchar4(200), ~0u, false) == 1999);
    CLAIM(__hip_hc_mul8pk(char4(a, -2, 100, 0), char4(3)) == char4(3, -6, 44, 0));
    CLAIM(__fns(a, 1, 2) == 9 && __fns(a, 31, -8) == 23 && __fns(a, 1, 0) == -1 && __fns(a, 30, 2) == -1);
    CLAIM(__fns64(1ull << 40 | zero, 3, 1) == 40 && __lastbit_u32_u64(zero) == ~0u && __ffs(zero) - 1 < 0);
    CLAIM(__vsubss4(1, 2) == 7 && atomicAdd((long*)nullptr, 1) == 7);
}

struct Totals {
    float sum, least, most;
    double wide;
    long long lowest;
    unsigned count;
};

__global__ void accumulate(Totals* totals, const float4* source) {
    int i = global_index();
    atomicAddNoRet(&totals->sum, __ldg(source).x + __ldcg(source).w);
    unsafeAtomicMin(&totals->least, -i), safeAtomicMax(&totals->most, i), safeAtomicAdd(&totals->wide, 0.5);
    atomicMin_system(&totals->lowest, -(1ll << 40) - i), atomicInc(&totals->count, 99);
}

CASE(atomics) {
    Array<Totals> totals(1);
    Array<float4> source(1, {1, 0, 0, 2});
    accumulate<<<4, 64>>>(totals.data, source.data);
    Totals got = totals.read()[0];
    EXPECT(got.sum == 768 && got.least == -255 && got.most == 255 && got.wide == 128);
    EXPECT(got.lowest == -(1ll << 40) - 255 && got.count == 56);
}

__host__ __device__ void claim_of_complex(int* line, float zero) {
    hipComplex a = make_hipComplex(3, zero + 4), b = make_hipFloatComplex(1, -2);
    CLAIM(hipCrealf(a) == 3 && hipCimagf(hipConjf(a)) == -4 && hipCabsf(a) == 5 && hipCsqabsf(a) == 25);
    CLAIM(hipCaddf(a, b) == float2(4, 2) && hipCsubf(a, b) == float2(2, 6) && hipCmulf(a, b) == float2(11, -2));
    CLAIM(hipCfmaf(a, b, a) == float2(14, 2) && hipCdivf(a, b) == float2(-1, 2));
    CLAIM(hipCdivf(a, make_hipComplex(zero + 3, 0)) == float2(1, 4 / 3.0f) && hipCdivf(a * 0x1p-140f, a * 0x1p-140f) == float2(1, 0));
    CLAIM(uchar2{~1} == 254 && a - a == 0 && 3 != a && get_native_vector(a).y == 4);
    uint4 four(1, 2, 3, 4);
    int3 three(5, 6, 7);
    four.data[int(zero) + 1] = 9, four.data += four.data, three.data[2]++;
    const auto [real, imaginary] = float2(a);
    CLAIM(four == uint4(2, 18, 6, 8) && three.z == 8 && std::as_const(a).data[1] == imaginary && real == 3);
    hipDoubleComplex huge = hipComplexFloatToDouble(a) * 0x1p900, wide = make_hipDoubleComplex(1, -2);
    CLAIM(hipCabs(huge) == 0x5p900 && hipComplexDoubleToFloat(hipCdiv(huge, wide * 0x1p900)) == float2(-1, 2));
    CLAIM(hipCfma(wide, hipConj(wide), hipCmul(wide, wide)) == double2(2, -4));
}

__global__ void claim_of_complex_on_device(int* line, float zero) { claim_of_complex(line, zero); }

CASE(complex_numbers) { claim_of_complex(nullptr, 0), check_claims(claim_of_complex_on_device); }
CASE(special_functions) { check_claims(claim_of_special_functions); }
CASE(packed_integers) { check_claims(claim_of_packed), EXPECT(max(1ul, 2ul) == 7); }
CASE(real_intrinsics) { check_claims(claim_of_reals); }
CASE(integer_intrinsics) { check_claims(claim_of_integers); }
