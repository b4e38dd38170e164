// Allocating in the order of streams.
#include "memory_checks.h"

#include <random>

static uint64_t figure(hipMemPool_t pool, hipMemPoolAttr which) {
    uint64_t value;
    OK(hipMemPoolGetAttribute(pool, which, &value));
    return value;
}

template <typename T> void set(hipMemPool_t pool, hipMemPoolAttr which, T value) {
    T kept;
    OK(hipMemPoolSetAttribute(pool, which, &value));
    OK(hipMemPoolGetAttribute(pool, which, &kept));
    EXPECT_EQ(kept, value);
}

static char* take(hipMemPool_t pool, size_t size, hipStream_t stream) {
    char* block;
    OK(hipMallocFromPoolAsync(&block, size, pool, stream));
    return block;
}

CASE(choosing_a_pool) {
    hipMemPool_t usual, current, own = new_pool();
    OK(hipDeviceGetDefaultMemPool(&usual, 0));
    GIVES(hipErrorInvalidValue, hipMemPoolDestroy(usual));
    OK(hipDeviceSetMemPool(0, own));
    OK(hipDeviceGetMemPool(&current, 0));
    void* block;
    OK(hipMallocAsync(&block, 1000, 0));
    EXPECT(current == own && pointer_attribute<hipMemPool_t>(HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, block) == own);
    EXPECT(figure(own, hipMemPoolAttrUsedMemCurrent) == 1000 && figure(usual, hipMemPoolAttrUsedMemCurrent) == 0);

    hipMemAccessDesc grant = {first_device, hipMemAccessFlagsProtReadWrite};
    hipMemAccessFlags flags;
    OK(hipMemPoolSetAccess(own, &grant, 1));
    OK(hipMemPoolGetAccess(&flags, own, &grant.location));
    EXPECT_EQ(flags, grant.flags);
    grant.flags = hipMemAccessFlagsProtNone;
    GIVES(hipErrorInvalidDevice, hipMemPoolSetAccess(own, &grant, 1));

    // A block outlives its pool's handle.
    OK(hipMemPoolDestroy(own));
    GIVES(hipErrorInvalidValue, hipMallocFromPoolAsync(&block, 4, own, 0));
    OK(hipDeviceGetMemPool(&current, 0));
    fill(block, 1000, 9);
    EXPECT(current == usual && holds(block, 1000, 9));
    GIVES(hipErrorInvalidValue, hipMemset(block, 0, 1001));
    OK(hipFree(block));
    GIVES(hipErrorInvalidValue, hipFreeAsync(block, 0));
    OK(hipFreeAsync(nullptr, 0));
    GIVES(hipErrorOutOfMemory, hipMallocAsync(&block, SIZE_MAX, 0));
}

CASE(statistics_threshold_and_trimming) {
    hipMemPool_t pool = new_pool();
    set(pool, hipMemPoolAttrReleaseThreshold, UINT64_MAX);
    char *large = take(pool, 8 * MiB, 0), *small = take(pool, 100, 0);
    OK(hipFreeAsync(large, 0));
    OK(hipStreamSynchronize(0));
    EXPECT(figure(pool, hipMemPoolAttrUsedMemCurrent) == 100 && figure(pool, hipMemPoolAttrUsedMemHigh) == 8 * MiB + 100);
    uint64_t reserved = figure(pool, hipMemPoolAttrReservedMemCurrent);
    EXPECT(reserved > 8 * MiB);

    // Parts of a chunk come together again.
    char* parts[] = {take(pool, 3 * MiB, 0), take(pool, 5 * MiB, 0)};
    OK(hipFree(parts[0]));
    OK(hipFreeAsync(parts[1], 0));
    EXPECT(take(pool, 8 * MiB, 0) == large && figure(pool, hipMemPoolAttrReservedMemHigh) == reserved);
    OK(hipFree(large));

    OK(hipMemPoolTrimTo(pool, reserved));
    EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), reserved);
    OK(hipMemPoolTrimTo(pool, 0));
    EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), reserved - 8 * MiB);
    set(pool, hipMemPoolAttrReleaseThreshold, uint64_t(0));
    OK(hipFreeAsync(small, 0));
    OK(hipDeviceSynchronize());
    EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), 0);
    set(pool, hipMemPoolAttrReservedMemHigh, uint64_t(0)), set(pool, hipMemPoolAttrUsedMemHigh, uint64_t(0));
    GIVES(hipErrorInvalidValue, hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemHigh, &reserved));
}

CASE(a_pending_free_serves_only_the_streams_that_follow_it) {
    const size_t size = 4 * MiB;
    hipStream_t first = new_stream(), second = new_stream();
    hipEvent_t early, late;
    OK(hipEventCreate(&early));
    OK(hipEventCreate(&late));
    hipMemPool_t pool = new_pool();
    char* block = take(pool, size, first);
    Gate gate(first);
    OK(hipFreeAsync(block, first));
    EXPECT(take(pool, size, first) == block);
    OK(hipEventRecord(early, first));
    OK(hipFreeAsync(block, first));
    OK(hipEventRecord(late, first));
    OK(hipMemPoolTrimTo(pool, 0));

    EXPECT(take(pool, size, second) != block);
    OK(hipStreamWaitEvent(second, early));
    EXPECT(take(pool, size, second) != block);
    OK(hipStreamWaitEvent(second, late));
    set(pool, hipMemPoolReuseFollowEventDependencies, 0);
    EXPECT(take(pool, size, second) != block);
    set(pool, hipMemPoolReuseFollowEventDependencies, 1);
    EXPECT(take(pool, size, second) == block);
    gate.open = true;
    OK(hipDeviceSynchronize());
}

CASE(a_passed_free_serves_any_stream) {
    const size_t size = 4 * MiB;
    hipStream_t first = new_stream(), second = new_stream();
    hipMemPool_t pool = new_pool();
    char* block = take(pool, size, first);
    OK(hipFreeAsync(block, first));
    while (hipStreamQuery(first) == hipErrorNotReady) std::this_thread::yield();
    set(pool, hipMemPoolReuseAllowOpportunistic, 0);
    EXPECT(take(pool, size, second) != block);
    set(pool, hipMemPoolReuseAllowOpportunistic, 1);
    EXPECT(take(pool, size, second) == block);
}

CASE(a_full_pool_makes_a_stream_wait) {
    const size_t size = 4 * MiB;
    hipStream_t first = new_stream(), second = new_stream();
    hipMemPool_t pool = new_pool(hipMemHandleTypeNone, size + 1000);
    char *block = take(pool, size, first), *other;
    Gate gate(first);
    fill(block, size, 1, first);
    OK(hipFreeAsync(block, first));
    set(pool, hipMemPoolReuseAllowInternalDependencies, 0);
    GIVES(hipErrorOutOfMemory, hipMallocFromPoolAsync(&other, size, pool, second));
    set(pool, hipMemPoolReuseAllowInternalDependencies, 1);
    EXPECT(take(pool, size, second) == block);
    fill(block, size, 2, second);
    GIVES(hipErrorNotReady, hipStreamQuery(second));
    gate.open = true;
    OK(hipDeviceSynchronize());
    EXPECT(holds(block, size, 2));

    // Small blocks can use all that the limit leaves.
    OK(hipFree(block));
    for (int i = 0; i < 4; ++i) take(pool, MiB, first);
    take(pool, 700, first);
    GIVES(hipErrorOutOfMemory, hipMallocFromPoolAsync(&other, 700, pool, first));
    pool = new_pool(hipMemHandleTypeNone, size);
    block = take(pool, 3 * MiB, first);
    EXPECT(take(pool, 100, first) == block + 3 * MiB);
}

__global__ void count_others(const int* values, size_t count, int value, int* others) {
    for (size_t i = global_index(); i < count; i += gridDim.x * blockDim.x)
        if (values[i] != value) atomicAdd(others, 1);
}

CASE(live_blocks_are_never_disturbed) {
    Array<int> others(1);
    hipMemPool_t pool = new_pool();
    auto churn = [&](int seed) {
        struct Block {
            char* start;
            size_t size;
            int value;
        } blocks[8] = {};
        std::mt19937 random(seed);
        hipStream_t streams[] = {new_stream(), new_stream()};
        hipEvent_t filled;
        OK(hipEventCreateWithFlags(&filled, hipEventDisableTiming));
        for (int step = 0; step < 1000; ++step) {
            Block& block = blocks[random() % 8];
            int side = random() % 2;
            if (block.start) {
                count_others<<<2, 64, 0, streams[side]>>>((int*)block.start, block.size / 4, block.value, others.data);
                OK(hipFreeAsync(block.start, streams[side]));
            }
            side = random() % 2;
            size_t size = 4 + random() % (step % 50 ? 20000 : MiB) * 4;
            block = {take(pool, size, streams[side]), size, seed << 16 | step};
            fill(block.start, size, block.value, streams[side]);
            OK(hipEventRecord(filled, streams[side]));
            OK(hipStreamWaitEvent(streams[!side], filled));
            if (step % 200 == 0) OK(hipStreamSynchronize(streams[side]));
        }
        for (Block& block : blocks) OK(hipFreeAsync(block.start, streams[0]));
    };
    std::thread one(churn, 1), two(churn, 2);
    one.join(), two.join();
    OK(hipDeviceSynchronize());
    EXPECT_EQ(others.read()[0], 0);
    EXPECT(figure(pool, hipMemPoolAttrUsedMemCurrent) == 0 && figure(pool, hipMemPoolAttrReservedMemCurrent) == 0);
}

CASE(a_host_that_runs_ahead_piles_up_nothing) {
    hipStream_t stream = new_stream();
    hipMemPool_t pool = new_pool();
    Gate gate(stream);
    for (int turn = 0; turn < 1000; ++turn) OK(hipFreeAsync(take(pool, 16 * MiB - turn * 1000, stream), stream));
    EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemHigh), 16 * MiB);
    gate.open = true;
    OK(hipStreamSynchronize(stream));
}
