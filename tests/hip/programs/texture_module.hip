// A module with a texture reference, for textures.hip.
#include <hip/hip_runtime.h>

texture<float, 2> plane;
__device__ int number;

extern "C" __global__ void look(float* out, float x, float y) { *out = tex2D(plane, x, y); }
