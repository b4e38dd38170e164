// Prints what calls return, mostly for bad arguments, and what the device says of itself.
// PEER_IS_6_3 leaves out what AMD changed in 6.4, which is the release that we follow.

#include "peer.h"

#define TRY(...) (std::printf("%s: %s\n", #__VA_ARGS__, hipGetErrorName(__VA_ARGS__)), (void)hipGetLastError())
#define SHOW(...) std::printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

__global__ void store(int* at) { *at = 1; }
__global__ void __attribute__((amdgpu_flat_work_group_size(1, 64))) bounded(int* at) {
    __shared__ int own[100];
    own[threadIdx.x] = *at;
    __syncthreads();
    *at = own[0];
}
__global__ void hold(volatile int* gate) {
    while (!*gate) __builtin_amdgcn_s_sleep(1);
}
__device__ int variable[4];

static int number, host[64];
static size_t size;
static void* pointer;

CASE(devices) {
    TRY(hipGetDeviceCount(nullptr));
    TRY(hipGetDeviceCount(&number)), SHOW(number);
    TRY(hipSetDevice(-1));
    TRY(hipSetDevice(2));
    TRY(hipGetDevice(nullptr));
    TRY(hipSetDeviceFlags(3));
    TRY(hipSetDeviceFlags(0x100));
    TRY(hipDeviceGetAttribute(&number, hipDeviceAttributeWarpSize, 2));
    TRY(hipDeviceGetAttribute(&number, hipDeviceAttribute_t(-1), 0));
    TRY(hipDeviceGetAttribute(nullptr, hipDeviceAttributeWarpSize, 0));
    TRY(hipDeviceGetLimit(&size, hipLimitStackSize)), SHOW(size);
    TRY(hipDeviceGetLimit(nullptr, hipLimitStackSize));
    TRY(hipDeviceCanAccessPeer(&number, 0, 1)), SHOW(number);
    TRY(hipDeviceCanAccessPeer(&number, 0, 0)), SHOW(number);
    TRY(hipDeviceCanAccessPeer(&number, 0, 2));
    TRY(hipDeviceDisablePeerAccess(1));
    TRY(hipDeviceEnablePeerAccess(0, 0));
    TRY(hipDeviceEnablePeerAccess(1, 1));
    TRY(hipDeviceEnablePeerAccess(1, 0));
    TRY(hipDeviceEnablePeerAccess(1, 0));
    TRY(hipDeviceDisablePeerAccess(1));
    char bus[32];
    TRY(hipDeviceGetPCIBusId(bus, sizeof bus, 1)), std::puts(bus);
    TRY(hipDeviceGetByPCIBusId(&number, bus)), SHOW(number);
    TRY(hipDeviceGetByPCIBusId(&number, "0000:7f:00.0"));
}

CASE(properties) {
    hipDeviceProp_t device;
    TRY(hipGetDeviceProperties(nullptr, 0));
    TRY(hipGetDeviceProperties(&device, 2));
    TRY(hipGetDeviceProperties(&device, 0));
    std::printf("%s, %s\n", device.name, device.gcnArchName);
    SHOW(device.major), SHOW(device.minor), SHOW(device.warpSize), SHOW(device.multiProcessorCount);
    SHOW(device.totalGlobalMem), SHOW(device.sharedMemPerBlock), SHOW(device.l2CacheSize);
    SHOW(device.maxThreadsPerBlock), SHOW(device.maxThreadsDim[2]), SHOW(device.maxGridSize[0]);
    SHOW(device.maxThreadsPerMultiProcessor), SHOW(device.clockRate), SHOW(device.memoryBusWidth);
    SHOW(device.pciBusID), SHOW(device.integrated), SHOW(device.canMapHostMemory), SHOW(device.concurrentKernels);
}

CASE(allocation) {
    int* data = zeros<int>(64);
    TRY(hipMalloc(nullptr, 4));
    TRY(hipMalloc(&pointer, 0)), SHOW(pointer);
    TRY(hipMalloc(&pointer, 1ull << 40));
    TRY(hipMallocPitch(&pointer, nullptr, 4, 4));
    TRY(hipMallocManaged(&pointer, 4, 99));
    TRY(hipHostMalloc(nullptr, 4, 0));
    TRY(hipHostMalloc(&pointer, 4, hipHostMallocCoherent | hipHostMallocNonCoherent));
    TRY(hipFree(nullptr));
    TRY(hipFree(host));
    TRY(hipHostFree(nullptr));
    TRY(hipHostFree(host));
    TRY(hipFreeAsync(nullptr, nullptr));
    TRY(hipHostRegister(nullptr, 4, 0));
    TRY(hipHostRegister(host, 0, 0));
    TRY(hipHostUnregister(host));
    TRY(hipHostGetDevicePointer(&pointer, host, 0));
    TRY(hipMemPtrGetInfo(data + 3, &size)), SHOW(size);
    TRY(hipMemPtrGetInfo(host, &size));
    TRY(hipMemGetAddressRange(&pointer, &size, data + 3)), SHOW(pointer == data), SHOW(size);
    TRY(hipMemGetAddressRange(&pointer, &size, host));
    hipPointerAttribute_t about;
    TRY(hipPointerGetAttributes(&about, data + 3)), SHOW(about.type), SHOW(about.device), SHOW(about.isManaged);
    TRY(hipPointerGetAttributes(&about, host)), SHOW(about.type);
    TRY(hipPointerGetAttributes(nullptr, data));
    TRY(hipFree(data));
    TRY(hipFree(data));
}

CASE(copies) {
    int* data = zeros<int>(32);
    TRY(hipMemcpy(nullptr, host, 4, hipMemcpyHostToDevice));
    TRY(hipMemcpy(data, nullptr, 4, hipMemcpyHostToDevice));
    TRY(hipMemcpy(nullptr, nullptr, 0, hipMemcpyHostToDevice));
    TRY(hipMemcpy(data, host, 4, hipMemcpyKind(77)));
    TRY(hipMemcpy(data, host, 256, hipMemcpyHostToDevice));
    TRY(hipMemcpy(host, data + 31, 8, hipMemcpyDeviceToHost));
    TRY(hipMemcpy(host, host + 8, 4, hipMemcpyHostToHost));
    TRY(hipMemcpy2D(data, 8, host, 16, 16, 2, hipMemcpyHostToDevice));
    TRY(hipMemcpy2D(data, 16, host, 16, 16, 0, hipMemcpyHostToDevice));
    TRY(hipMemcpy3D(nullptr));
    TRY(hipMemcpyPeer(data, 5, data + 8, 0, 4));
    TRY(hipMemset(nullptr, 0, 4));
    TRY(hipMemset(data, 0, 0));
    TRY(hipMemset(data, 0, 256));
    TRY(hipMemset(host, 0, 4));
    TRY(hipMemcpyToSymbol(variable, host, 20));
    TRY(hipMemcpyToSymbol(variable, host, 4, 16));
    TRY(hipMemcpyToSymbol(variable, host, 4, 0, hipMemcpyDeviceToHost));
    TRY(hipMemcpyToSymbol(number, host, 4));
    TRY(hipGetSymbolSize(&size, variable)), SHOW(size);
    TRY(hipGetSymbolAddress(&pointer, number));
}

CASE(launches) {
    int* data = zeros<int>(1);
    void* arguments[] = {&data};
    struct {
        void (*kernel)(int*);
        dim3 grid, block;
        unsigned shared;
    } shapes[] = {
        {store, 1, 1024},     {store, 1, 1025},     {store, 1, dim3(32, 32, 2)}, {store, 1 << 30, 8},
        {store, 1, 1, 65536}, {store, 1, 1, 65537}, {bounded, 1, 64},            {bounded, 1, 65},
#ifndef PEER_IS_6_3
        {store, 0, 1},        {store, 1, 0},
#endif
    };
    for (auto [kernel, g, b, shared] : shapes) {
        hipFunction_t function;
        OK(hipGetFuncBySymbol(&function, (void*)kernel));
        std::printf("%u by %u,%u,%u with %u: %d", g.x, b.x, b.y, b.z, shared,
                    hipLaunchKernel((void*)kernel, g, b, arguments, shared, nullptr));
        std::printf(", extended %d", hipExtLaunchKernel((void*)kernel, g, b, arguments, shared, nullptr, nullptr, nullptr, 0));
        std::printf(", module %d\n", hipModuleLaunchKernel(function, g.x, 1, 1, b.x, b.y, b.z, shared, nullptr, arguments, nullptr));
    }
    TRY(hipLaunchKernel(nullptr, 1, 1, arguments, 0, nullptr));
    TRY(hipLaunchKernel((void*)store, 1, 1, nullptr, 0, nullptr));
    TRY(hipOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, (void*)store, 64, 0));
    TRY(hipOccupancyMaxActiveBlocksPerMultiprocessor(&number, (void*)store, 0, 0));
#ifndef PEER_IS_6_3
    TRY(hipOccupancyMaxActiveBlocksPerMultiprocessor(&number, (void*)store, 256, 0)), SHOW(number);
#endif
    TRY(hipOccupancyMaxActiveBlocksPerMultiprocessor(&number, (void*)store, 64, 20000)), SHOW(number);
    TRY(hipDeviceSynchronize());
    hipFuncAttributes kernel;
    TRY(hipFuncGetAttributes(&kernel, (void*)bounded));
    SHOW(kernel.maxThreadsPerBlock), SHOW(kernel.sharedSizeBytes), SHOW(kernel.localSizeBytes), SHOW(kernel.numRegs);
    TRY(hipFuncGetAttributes(nullptr, (void*)bounded));
    TRY(hipFuncGetAttributes(&kernel, nullptr));
    hipModule_t module;
    TRY(hipModuleLoad(&module, "/no/such/file"));
    TRY(hipModuleLoad(nullptr, "/no/such/file"));
    TRY(hipModuleLoadData(&module, nullptr));
    TRY(hipModuleLoadData(&module, host));
}

CASE(pools) {
    hipMemPool_t pool;
    uint64_t bytes;
    TRY(hipDeviceGetDefaultMemPool(&pool, 2));
    TRY(hipDeviceGetDefaultMemPool(&pool, 0));
    TRY(hipMemPoolDestroy(pool));
    TRY(hipMemPoolCreate(&pool, nullptr));
    TRY(hipMallocAsync(nullptr, 4, nullptr));
    TRY(hipMallocAsync(&pointer, 1ull << 40, nullptr));
    TRY(hipMallocAsync(&pointer, 4096, nullptr));
    TRY(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &bytes)), SHOW(bytes);
    TRY(hipMemPoolGetAttribute(pool, hipMemPoolAttr(99), &bytes));
    TRY(hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &bytes));
    TRY(hipFreeAsync(pointer, nullptr));
    TRY(hipMemPoolTrimTo(nullptr, 0));
}

CASE(advice) {
    OK(hipMallocManaged(&pointer, 8192));
    TRY(hipMemAdvise(nullptr, 4, hipMemAdviseSetReadMostly, 0));
    TRY(hipMemAdvise(pointer, 0, hipMemAdviseSetReadMostly, 0));
    TRY(hipMemAdvise(pointer, 9000, hipMemAdviseSetReadMostly, 0));
    TRY(hipMemAdvise(pointer, 4096, hipMemAdviseSetPreferredLocation, 5));
    TRY(hipMemAdvise(pointer, 4096, hipMemAdviseSetPreferredLocation, 1));
    TRY(hipMemRangeGetAttribute(&number, 4, hipMemRangeAttributePreferredLocation, pointer, 4096)), SHOW(number);
    TRY(hipMemRangeGetAttribute(&number, 4, hipMemRangeAttributePreferredLocation, pointer, 8192)), SHOW(number);
    TRY(hipMemPrefetchAsync(pointer, 8192, 5, nullptr));
    TRY(hipMemPrefetchAsync(pointer, 8192, hipCpuDeviceId, nullptr));
    TRY(hipDeviceSynchronize());
    TRY(hipMemRangeGetAttribute(&number, 4, hipMemRangeAttributeLastPrefetchLocation, pointer, 8192)), SHOW(number);
}

CASE(last_error) {
    (void)hipSetDevice(9);
    SHOW(hipPeekAtLastError()), SHOW(hipGetLastError()), SHOW(hipGetLastError());
    (void)hipSetDevice(9), (void)hipSetDevice(0);
    SHOW(hipGetLastError());
    for (int code = 0; code < 1100; code++)
        if (const char* name = hipGetErrorName(hipError_t(code)); std::strcmp(name, "hipErrorUnknown"))
            std::printf("%d is %s\n", code, name);
}

CASE(streams) {
    hipStream_t stream;
    hipEvent_t first, second, untimed;
    float time;
    unsigned flags;
    int* gate;
    TRY(hipStreamCreate(nullptr));
    TRY(hipStreamCreateWithFlags(&stream, 9));
    TRY(hipDeviceGetStreamPriorityRange(&host[0], &host[1])), SHOW(host[0]), SHOW(host[1]);
    TRY(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -9));
    TRY(hipStreamGetPriority(stream, &number)), SHOW(number);
    TRY(hipStreamGetFlags(stream, &flags)), SHOW(flags);
    TRY(hipStreamDestroy(nullptr));
    TRY(hipEventCreate(nullptr));
    TRY(hipEventCreateWithFlags(&first, 0x1234));
    TRY(hipEventCreateWithFlags(&first, hipEventInterprocess));
    TRY(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
    OK(hipEventCreate(&first));
    OK(hipEventCreate(&second));
    TRY(hipEventRecord(nullptr, stream));
    TRY(hipEventQuery(nullptr));
    TRY(hipEventQuery(first));
    TRY(hipEventSynchronize(first));
    TRY(hipEventDestroy(nullptr));
    TRY(hipEventElapsedTime(&time, first, second));
    TRY(hipStreamWaitEvent(stream, nullptr, 0));
    TRY(hipStreamWaitEvent(stream, first, 9));
    TRY(hipLaunchHostFunc(stream, nullptr, nullptr));
    OK(hipHostMalloc(&gate, 4, hipHostMallocCoherent));
    *gate = 0;
    OK(hipEventRecord(first, stream));
    hold<<<1, 1, 0, stream>>>(gate);
    OK(hipEventRecord(second, stream));
    OK(hipEventRecord(untimed, stream));
    TRY(hipStreamQuery(stream));
    TRY(hipEventQuery(second));
    TRY(hipEventElapsedTime(&time, first, second));
    *gate = 1;
    TRY(hipStreamSynchronize(stream));
    TRY(hipEventElapsedTime(&time, first, second));
    TRY(hipEventElapsedTime(&time, first, untimed));
    TRY(hipEventElapsedTime(nullptr, first, second));
    TRY(hipStreamDestroy(stream));
}

CASE(graphs) {
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphNode_t node;
    hipGraphExec_t executable;
    hipStreamCaptureStatus status;
    OK(hipStreamCreate(&stream));
    TRY(hipGraphCreate(&graph, 1));
    TRY(hipGraphCreate(&graph, 0));
    TRY(hipGraphAddEmptyNode(&node, graph, nullptr, 1));
    TRY(hipGraphAddEmptyNode(&node, graph, nullptr, 0));
    TRY(hipGraphAddDependencies(graph, &node, &node, 1));
    TRY(hipGraphAddKernelNode(&node, graph, nullptr, 0, nullptr));
    TRY(hipGraphInstantiate(&executable, nullptr, nullptr, nullptr, 0));
    TRY(hipGraphLaunch(nullptr, stream));
    TRY(hipGraphDestroy(graph));
    TRY(hipGraphDestroy(nullptr));
    TRY(hipStreamEndCapture(stream, &graph));
    TRY(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal));
    TRY(hipStreamBeginCapture(stream, hipStreamCaptureMode(9)));
    TRY(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    TRY(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    TRY(hipStreamIsCapturing(stream, &status)), SHOW(status);
    TRY(hipMalloc(&pointer, 4));
    TRY(hipStreamIsCapturing(stream, &status)), SHOW(status);
    TRY(hipStreamEndCapture(stream, &graph));
}
