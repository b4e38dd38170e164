// What HIP's calls cost the thread that makes them. Each line of output is a name and nanoseconds.
#include "../amd/programs/peer.h"

#include <algorithm>
#include <ctime>
#include <unistd.h>

constexpr int BATCH = 2048, BATCHES = 12, WORDS = 64;

__global__ void scale(int* to, const int* from, int factor, int count) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) to[at] = from[at] * factor;
}

static double now(clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

struct Calls {
    hipStream_t stream;
    hipEvent_t timed, plain;
    int *pinned, *first, *second;

    Calls() {
        OK(hipStreamCreate(&stream));
        OK(hipEventCreate(&timed));
        OK(hipEventCreateWithFlags(&plain, hipEventDisableTiming));
        OK(hipHostMalloc((void**)&pinned, WORDS * 4, 0));
        OK(hipMalloc(&first, WORDS * 4));
        OK(hipMalloc(&second, WORDS * 4));
    }

    void launch() { scale<<<1, WORDS, 0, stream>>>(second, first, 3, WORDS); }
    void upload() { OK(hipMemcpyAsync(first, pinned, WORDS * 4, hipMemcpyHostToDevice, stream)); }
    void across() { OK(hipMemcpyAsync(first, second, WORDS * 4, hipMemcpyDeviceToDevice, stream)); }
    void download() { OK(hipMemcpyAsync(pinned, first, WORDS * 4, hipMemcpyDeviceToHost, stream)); }
    void record(hipEvent_t event) { OK(hipEventRecord(event, stream)); }
    void finish() { OK(hipStreamSynchronize(stream)); }

    // The thread's processor time for a call in the best batch. The GPU catches up while the thread
    // sleeps, so the wait that follows counts what the runtime has put off, and not the GPU's work.
    template <typename Call> void measure(const char* name, Call call) {
        double best = 1e18;
        for (int batch = 0; batch < BATCHES; batch++) {
            double start = now(CLOCK_THREAD_CPUTIME_ID);
            for (int index = 0; index < BATCH; index++) call();
            record(plain);
            double spent = now(CLOCK_THREAD_CPUTIME_ID) - start;
            usleep(50000);
            start = now(CLOCK_THREAD_CPUTIME_ID);
            OK(hipEventSynchronize(plain));
            best = std::min(best, (spent + now(CLOCK_THREAD_CPUTIME_ID) - start) / BATCH);
            finish();
        }
        OK(hipGetLastError());
        std::printf("%s\t%.0f\n", name, best);
    }
};

// Needs kernels to run.
CASE(check) {
    Calls calls;
    for (int at = 0; at < WORDS; at++) calls.pinned[at] = at;
    calls.upload(), calls.launch(), calls.record(calls.plain), calls.across(), calls.download(), calls.record(calls.timed);
    OK(hipEventSynchronize(calls.timed));
    OK(hipEventQuery(calls.plain));
    for (int at = 0; at < WORDS; at++) EXPECT(calls.pinned[at] == 3 * at);
}

// From the moment in STARTED, just before the process did, until a copy and a kernel have ended.
CASE(start) {
    Calls calls;
    calls.upload(), calls.launch(), calls.finish();
    std::printf("start-up\t%.0f\n", now(CLOCK_REALTIME) - std::atof(std::getenv("STARTED")));
}

CASE(calls) {
    Calls calls;
    calls.measure("launch", [&] { calls.launch(); });
    calls.measure("copy to the GPU", [&] { calls.upload(); });
    calls.measure("copy on the GPU", [&] { calls.across(); });
    calls.measure("copy from the GPU", [&] { calls.download(); });
    calls.measure("timed event", [&] { calls.record(calls.timed); });
    calls.measure("launch and timed event", [&] { calls.launch(), calls.record(calls.timed); });
    calls.measure("launch and untimed event", [&] { calls.launch(), calls.record(calls.plain); });
}
