// What the device does for a kernel: clocks, the heap, the stack, printf and variadic calls.
#include "check.h"

#include <chrono>
#include <cstdarg>
#include <cstring>
#include <random>

static int attribute(hipDeviceAttribute_t which) {
    int value;
    OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

__global__ void read_clocks(int* line, int units) {
    long long wall = wall_clock64(), cycles = clock64();
    while (wall_clock64() - wall < 1000) __nanosleep(100);
    __builtin_amdgcn_s_sleep(1);
    CLAIM(clock64() > cycles);
    CLAIM(clock() > cycles);
    CLAIM((long long)__builtin_readcyclecounter() > cycles);
    CLAIM((long long)__builtin_amdgcn_s_memrealtime() > wall);
    CLAIM((int)__smid() < units);
}

CASE(clocks_advance) {
    Array<int> line(1, INT_MAX);
    read_clocks<<<4, 48>>>(line.data, attribute(hipDeviceAttributeMultiprocessorCount));
    EXPECT_EQ(line.read()[0], INT_MAX);
}

__global__ void wait_by_the_clock(long long* starts, long long* ends, long long ticks) {
    long long start = starts[threadIdx.x] = wall_clock64(), now;
    do now = wall_clock64();
    while (now - start < ticks);
    ends[threadIdx.x] = now;
}

CASE(waits_by_the_clock_overlap) {
    Array<long long> starts(256), ends(256);
    wait_by_the_clock<<<1, 256>>>(starts.data, ends.data, 50 * attribute(hipDeviceAttributeWallClockRate));
    auto started = starts.read(), ended = ends.read();
    // One after another, only the threads of a warp would overlap.
    int overlaps = 0;
    for (int thread = 64; thread < 256; thread += 64)
        overlaps += started[thread] < ended[thread - 64] && started[thread - 64] < ended[thread];
    EXPECT(overlaps > 0);
}

// Each block is filled with its number, and `blocks` holds its address.
__host__ __device__ unsigned block_words(unsigned number) { return 1 + number * 7919 % (number % 16 ? 40 : 900); }

__global__ void toggle_blocks(unsigned** blocks, unsigned every, unsigned* faults) {
    unsigned number = global_index(), *&block = blocks[number];
    if (number % every) return;
    if (block) {
        for (unsigned i = 0; i < block_words(number); ++i)
            if (block[i] != number) atomicAdd(faults, 1);
        delete[] block;
        block = nullptr;
    } else {
        block = (unsigned*)malloc(4 * block_words(number));
        if (!block || (size_t)block % 16) atomicAdd(faults, 1);
        for (unsigned i = 0; block && i < block_words(number); ++i) block[i] = number;
    }
}

__global__ void try_sizes(int* line, int zero) {
    void* most = malloc(1000 << 10);
    CLAIM(most && !malloc(100 << 10) && !malloc(~size_t(zero)));
    free(most);
    free((void*)size_t(zero));
    most = malloc(1000 << 10);
    CLAIM(most);
    free(most);
}

CASE(heap_blocks_outlast_launches_and_are_reused) {
    size_t size;
    OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 1 << 20));
    OK(hipDeviceGetLimit(&size, hipLimitMallocHeapSize));
    EXPECT_EQ(size, 1 << 20);
    Array<unsigned*> blocks(2048);
    Array<unsigned> faults(1);
    // Each choice is made twice, so that all ends up free.
    for (unsigned every : {1, 2, 3, 1, 5, 2, 1, 3, 5, 1, 1, 1}) toggle_blocks<<<16, 128>>>(blocks.data, every, faults.data);
    EXPECT_EQ(faults.read()[0], 0);
    for (unsigned* block : blocks.read()) EXPECT(!block);
    check_claims(try_sizes, 1, 1);
}

struct Shape {
    __device__ virtual int corners() const = 0;
    __device__ virtual ~Shape() {}
};
struct Polygon : Shape {
    int* count;
    __device__ explicit Polygon(int count) : count(new int(count)) {}
    __device__ int corners() const override { return *count; }
    __device__ ~Polygon() override { delete count; }
};

__global__ void make_shapes(Shape** shapes) { shapes[global_index()] = new Polygon(global_index()); }
__global__ void use_shapes(Shape** shapes, int* corners) {
    corners[global_index()] = shapes[global_index()]->corners();
    delete shapes[global_index()];
}

CASE(objects_with_virtual_functions_live_on_the_heap) {
    Array<Shape*> shapes(128);
    Array<int> corners(128);
    make_shapes<<<2, 64>>>(shapes.data);
    OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 1 << 16));
    use_shapes<<<4, 32>>>(shapes.data, corners.data);
    int expected = 0;
    for (int count : corners.read()) EXPECT_EQ(count, expected++);
}

__device__ __noinline__ int descend(int depth, volatile int* above) {
    volatile int own[200];
    own[depth % 200] = above[(depth + 1) % 200] + 1;
    return depth ? descend(depth - 1, own) + own[depth % 200] % 2 : own[0];
}

__global__ void recurse(int* result, int depth) {
    volatile int top[200];
    top[(depth + 1) % 200] = 0;
    *result = descend(depth, top);
}

CASE(the_stack_can_be_enlarged) {
    OK(hipDeviceSetLimit(hipLimitStackSize, 48 << 10));
    Array<int> result(1);
    recurse<<<1, 1>>>(result.data, 40);
    EXPECT_EQ(result.read()[0], 41 + 20);
}

#define REAL_FORMATS(M) \
    M("%f") M("%.0f") M("%#.0f") M("%+.2f") M("%e") M("%.0e") M("% .17E") M("%g") M("%.1g") M("%#.3G") M("%.17g") M("%a") M("%.2A") M("%12.3g")
#define INTEGER_FORMATS(M) \
    M("%lld") M("%+.3lli") M("%llu") M("%#llo") M("%#llx") M("%.0llX") M("%-7lld|")

#define DEVICE_LENGTH(format) *lengths++ = printf(format "\n", value);
#define HOST_LENGTH(format) EXPECT_EQ(*length++, std::snprintf(nullptr, 0, format "\n", value));

__global__ void print_reals(const double* values, int count, int* lengths) {
    for (int i = 0; i < count; ++i) {
        double value = values[i];
        REAL_FORMATS(DEVICE_LENGTH)
    }
}

__global__ void print_integers(const long long* values, int count, int* lengths) {
    for (int i = 0; i < count; ++i) {
        long long value = values[i];
        INTEGER_FORMATS(DEVICE_LENGTH)
    }
}

__global__ void print_others(int* line, int zero) {
    CLAIM(printf("plain 100%%\n") == 11);
    CLAIM(printf("%c%5s%.2s%-*d|%.*s\n", 'a', "bc", "def", zero - 4, 7, zero + 1, "gh") == 15);
    CLAIM(printf("%hhd %hu %d %p %p\n", (signed char)(zero - 1), (unsigned short)(zero - 1), zero - 10, (void*)0x1234, nullptr) == 26);
    CLAIM(printf("%d%d%d%d%d%d%d%d%d\n", 1, 2, 3, 4, 5, 6, 7, 8, zero + 90) == 11);
}

CASE(printf_gives_the_number_of_characters) {
    std::vector<double> reals = {0, -0.0, 0.5, 1.5, 2.5, 9.5, 0.96, 99.995, 999999.5, 9.9999996e-5, 1e-5, 100000, 1e6, 0.125,
                                 9.9999999e99, 1e100, 1e22, 1e23, 5e-324, 1e-310, 1.7976931348623157e308, -INFINITY, NAN};
    std::vector<long long> integers = {0, 1, -1, 8, 99, 100, LLONG_MIN, LLONG_MAX};
    std::mt19937_64 random;
    for (int i = 0; i < 100; ++i) {
        integers.push_back((long long)random() >> i % 64);
        reals.push_back(std::ldexp(integers.back(), i % 2 ? -i / 2 : i * 19 - 1000));
    }
    Array<int> lengths(4096);
    print_reals<<<1, 1>>>(Array<double>(reals).data, reals.size(), lengths.data);
    std::vector<int> got = lengths.read();
    const int* length = got.data();
    for (double value : reals) {
        REAL_FORMATS(HOST_LENGTH)
    }
    print_integers<<<1, 1>>>(Array<long long>(integers).data, integers.size(), lengths.data);
    got = lengths.read();
    length = got.data();
    for (long long value : integers) {
        INTEGER_FORMATS(HOST_LENGTH)
    }
    check_claims(print_others, 1, 1);
}

__device__ double add_listed(const char* kinds, va_list list) {
    double sum = 0;
    for (; *kinds; ++kinds) sum += *kinds == 'i' ? va_arg(list, int) : *kinds == 'd' ? va_arg(list, double) : *va_arg(list, long*);
    return sum;
}

__device__ double add_twice(const char* kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    double sum = add_listed(kinds, list) + add_listed(kinds, again);
    va_end(again);
    va_end(list);
    return sum;
}

__global__ void call_variadic(int* line, int zero) {
    long own = threadIdx.x;
    CLAIM(add_twice("idpi", zero - 3, 0.25f, &own, 'a') == 2 * (94.25 + threadIdx.x));
    CLAIM(add_twice("") == 0);
}

CASE(variadic_functions) { check_claims(call_variadic); }
