// What the programs that run on both AMD's HIP and ours share. Plain clang builds them for gfx1100.
#pragma once

#ifdef AMD_HEADERS
#include <hip/hip_runtime.h>
#else
// No stable package has AMD's headers. These stand in: our declarations of the API, and the little of
// the device language that the programs use, on AMD's device libraries.
#include <hip/hip_runtime_api.h>

#define INLINE __device__ inline
extern "C" __device__ size_t __ockl_get_local_id(unsigned), __ockl_get_group_id(unsigned),
    __ockl_get_local_size(unsigned), __ockl_get_num_groups(unsigned);
extern "C" __device__ float __ocml_sin_f32(float), __ocml_pow_f32(float, float);
extern "C" __device__ double __ocml_exp_f64(double), __ocml_log_f64(double);
extern "C" __device__ int printf(const char*, ...);

#define COORDINATES(get) dim3(get(0), get(1), get(2))
#define threadIdx COORDINATES(__ockl_get_local_id)
#define blockIdx COORDINATES(__ockl_get_group_id)
#define blockDim COORDINATES(__ockl_get_local_size)
#define gridDim COORDINATES(__ockl_get_num_groups)
struct WarpSize {
    __device__ operator int() const { return __builtin_amdgcn_wavefrontsize(); }
};
static constexpr WarpSize warpSize;

INLINE float sinf(float x) { return __ocml_sin_f32(x); }
INLINE float powf(float x, float y) { return __ocml_pow_f32(x, y); }
INLINE double exp(double x) { return __ocml_exp_f64(x); }
INLINE double log(double x) { return __ocml_log_f64(x); }
INLINE void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
template <typename T> INLINE T atomicAdd(T* at, T value) { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
template <typename T> INLINE T atomicMax(T* at, T value) { return __atomic_fetch_max(at, value, __ATOMIC_RELAXED); }
INLINE unsigned long long __ballot(int vote) { return __builtin_amdgcn_ballot_w64(vote); }
INLINE int __shfl_xor(int value, int mask) {
    int lane = __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0));
    return __builtin_amdgcn_ds_bpermute((lane ^ mask) * 4, value);
}
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(...) ((__VA_ARGS__) ? void() : (std::fprintf(stderr, "line %d: %s is false\n", __LINE__, #__VA_ARGS__), std::_Exit(1)))

#define OK(...)                                                                                               \
    if (hipError_t error = (__VA_ARGS__))                                                                     \
    std::fprintf(stderr, "line %d: %s gave %s\n", __LINE__, #__VA_ARGS__, hipGetErrorName(error)), std::_Exit(1)

template <typename T> T* upload(const std::vector<T>& values) {
    T* data;
    OK(hipMalloc(&data, values.size() * sizeof(T)));
    OK(hipMemcpy(data, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    return data;
}

template <typename T> T* zeros(size_t count) { return upload(std::vector<T>(count)); }

// Also frees the data.
template <typename T> std::vector<T> download(T* data, size_t count) {
    std::vector<T> values(count);
    OK(hipGetLastError());
    OK(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
    OK(hipFree(data));
    return values;
}

struct Case {
    const char* name;
    void (*run)();
};
static std::vector<Case> cases;

#define CASE(name)                                                             \
    static void name##_case();                                                 \
    static bool name##_listed = (cases.push_back({#name, name##_case}), true); \
    static void name##_case()

// Runs the case that the argument names, or else all, since AMD's runtime takes seconds to start.
int main(int count, char** arguments) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (Case each : cases)
        if (count == 1 || !std::strcmp(arguments[1], each.name)) std::printf("# %s\n", each.name), each.run();
}
