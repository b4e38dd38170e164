// Prints the lanes that a vote finds, and those that the code was compiled for.
#include <hip/hip_runtime.h>
#include <stdio.h>

__device__ int2 lanes;

__global__ void count() { lanes = int2(__popcll(__ballot(1)), __AMDGCN_WAVEFRONT_SIZE); }

int main() {
    int2 found;
    count<<<1, 128>>>();
    if (hipMemcpyFromSymbol(&found, lanes, sizeof found) != hipSuccess) return 1;
    printf("%d %d\n", found.x, found.y);
}
