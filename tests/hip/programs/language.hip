// The device language: launches, arguments, shared memory, atomics, variables and calls.
#include "check.h"

#include <algorithm>
#include <array>
#include <complex>
#include <numeric>

__global__ void number_threads(unsigned* out) {
    dim3 size = blockDim;
    uint3 thread = threadIdx;
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * hipGridDim_x + hipBlockIdx_x;
    unsigned index = ((block * size.z + thread.z) * size.y + thread.y) * size.x + thread.x;
    out[index] += index + gridDim.z;
}

CASE(coordinates) {
    Array<unsigned> out(2 * 3 * 4 * 5 * 3 * 7);
    hipLaunchKernelGGL(number_threads, dim3(2, 3, 4), dim3(5, 3, 7), 0, 0, out.data);
    auto values = out.read();
    for (unsigned i = 0; i < values.size(); ++i) EXPECT_EQ(values[i], i + 4);
}

template <typename T, unsigned Size> __global__ __launch_bounds__(Size, 2) void sum_blocks(const T* in, T* out) {
    __shared__ T partial[Size];
    partial[threadIdx.x] = in[global_index()];
    for (unsigned half = Size / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

template <typename T, unsigned Size> void check_sums() {
    std::vector<T> values(5 * Size);
    std::iota(values.begin(), values.end(), 1);
    Array<T> in(values), out(5);
    hipLaunchKernelGGL(HIP_KERNEL_NAME(sum_blocks<T, Size>), 5, Size, 0, 0, in.data, out.data);
    auto sums = out.read();
    for (unsigned i = 0; i < 5; ++i) EXPECT_EQ(sums[i], i * Size * Size + Size * (Size + 1) / 2);
    sum_blocks<T, Size><<<1, Size + 1>>>(in.data, out.data);
    GIVES((Size < 1024 ? hipErrorLaunchFailure : hipErrorInvalidConfiguration), hipGetLastError());
}

CASE(templates) {
    check_sums<int, 64>();
    check_sums<double, 1024>();
}

__global__ void reverse(int* values) {
    __shared__ char offset[3];
    extern __shared__ int staged[];
    if (threadIdx.x == 0) offset[2] = blockIdx.x;
    staged[threadIdx.x] = values[global_index()];
    __syncthreads();
    values[global_index()] = staged[blockDim.x - 1 - threadIdx.x] + offset[2];
}

CASE(dynamic_shared_memory) {
    std::vector<int> values(300);
    std::iota(values.begin(), values.end(), 0);
    Array<int> array(values);
    reverse<<<3, 100, 100 * sizeof(int)>>>(array.data);
    values = array.read();
    for (int i = 0; i < 300; ++i) EXPECT_EQ(values[i], i / 100 * 101 + 99 - i % 100);
}

template <class T> __device__ T* dynamic_memory() {
    extern __shared__ __attribute__((aligned(16))) unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
}

__global__ void add_through_another_name(int* out) {
    extern __shared__ int words[];
    words[threadIdx.x] = 3;
    dynamic_memory<int>()[threadIdx.x] += 100;
    out[threadIdx.x] = words[threadIdx.x];
}

CASE(all_names_of_dynamic_shared_memory_are_one_array) {
    Array<int> out(32);
    add_through_another_name<<<1, 32, 32 * sizeof(int)>>>(out.data);
    for (int value : out.read()) EXPECT_EQ(value, 103);
}

__global__ void leave_early(int4* out) {
    __shared__ int staged[128];
    unsigned self = threadIdx.x;
    if (self < 37 || self >= 110) return;
    staged[self] = self;
    __syncthreads();
    out[global_index()] = make_int4(staged[146 - self], __syncthreads_count(self % 3 == 0),
                                    __syncthreads_and(self >= 37) + 2 * __syncthreads_and(self != 80),
                                    __syncthreads_or(self == 109) + 2 * __syncthreads_or(self < 37));
}

CASE(returned_threads_do_not_count) {
    Array<int4> out(256, int4(-1));
    leave_early<<<2, 128>>>(out.data);
    auto values = out.read();
    for (int i = 0; i < 256; ++i) {
        int self = i % 128;
        EXPECT(values[i] == (self < 37 || self >= 110 ? int4(-1) : int4(146 - self, 24, 1, 1)));
    }
}

template <typename T> __global__ void update(T* out) {
    __shared__ T in_block;
    if (threadIdx.x == 0) in_block = 0;
    __syncthreads();
    T value = global_index();
    atomicAdd_block(&in_block, 2);
    atomicSub(out + 1, 1);
    atomicMin(out + 2, value + 5);
    atomicMax_system(out + 3, value);
    atomicAdd(out + 5, atomicExch(out + 4, value));
    for (T seen = 0, old; (old = atomicCAS(out + 6, seen, seen + 3)) != seen;) seen = old;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(out, in_block);
}

template <typename T> void check_updates() {
    Array<T> out(7, 1000);
    update<<<7, 100>>>(out.data);
    auto values = out.read();
    EXPECT_EQ(values[0], 2400);
    EXPECT_EQ(values[1], 300);
    EXPECT_EQ(values[2], 5);
    EXPECT_EQ(values[3], 1000);
    EXPECT_EQ(values[4] + values[5], 2000 + 699 * 700 / 2);
    EXPECT_EQ(values[6], 3100);
}

__global__ void update_bits(unsigned* out, int* lowest) {
    unsigned i = global_index();
    atomicAnd(out, ~(1u << i % 8));
    atomicOr(out + 1, 1u << (i % 8 + 16));
    atomicXor(out + 2, i);
    atomicInc(out + 3, 9);
    atomicDec(out + 4, 9);
    atomicMax(out + 5, i << 24);
    atomicMin(lowest, -int(i));
}

CASE(atomics) {
    check_updates<int>();
    check_updates<unsigned long long>();
    check_updates<float>();
    check_updates<double>();
    Array<unsigned> out(std::vector<unsigned>{0xffff, 1, 0, 0, 0, 0});
    Array<int> lowest(1);
    update_bits<<<3, 71>>>(out.data, lowest.data);
    EXPECT(out.read() == std::vector<unsigned>{0xff00, 0xff0001, 212, 3, 7, 212u << 24});
    EXPECT_EQ(lowest.read()[0], -212);
}

__global__ void sum_in_last_block(volatile int* parts, unsigned* arrived, int* sum) {
    parts[blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicAdd(arrived, 1) != gridDim.x - 1) return;
    __threadfence_block();
    for (unsigned i = 0; i < gridDim.x; ++i) *sum += parts[i];
    __threadfence_system();
}

CASE(fences) {
    Array<int> parts(500), sum(1);
    Array<unsigned> arrived(1);
    sum_in_last_block<<<500, 1>>>(parts.data, arrived.data, sum.data);
    EXPECT_EQ(sum.read()[0], 499 * 250);
}

struct Empty {};
struct Wrapped {
    float value;
};
struct Mixed {
    char small;
    long double unused;
    short list[3];
    double* out;
};

__global__ void take(bool flag, Empty, char letter, Mixed mixed, Wrapped wrapped, double4 wide, short last,
                     std::array<int, 300> many) {
    mixed.list[threadIdx.x] += 100;
    double values[] = {double(flag), double(letter), double(mixed.small), double(mixed.list[threadIdx.x]),
                       wrapped.value, wide.w, double(last), double(many[297 + threadIdx.x]), sizeof(Mixed)};
    memcpy(mixed.out + 9 * threadIdx.x, values, sizeof values);
}

__global__ void extended(double* out, int rounds) {
    long double sum = threadIdx.x;
    for (int i = 0; i < rounds; i++) sum = sum * 0.5L + (i > 1 ? 3.0L : -float(out[threadIdx.x]));
    out[threadIdx.x] = sum < 5.125L ? double(sum) : int(sum * 100);
}

CASE(long_double_arithmetic) {
    Array<double> out(4);
    OK(hipMemset(out.data, 0, 4 * sizeof(double)));
    extended<<<1, 4>>>(out.data, 4);
    auto values = out.read();
    for (int thread = 0; thread < 4; ++thread) EXPECT_EQ(values[thread], 4.5 + thread / 16.0);
    extended<<<1, 1>>>(out.data, 9);
    EXPECT_EQ(out.read()[0], 590);
}

template <typename Function> __global__ void apply(Function function) { function(threadIdx.x); }

CASE(arguments) {
    Array<double> out(27);
    std::array<int, 300> many;
    std::iota(many.begin(), many.end(), 0);
    take<<<1, 3>>>(true, {}, -3, {4, 0, {5, 6, 7}, out.data}, {8.5f}, {0, 0, 0, 9}, -10, many);
    auto values = out.read();
    for (int thread = 0; thread < 3; ++thread) {
        double expected[] = {1, -3, 4, 105.0 + thread, 8.5, 9, -10, 297.0 + thread, sizeof(Mixed)};
        for (int i = 0; i < 9; ++i) EXPECT_EQ(values[9 * thread + i], expected[i]);
    }
    apply<<<1, 27>>>([to = out.data, scale = 3] __device__(int i) { to[i] = std::max(i * scale, 4); });
    values = out.read();
    EXPECT(values[0] == 4 && values[26] == 78);
}

__device__ int counter = 7;
static __device__ int untouched[2] = {11, 12};
__constant__ float weights[4] = {1, 2, 3, 4};
__managed__ int total = 100;

__global__ void weigh() {
    atomicAdd(&counter, int(weights[threadIdx.x]));
    atomicAdd(&total, 1);
}

__global__ void double_counter() { counter *= 2; }

static int read_counter() {
    int value;
    OK(hipGetLastError());
    OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(counter), sizeof value));
    return value;
}

CASE(variables) {
    total += 10;
    weigh<<<1, 4>>>();
    double_counter<<<1, 1>>>();
    EXPECT_EQ(read_counter(), 34);
    float heavier[] = {30, 40};
    OK(hipMemcpyToSymbol(weights, heavier, sizeof heavier, 2 * sizeof(float)));
    GIVES(hipErrorInvalidValue, hipMemcpyToSymbol(weights, heavier, sizeof heavier, 3 * sizeof(float)));
    GIVES(hipErrorInvalidSymbol, hipMemcpyToSymbol(heavier, heavier, sizeof heavier));
    GIVES(hipErrorInvalidMemcpyDirection, hipMemcpyToSymbol(weights, heavier, 4, 0, hipMemcpyDeviceToHost));

    void* address;
    size_t size;
    OK(hipGetSymbolAddress(&address, counter));
    OK(hipGetSymbolSize(&size, weights));
    EXPECT_EQ(size, 16);
    OK(hipMemset(address, 0, sizeof(int)));
    GIVES(hipErrorInvalidValue, hipFree(address));
    weigh<<<1, 4>>>();
    EXPECT_EQ(read_counter(), 73);
    EXPECT_EQ(total, 118);
    int second;
    OK(hipMemcpyFromSymbolAsync(&second, untouched, 4, 4, hipMemcpyDeviceToHost));
    EXPECT_EQ(second, 12);

    OK(hipDeviceReset());
    EXPECT_EQ(read_counter(), 7);
    weigh<<<1, 4>>>();
    EXPECT_EQ(read_counter(), 17);
    EXPECT_EQ(total, 122);
}

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ explicit Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Strip : Square {
    using Square::Square;
    __device__ int area() const override { return 3 * side; }
};

__global__ void build_shapes(Square* room) {
    if (threadIdx.x % 3) new (room + threadIdx.x) Square(threadIdx.x);
    else new (room + threadIdx.x) Strip(threadIdx.x);
}

__global__ void measure_shapes(const Square* room, int* out) {
    const Shape& shape = room[threadIdx.x];
    out[threadIdx.x] = shape.area();
}

CASE(virtual_calls) {
    Array<char> room(50 * sizeof(Square));
    Array<int> out(50);
    build_shapes<<<1, 50>>>((Square*)room.data);
    measure_shapes<<<1, 50>>>((Square*)room.data, out.data);
    auto areas = out.read();
    for (int i = 0; i < 50; ++i) EXPECT_EQ(areas[i], i % 3 ? i * i : 3 * i);
}

__host__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void recurse(int* out) { out[global_index()] = fibonacci(threadIdx.x % 11); }

CASE(recursion) {
    Array<int> out(80);
    recurse<<<2, 40>>>(out.data);
    auto values = out.read();
    for (int i = 0; i < 80; ++i) EXPECT_EQ(values[i], fibonacci(i % 40 % 11));
}

__global__ void use_library_types(float4* vectors, std::complex<float>* numbers) {
    float4 v = vectors[threadIdx.x];
    v += 1;
    vectors[threadIdx.x] = -(2 * v - make_float4(1, 2, 3, 4)) / 2.0;
    numbers[threadIdx.x] *= std::conj(numbers[threadIdx.x]) + 1.0f;
}

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(char2) == 2 && alignof(double4) == 32, "");

CASE(vector_and_complex_types) {
    Array<float4> vectors(33, {1, 2, 3, 4});
    Array<std::complex<float>> numbers(33, {3, 4});
    use_library_types<<<1, 33>>>(vectors.data, numbers.data);
    EXPECT(vectors.read()[32] == float4(-1.5, -2, -2.5, -3));
    EXPECT(numbers.read()[32] == std::complex<float>(28, 4));
    int2 bits = ((make_int2(13, 6) % 8 << 2) | 1) ^ ~int2(-1, -3);
    EXPECT(bits++ == int2(21, 27) && bits != int2(22, 27));
}
