// Kinds of allocation, registered and managed memory, virtual memory, pointer attributes and peers.
#include "memory_checks.h"

#include <sys/mman.h>
#include <unistd.h>

CASE(every_kind_of_allocation) {
    void* block;
    auto use = [&](size_t size, hipMemoryType type, hipError_t (*release)(void*)) {
        EXPECT_EQ(pointer_attribute<unsigned>(HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, block), type);
        EXPECT_EQ(pointer_attribute<size_t>(HIP_POINTER_ATTRIBUTE_RANGE_SIZE, block), size);
        fill(block, size, 4), add_to(block, size, 3);
        EXPECT(holds(block, size, 7));
        OK(release(block));
        GIVES(hipErrorInvalidValue, release(block));
    };
    for (unsigned flags : {hipDeviceMallocDefault, hipDeviceMallocFinegrained, hipDeviceMallocUncached}) {
        unsigned mode;
        OK(hipExtMallocWithFlags(&block, 400, flags));
        OK(hipMemRangeGetAttribute(&mode, 4, hipMemRangeAttributeCoherencyMode, block, 400));
        EXPECT_EQ(mode, flags ? hipMemRangeCoherencyModeFineGrain : hipMemRangeCoherencyModeCoarseGrain);
        use(400, hipMemoryTypeDevice, hipFree);
    }
    OK(hipExtMallocWithFlags(&block, 8, hipMallocSignalMemory));
    use(8, hipMemoryTypeHost, hipFree);
    GIVES(hipErrorInvalidValue, hipExtMallocWithFlags(&block, 16, hipMallocSignalMemory));
    GIVES(hipErrorInvalidValue, hipExtMallocWithFlags(&block, 16, 5));
    OK(hipMemAllocHost(&block, 400));
    use(400, hipMemoryTypeHost, hipFreeHost);
    OK(hipMallocHost(&block, 400));
    use(400, hipMemoryTypeHost, hipHostFree);
    OK(hipHostAlloc(&block, 400, hipHostAllocWriteCombined));
    use(400, hipMemoryTypeHost, hipHostFree);
    size_t pitch;
    OK(hipMemAllocPitch(&block, &pitch, 300, 3, 4));
    EXPECT(pitch >= 300 && pitch % 256 == 0);
    use(3 * pitch, hipMemoryTypeDevice, hipFree);
    GIVES(hipErrorInvalidValue, hipMemAllocPitch(&block, &pitch, 300, 3, 7));
}

CASE(pinned_memory_starts_as_zeros) {
    for (size_t size : {400, 400, 70000, 70000}) {
        void* block;
        OK(hipHostMalloc(&block, size));
        EXPECT(holds(block, size, 0));
        fill(block, size, -1);
        OK(hipHostFree(block));
    }
}

CASE(blocks_of_all_sizes_lie_apart) {
    std::vector<std::pair<void*, size_t>> blocks;
    for (int round = 0; round < 200; ++round)
        for (size_t size : {4, 260, 3840, 4096, 4100, 70000}) {
            void* block;
            OK(hipMalloc(&block, size));
            EXPECT_EQ(uintptr_t(block) % 256, 0);
            fill(block, size, blocks.size());
            blocks.emplace_back(block, size);
        }
    for (size_t i = 0; i < blocks.size(); ++i) EXPECT(holds(blocks[i].first, blocks[i].second, i));
    for (auto [block, size] : blocks) OK(hipFree(block));
}

// Other processes move a GPU's figure too, so only the CPU's is exact.
CASE(free_memory_follows_allocations) {
    if (!on_cpu()) return void(std::fputs("skipping the exact figure of free memory: the GPU is shared\n", stderr));
    size_t before = free_memory();
    void *large, *small;
    OK(hipMalloc(&large, 64 * MiB));
    EXPECT_EQ(free_memory(), before - 64 * MiB);
    OK(hipMalloc(&small, 1));
    EXPECT(free_memory() < before - 64 * MiB);
    OK(hipFree(large));
    OK(hipFree(small));
    EXPECT_EQ(free_memory(), before);
}

CASE(registered_memory) {
    std::vector<int> own(3000, 5);
    int *start = own.data() + 3, *mapped;
    size_t size = 2000 * sizeof(int);
    unsigned flags;
    OK(hipHostRegister(start, size, hipHostRegisterPortable));
    OK(hipHostGetFlags(&flags, start));
    OK(hipHostGetDevicePointer((void**)&mapped, start + 1, 0));
    EXPECT(flags == hipHostRegisterPortable && mapped == start + 1);
    GIVES(hipErrorHostMemoryAlreadyRegistered, hipHostRegister(own.data(), 16, 0));
    GIVES(hipErrorHostMemoryNotRegistered, hipHostUnregister(start + 1));
    GIVES(hipErrorInvalidValue, hipHostFree(start));
    fill(start, 40, 1), add_to(start, size, 2);
    OK(hipHostUnregister(start));
    EXPECT(own[2] == 5 && own[3] == 3 && own[2002] == 7 && own[2003] == 5);
    GIVES(hipErrorHostMemoryNotRegistered, hipHostUnregister(start));
    GIVES(hipErrorInvalidValue, hipMemset(start, 0, 4));

    char* pages = (char*)mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(pages + 4096, 4096);
    for (size_t bad : {size_t(0), size_t(4097), SIZE_MAX}) GIVES(hipErrorInvalidValue, hipHostRegister(pages, bad, 0));
    GIVES(hipErrorInvalidValue, hipHostRegister(pages, 4096, 0x10));
    // A hole far into the range.
    pages = (char*)mmap(nullptr, 40 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(pages + (39 << 20), 4096);
    GIVES(hipErrorInvalidValue, hipHostRegister(pages, 40 << 20, 0));
    OK(hipHostRegister(pages + 1, (39 << 20) - 1, 0));
    OK(hipHostUnregister(pages + 1));
}

CASE(pointer_attributes) {
    char *block, *managed, local;
    OK(hipMalloc(&block, 1000));
    OK(hipMallocManaged(&managed, 8));
    hipCtx_t context;
    OK(hipCtxGetCurrent(&context));
    EXPECT(pointer_attribute<hipCtx_t>(HIP_POINTER_ATTRIBUTE_CONTEXT, block) == context);
    EXPECT(pointer_attribute<char*>(HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, block + 9) == block);
    EXPECT(pointer_attribute<char*>(HIP_POINTER_ATTRIBUTE_HOST_POINTER, managed + 1) == managed + 1);
    EXPECT_EQ(pointer_attribute<unsigned>(HIP_POINTER_ATTRIBUTE_IS_MANAGED, managed), 1);
    EXPECT_EQ(pointer_attribute<unsigned>(HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE, managed), 0);
    EXPECT_EQ(pointer_attribute<unsigned>(HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE, block), 1);
    EXPECT_EQ(pointer_attribute<unsigned>(HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS, block), hipMemAccessFlagsProtReadWrite);

    void *host = &local, *device;
    int ordinal = -1;
    hipPointer_attribute which[] = {HIP_POINTER_ATTRIBUTE_HOST_POINTER, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                    HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void* places[] = {&host, &device, &ordinal};
    OK(hipDrvPointerGetAttributes(3, which, places, block + 2));
    EXPECT(host == nullptr && device == block + 2 && ordinal == 0);
    OK(hipDrvPointerGetAttributes(3, which, places, &local));
    EXPECT(device == nullptr && ordinal == hipInvalidDeviceId);
    GIVES(hipErrorInvalidValue, hipPointerGetAttribute(&host, which[0], block));
    GIVES(hipErrorInvalidValue, hipPointerGetAttribute(&host, which[1], &local));
    GIVES(hipErrorInvalidValue, hipPointerGetAttribute(&host, hipPointer_attribute(18), block));

    unsigned on = 1;
    hipPointerAttribute_t summary;
    EXPECT_EQ(pointer_attribute<unsigned>(HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, block), 0);
    OK(hipPointerSetAttribute(&on, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, block + 1));
    EXPECT_EQ(pointer_attribute<unsigned>(HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, block), 1);
    OK(hipPointerGetAttributes(&summary, block));
    EXPECT_EQ(summary.allocationFlags, 0);
    GIVES(hipErrorInvalidDevicePointer, hipPointerSetAttribute(&on, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, &local));

    auto id = pointer_attribute<uint64_t>(HIP_POINTER_ATTRIBUTE_BUFFER_ID, block);
    OK(hipFree(block));
    OK(hipMalloc(&block, 1000));
    EXPECT(pointer_attribute<uint64_t>(HIP_POINTER_ATTRIBUTE_BUFFER_ID, block) != id);
}

static int said(hipMemRangeAttribute which, void* pointer, size_t size) {
    int value;
    OK(hipMemRangeGetAttribute(&value, sizeof value, which, pointer, size));
    return value;
}

CASE(advice_and_prefetching) {
    const size_t page = 4096, size = 512 * page;
    char* block;
    OK(hipMallocManaged(&block, size));
    char* middle = block + page + (page - uintptr_t(block) % page) % page;
    OK(hipMemAdvise(middle + 10, 20, hipMemAdviseSetReadMostly, 0));
    EXPECT(said(hipMemRangeAttributeReadMostly, middle, page) && !said(hipMemRangeAttributeReadMostly, middle, page + 1));
    OK(hipMemAdvise(block, size, hipMemAdviseUnsetReadMostly, 0));
    OK(hipMemAdvise(block, size, hipMemAdviseSetPreferredLocation, 0));
    OK(hipMemAdvise_v2(middle, page, hipMemAdviseSetPreferredLocation, {hipMemLocationTypeHost, 0}));
    EXPECT_EQ(said(hipMemRangeAttributePreferredLocation, block, page), 0);
    EXPECT_EQ(said(hipMemRangeAttributePreferredLocation, middle, page), hipCpuDeviceId);
    EXPECT_EQ(said(hipMemRangeAttributePreferredLocation, block, size), hipInvalidDeviceId);
    OK(hipMemAdvise(middle, page, hipMemAdviseSetCoarseGrain, 0));
    EXPECT_EQ(said(hipMemRangeAttributeCoherencyMode, block, size), hipMemRangeCoherencyModeIndeterminate);
    for (int device : {hipCpuDeviceId, 0}) OK(hipMemAdvise(block, size, hipMemAdviseSetAccessedBy, device));

    hipStream_t stream = new_stream();
    OK(hipStreamAttachMemAsync(stream, block));
    fill(block, size, 1, stream);
    OK(hipMemPrefetchAsync_v2(block, size, first_device, 0, stream));
    EXPECT_EQ(said(hipMemRangeAttributeLastPrefetchLocation, block, size), 0);
    add_to(block, size, 1, stream);
    OK(hipMemPrefetchAsync(block, size, hipCpuDeviceId, stream));
    OK(hipStreamSynchronize(stream));
    EXPECT(((int*)block)[0] == 2 && ((int*)middle)[0] == 2);

    int users[3], last, mostly;
    void* places[] = {users, &last, &mostly};
    size_t rooms[] = {sizeof users, 4, 4};
    hipMemRangeAttribute which[] = {hipMemRangeAttributeAccessedBy, hipMemRangeAttributeLastPrefetchLocation,
                                    hipMemRangeAttributeReadMostly};
    OK(hipMemRangeGetAttributes(places, rooms, which, 3, block, size));
    EXPECT(users[0] == 0 && users[1] == hipCpuDeviceId && users[2] == hipInvalidDeviceId);
    EXPECT(last == hipCpuDeviceId && !mostly);

    Array<int> plain(1);
    GIVES(hipErrorInvalidValue, hipMemAdvise(plain.data, 4, hipMemAdviseSetReadMostly, 0));
    GIVES(hipErrorInvalidValue, hipMemPrefetchAsync(block, size + 1, 0));
    GIVES(hipErrorInvalidDevice, hipMemPrefetchAsync(block, size, 99));
    GIVES(hipErrorInvalidValue, hipStreamAttachMemAsync(stream, block, page));
    GIVES(hipErrorInvalidValue, hipStreamAttachMemAsync(0, block));
    OK(hipFree(block));
    OK(hipMallocManaged(&block, size));
    EXPECT_EQ(said(hipMemRangeAttributeAccessedBy, block, size), hipInvalidDeviceId);
}

CASE(virtual_memory) {
    EXPECT(attribute(hipDeviceAttributeVirtualMemoryManagementSupported));
    size_t grain = granularity();
    hipMemAllocationProp properties = physical(), kept;
    hipMemGenericAllocationHandle_t first, second, again;
    char* base;
    OK(hipMemAddressReserve((void**)&base, 4 * grain, 8 * MiB, nullptr, 0));
    EXPECT_EQ(uintptr_t(base) % (8 * MiB), 0);
    GIVES(hipErrorInvalidValue, hipMemCreate(&first, grain + 1, &properties, 0));
    OK(hipMemCreate(&first, grain, &properties, 0));
    OK(hipMemCreate(&second, grain, &properties, 0));
    OK(hipMemGetAllocationPropertiesFromHandle(&kept, first));
    EXPECT(kept.type == properties.type && kept.location.type == hipMemLocationTypeDevice && kept.location.id == 0);

    // The first memory appears twice.
    OK(hipMemMap(base, grain, 0, first, 0));
    OK(hipMemMap(base + grain, grain, 0, second, 0));
    OK(hipMemMap(base + 3 * grain, grain, 0, first, 0));
    GIVES(hipErrorInvalidValue, hipMemMap(base, grain, 0, second, 0));
    GIVES(hipErrorInvalidValue, hipMemMap(base + 4 * grain, grain, 0, second, 0));
    GIVES(hipErrorInvalidValue, hipMemMap(base + 2 * grain, grain, grain, second, 0));
    OK(hipMemRelease(first));
    GIVES(hipErrorInvalidValue, hipMemRelease(first));
    OK(hipMemRetainAllocationHandle(&again, base + 5));
    EXPECT(again == first);
    OK(hipMemRelease(again));

    GIVES(hipErrorInvalidValue, hipMemset(base, 0, 4));
    allow(base, 2 * grain), allow(base + 3 * grain, grain, hipMemAccessFlagsProtRead);
    fill(base, 2 * grain, 6), add_to(base, 2 * grain, 1);
    EXPECT(holds(base, 2 * grain, 7) && holds(base + 3 * grain, grain, 7));
    unsigned long long flags;
    OK(hipMemGetAccess(&flags, &first_device, base + 3 * grain));
    EXPECT_EQ(flags, hipMemAccessFlagsProtRead);
    GIVES(hipErrorInvalidValue, hipMemset(base + 3 * grain, 0, 4));
    GIVES(hipErrorInvalidValue, hipMemcpy(base + 3 * grain, &flags, 4, hipMemcpyDefault));
    GIVES(hipErrorInvalidValue, hipMemset(base, 0, 2 * grain + 1));
    GIVES(hipErrorInvalidValue, hipFree(base));
    GIVES(hipErrorInvalidValue, hipMemUnmap(base, grain / 2));
    GIVES(hipErrorInvalidValue, hipMemAddressFree(base, 4 * grain));

    // Memory keeps its contents while it has no address.
    add_to(base + grain, grain, 1);
    OK(hipMemUnmap(base, 2 * grain));
    OK(hipMemUnmap(base + 3 * grain, grain));
    GIVES(hipErrorInvalidValue, hipMemMap(base, grain, 0, first, 0));
    OK(hipMemMap(base, grain, 0, second, 0));
    allow(base, grain);
    EXPECT(holds(base, grain, 8));
    OK(hipMemUnmap(base, grain));
    OK(hipMemRelease(second));
    OK(hipMemAddressFree(base, 4 * grain));
    GIVES(hipErrorInvalidValue, hipMemAddressFree(base, 4 * grain));
    GIVES(hipErrorNotSupported, hipMemMapArrayAsync(nullptr, 0, 0));
}

CASE(reset_ends_pools_mappings_and_registrations) {
    size_t grain = granularity();
    auto properties = physical();
    hipMemGenericAllocationHandle_t memory;
    hipMemPool_t pool = new_pool();
    void *base, *block;
    std::vector<int> own(10);
    OK(hipMemAddressReserve(&base, grain, 0, nullptr, 0));
    OK(hipMemCreate(&memory, grain, &properties, 0));
    OK(hipMemMap(base, grain, 0, memory, 0));
    OK(hipDeviceSetMemPool(0, pool));
    OK(hipMallocAsync(&block, 4, 0));
    OK(hipHostRegister(own.data(), 40, 0));
    OK(hipDeviceReset());
    GIVES(hipErrorInvalidValue, hipMemUnmap(base, grain));
    GIVES(hipErrorInvalidValue, hipMemRelease(memory));
    GIVES(hipErrorInvalidValue, hipMemAddressFree(base, grain));
    GIVES(hipErrorInvalidValue, hipFreeAsync(block, 0));
    GIVES(hipErrorInvalidValue, hipMemPoolDestroy(pool));
    OK(hipHostRegister(own.data(), 40, 0));
    OK(hipHostUnregister(own.data()));
    OK(hipMallocAsync(&block, 4, 0));
    fill(block, 4, 3);
    EXPECT(holds(block, 4, 3));
}

CASE(dma_buf) {
    Array<char> block(2 * MiB);
    int descriptor;
    GIVES(hipErrorInvalidValue, hipMemGetHandleForAddressRange(&descriptor, block.data, 4096, hipMemRangeHandleTypeMax, 0));
    hipError_t error = hipMemGetHandleForAddressRange(&descriptor, block.data, 2 * MiB, hipMemRangeHandleTypeDmaBufFd, 0);
    if (error == hipErrorNotSupported) return void(std::fputs("skipping dma-buf: the device has none\n", stderr));
    OK(error);
    EXPECT(lseek(descriptor, 0, SEEK_END) == off_t(2 * MiB) && close(descriptor) == 0);
}

CASE(peers) {
    int count, can, value, linked = 0;
    OK(hipGetDeviceCount(&count));
    OK(hipDeviceCanAccessPeer(&can, 0, 0));
    EXPECT_EQ(can, 0);
    GIVES(hipErrorInvalidDevice, hipDeviceEnablePeerAccess(0, 0));
    for (int peer = 1; peer < count; ++peer) {
        uint32_t type, hops;
        OK(hipDeviceCanAccessPeer(&can, 0, peer));
        OK(hipDeviceGetP2PAttribute(&value, hipDevP2PAttrAccessSupported, 0, peer));
        OK(hipExtGetLinkTypeAndHopCount(0, peer, &type, &hops));
        EXPECT(value == can && (type == 2 || type == 4) && hops >= 1);
        if (!can) {
            GIVES(hipErrorInvalidDevice, hipDeviceEnablePeerAccess(peer, 0));
            continue;
        }
        ++linked;
        hipCtx_t context;
        OK(hipSetDevice(peer));
        OK(hipCtxGetCurrent(&context));
        Array<int> theirs(100, 1);
        OK(hipSetDevice(0));
        OK(hipDeviceEnablePeerAccess(peer, 0));
        GIVES(hipErrorPeerAccessAlreadyEnabled, hipCtxEnablePeerAccess(context, 0));
        add_to(theirs.data, 400, 1);
        EXPECT(holds(theirs.data, 400, 2));
        OK(hipCtxDisablePeerAccess(context));
        GIVES(hipErrorPeerAccessNotEnabled, hipDeviceDisablePeerAccess(peer));
        OK(hipCtxEnablePeerAccess(context, 0));
        OK(hipDeviceDisablePeerAccess(peer));

        hipMemPool_t pool;
        hipMemAccessDesc grant = {first_device, hipMemAccessFlagsProtReadWrite};
        hipMemAccessFlags before, after;
        OK(hipDeviceGetDefaultMemPool(&pool, peer));
        OK(hipMemPoolGetAccess(&before, pool, &grant.location));
        OK(hipMemPoolSetAccess(pool, &grant, 1));
        OK(hipMemPoolGetAccess(&after, pool, &grant.location));
        EXPECT(before == hipMemAccessFlagsProtNone && after == grant.flags);
    }
    if (!linked) std::fputs("skipping peer access: no two devices are linked\n", stderr);
}
