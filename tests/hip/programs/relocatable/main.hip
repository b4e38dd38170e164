// Uses the functions, kernels and variables of library.hip, and prints "1122 1002".

#include "parts.h"

#include <cstdio>

__global__ void scale_twice(int* value) { *value = scaled(scaled(*value)) + offset; }

int main() {
    int* values;
    const int three = 3, own = 4;
    if (hipHostMalloc(&values, 2 * sizeof(int)) || hipMemcpyToSymbol(factor, &three, sizeof three) ||
        hipMemcpyToSymbol(offset, &own, sizeof own))
        return 1;
    values[0] = 2;
    scale_twice<<<1, 1>>>(values);
    if (count_calls(values + 1)) return 1;
    add_offset<<<1, 1>>>(values);
    add<1000><<<1, 1>>>(values);
    if (hipGetLastError() || hipDeviceSynchronize()) return 1;
    std::printf("%d %d", values[0], values[1]);
}
