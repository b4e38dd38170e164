// Shuffles and votes against a model on the host.
#include "check.h"

#include <array>

using Word = unsigned long long;

enum { Broadcast, Rotate, Up, Down, Butterfly, Wide, Narrow, Ballot, Any, All, Active, Operations };
using Results = std::array<Word, Operations>;

__host__ __device__ unsigned value_of(unsigned thread) { return (thread + 1) * 2654435761u >> 7; }
__device__ unsigned thread_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ unsigned thread_in_grid() { return blockIdx.x * blockDim.x * blockDim.y * blockDim.z + thread_in_block(); }

// The plain functions, among the active lanes.
__device__ void exchange(Results& out, int width) {
    unsigned value = value_of(thread_in_grid()), lane = __lane_id();
    out[Broadcast] = __shfl(value, 3, width);
    out[Rotate] = __shfl(value, lane + 6, width);
    out[Up] = __shfl_up(value, 3, width);
    out[Down] = __shfl_down(float(value % 1000), 6, width);
    out[Butterfly] = __shfl_xor(value, 9, width);
    out[Wide] = __shfl_down(value * 4097.0, 3, width);
    out[Narrow] = __shfl_up((unsigned char)value, 6);
    out[Ballot] = __ballot(value & 4);
    out[Any] = __any(value % 29 == 0);
    out[All] = __all(value % 29 != 0);
    out[Active] = __activemask();
}

// The same among `lanes`.
__device__ void exchange_sync(Results& out, int width, Word lanes) {
    unsigned value = value_of(thread_in_grid()), lane = thread_in_block() % warpSize;
    out[Broadcast] = __shfl_sync(lanes, value, 3, width);
    out[Rotate] = __shfl_sync(lanes, value, lane + 6, width);
    out[Up] = __shfl_up_sync(lanes, value, 3, width);
    out[Down] = __shfl_down_sync(lanes, float(value % 1000), 6, width);
    __syncwarp(lanes);
    out[Butterfly] = __shfl_xor_sync(lanes, value, 9, width);
    out[Wide] = __shfl_down_sync(lanes, value * 4097.0, 3, width);
    out[Narrow] = __shfl_up_sync(lanes, (unsigned char)value, 6);
    out[Ballot] = __ballot_sync(lanes, value & 4);
    out[Any] = __any_sync(lanes, value % 29 == 0);
    out[All] = __all_sync(lanes, value % 29 != 0);
    out[Active] = __ballot_sync(lanes, 1);
}

// Lanes of one team make their calls together. Those of team -1 have returned.
__host__ __device__ int one_team(unsigned) { return 0; }
__host__ __device__ int thirds(unsigned lane) { return lane % 3 - 1; }

__global__ void together(Results* out, int width) { exchange(out[thread_in_grid()], width); }

__global__ void diverged(Results* out, int width) {
    int team = thirds(__lane_id());
    Word second = __ballot(team == 1);
    if (team == -1) return;
    if (team == 0) exchange(out[thread_in_grid()], width);
    else exchange_sync(out[thread_in_grid()], width, second);
}

static int wave_size() {
    int size;
    OK(hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0));
    return size;
}

// A value read from a lane that takes no part is unspecified, and is left out.
static void check_wave(const Results* got, unsigned first, int count, int width, int (*team)(unsigned)) {
    for (int lane = 0; lane < count; ++lane) {
        if (team(lane) == -1) {
            EXPECT(got[lane] == Results{});
            continue;
        }
        auto takes_part = [&](int other) { return other < count && team(other) == team(lane); };
        auto expect = [&](int operation, Word expected) {
            if (got[lane][operation] != expected)
                FAIL("operation %d in thread %u, width %d: %#llx, not %#llx\n", operation, first + lane, width,
                     got[lane][operation], expected);
        };
        auto expect_from = [&](int operation, int source, Word (*convert)(Word) = [](Word same) { return same; }) {
            if (takes_part(source)) expect(operation, convert(value_of(first + source)));
        };
        int start = lane / width * width, end = start + width;
        expect_from(Broadcast, start + 3 % width);
        expect_from(Rotate, start + (lane + 6) % width);
        expect_from(Up, lane - 3 >= start ? lane - 3 : lane);
        expect_from(Down, lane + 6 < end ? lane + 6 : lane, [](Word value) { return value % 1000; });
        expect_from(Butterfly, (lane ^ 9) < end ? lane ^ 9 : lane);
        expect_from(Wide, lane + 3 < end ? lane + 3 : lane, [](Word value) { return value * 4097; });
        expect_from(Narrow, lane >= 6 ? lane - 6 : lane, [](Word value) { return value % 256; });
        Word ballot = 0, active = 0, any = 0;
        for (int other = 0; other < count; ++other) {
            if (!takes_part(other)) continue;
            active |= 1ull << other;
            ballot |= Word(value_of(first + other) >> 2 & 1) << other;
            any |= value_of(first + other) % 29 == 0;
        }
        expect(Ballot, ballot);
        expect(Any, any);
        expect(All, !any);
        expect(Active, active);
    }
}

static void check_shapes(void (*kernel)(Results*, int), int (*team)(unsigned)) {
    int wave = wave_size();
    for (dim3 block : {dim3(128), dim3(77), dim3(5), dim3(16, 4), dim3(7, 9), dim3(3, 5, 6)}) {
        for (int width : {wave, 8, 2}) {
            int size = block.x * block.y * block.z;
            Array<Results> out(2 * size);
            kernel<<<2, block>>>(out.data, width);
            auto results = out.read();
            for (int base : {0, size})
                for (int first = 0; first < size; first += wave)
                    check_wave(&results[base + first], base + first, min(wave, size - first), width, team);
        }
    }
}

CASE(all_lanes) { check_shapes(together, one_team); }
CASE(divergent_lanes) { check_shapes(diverged, thirds); }

// Lanes leave the loop at different times, and all meet again for a sum.
__global__ void count_rounds(Word* out) {
    Word seen = 0;
    for (unsigned round = 0; round < threadIdx.x % 5; ++round) seen = seen * 7 + __popcll(__ballot(1));
    __syncwarp();
    for (int distance = warpSize / 2; distance > 0; distance /= 2) seen += __shfl_xor(seen, distance);
    out[threadIdx.x] = seen;
}

CASE(divergent_loop) {
    int wave = wave_size();
    Array<Word> out(wave);
    count_rounds<<<1, wave>>>(out.data);
    Word sum = 0;
    for (int lane = 0; lane < wave; ++lane) {
        Word seen = 0;
        for (int round = 0; round < lane % 5; ++round) {
            seen *= 7;
            for (int other = 0; other < wave; ++other) seen += round < other % 5;
        }
        sum += seen;
    }
    for (Word value : out.read()) EXPECT_EQ(value, sum);
}

// Each lane gets through the retries at another time, yet the votes that follow see them together.
__global__ void vote_after_retries(unsigned* counter, int3* out, int rounds) {
    int3 seen(0);
    for (int round = 0; round < rounds; ++round) {
        if (threadIdx.x % 8 == 7 && round == 1) break;
        unsigned old = *counter, assumed;
        do assumed = old, old = atomicCAS(counter, assumed, assumed + 1);
        while (old != assumed);
        seen.x += __popcll(__ballot(1));
        if (threadIdx.x % 2 == 0) seen.y += __popcll(__activemask());
    }
    seen.z = __popcll(__ballot(1));
    out[global_index()] = seen;
}

CASE(lanes_join_after_retrying_an_atomic) {
    int wave = wave_size();
    Array<unsigned> counter(1);
    Array<int3> out(4 * wave);
    vote_after_retries<<<4, wave>>>(counter.data, out.data, 3);
    auto seen = out.read();
    for (int i = 0; i < 4 * wave; ++i)
        EXPECT(seen[i] == int3(i % 8 == 7 ? wave : wave + 2 * (wave - wave / 8), i % 2 ? 0 : 3 * wave / 2, wave));
}

// The last step of NVIDIA's own reduction, which adds what lanes that are not there give.
__global__ void claim_of_absent_lanes(int* line, unsigned zero) {
    unsigned sum = threadIdx.x + zero + 1, count = zero + 1;
    if (threadIdx.x >= 8) return;
    for (int step = 16; step; step /= 2) {
        sum += __shfl_down_sync(0xff, sum, step);
        count += __shfl_down_sync(0xff, count, step);
    }
    CLAIM(threadIdx.x > 0 || (sum == 36 && count == 8));
}

CASE(an_inactive_lane_gives_zero) {
    if (std::getenv("CLR_DEVICES") == std::string("cuda")) return void(std::fputs("skipping inactive lanes: undefined on NVIDIA\n", stderr));
    check_claims(claim_of_absent_lanes);
}
