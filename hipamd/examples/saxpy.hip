// Computes y = a * x + y on the first device, and checks the result.
//
//     hipcc saxpy.hip -o saxpy && ./saxpy

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, #call)

static void check(hipError_t error, const char* call) {
    if (error == hipSuccess) return;
    std::fprintf(stderr, "%s: %s\n", call, hipGetErrorString(error));
    std::exit(1);
}

__global__ void saxpy(unsigned count, float a, const float* x, float* y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] = a * x[i] + y[i];
}

int main() {
    hipDeviceProp_t device;
    CHECK(hipGetDeviceProperties(&device, 0));
    std::printf("HIP device: %s\n", device.name);

    const unsigned count = 1000003, block = 256;
    const size_t bytes = count * sizeof(float);
    std::vector<float> x(count), y(count, 1.0f);
    for (unsigned i = 0; i < count; ++i) x[i] = i;

    float *device_x, *device_y;
    CHECK(hipMalloc(&device_x, bytes));
    CHECK(hipMalloc(&device_y, bytes));
    CHECK(hipMemcpy(device_x, x.data(), bytes, hipMemcpyHostToDevice));
    CHECK(hipMemcpy(device_y, y.data(), bytes, hipMemcpyHostToDevice));
    saxpy<<<(count + block - 1) / block, block>>>(count, 2.0f, device_x, device_y);
    CHECK(hipGetLastError());
    CHECK(hipMemcpy(y.data(), device_y, bytes, hipMemcpyDeviceToHost));
    CHECK(hipFree(device_x));
    CHECK(hipFree(device_y));

    for (unsigned i = 0; i < count; ++i) {
        if (y[i] != 2.0f * i + 1.0f) {
            std::fprintf(stderr, "y[%u] is %g, not %g\n", i, y[i], 2.0f * i + 1.0f);
            return 1;
        }
    }
    std::printf("saxpy of %u elements is correct\n", count);
}
