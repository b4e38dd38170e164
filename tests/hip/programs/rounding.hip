// The intrinsics that name a rounding mode, against the host's arithmetic in that mode.
#include "check.h"

#include <cfenv>
#include <cmath>
#include <cstring>
#include <random>

constexpr int operations = 12;
constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};

template <typename T> struct Sample {
    T x, y, z, results[4][operations];
    double wide;
    long long whole;
};

#define IN_MODE(T, letter, f, mode)                                                                        \
    {__##letter##add_##mode(s.x, s.y), __##letter##sub_##mode(s.x, s.y), __##letter##mul_##mode(s.x, s.y), \
     __##letter##div_##mode(s.x, s.y), __##letter##rcp_##mode(s.x), __##letter##sqrt_##mode(s.x),          \
     __fma##f##_##mode(s.x, s.y, s.z), __ll2##T##_##mode(s.whole), __ull2##T##_##mode(s.whole),            \
     __int2float_##mode(s.whole), __uint2float_##mode(s.whole), __double2float_##mode(s.wide)}
#define KERNEL(T, letter, f)                                                               \
    __global__ void evaluate(Sample<T>* samples) {                                         \
        Sample<T>& s = samples[global_index()];                                            \
        T results[4][operations] = {IN_MODE(T, letter, f, rn), IN_MODE(T, letter, f, rz),  \
                                    IN_MODE(T, letter, f, ru), IN_MODE(T, letter, f, rd)}; \
        for (int mode = 0; mode < 4; ++mode)                                               \
            for (int i = 0; i < operations; ++i) s.results[mode][i] = results[mode][i];    \
    }

KERNEL(float, f, f)
KERNEL(double, d, )

template <typename T> __attribute__((noinline)) void check_mode(const Sample<T>& s, int mode) {
#ifndef __HIP_DEVICE_COMPILE__
#pragma STDC FENV_ACCESS ON
#endif
    std::fesetround(modes[mode]);
    // A long double holds every integer, so only the last conversion rounds.
    T expected[] = {s.x + s.y, s.x - s.y, s.x * s.y, s.x / s.y, 1 / s.x, std::sqrt(s.x), std::fma(s.x, s.y, s.z),
                    T(s.whole), T((long double)(unsigned long long)s.whole), float(int(s.whole)),
                    float((long long)unsigned(s.whole)), float(s.wide)};
    std::fesetround(FE_TONEAREST);
    for (int i = 0; i < operations; ++i) {
        T got = s.results[mode][i];
        if (std::isnan(got) ? !std::isnan(expected[i]) : std::memcmp(&got, &expected[i], sizeof got))
            FAIL("operation %d in mode %d gives %a, not %a, for %a, %a, %a, %a, %lld\n", i, mode, double(got),
                 double(expected[i]), double(s.x), double(s.y), double(s.z), s.wide, s.whole);
    }
}

// Special values, exact results, cancellation, overflow and underflow are all common.
template <typename T> T draw(std::mt19937_64& random) {
    using Limits = std::numeric_limits<T>;
    const T special[] = {0, 1, 3, Limits::max(), Limits::min(), Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()};
    int range = random() % 2 ? 8 : Limits::max_exponent + Limits::digits;
    T digits = random() % 2 ? T(random()) * T(0x1p-64) : T(random() % 64);
    T size = random() % 6 ? std::ldexp(digits, int(random() % (2 * range)) - range) : special[random() % 8];
    return random() % 2 ? size : -size;
}

template <typename T> void check_all_modes() {
    std::mt19937_64 random;
    std::vector<Sample<T>> samples(1 << 17);
    for (Sample<T>& s : samples) {
        s.x = draw<T>(random), s.y = draw<T>(random), s.z = random() % 4 ? draw<T>(random) : -s.x * s.y;
        s.wide = random() % 4 ? double(draw<float>(random)) * (1 + int(random() % 3 - 1) * 0x1p-40) : draw<double>(random);
        s.whole = (long long)random() >> random() % 64;
    }
    Array<Sample<T>> on_device(samples);
    evaluate<<<samples.size() / 64, 64>>>(on_device.data);
    for (const Sample<T>& s : on_device.read())
        for (int mode = 0; mode < 4; ++mode) check_mode(s, mode);
}

CASE(floats) { check_all_modes<float>(); }
CASE(doubles) { check_all_modes<double>(); }
