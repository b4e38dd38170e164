// Launches a kernel in a small block and in a large one, and another that uses a variable.
#include <hip/hip_runtime.h>

#include <unistd.h>

__device__ int count;
__global__ void plain(int* values) { values[threadIdx.x] = 1; }
__global__ void counting() { ++count; }

int main() {
    plain<<<1, 32>>>(nullptr);
    plain<<<1, 1024>>>(nullptr);
    counting<<<1, 1>>>();
    // Only a fake driver can run this, and it has no work to wait for.
    _exit(hipGetLastError() != hipSuccess);
}
