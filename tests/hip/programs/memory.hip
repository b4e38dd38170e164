// Devices, errors, allocation, copies and fills.
#include "check.h"

#include <cstring>
#include <numeric>
#include <thread>

__global__ void increment(int* values) { ++values[global_index()]; }

CASE(properties) {
    hipDeviceProp_t p;
    OK(hipGetDeviceProperties(&p, 0));
    EXPECT(std::strcmp(p.gcnArchName, "amdgcnspirv") == 0);
    EXPECT(p.totalGlobalMem > 0 && p.multiProcessorCount > 0 && p.maxThreadsPerBlock >= 1024);
    EXPECT(p.arch.hasWarpShuffle && p.arch.has3dGrid && p.arch.hasSurfaceFuncs && !p.arch.hasDynamicParallelism);
#define PAIR(attribute, member) {hipDeviceAttribute##attribute, long(p.member)}
    std::pair<hipDeviceAttribute_t, long> pairs[] = {
        PAIR(EccEnabled, ECCEnabled), PAIR(ClockRate, clockRate), PAIR(Integrated, integrated),
        PAIR(CanMapHostMemory, canMapHostMemory), PAIR(ConcurrentKernels, concurrentKernels),
        PAIR(ConcurrentManagedAccess, concurrentManagedAccess), PAIR(CooperativeLaunch, cooperativeLaunch),
        PAIR(L2CacheSize, l2CacheSize), PAIR(ComputeCapabilityMajor, major), PAIR(ComputeCapabilityMinor, minor),
        PAIR(ManagedMemory, managedMemory), PAIR(MaxBlockDimX, maxThreadsDim[0]), PAIR(MaxBlockDimZ, maxThreadsDim[2]),
        PAIR(MaxGridDimX, maxGridSize[0]), PAIR(MaxGridDimY, maxGridSize[1]), PAIR(MaxPitch, memPitch),
        PAIR(MaxThreadsPerBlock, maxThreadsPerBlock), PAIR(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
        PAIR(MemoryBusWidth, memoryBusWidth), PAIR(MemoryClockRate, memoryClockRate), PAIR(PciBusId, pciBusID),
        PAIR(MultiprocessorCount, multiProcessorCount),
        PAIR(PageableMemoryAccess, pageableMemoryAccess), PAIR(MaxRegistersPerBlock, regsPerBlock),
        PAIR(MaxSharedMemoryPerBlock, sharedMemPerBlock), PAIR(SharedMemPerBlockOptin, sharedMemPerBlockOptin),
        PAIR(MaxSharedMemoryPerMultiprocessor, maxSharedMemoryPerMultiProcessor), PAIR(WarpSize, warpSize),
        PAIR(TexturePitchAlignment, texturePitchAlignment), PAIR(UnifiedAddressing, unifiedAddressing),
        PAIR(MaxTexture1DWidth, maxTexture1D), PAIR(MaxBlocksPerMultiProcessor, maxBlocksPerMultiProcessor)};
    int value, minor;
    for (auto [attribute, expected] : pairs) {
        OK(hipDeviceGetAttribute(&value, attribute, 0));
        if (value != expected) FAIL("attribute %d is %d, not %ld\n", attribute, value, expected);
    }
    // AMD's newer GPUs pair their compute units.
    OK(hipDeviceGetAttribute(&value, hipDeviceAttributePhysicalMultiProcessorCount, 0));
    EXPECT(value == p.multiProcessorCount || (value == 2 * p.multiProcessorCount && p.major >= 10));
    GIVES(hipErrorInvalidValue, hipDeviceGetAttribute(&value, hipDeviceAttributeCudaCompatibleEnd, 0));

    char text[16];
    OK(hipDeviceGetName(text, 4, 0));
    EXPECT(std::string(p.name, 3) == text);
    unsigned domain, bus, device;
    OK(hipDeviceGetPCIBusId(text, sizeof text, 0));
    EXPECT(std::sscanf(text, "%x:%x:%x.0", &domain, &bus, &device) == 3 && int(bus) == p.pciBusID);
    GIVES(hipErrorInvalidValue, hipDeviceGetPCIBusId(text, 5, 0));
    hipUUID uuid;
    OK(hipDeviceGetUuid(&uuid, 0));
    EXPECT(std::memcmp(&uuid, &p.uuid, sizeof uuid) == 0);
    OK(hipDeviceComputeCapability(&value, &minor, 0));
    EXPECT(value == p.major && minor == p.minor && value >= 7);
    size_t size, available, total;
    OK(hipDeviceTotalMem(&size, 0));
    OK(hipMemGetInfo(&available, &total));
    EXPECT(size == p.totalGlobalMem && total == size && available > 0 && available <= total);
    OK(hipRuntimeGetVersion(&value));
    EXPECT_EQ(value, HIP_VERSION);
}

CASE(device_flags) {
    unsigned flags;
    for (unsigned bad : {3, 5, 6, 7, 0x20, 0x100}) GIVES(hipErrorInvalidValue, hipSetDeviceFlags(bad));
    OK(hipSetDeviceFlags(hipDeviceScheduleYield | hipDeviceMapHost));
    OK(hipGetDeviceFlags(&flags));
    EXPECT_EQ(flags, hipDeviceScheduleYield | hipDeviceMapHost);
}

CASE(last_error) {
    int count;
    OK(hipGetDeviceCount(&count));
    EXPECT(hipSetDevice(count) == hipErrorInvalidDevice && hipSetDevice(-1) == hipErrorInvalidDevice);
    OK(hipSetDevice(0));
    std::thread([] { OK(hipGetLastError()); }).join();
    EXPECT(hipPeekAtLastError() == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice);
    OK(hipGetLastError());
    const char* text;
    OK(hipDrvGetErrorName(hipErrorNotReady, &text));
    EXPECT(std::string(text) == "hipErrorNotReady" && std::string(hipGetErrorString(hipSuccess)) == "no error");
    GIVES(hipErrorInvalidValue, hipDrvGetErrorString(hipError_t(1000), &text));
    GIVES(hipErrorInvalidValue, hipGetDeviceCount(nullptr));
    GIVES(hipErrorInvalidValue, hipInit(1));
}

CASE(bad_launches) {
    Array<int> values(1);
    void* arguments[] = {&values.data};
    auto launch = [&](dim3 grid, dim3 block, size_t shared = 0) {
        return hipLaunchKernel((void*)increment, grid, block, arguments, shared);
    };
    GIVES(hipErrorInvalidConfiguration, launch(0, 1));
    GIVES(hipErrorInvalidConfiguration, launch(1, 0));
    GIVES(hipErrorInvalidConfiguration, launch(1, dim3(1024, 64)));
    GIVES(hipErrorInvalidValue, launch(1, 1, 1ull << 32));
    GIVES(hipErrorInvalidValue, hipLaunchKernel((void*)increment, 1, 1, nullptr));
    GIVES(hipErrorInvalidDeviceFunction, hipLaunchKernel(arguments, 1, 1, arguments));
    OK(launch(1, 1));
    EXPECT_EQ(values.read()[0], 1);
    hipFuncAttributes attributes;
    OK(hipFuncGetAttributes(&attributes, (void*)increment));
    EXPECT(attributes.maxThreadsPerBlock == 1024 && attributes.sharedSizeBytes == 0);
    OK(launch(1, 1, attributes.maxDynamicSharedSizeBytes));
}

CASE(pointers) {
    char *block, *other = (char*)1, local = 0;
    OK(hipMalloc(&block, 1000));
    size_t size;
    void* base;
    OK(hipMemPtrGetInfo(block + 999, &size));
    EXPECT_EQ(size, 1000);
    OK(hipMemGetAddressRange(&base, nullptr, block + 5));
    EXPECT(base == block);
    hipPointerAttribute_t attributes;
    OK(hipPointerGetAttributes(&attributes, block + 5));
    EXPECT(attributes.type == hipMemoryTypeDevice && attributes.devicePointer == block + 5 && attributes.device == 0);
    OK(hipPointerGetAttributes(&attributes, &local));
    EXPECT(attributes.type == hipMemoryTypeUnregistered);

    GIVES(hipErrorInvalidValue, hipMemPtrGetInfo(block + 1000, &size));
    GIVES(hipErrorInvalidValue, hipMemset(block + 1, 0, 1000));
    GIVES(hipErrorInvalidValue, hipMemsetD32(block, 0, SIZE_MAX / 2));
    GIVES(hipErrorInvalidValue, hipMemcpy(block + 999, block, 2, hipMemcpyDefault));
    GIVES(hipErrorInvalidValue, hipMemcpy(nullptr, block, 1, hipMemcpyDeviceToHost));
    GIVES(hipErrorInvalidMemcpyDirection, hipMemcpy(&local, block, 1, hipMemcpyKind(9)));
    GIVES(hipErrorInvalidValue, hipFree(block + 1));
    GIVES(hipErrorInvalidValue, hipFree(&local));
    GIVES(hipErrorInvalidValue, hipHostFree(block));
    OK(hipFree(block));
    GIVES(hipErrorInvalidValue, hipFree(block));
    GIVES(hipErrorInvalidValue, hipMemcpy(&local, block, 1, hipMemcpyDeviceToHost));

    OK(hipMalloc(&other, 0));
    EXPECT(other == nullptr);
    OK(hipFree(nullptr));
    GIVES(hipErrorOutOfMemory, hipMalloc(&other, 1ull << 60));
    GIVES(hipErrorOutOfMemory, hipMallocPitch(&other, &size, 1ull << 40, 1ull << 40));
    GIVES(hipErrorInvalidValue, hipMalloc(nullptr, 1));
}

CASE(pinned_and_managed) {
    int *values, *mapped;
    auto use = [&](hipMemoryType type) {
        hipPointerAttribute_t attributes;
        OK(hipPointerGetAttributes(&attributes, values));
        EXPECT(attributes.type == type && attributes.hostPointer == values);
        OK(hipMemset(values, 0, 400));
        values[99] += 41;
        OK(hipHostGetDevicePointer((void**)&mapped, values, 0));
        increment<<<1, 100>>>(mapped);
        OK(hipDeviceSynchronize());
        EXPECT(values[0] == 1 && values[99] == 42);
    };
    for (unsigned flags : {0u + hipHostMallocCoherent, hipHostMallocNonCoherent | hipHostMallocMapped}) {
        unsigned kept;
        OK(hipHostMalloc(&values, 400, flags));
        OK(hipHostGetFlags(&kept, values));
        EXPECT_EQ(kept, flags);
        use(hipMemoryTypeHost);
        OK(hipHostFree(values));
    }
    GIVES(hipErrorInvalidValue, hipHostMalloc(&values, 4, hipHostMallocCoherent | hipHostMallocNonCoherent));
    OK(hipMallocManaged(&values, 400));
    use(hipMemoryTypeManaged);
    OK(hipFree(values));
}

CASE(copies_and_fills) {
    std::vector<unsigned> host(4);
    Array<unsigned> first(4), second(4);
    OK(hipMemsetD32(first.data, 0x01020304, 4));
    OK(hipMemsetD16Async(first.data + 1, 0xabcd, 3));
    OK(hipMemsetAsync(first.data + 3, 0x1ff, 1));
    OK(hipMemcpyDtoDAsync(second.data, first.data, 16, 0));
    OK(hipMemcpyAsync(host.data(), second.data, 16, hipMemcpyDefault));
    EXPECT(host == std::vector<unsigned>{0x01020304, 0xabcdabcd, 0x0102abcd, 0x010203ff});

    // Pageable memory may change as soon as the call returns.
    host = {1, 2, 3, 4};
    OK(hipMemcpyHtoDAsync(first.data, host.data(), 16, 0));
    host = {0, 0, 0, 9};
    OK(hipMemcpy(&host[0], &host[3], 4, hipMemcpyHostToHost));
    OK(hipMemcpyWithStream(&host[1], first.data + 1, 8, hipMemcpyDeviceToHost, 0));
    EXPECT(host == std::vector<unsigned>{9, 2, 3, 9});
}

CASE(pitched) {
    unsigned char *rows, in[5][9], out[5][12] = {};
    size_t pitch;
    std::iota(&in[0][0], &in[0][0] + sizeof in, 1);
    OK(hipMallocPitch(&rows, &pitch, 10, 5));
    EXPECT(pitch >= 10 && pitch % 256 == 0);
    OK(hipMemset2D(rows, pitch, 200, 10, 5));
    OK(hipMemcpy2D(rows + pitch + 2, pitch, in, 9, 7, 3, hipMemcpyHostToDevice));
    OK(hipMemcpy2DAsync(out, 12, rows, pitch, 10, 5, hipMemcpyDeviceToHost));
    OK(hipStreamSynchronize(0));
    for (int y = 0; y < 5; ++y)
        for (int x = 0; x < 12; ++x)
            EXPECT_EQ(out[y][x], x >= 10 ? 0 : y >= 1 && y < 4 && x >= 2 && x < 9 ? in[y - 1][x - 2] : 200);
    GIVES(hipErrorInvalidPitchValue, hipMemcpy2D(out, 8, rows, pitch, 10, 5, hipMemcpyDeviceToHost));
    GIVES(hipErrorInvalidValue, hipMemcpy2D(out, 12, rows, pitch, 10, 6, hipMemcpyDeviceToHost));
    GIVES(hipErrorInvalidValue, hipMemset2D(rows, SIZE_MAX / 2, 0, 10, 5));
    OK(hipFree(rows));
}

CASE(reset) {
    int* values;
    hipStream_t stream;
    hipEvent_t event;
    unsigned flags;
    OK(hipSetDeviceFlags(hipDeviceScheduleSpin));
    OK(hipMalloc(&values, 400));
    OK(hipStreamCreate(&stream));
    OK(hipEventCreate(&event));
    increment<<<1, 100, 0, stream>>>(values);
    increment<<<1, 100, 0, hipStreamPerThread>>>(values);
    OK(hipDeviceReset());
    GIVES(hipErrorInvalidHandle, hipStreamQuery(stream));
    GIVES(hipErrorInvalidHandle, hipEventRecord(event));
    GIVES(hipErrorInvalidValue, hipFree(values));
    OK(hipGetDeviceFlags(&flags));
    EXPECT_EQ(flags, 0);
    Array<int> fresh(1);
    increment<<<1, 1, 0, hipStreamPerThread>>>(fresh.data);
    EXPECT_EQ(fresh.read()[0], 1);
}

// Passes a value around all devices, through each one's own memory and through pinned memory.
CASE(every_device_takes_a_turn) {
    int count, *pinned;
    OK(hipGetDeviceCount(&count));
    OK(hipSetDevice(count - 1));
    OK(hipHostMalloc(&pinned, sizeof(int)));
    *pinned = 0;
    int* previous = pinned;
    for (int turn = 0; turn < 2 * count; ++turn) {
        int* next;
        OK(hipSetDevice(turn % count));
        OK(hipMalloc(&next, sizeof(int)));
        if (turn % 2) OK(hipMemcpyPeer(next, turn % count, previous, (turn - 1) % count, sizeof(int)));
        else OK(hipMemcpy(next, previous, sizeof(int), hipMemcpyDefault));
        increment<<<1, 1>>>(next);
        increment<<<1, 1>>>(pinned);
        previous = next;
    }
    int result;
    OK(hipSetDevice(0));
    OK(hipMemcpy(&result, previous, sizeof result, hipMemcpyDeviceToHost));
    EXPECT(result == 2 * count && *pinned == result);
    for (int peer = 1; peer < count; ++peer) {
        int reaches;
        OK(hipDeviceCanAccessPeer(&reaches, 0, peer));
        OK(hipDeviceGetP2PAttribute(&result, hipDevP2PAttrAccessSupported, 0, peer));
        EXPECT_EQ(result, reaches);
    }
}

CASE(peers_copy_without_access) {
    int count, value = -1;
    OK(hipGetDeviceCount(&count));
    OK(hipDeviceCanAccessPeer(&value, 0, 0));
    EXPECT_EQ(value, 0);
    GIVES(hipErrorInvalidDevice, hipDeviceCanAccessPeer(&value, 0, count));
    GIVES(hipErrorInvalidDevice, hipDeviceGetP2PAttribute(&value, hipDevP2PAttrAccessSupported, 0, 0));
    GIVES(hipErrorInvalidDevice, hipDeviceEnablePeerAccess(count, 0));
    GIVES(hipErrorInvalidValue, hipDeviceEnablePeerAccess(0, 1));
    GIVES(hipErrorInvalidDevice, hipDeviceDisablePeerAccess(count));
    Array<int> from(1, 7), to(1);
    GIVES(hipErrorInvalidDevice, hipMemcpyPeer(to.data, count, from.data, 0, sizeof(int)));
    OK(hipMemcpyPeerAsync(to.data, 0, from.data, 0, sizeof(int)));
    EXPECT_EQ(to.read()[0], 7);
}

CASE(boxes) {
    static_assert(sizeof(hipMemcpy3DParms) == 160, "AMD's layout");
    hipExtent whole = make_hipExtent(10, 6, 5);
    hipPitchedPtr first, second;
    OK(hipMalloc3D(&first, whole));
    OK(hipMalloc3D(&second, whole));
    EXPECT(first.pitch >= 10 && first.xsize == 10 && first.ysize == 6);
    unsigned char in[5][6][10], out[5][7][11] = {};
    for (size_t i = 0; i < sizeof in; ++i) in[i / 60][i / 10 % 6][i % 10] = i % 199;
    auto box = [](hipPitchedPtr to, hipPos to_at, hipPitchedPtr from, hipPos from_at, hipExtent extent) {
        return hipMemcpy3DParms{nullptr, from_at, from, nullptr, to_at, to, extent, hipMemcpyDefault};
    };
    auto upload = box(first, {}, make_hipPitchedPtr(in, 10, 10, 6), {}, whole);
    auto part = box(second, make_hipPos(4, 3, 1), first, {1, 2, 2}, {5, 2, 3});
    auto download = box(make_hipPitchedPtr(out, 11, 11, 7), {}, second, {}, whole);
    OK(hipMemcpy3D(&upload));
    OK(hipMemset3D(second, 200, whole));
    OK(hipMemset3DAsync(second, 201, {3, 4, 2}));
    OK(hipMemcpy3DAsync(&part));
    OK(hipMemcpy3D(&download));
    for (int i = 0; i < 5 * 7 * 11; ++i) {
        int x = i % 11, y = i / 11 % 7, z = i / 77;
        bool copied = x >= 4 && x < 9 && y >= 3 && y < 5 && z >= 1 && z < 4, outside = x == 10 || y == 6;
        EXPECT_EQ(out[z][y][x], outside ? 0 : copied ? in[z + 1][y - 1][x - 3] : 200 + (x < 3 && y < 4 && z < 2));
    }

    for (hipPos beyond : {hipPos{second.pitch - 4, 0, 0}, {0, 5, 0}, {0, 0, 3}, {0, 0, SIZE_MAX}}) {
        part.dstPos = beyond;
        GIVES(hipErrorInvalidValue, hipMemcpy3D(&part));
    }
    GIVES(hipErrorInvalidValue, hipMemcpy3D(nullptr));
    GIVES(hipErrorInvalidValue, hipMemset3D(first, 0, {10, 6, 6}));
    GIVES(hipErrorOutOfMemory, hipMalloc3D(&first, {1 << 30, 1 << 30, 1 << 30}));
    OK(hipFree(second.ptr));
}

// Ends only if all its blocks run at once.
__global__ void __launch_bounds__(200) meet(unsigned* arrived) {
    __shared__ unsigned seen[256];
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {}
    }
    seen[threadIdx.x] = threadIdx.x;
    __syncthreads();
    arrived[1] = seen[blockDim.x - 1 - threadIdx.x] + threadIdx.x;
}

CASE(occupancy) {
    hipDeviceProp_t device;
    OK(hipGetDeviceProperties(&device, 0));
    int grid, block, blocks, room = device.sharedMemPerBlock - 1024;
    OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, meet));
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, block, 0));
    EXPECT(block > 0 && block <= 200 && blocks > 0 && grid == blocks * device.multiProcessorCount);
    EXPECT(blocks <= device.maxBlocksPerMultiProcessor && blocks * block <= device.maxThreadsPerMultiProcessor);
    Array<unsigned> arrived(2);
    meet<<<grid, block>>>(arrived.data);
    EXPECT(arrived.read() == std::vector<unsigned>{unsigned(grid), block - 1u});

    for (auto [size, shared, expected] : {std::tuple(64, room, 1), {64, room + 1, 0}, {201, 0, 0}}) {
        OK(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, meet, size, shared, hipOccupancyDefault));
        EXPECT_EQ(blocks, expected);
    }
    OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, meet, room, 50));
    EXPECT(grid == device.multiProcessorCount && block == 50);
    OK(hipOccupancyMaxPotentialBlockSizeVariableSMem(&grid, &block, meet, [=](int size) { return room + (size > 100); }));
    EXPECT(grid == device.multiProcessorCount && block == 96);
    GIVES(hipErrorInvalidValue, hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, 0, 0));
    GIVES(hipErrorInvalidDeviceFunction, hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, &grid, 1, 0));
}

CASE(function_attributes_and_cache_wishes) {
    const void* kernel = (const void*)meet;
    hipFuncAttributes before, after;
    OK(hipFuncGetAttributes(&before, kernel));
    auto shared = hipFuncAttributeMaxDynamicSharedMemorySize, carveout = hipFuncAttributePreferredSharedMemoryCarveout;
    OK(hipFuncSetAttribute(kernel, shared, 4096));
    OK(hipFuncSetAttribute(kernel, carveout, 50));
    GIVES(hipErrorInvalidValue, hipFuncSetAttribute(kernel, shared, before.maxDynamicSharedSizeBytes + 1));
    GIVES(hipErrorInvalidValue, hipFuncSetAttribute(kernel, carveout, 101));
    OK(hipFuncGetAttributes(&after, kernel));
    EXPECT(after.maxDynamicSharedSizeBytes == 4096 && after.preferredShmemCarveout == 50);

    hipFuncCache_t cache;
    hipSharedMemConfig banks;
    OK(hipFuncSetCacheConfig(kernel, hipFuncCachePreferL1));
    OK(hipFuncSetSharedMemConfig(kernel, hipSharedMemBankSizeEightByte));
    OK(hipDeviceSetCacheConfig(hipFuncCachePreferShared));
    OK(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeEightByte));
    OK(hipDeviceGetCacheConfig(&cache));
    OK(hipDeviceGetSharedMemConfig(&banks));
    EXPECT(cache == hipFuncCachePreferNone && banks == hipSharedMemBankSizeFourByte);
    GIVES(hipErrorInvalidValue, hipDeviceSetSharedMemConfig(hipSharedMemConfig(3)));
    GIVES(hipErrorInvalidDeviceFunction, hipFuncSetCacheConfig(&cache, hipFuncCachePreferL1));
}
