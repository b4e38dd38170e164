// What the test programs share. A program runs the case that its argument names.
#pragma once

#include <hip/hip_runtime.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

// Ends at once, since a normal exit would wait for work that a failed test has left gated.
#define FAIL(...) \
    (std::fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), std::fprintf(stderr, __VA_ARGS__), std::_Exit(1))

#define EXPECT(...) ((__VA_ARGS__) ? void() : FAIL("%s is false\n", #__VA_ARGS__))

#define EXPECT_EQ(actual, expected)                                                  \
    do {                                                                             \
        long double got = (actual), wanted = (expected);                             \
        if (got != wanted) FAIL("%s is %.21Lg, not %.21Lg\n", #actual, got, wanted); \
    } while (0)

#define GIVES(expected, ...)                                                                              \
    do {                                                                                                  \
        hipError_t got = (__VA_ARGS__);                                                                   \
        if (got != expected) FAIL("%s gave %s, not %s\n", #__VA_ARGS__, hipGetErrorName(got), #expected); \
        if (got != hipSuccess) (void)hipGetLastError();                                                   \
    } while (0)

#define OK(...) GIVES(hipSuccess, __VA_ARGS__)

// Device memory that starts as `count` copies of `value`.
template <typename T> struct Array {
    T* data;
    size_t count;

    explicit Array(size_t count, T value = T()) : Array(std::vector<T>(count, value)) {}
    explicit Array(const std::vector<T>& values) : count(values.size()) {
        OK(hipMalloc(&data, count * sizeof(T)));
        OK(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
    }
    Array(const Array&) = delete;
    ~Array() { OK(hipFree(data)); }

    // Also checks that the launches before it were accepted.
    std::vector<T> read() const {
        OK(hipGetLastError());
        std::vector<T> values(count);
        OK(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }
};

inline __device__ unsigned global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A kernel of claims reports the line of the first false one. Its second argument is a zero, which
// keeps the compiler from folding them.
#define CLAIM(...) \
    if (!(__VA_ARGS__)) note_line(line, __LINE__)

inline __device__ void note_line(int* line, int number) { atomicMin(line, number); }
inline __host__ void note_line(int*, int number) { FAIL("the claim in line %d is false on the host\n", number); }

template <typename T> void check_claims(void (*kernel)(int*, T), dim3 grid = 1, dim3 block = 32) {
    Array<int> line(1, INT_MAX);
    kernel<<<grid, block>>>(line.data, 0);
    if (int first = line.read()[0]; first != INT_MAX) FAIL("the claim in line %d is false\n", first);
}

inline std::map<std::string, void (*)()>& cases() {
    static std::map<std::string, void (*)()> all;
    return all;
}

#define CASE(name)                                                    \
    static void name##_case();                                        \
    static bool name##_listed = (cases()[#name] = name##_case, true); \
    static void name##_case()

// Without an argument, lists the cases.
int main(int count, char** arguments) {
    if (count == 2) return cases().at(arguments[1])(), 0;
    for (auto& entry : cases()) std::puts(entry.first.c_str());
}
