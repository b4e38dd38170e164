// Computes on two GPUs, checks every result against the host, and prints a hash of it.

#include "peer.h"

#include <cmath>
#include <numeric>

template <typename T> void show(const std::vector<T>& values) {
    unsigned long long hash = 0;
    for (size_t i = 0; i < values.size() * sizeof(T); i++) hash = hash * 31 + ((unsigned char*)values.data())[i];
    std::printf("%zu values, hash %016llx\n", values.size(), hash);
}

template <typename T, typename F> void check(const std::vector<T>& values, F expected) {
    for (size_t i = 0; i < values.size(); i++)
        if (values[i] != T(expected(i)))
            std::fprintf(stderr, "value %zu is %g, not %g\n", i, double(values[i]), double(expected(i))), std::_Exit(1);
    show(values);
}

template <typename T> std::vector<T> counting(size_t count) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), T());
    return values;
}

__device__ unsigned place() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void saxpy(unsigned count, float a, const float* x, float* y) {
    if (place() < count) y[place()] += a * x[place()];
}

CASE(saxpy) {
    float *x = upload(counting<float>(5000)), *y = upload(counting<float>(5010));
    saxpy<<<20, 256>>>(5000, 2.5f, x, y);
    check(download(y, 5010), [](size_t i) { return i < 5000 ? 3.5f * i : i; });
}

__global__ void coordinates(unsigned* out) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    out[block * 105 + thread] = block << 16 | thread << 8 | gridDim.z << 4 | blockDim.z;
}

CASE(three_dimensions) {
    unsigned* out = zeros<unsigned>(24 * 105);
    coordinates<<<dim3(2, 3, 4), dim3(7, 5, 3)>>>(out);
    check(download(out, 24 * 105), [](size_t i) { return i / 105 << 16 | i % 105 << 8 | 0x43; });
}

struct Mixed {
    char small;
    double wide;
    short list[3];
};

__global__ void arguments(char a, Mixed b, short c, long long d, double* out) {
    *out = a + b.small + b.wide + b.list[2] + c + d / 7 + d % 1000;
}

CASE(arguments) {
    double* out = zeros<double>(1);
    arguments<<<1, 1>>>(-1, {20, 0.5, {1, 2, 300}}, 4000, 7ll << 40, out);
    check(download(out, 1), [](size_t) { return 4319.5 + (1ll << 40) + (7ll << 40) % 1000; });
}

__global__ void reduce(const int* in, int* out) {
    __shared__ int first;
    extern __shared__ int partial[];
    if (threadIdx.x == 0) first = in[place()];
    partial[threadIdx.x] = in[place()];
    for (unsigned step = blockDim.x / 2; __syncthreads(), step; step /= 2)
        if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
    if (threadIdx.x == blockDim.x - 1) out[blockIdx.x] = partial[0] + first;
}

CASE(shared_memory) {
    int* out = zeros<int>(4);
    reduce<<<4, 1024, 4096>>>(upload(counting<int>(4096)), out);
    check(download(out, 4), [](size_t i) { return 1025 * 1024 * i + 512 * 1023; });
}

__global__ void tally(unsigned* bins, float* sum) {
    atomicAdd(&bins[place() % 7], 1u);
    atomicMax(&bins[7], place());
    atomicAdd(sum, 0.25f);
}

CASE(atomics) {
    unsigned* bins = zeros<unsigned>(8);
    float* sum = zeros<float>(1);
    tally<<<7, 100>>>(bins, sum);
    check(download(bins, 8), [](size_t i) { return i < 7 ? 100 : 699; });
    check(download(sum, 1), [](size_t) { return 175; });
}

__global__ void lanes(unsigned long long* out) {
    int sum = threadIdx.x;
    for (int mask = 1; mask < 32; mask *= 2) sum += __shfl_xor(sum, mask);
    // On gfx11, AMD's shuffles stay within 32 lanes.
    if (LANES == 64) sum += __builtin_amdgcn_permlane64(sum);
    out[threadIdx.x] = warpSize;
    out[128 + threadIdx.x] = sum;
    out[256 + threadIdx.x] = __ballot(threadIdx.x % 4 == 1);
}

CASE(lanes) {
    auto* out = zeros<unsigned long long>(384);
    lanes<<<1, 128>>>(out);
    check(download(out, 384), [](size_t i) {
        size_t first = i % 128 / LANES * LANES;
        return i < 128 ? LANES : i < 256 ? first * LANES + LANES * (LANES - 1) / 2 : 0x2222222222222222u >> (64 - LANES);
    });
}

__host__ __device__ __attribute__((noinline)) int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void recurse(int* out) { out[place()] = fibonacci(place() % 9); }

__global__ void permute(int* out, int stride) {
    int own[500];
    for (int i = 0; i < 500; i++) own[i * stride % 500] = i + place();
    out[place()] = own[place() * stride % 500];
}

CASE(private_memory) {
    int *first = zeros<int>(200), *second = zeros<int>(200);
    recurse<<<2, 100>>>(first);
    permute<<<2, 100>>>(second, 7);
    check(download(first, 200), [](size_t i) { return fibonacci(i % 9); });
    check(download(second, 200), [](size_t i) { return 2 * i; });
}

__global__ void maths(double* out) {
    float x = 0.37f * place() + 0.1f;
    double values[] = {sinf(x), powf(x, 1.7f), 1 / x, exp(x / 3.0), log(double(x)), 1 / double(x)};
    for (int i = 0; i < 6; i++) out[place() * 6 + i] = values[i];
}

CASE(maths) {
    double* out = zeros<double>(600);
    maths<<<1, 100>>>(out);
    std::vector<double> values = download(out, 600);
    for (int i = 0; i < 600; i++) {
        double x = std::fma(0.37f, float(i / 6), 0.1f);
        double exact[] = {std::sin(x), std::pow(x, double(1.7f)), 1 / x, std::exp(x / 3), std::log(x), 1 / x};
        EXPECT(std::abs(values[i] / exact[i % 6] - 1) < (i % 6 < 3 ? 3e-7 : 1e-15));
    }
    show(values);
}

__device__ int counter = 5;
__constant__ int factors[4];
__managed__ int both = 100;

__global__ void variables() { both += counter *= factors[2]; }

CASE(variables) {
    int values[] = {1, 2, 3, 4};
    OK(hipMemcpyToSymbol(factors, values, sizeof values));
    both += 1000;
    variables<<<1, 1>>>();
    OK(hipMemcpyFromSymbol(values, counter, sizeof(int)));
    check(std::vector{values[0], both}, [](size_t i) { return i ? 1115 : 15; });
}

__global__ void speak(const char* word) {
    if (threadIdx.x == 3) printf("%s %5d %llx %.3f %c%%\n", word, -7, 1ull << 40, 2.0 / 3, 'x');
}

CASE(printing) {
    speak<<<1, 8>>>(upload(std::vector{'s', 'a', 'y', '\0'}));
    OK(hipDeviceSynchronize());
}

CASE(copies) {
    size_t pitch, count = 1 << 20;
    check(download(upload(counting<int>(count)), count), [](size_t i) { return i; });
    char* rows;
    OK(hipMallocPitch((void**)&rows, &pitch, 100, 30));
    OK(hipMemset2D(rows, pitch, 9, 100, 30));
    OK(hipMemcpy2D(rows + pitch + 3, pitch, counting<char>(120).data(), 12, 10, 10, hipMemcpyHostToDevice));
    OK(hipMemsetD16(rows + 20 * pitch, 0x0707, 50));
    std::vector<char> out(3000);
    OK(hipMemcpy2D(out.data(), 100, rows, pitch, 100, 30, hipMemcpyDeviceToHost));
    check(out, [](size_t i) {
        size_t x = i % 100 - 3, y = i / 100 - 1;
        return x < 10 && y < 10 ? 12 * y + x : y == 19 ? 7 : 9;
    });
}

__global__ void step(int* data, int digit) { data[place()] = data[place()] * 10 + digit; }

CASE(host_memory) {
    std::vector<int> own = counting<int>(64);
    int *pinned, *managed, *view;
    OK(hipHostMalloc(&pinned, 256));
    OK(hipMallocManaged(&managed, 256));
    OK(hipHostRegister(own.data(), 256, hipHostRegisterMapped));
    OK(hipHostGetDevicePointer((void**)&view, own.data(), 0));
    step<<<1, 64>>>(view, 1);
    OK(hipMemcpy(pinned, own.data(), 256, hipMemcpyDefault));
    step<<<1, 64>>>(pinned, 2);
    OK(hipMemcpy(managed, pinned, 256, hipMemcpyDefault));
    step<<<1, 64>>>(managed, 3);
    OK(hipDeviceSynchronize());
    OK(hipHostUnregister(own.data()));
    check(std::vector(managed, managed + 64), [](size_t i) { return 1000 * i + 123; });
}

CASE(streams) {
    hipStream_t streams[6];
    hipEvent_t events[6];
    int* data = zeros<int>(64);
    for (int i = 0; i < 6; i++) {
        OK(hipStreamCreateWithFlags(&streams[i], hipStreamNonBlocking));
        OK(hipEventCreate(&events[i]));
        if (i) OK(hipStreamWaitEvent(streams[i], events[i - 1], 0));
        step<<<1, 64, 0, streams[i]>>>(data, i + 1);
        OK(hipEventRecord(events[i], streams[i]));
    }
    OK(hipLaunchHostFunc(streams[5], [](void*) { std::puts("callback"); }, nullptr));
    OK(hipStreamSynchronize(streams[5]));
    float time;
    OK(hipEventElapsedTime(&time, events[0], events[5]));
    EXPECT(time > 0);
    check(download(data, 64), [](size_t) { return 123456; });
}

CASE(graphs) {
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t executable;
    int *data = zeros<int>(64), *copy = zeros<int>(64);
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    step<<<1, 64, 0, stream>>>(data, 4);
    OK(hipMemcpyAsync(copy, data, 256, hipMemcpyDeviceToDevice, stream));
    step<<<1, 64, 0, stream>>>(data, 2);
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 3; i++) OK(hipGraphLaunch(executable, stream));
    check(download(copy, 64), [](size_t) { return 42424; });
}

CASE(peers) {
    int* first = upload(counting<int>(64));
    OK(hipSetDevice(1));
    int* second = zeros<int>(64);
    OK(hipDeviceEnablePeerAccess(0, 0));
    step<<<1, 64>>>(first, 7);
    OK(hipDeviceSynchronize());
    OK(hipMemcpyPeer(second, 1, first, 0, 256));
    step<<<1, 64>>>(second, 8);
    check(download(second, 64), [](size_t i) { return 100 * i + 78; });
}
