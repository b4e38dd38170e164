/* Without half arithmetic in the CPU, LLVM would fuse in double and call a library for each lane. */
#include "half/half.h"

#pragma OPENCL FP_CONTRACT OFF

/* The product is exact in float, and Knuth's two-sum gives what the sum leaves out. */
BUILTIN half fma(half x, half y, half z) {
    float product = widen(x) * widen(y), sum = product + widen(z), part = sum - product;
    float rest = (product - (sum - part)) + (widen(z) - part), outward = sum < 0 ? -rest : rest;
    return made_odd(sum, outward < 0, outward > 0);
}

#define FMA(N, T) BUILTIN T##N fma(T##N x, T##N y, T##N z) { BY_COMPONENT(N, T, fma(x[i], y[i], z[i])) }
EACH_WIDTH(FMA, half)
