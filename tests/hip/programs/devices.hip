// Devices, contexts, the less usual launches, stream attributes and what tools look up.
#include "check.h"

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_deprecated.h>
#include <hip/hip_ext.h>

#include <cstring>
#include <thread>

// AMD's library exports these without declaring them.
extern "C" {
const char* hipGetCmdName(unsigned);
const char* amd_dbgapi_get_build_name();
const char* amd_dbgapi_get_git_hash();
size_t amd_dbgapi_get_build_id();
float __gnu_h2f_ieee(unsigned short);
unsigned short __gnu_f2h_ieee(float);
hipError_t hipRegisterTracerCallback(void*);
hipError_t old_properties(hipDeviceProp_tR0000*, int) __asm__("hipGetDeviceProperties");
hipError_t old_choice(int*, const hipDeviceProp_tR0000*) __asm__("hipChooseDevice");
}

#define COUNTING_THREADS                                                                                      \
    hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, size_t, hipStream_t, void**, void**, \
        hipEvent_t, hipEvent_t
hipError_t mangled_ext(COUNTING_THREADS, uint32_t)
    __asm__("_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
hipError_t mangled_hcc(COUNTING_THREADS)
    __asm__("_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");

__global__ void add(int* sum, short amount) { atomicAdd(sum, amount); }

// Each block reads what the next one wrote before the barrier.
__global__ void pass_round(int* cells) {
    cells[blockIdx.x] = blockIdx.x + 1;
    cooperative_groups::this_grid().sync();
    cells[gridDim.x + blockIdx.x] = cells[(blockIdx.x + 1) % gridDim.x];
}

__global__ void with_shared(int* out) {
    __shared__ int tile[256];
    tile[threadIdx.x] = *out;
    __syncthreads();
    *out = tile[255 - threadIdx.x];
}

static int attribute(hipDeviceAttribute_t which) {
    int value;
    OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

static hipFunction_t function_of(const void* kernel) {
    hipFunction_t function;
    OK(hipGetFuncBySymbol(&function, kernel));
    return function;
}

CASE(finding_a_device) {
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, 0));
    int device = -1;
    OK(hipChooseDevice(&device, &properties));
    EXPECT_EQ(device, 0);
    char id[16];
    OK(hipDeviceGetPCIBusId(id, sizeof id, 0));
    OK(hipDeviceGetByPCIBusId(&(device = -1), id));
    EXPECT_EQ(device, 0);
    GIVES(hipErrorInvalidValue, hipDeviceGetByPCIBusId(&device, "ffff:ff:1f.0"));
    GIVES(hipErrorInvalidValue, hipDeviceGetByPCIBusId(&device, "bus"));

    for (auto get : {hipGetDevicePropertiesR0000, old_properties}) {
        hipDeviceProp_tR0000 old = {};
        OK(get(&old, 0));
        EXPECT(!std::strcmp(old.gcnArchName, properties.gcnArchName));
        EXPECT_EQ(old.multiProcessorCount, attribute(hipDeviceAttributeMultiprocessorCount));
        EXPECT_EQ(old.maxTexture3D[2], properties.maxTexture3D[2]);
        EXPECT_EQ(old.pageableMemoryAccessUsesHostPageTables, properties.pageableMemoryAccessUsesHostPageTables);
        for (auto choose : {hipChooseDeviceR0000, old_choice}) {
            OK(choose(&(device = -1), &old));
            EXPECT_EQ(device, 0);
        }
    }
}

CASE(valid_devices_and_links) {
    int count, device;
    OK(hipGetDeviceCount(&count));
    GIVES(hipErrorInvalidDevice, hipSetValidDevices(&count, 1));
    int last = count - 1;
    OK(hipSetValidDevices(&last, 1));
    OK(hipGetDevice(&device));
    EXPECT_EQ(device, last);
    uint32_t type, hops;
    GIVES(hipErrorInvalidValue, hipExtGetLinkTypeAndHopCount(0, 0, &type, &hops));
    if (count == 1) return (void)std::fputs("skipping the link: there is one device\n", stderr);
    OK(hipExtGetLinkTypeAndHopCount(0, last, &type, &hops));
    EXPECT(type == 2 && hops >= 1);
}

CASE(limits) {
    for (hipLimit_t limit : {hipLimitStackSize, hipLimitMallocHeapSize}) {
        size_t before, after;
        OK(hipDeviceGetLimit(&before, limit));
        OK(hipDeviceSetLimit(limit, before + 64));
        OK(hipDeviceGetLimit(&after, limit));
        EXPECT(before > 0 && after >= before + 64);
    }
    GIVES(hipErrorUnsupportedLimit, hipDeviceSetLimit(hipLimit_t(9), 1));
}

CASE(contexts) {
    hipCtx_t made, primary, seen;
    unsigned flags, version;
    int active, device = -1, runtime;
    OK(hipDevicePrimaryCtxSetFlags(0, hipDeviceScheduleYield));
    OK(hipDevicePrimaryCtxGetState(0, &flags, &active));
    EXPECT(flags == hipDeviceScheduleYield && !active);
    OK(hipDevicePrimaryCtxRetain(&primary, 0));
    OK(hipDevicePrimaryCtxGetState(0, &flags, &active));
    EXPECT(active);
    OK(hipDevicePrimaryCtxRelease(0));
    OK(hipDevicePrimaryCtxGetState(0, &flags, &active));
    EXPECT(!active);

    GIVES(hipErrorInvalidContext, hipCtxPopCurrent(&seen));
    hipCtxCreateParams extra = {&flags, 1, nullptr};
    GIVES(hipErrorNotSupported, hipCtxCreate(&made, &extra, 0, 0));
    extra = {};
    OK(hipCtxCreate(&made, &extra, hipDeviceScheduleSpin, 0));
    OK(hipCtxGetCurrent(&seen));
    OK(hipCtxGetDevice(&device));
    OK(hipCtxGetFlags(&flags));
    OK(hipCtxGetApiVersion(made, &version));
    OK(hipRuntimeGetVersion(&runtime));
    EXPECT(seen == made && device == 0 && flags == hipDeviceScheduleSpin && int(version) == runtime);
    OK(hipCtxPushCurrent(primary));
    OK(hipCtxPopCurrent(&seen));
    EXPECT(seen == primary);
    // That took what was pushed, and left the one that was made.
    OK(hipCtxPopCurrent(&seen));
    OK(hipCtxPushCurrent(made));
    OK(hipCtxDestroy(made));
    GIVES(hipErrorInvalidContext, hipCtxPopCurrent(&seen));
    OK(hipCtxSetCurrent(primary));
    OK(hipCtxPopCurrent(&seen));
    GIVES(hipErrorInvalidContext, hipCtxPushCurrent((hipCtx_t)&seen));

    hipFuncCache_t cache;
    hipSharedMemConfig banks;
    OK(hipCtxSetCacheConfig(hipFuncCachePreferL1));
    OK(hipCtxSetSharedMemConfig(hipSharedMemBankSizeEightByte));
    OK(hipCtxGetCacheConfig(&cache));
    OK(hipCtxGetSharedMemConfig(&banks));
    EXPECT(cache == hipFuncCachePreferNone && banks == hipSharedMemBankSizeFourByte);

    int* sum;
    OK(hipHostMalloc(&sum, sizeof *sum));
    *sum = 0;
    OK(hipLaunchHostFunc(nullptr, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }, nullptr));
    add<<<4, 64>>>(sum, 1);
    OK(hipCtxSynchronize());
    EXPECT_EQ(*sum, 256);
    OK(hipDevicePrimaryCtxReset(0));
    GIVES(hipErrorInvalidValue, hipHostFree(sum));
}

CASE(ways_to_launch) {
    Array<int> sum(1);
    short amount = 3;
    void* list[] = {&sum.data, &amount};
    int expected = 0;
    auto adds = [&](int threads) { EXPECT_EQ(sum.read()[0], expected += threads * amount); };

    OK(hipConfigureCall(2, 5));
    OK(hipSetupArgument(&amount, sizeof amount, 8));
    OK(hipSetupArgument(&sum.data, 8, 0));
    OK(hipLaunchByPtr((const void*)add));
    adds(10);
    GIVES(hipErrorMissingConfiguration, hipLaunchByPtr((const void*)add));

    hipLaunchAttribute priority = {};
    priority.id = hipLaunchAttributePriority;
    hipLaunchConfig_t configuration = {3, 7, 0, nullptr, &priority, 1};
    OK(hipLaunchKernelEx(&configuration, add, sum.data, 3));
    adds(21);
    hipFunction_t function = function_of((const void*)add);
    HIP_LAUNCH_CONFIG driver = {1, 2, 1, 4, 1, 1, 0, nullptr, &priority, 1};
    OK(hipDrvLaunchKernelEx(&driver, function, list, nullptr));
    adds(8);
    priority.id = hipLaunchAttributeMax;
    GIVES(hipErrorInvalidValue, hipDrvLaunchKernelEx(&driver, function, list, nullptr));

    OK(mangled_ext(function, 64, 1, 1, 32, 1, 1, 0, nullptr, list, nullptr, nullptr, nullptr, 0));
    adds(64);
    OK(mangled_hcc(function, 96, 1, 1, 32, 1, 1, 0, nullptr, list, nullptr, nullptr, nullptr));
    adds(96);

    hipLaunchParams each = {(void*)add, 2, 2, list, 0, nullptr};
    GIVES(hipErrorInvalidHandle, hipExtLaunchMultiKernelMultiDevice(&each, 1));
    OK(hipStreamCreate(&each.stream));
    OK(hipExtLaunchMultiKernelMultiDevice(&each, 1));
    adds(4);
}

CASE(cooperative_launches) {
    int each;
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, pass_round, 1, 0));
    unsigned blocks = each * attribute(hipDeviceAttributeMultiprocessorCount);
    hipFunction_t function = function_of((const void*)pass_round);
    hipStream_t stream;
    OK(hipStreamCreate(&stream));
    auto passes = [&](auto launch) {
        Array<int> cells(2 * blocks);
        void* list[] = {&cells.data};
        OK(launch(list));
        auto seen = cells.read();
        for (unsigned i = 0; i < blocks; i++) EXPECT_EQ(seen[blocks + i], (i + 1) % blocks + 1);
    };
    passes([&](void** list) { return hipLaunchCooperativeKernel(pass_round, blocks, 1, list); });
    passes([&](void** list) { return hipModuleLaunchCooperativeKernel(function, blocks, 1, 1, 1, 1, 1, 0, stream, list); });
    passes([&](void** list) {
        hipLaunchParams one = {(void*)pass_round, blocks, 1, list, 0, stream};
        return hipLaunchCooperativeKernelMultiDevice(&one, 1);
    });
    passes([&](void** list) {
        hipFunctionLaunchParams one = {function, blocks, 1, 1, 1, 1, 1, 0, stream, list};
        return hipModuleLaunchCooperativeKernelMultiDevice(&one, 1, 0);
    });
    passes([&](void** list) {
        hipLaunchAttribute together = {};
        together.id = hipLaunchAttributeCooperative;
        together.val.cooperative = 1;
        hipLaunchConfig_t configuration = {blocks, 1, 0, stream, &together, 1};
        return hipLaunchKernelExC(&configuration, (const void*)pass_round, list);
    });
    void* none = nullptr;
    void* list[] = {&none};
    GIVES(hipErrorCooperativeLaunchTooLarge, hipLaunchCooperativeKernel(pass_round, blocks * 64 + 1, 1, list));
}

CASE(questions_about_a_function) {
    int bytes, blocks;
    OK(hipFuncGetAttribute(&bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function_of((const void*)with_shared)));
    EXPECT_EQ(bytes, 1024);
    size_t spare;
    OK(hipOccupancyAvailableDynamicSMemPerBlock(&spare, with_shared, 1, 256));
    EXPECT_EQ(spare + 1024, attribute(hipDeviceAttributeSharedMemPerBlockOptin));
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, 256, spare + 1));
    EXPECT_EQ(blocks, 0);
}

CASE(stream_attributes) {
    hipStream_t one, other;
    OK(hipStreamCreateWithPriority(&one, 0, -1));
    OK(hipStreamCreate(&other));
    unsigned long long ids[2] = {};
    OK(hipStreamGetId(one, ids));
    OK(hipStreamGetId(other, ids + 1));
    EXPECT(ids[0] != ids[1] && hipGetStreamDeviceId(one) == 0);
    hipStreamAttrValue value = {};
    GIVES(hipErrorInvalidValue, hipStreamSetAttribute(one, hipStreamAttributeSynchronizationPolicy, &value));
    value.syncPolicy = hipSyncPolicyYield;
    OK(hipStreamSetAttribute(one, hipStreamAttributeSynchronizationPolicy, &value));
    OK(hipStreamCopyAttributes(other, one));
    OK(hipStreamGetAttribute(one, hipStreamAttributePriority, &value));
    EXPECT_EQ(value.priority, -1);
    OK(hipStreamGetAttribute(other, hipStreamAttributeSynchronizationPolicy, &value));
    EXPECT_EQ(value.syncPolicy, hipSyncPolicyYield);
    OK(hipStreamDestroy(one));
    EXPECT_EQ(hipGetStreamDeviceId(one), -1);
}

CASE(compute_unit_masks) {
    int units = attribute(hipDeviceAttributeMultiprocessorCount);
    std::vector<uint32_t> all(units / 32 + 1, ~0u), seen(all.size());
    hipStream_t stream;
    OK(hipExtStreamCreateWithCUMask(&stream, all.size(), all.data()));
    OK(hipExtStreamGetCUMask(stream, seen.size(), seen.data()));
    for (uint32_t word : seen) units -= __builtin_popcount(word);
    EXPECT_EQ(units, 0);
    uint32_t first = 1;
    if (std::getenv("CLR_DEVICES") == std::string("cuda")) {
        GIVES(hipErrorNotSupported, hipExtStreamCreateWithCUMask(&stream, 1, &first));
        return;
    }
    OK(hipExtStreamCreateWithCUMask(&stream, 1, &first));
    OK(hipExtStreamGetCUMask(stream, seen.size(), seen.data()));
    EXPECT_EQ(seen[0], 1);
    Array<int> sum(1);
    add<<<9, 9, 0, stream>>>(sum.data, 1);
    EXPECT_EQ(sum.read()[0], 81);
}

CASE(waiting_for_words) {
    hipStream_t waiter, writer;
    OK(hipStreamCreateWithFlags(&waiter, hipStreamNonBlocking));
    OK(hipStreamCreateWithFlags(&writer, hipStreamNonBlocking));
    Array<uint64_t> words(3);
    uint64_t *gate = words.data, *out = words.data + 1;
    struct { unsigned condition; uint64_t wanted, fails, passes; } steps[] = {
        {hipStreamWaitValueGte, 5, 4, 6}, {hipStreamWaitValueEq, 5, 6, 5},
        {hipStreamWaitValueAnd, 4, 3, 6}, {hipStreamWaitValueNor, 1, 0xfe, 0xfc}};
    for (bool wide : {false, true}) {
        for (auto step : steps) {
            // The bits outside the mask must not count.
            OK(hipStreamWriteValue64(waiter, gate, step.fails | 0x100, 0));
            OK(hipStreamSynchronize(waiter));
            OK(wide ? hipStreamWaitValue64(waiter, gate, step.wanted, step.condition, 0xff)
                    : hipStreamWaitValue32(waiter, gate, step.wanted, step.condition, 0xff));
            OK(hipStreamWriteValue64(waiter, out, step.passes << 40, 0));
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
            GIVES(hipErrorNotReady, hipStreamQuery(waiter));
            OK(hipStreamWriteValue32(writer, gate, step.passes, 0));
            OK(hipStreamSynchronize(waiter));
            EXPECT_EQ(words.read()[1], step.passes << 40);
        }
    }
    hipStreamBatchMemOpParams batch[3] = {};
    batch[0].writeValue = {hipStreamMemOpWriteValue32, gate, {9}, 0, nullptr};
    batch[1].waitValue = {hipStreamMemOpWaitValue32, gate, {9}, hipStreamWaitValueEq, nullptr};
    batch[2].writeValue = {hipStreamMemOpWriteValue32, out + 1, {7}, 0, nullptr};
    OK(hipStreamBatchMemOp(waiter, 3, batch, 0));
    hipEvent_t done;
    OK(hipEventCreate(&done));
    OK(hipEventRecordWithFlags(done, waiter, hipEventRecordDefault));
    OK(hipEventSynchronize(done));
    EXPECT_EQ(words.read()[2], 7);
    GIVES(hipErrorInvalidValue, hipStreamWriteValue64(writer, (char*)gate + 4, 1, 0));
    GIVES(hipErrorInvalidValue, hipStreamWaitValue32(writer, &done, 1, 0));
}

CASE(exit_leaves_a_wait_that_never_ends) {
    uint32_t* gate;
    OK(hipHostMalloc(&gate, sizeof *gate));
    OK(hipStreamWaitValue32(nullptr, gate, *gate + 1, hipStreamWaitValueEq));
    GIVES(hipErrorNotReady, hipStreamQuery(nullptr));
}

CASE(functions_by_name) {
    void* found;
    hipDriverProcAddressQueryResult status;
    OK(hipGetProcAddress("hipGetDeviceProperties", &found, 600, 0, &status));
    hipDeviceProp_t properties;
    OK(((decltype(&hipGetDeviceProperties))found)(&properties, 0));
    EXPECT_EQ(properties.warpSize, attribute(hipDeviceAttributeWarpSize));
    GIVES(hipErrorInvalidValue, hipGetProcAddress("hipAbsent", &found, 600, 0, &status));
    EXPECT(!found && status == HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);

    void *legacy, *own;
    hipDriverEntryPointQueryResult result;
    OK(hipGetDriverEntryPoint("hipStreamQuery", &legacy, hipEnableLegacyStream, &result));
    OK(hipGetDriverEntryPoint("hipStreamQuery", &own, hipEnablePerThreadDefaultStream, &result));
    EXPECT(legacy && own && legacy != own && result == hipDriverEntryPointSuccess);
    OK(hipGetDriverEntryPoint("hipStreamQuery", &found, hipEnableDefault, &result));
    EXPECT(found == legacy);
}

CASE(what_tools_ask) {
    using std::string;
    EXPECT(string(hipApiName(1)) == "__hipPopCallConfiguration" && string(hipApiName(~0u)) == "unknown");
    EXPECT(string(hipGetCmdName(0x11f0)) == "KernelExecution");
    EXPECT(string(amd_dbgapi_get_build_name()).find("clr-rs") != string::npos && !*amd_dbgapi_get_git_hash());
    EXPECT_EQ(amd_dbgapi_get_build_id(), HIP_VERSION);
    EXPECT(__gnu_f2h_ieee(-1.5f) == 0xbe00 && __gnu_h2f_ieee(0x0001) == 0x1p-24f);
    GIVES(hipErrorNotSupported, hipRegisterTracerCallback(nullptr));
}

CASE(the_last_result_is_apart_from_the_last_error) {
    EXPECT(hipSetDevice(-1) == hipErrorInvalidDevice && hipExtGetLastError() == hipErrorInvalidDevice);
    EXPECT(hipSetDevice(-1) == hipErrorInvalidDevice && hipSetDevice(0) == hipSuccess);
    EXPECT(hipExtGetLastError() == hipSuccess && hipGetLastError() == hipErrorInvalidDevice);
}

CASE(the_driver_interface_agrees_with_the_runtime) {
    GIVES(hipErrorInvalidValue, hipInit(1));
    OK(hipInit(0));
    int version, count;
    OK(hipDriverGetVersion(&version));
    EXPECT_EQ(version, HIP_VERSION);
    OK(hipGetDeviceCount(&count));
    hipDevice_t device = -1, owner = -1;
    OK(hipDeviceGet(&device, count - 1));
    EXPECT_EQ(device, count - 1);
    hipStream_t stream;
    OK(hipSetDevice(device));
    OK(hipStreamCreate(&stream));
    OK(hipSetDevice(0));
    OK(hipStreamGetDevice(stream, &owner));
    EXPECT_EQ(owner, device);
    const char* text;
    OK(hipDrvGetErrorString(hipErrorNotReady, &text));
    EXPECT(!std::strcmp(text, hipGetErrorString(hipErrorNotReady)));
    EXPECT(!std::strcmp(hipGetErrorName(hipErrorNotReady), "hipErrorNotReady"));
    EXPECT(hipPeekAtLastError() == hipSuccess && hipDeviceGet(&device, count) == hipErrorInvalidDevice);
    EXPECT(hipPeekAtLastError() == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice);
}

template <typename T> __global__ void put(T* place, T value) { *place = value; }

CASE(the_arguments_choose_a_templates_instance) {
    Array<short> cell(1);
    hipExtLaunchKernelGGL(put, 1, 1, 0, nullptr, nullptr, nullptr, 0, cell.data, short(7));
    EXPECT_EQ(cell.read()[0], 7);
}

CASE(traced) {
    Array<int> sum(1);
    OK(hipProfilerStop());
    OK(hipMemsetD32(sum.data, 1, 1));
    OK(hipProfilerStart());
    add<<<1, 1>>>(sum.data, 1);
    OK(hipDeviceSynchronize());
    OK(hipStreamQuery(nullptr));
    EXPECT_EQ(sum.read()[0], 2);
}
