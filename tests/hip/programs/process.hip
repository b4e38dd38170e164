// Cases whose output, environment or end the Rust test looks at.
#include "check.h"

#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__global__ void greet(const char* name) {
    printf("thread %u of %s: %5.2f %lld %c|%-3x|%%\n", global_index(), name, global_index() / 4.0, -(1ll << 40), 'k', 255);
}

CASE(print) {
    Array<char> name(std::vector<char>{'g', 'r', 'i', 'd', 0});
    greet<<<2, 35>>>(name.data);
    OK(hipDeviceSynchronize());
    std::puts("done");
}

__global__ void say(int number) { printf("kernel %d\n", number); }

CASE(blocking_launch) {
    say<<<1, 1>>>(1);
    std::puts("host");
}

// Constructed before the runtime starts, so it is destroyed after the runtime's own exit handler.
static struct Late {
    bool wanted;
    ~Late() {
        if (!wanted) return;
        say<<<1, 1>>>(3);
        OK(hipDeviceSynchronize());
    }
} late;

CASE(exit_with_work_pending) {
    // NVIDIA's driver has shut down by then.
    late.wanted = !std::strcmp(std::getenv("CLR_DEVICES"), "cpu");
    std::thread([] { say<<<1, 1, 0, hipStreamPerThread>>>(1); }).join();
    OK(hipLaunchHostFunc(0, [](void*) { usleep(20000); }, nullptr));
    say<<<1, 1, 0, hipStreamPerThread>>>(2);
}

__global__ void insist(int limit) { assert(int(threadIdx.x) < limit); }

CASE(assertion) {
    insist<<<1, 40>>>(40);
    OK(hipDeviceSynchronize());
    insist<<<1, 40>>>(39);
    GIVES(hipErrorAssert, hipDeviceSynchronize());
    GIVES(hipErrorAssert, hipStreamQuery(0));
}

__global__ void store(int* to) { *to = 5; }

CASE(unmapped_memory) {
    store<<<1, 1>>>((int*)64);
    GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
}

static void use_device() {
    Array<int> value(1);
    store<<<1, 1>>>(value.data);
    EXPECT_EQ(value.read()[0], 5);
}

CASE(reset_after_failure) {
    assertion_case();
    OK(hipDeviceReset());
    use_device();
}

static void in_child(void (*body)()) {
    int status;
    if (fork() == 0) body(), std::exit(0);
    EXPECT(wait(&status) > 0 && status == 0);
}

CASE(forks) {
    in_child(use_device);
    OK(hipInit(0));
    in_child([] {
        int* values;
        GIVES(hipErrorNotInitialized, hipMalloc(&values, 4));
        GIVES(hipErrorNotInitialized, hipDeviceSynchronize());
    });
    use_device();
}

__global__ void count_blocks(unsigned long long* sum) {
    if (threadIdx.x == 255 && blockIdx.x % 4096 == 4095) atomicAdd(sum, blockIdx.x);
}

CASE(four_billion_threads) {
    Array<unsigned long long> sum(1);
    count_blocks<<<1 << 24, 256>>>(sum.data);
    EXPECT_EQ(sum.read()[0], 4096ull * 4096 * 4097 / 2 - 4096);
}

CASE(list_devices) {
    int count = -1;
    hipError_t error = hipGetDeviceCount(&count);
    std::printf("%s %d\n", hipGetErrorName(error), count);
}
