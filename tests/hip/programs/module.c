/* Runs the kernel of fixtures/module.hip from the bundle that the argument names. It is plain C,
 * and also compiles as C++. */
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_ext.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#define GIVES(expected, call)                                                                        \
    do {                                                                                             \
        hipError_t got = call;                                                                       \
        if (got != expected) return fprintf(stderr, "%s gave %s\n", #call, hipGetErrorName(got)), 1; \
    } while (0)
#define OK(call) GIVES(hipSuccess, call)

static_assert(sizeof(hipDeviceProp_t) == 1472 && offsetof(hipDeviceProp_t, gcnArchName) == 1160, "AMD's layout");
static_assert(sizeof(hipFuncAttributes) == 56 && sizeof(hipPointerAttribute_t) == 32, "AMD's layout");
static_assert(sizeof(float3) == 12 && __alignof__(float4) == 16, "AMD's layout");

static char image[1 << 20];

int main(int count, char** arguments) {
    hipModule_t module, second;
    hipFunction_t function;
    hipDeviceptr_t variable;
    size_t size;
    hipError_t loaded = hipModuleLoad(&module, arguments[count - 1]);
    if (loaded != hipSuccess) return puts(hipGetErrorName(loaded)), 0;
    GIVES(hipErrorNotFound, hipModuleGetFunction(&function, module, "absent"));
    OK(hipModuleGetFunction(&function, module, "mix"));

    struct {
        short scale;
        float* out;
    } packed = {3, NULL};
    size_t packed_size = sizeof packed;
    void* list[] = {&packed.scale, &packed.out};
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &packed_size,
                     HIP_LAUNCH_PARAM_END};
    float out[128];
    OK(hipMalloc((void**)&packed.out, sizeof out));
    OK(hipMemset(packed.out, 0, sizeof out));
    OK(hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, NULL, list, NULL));
    packed.scale = 5;
    OK(hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, NULL, NULL, extra));
    packed_size = 8;
    GIVES(hipErrorInvalidValue, hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, NULL, NULL, extra));
    OK(hipMemcpyDtoH(out, packed.out, sizeof out));
    for (int i = 0; i < 128; ++i) assert(fabsf(out[i] - 8 * ((63 - i % 64) ^ 1) - 2 * expf(i / 64)) < 1e-3f);

    int blocks;
    OK(hipModuleGetGlobal(&variable, &size, module, "blocks"));
    OK(hipMemcpyDtoH(&blocks, variable, size));
    assert(blocks == 104);

    int grid, block;
    OK(hipModuleOccupancyMaxPotentialBlockSize(&grid, &block, function, 0, 64));
    OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, block, 0));
    assert(block == 64 && blocks > 0 && grid % blocks == 0);
    OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, function, 64, 1 << 30, 0));
    assert(blocks == 0);
    OK(hipModuleOccupancyMaxPotentialBlockSizeWithFlags(&grid, &block, function, 0, 32, hipOccupancyDefault));
    assert(block == 32 && grid > 0);
    GIVES(hipErrorInvalidValue, hipModuleOccupancyMaxPotentialBlockSizeWithFlags(&grid, &block, function, 0, 0, 2));

    /* These count threads, so they run two blocks and one. */
    hipEvent_t stop;
    OK(hipEventCreate(&stop));
    packed.scale = 7;
    GIVES(hipErrorInvalidValue, hipExtModuleLaunchKernel(function, 100, 1, 1, 64, 1, 1, 0, NULL, list, NULL, NULL, NULL, 0));
    OK(hipHccModuleLaunchKernel(function, 128, 1, 1, 64, 1, 1, 0, NULL, list, NULL, NULL, NULL));
    OK(hipExtModuleLaunchKernel(function, 64, 1, 1, 256, 1, 1, 0, NULL, list, NULL, NULL, stop, 0));
    OK(hipEventSynchronize(stop));
    OK(hipMemcpyDtoH(&blocks, variable, size));
    assert(blocks == 107);

    /* Each load has its own variables. */
    size = fread(image, 1, sizeof image, fopen(arguments[count - 1], "rb"));
    OK(hipModuleLoadData(&second, image));
    memset(image, 0, size);
    OK(hipModuleUnload(module));
    GIVES(hipErrorInvalidValue, hipMemcpyDtoH(&blocks, variable, sizeof blocks));
    GIVES(hipErrorInvalidHandle, hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, list, NULL));
    OK(hipModuleGetGlobal(&variable, NULL, second, "blocks"));
    OK(hipMemcpyDtoH(&blocks, variable, sizeof blocks));
    assert(blocks == 100);
    puts("correct");
}
