// __half and __hip_bfloat16, on the host and the device.
#include "check.h"

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <cmath>
#include <random>

static_assert(sizeof(half) == 2 && alignof(half2) == 4 && std::is_trivial<half2>::value, "AMD's layout");
static_assert(sizeof(__hip_bfloat162) == 4 && std::is_trivial<__hip_bfloat162>::value, "AMD's layout");

enum Mode { nearest, inwards, up, down };

// Rounds by searching a table of all numbers of a format.
struct Model {
    // By their bits. The last stands for infinity.
    std::vector<long double> sizes;

    explicit Model(int digits) {
        int exponents = 1 << (15 - digits), bias = exponents / 2 - 1, one = 1 << digits;
        for (int bits = 0; bits <= (exponents - 1) * one; ++bits)
            sizes.push_back(std::ldexp(0.0L + bits % one + (bits >= one) * one, std::max(bits / one, 1) - bias - digits));
    }

    long double value(unsigned bits) const {
        size_t index = bits & 0x7fff, last = sizes.size() - 1;
        return (bits >> 15 ? -1 : 1) * (index < last ? sizes[index] : index == last ? INFINITY : NAN);
    }

    // `rest` is what the exact number has beyond `x`.
    bool rounds_to(unsigned bits, long double x, Mode mode = nearest, long double rest = 0) const {
        if (std::isnan(x)) return std::isnan(value(bits));
        if (std::isinf(x)) return value(bits) == x;
        bool negative = std::signbit(x);
        long double size = std::abs(x);
        size_t index = std::upper_bound(sizes.begin(), sizes.end() - 1, size) - sizes.begin() - 1;
        long double lean = size - (sizes[index] + sizes[index + 1]) / 2 + (negative ? -rest : rest);
        if (mode == nearest) index += lean > 0 || (lean == 0 && index % 2);
        if (mode == (negative ? down : up)) index += size > sizes[index];
        return bits == (index | negative << 15);
    }
};

struct Sample {
    unsigned short a, b, c, results[12];
    float wide, single;
    double real;
    long long whole;
};

#define EVALUATE(T, name)                                                                                           \
    __host__ __device__ void evaluate(Sample& s, T) {                                                               \
        T a = __ushort_as_##name(s.a), b = __ushort_as_##name(s.b), c = __ushort_as_##name(s.c);                    \
        T results[] = {__float2##name##_rn(s.single), __float2##name##_rz(s.single), __float2##name##_ru(s.single), \
                       __float2##name##_rd(s.single), s.real, s.whole, __ll2##name##_rd(s.whole),                   \
                       a + b, a * b, a / b, hsqrt(a), __hfma(a, b, c)};                                             \
        for (int i = 0; i < 12; ++i) s.results[i] = __##name##_as_ushort(results[i]);                               \
        s.wide = a;                                                                                                 \
    }

EVALUATE(half, half)
EVALUATE(__hip_bfloat16, bfloat16)

template <typename T> __global__ void evaluate_all(Sample* samples) { evaluate(samples[global_index()], T()); }

static void check_samples(const Model& model, const std::vector<Sample>& samples, const char* side) {
    for (const Sample& s : samples) {
        long double a = model.value(s.a), b = model.value(s.b), c = model.value(s.c);
        long double sum = a * b + c, share = sum - a * b, rest = (a * b - (sum - share)) + (c - share);
        long double exact[] = {s.single, s.single, s.single, s.single, s.real, 0.0L + s.whole, 0.0L + s.whole,
                               a + b, a * b, a / b, std::sqrt(a), sum};
        for (int i = 0; i < 12; ++i)
            if (!model.rounds_to(s.results[i], exact[i], i < 4 ? Mode(i) : i == 6 ? down : nearest, i == 11 ? rest : 0))
                FAIL("on the %s, result %d of sample %#x is %#x for %La\n", side, i, s.a, s.results[i], exact[i]);
        EXPECT(s.wide == a || (std::isnan(a) && std::isnan(s.wide)));
    }
}

// Every number is an operand once, and each conversion is at or just beside a number or a tie.
template <typename T> void check_rounding(int digits) {
    Model model(digits);
    std::mt19937_64 random;
    std::vector<Sample> samples(1 << 16);
    for (unsigned bits = 0; bits < samples.size(); ++bits) {
        Sample& s = samples[bits];
        s.a = bits, s.b = random(), s.c = random();
        size_t index = bits & 0x7fff;
        double point = model.value(bits);
        if (index + 1 < model.sizes.size() && random() % 4)
            point = std::copysign((model.sizes[index] + model.sizes[index + 1]) / 2, point);
        int step = random() % 3 - 1;
        s.single = bits % 16 ? point * (1 + step * 0x1p-23) : __builtin_bit_cast(float, unsigned(random()));
        s.real = bits % 16 ? point * (1 + step * 0x1p-52) : __builtin_bit_cast(double, random());
        s.whole = std::abs(point) < 0x1p62 ? (long long)point + step : random();
    }
    Array<Sample> on_device(samples);
    evaluate_all<T><<<samples.size() / 64, 64>>>(on_device.data);
    for (Sample& s : samples) evaluate(s, T());
    check_samples(model, samples, "host");
    check_samples(model, on_device.read(), "device");
}

CASE(half_rounding) { check_rounding<half>(10); }
CASE(bfloat16_rounding) { check_rounding<__hip_bfloat16>(7); }

template <typename Two> __host__ __device__ bool holds(Two pair, float low, float high) {
    return __low2float(pair) == low && __high2float(pair) == high;
}

template <typename One, typename Two> __host__ __device__ void claim_of_both(int* line, float zero) {
    One one = zero + 1, two = 2, nan = zero / zero, counter = one;
    Two a(one, 4), b(two, -0.5);
    CLAIM(holds(a + b, 3, 3.5) && holds(a - b, -1, 4.5) && holds(a * b, 2, -2) && holds(a / b, 0.5, -8));
    CLAIM(holds(__hfma2(a, b, a), 3, 2) && holds(__hfma2_relu(a, b, b), 4, 0) && holds(__hmul2_sat(a, b), 1, 0));
    CLAIM(holds(-b, -2, 0.5) && holds(__habs2(b), 2, 0.5) && holds(__hmax2(a, b), 2, 4) && holds(__hmin2(a, b), 1, -0.5));
    CLAIM(holds(__hlt2(a, b), 1, 0) && !__hblt2(a, b) && __hbge2(a, a) && a == a && a != b && !(a < b));
    CLAIM(one < two && two >= two && !__hle(nan, one) && __hleu(nan, one) && __hequ(one, nan) && nan != nan);
    CLAIM(__hmax(nan, one) == one && __hmin(one, nan) == one && __hisnan(__hmax_nan(one, nan)) && __hisinf(one / One(0)));
    CLAIM(__hadd_sat(nan, one) == One(0) && __builtin_signbit(float(__hmin(One(zero), One(-zero)))));
    CLAIM(counter++ == one && (counter *= two) == One(4) && --counter == One(3) && int(counter) == 3);
    CLAIM(holds(h2sqrt(a), 1, 2) && holds(h2rsqrt(a), 1, 0.5) && holds(h2rcp(b), 0.5, -2) && holds(h2log2(a), 0, 2));
    CLAIM(holds(h2floor(b), 2, -1) && holds(h2exp2(a), 2, 16) && holds(__lowhigh2highlow(a), 4, 1));
    CLAIM(hsin(one) == One(0.841471) && hcos(one) == One(0.540302) && hexp(one) == One(2.718282));
    CLAIM(hlog(two) == One(0.693147) && hexp10(two) == One(100) && hrint(One(zero + 2.5f)) == two);
}

__host__ __device__ void claim_of_narrow(int* line, float zero) {
    claim_of_both<half, half2>(line, zero);
    claim_of_both<__hip_bfloat16, __hip_bfloat162>(line, zero);
    half2 a = __floats2half2_rn(zero + 2.5f, -60000), b = __half2half2(HIPRT_ONE_FP16);
    CLAIM(__half2int_rn(a.x) == 2 && __half2ll_ru(a.x) == 3 && __half2short_rz(a.y) == -32768 && __half2uint_rd(a.y) == 0);
    CLAIM(holds(__lows2half2(a, b), 2.5, 1) && holds(__highs2half2(b, a), 1, -60000) && __half22float2(a).y == -60000);
    CLAIM(__half_raw(b.x).x == 0x3c00 && float(__half2_raw(a).x.data) == 2.5f && half2(__half2_raw(a)) == a);
    __hip_bfloat162 c = __float22bfloat162_rn(make_float2(zero + 257, 259));
    CLAIM(__bfloat1622float2(c) == float2(256, 260) && holds(__bfloat162bfloat162(__high2bfloat16(c)), 260, 260));
}

// A library's own type, as PyTorch has.
struct Wrapper {
    half value;
    __device__ operator half() const { return value; }
    __device__ operator float() const { return value; }
};

__global__ void claim_on_device(int* line, float zero) {
    claim_of_narrow(line, zero);
    half2 a(zero + 1, 4), b = 2;
    CLAIM((b += 1).data.y == 3 && holds(half2(a.data * b.data), 3, 12) && amd_mixed_dot(a, b, 0.5, false) == 15.5f);
    CLAIM(static_cast<half>(Wrapper{a.y}) == a.y && __ocml_sqrt_2f16(a).y == 2 && __ocml_exp2_f16(a.data.y) == 16);
    CLAIM(float(__hip_bfloat16(__bf16(3))) == 3 && float(__hip_bfloat16(a.y)) == 4);
    // The product is rounded before the sum, or else not at all.
    half2 close = __float2half2_rn(zero + 1 + 0x1p-6f), minus_one = -1;
    CLAIM(holds(__hadd2_rn(__hmul2_rn(close, close), minus_one), 0x1p-5f, 0x1p-5f));
    CLAIM(holds(__hfma2(close, close, minus_one), 0x1p-5f + 0x1p-12f, 0x1p-5f + 0x1p-12f));
}

CASE(functions) { claim_of_narrow(nullptr, 0), check_claims(claim_on_device); }

// The two numbers of `ones` share a word.
template <typename One, typename Two> __global__ void gather(One* ones, Two* two) {
    volatile __shared__ One staged[64];
    staged[threadIdx.x] = One(threadIdx.x % 2 + 1);
    __syncthreads();
    One own = staged[threadIdx.x];
    atomicAdd(&ones[threadIdx.x % 2], __shfl_xor(own, 1));
    unsafeAtomicAdd(two, __shfl(Two(own, One(-1)), 0));
}

template <typename One, typename Two> void check_gather() {
    Array<One> ones(2);
    Array<Two> two(1);
    gather<<<4, 64>>>(ones.data, two.data);
    EXPECT(holds(Two(ones.read()[0], ones.read()[1]), 256, 128) && holds(two.read()[0], 256, -256));
}

CASE(shuffles_and_atomics) { check_gather<half, half2>(), check_gather<__hip_bfloat16, __hip_bfloat162>(); }
