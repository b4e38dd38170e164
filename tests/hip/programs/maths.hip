// The maths library and the intrinsics, against the host's C library.
#include "check.h"

#include <hip/hip_complex.h>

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

__host__ __device__ void claim_of_complex(int* line, float zero) {
    hipComplex a = make_hipComplex(3, zero + 4), b = make_hipFloatComplex(1, -2);
    CLAIM(hipCrealf(a) == 3 && hipCimagf(hipConjf(a)) == -4 && hipCabsf(a) == 5 && hipCsqabsf(a) == 25);
    CLAIM(hipCaddf(a, b) == float2(4, 2) && hipCsubf(a, b) == float2(2, 6) && hipCmulf(a, b) == float2(11, -2));
    CLAIM(hipCfmaf(a, b, a) == float2(14, 2) && hipCdivf(a, b) == float2(-1, 2));
    hipDoubleComplex huge = hipComplexFloatToDouble(a) * 0x1p900, wide = make_hipDoubleComplex(1, -2);
    CLAIM(hipCabs(huge) == 0x5p900 && hipComplexDoubleToFloat(hipCdiv(huge, wide * 0x1p900)) == float2(-1, 2));
    CLAIM(hipCfma(wide, hipConj(wide), hipCmul(wide, wide)) == double2(2, -4));
}

__global__ void claim_of_complex_on_device(int* line, float zero) { claim_of_complex(line, zero); }

CASE(complex_numbers) { claim_of_complex(nullptr, 0), check_claims(claim_of_complex_on_device); }
CASE(real_intrinsics) { check_claims(claim_of_reals); }
CASE(integer_intrinsics) { check_claims(claim_of_integers); }
