/* The functions of one half and of two, under the names that HIP's headers declare. */
#include "half/half.h"

#define UNARY(name)                                      \
    half __ocml_##name##_f16(half x) { return name(x); } \
    half2 __ocml_##name##_2f16(half2 x) { return name(x); }

UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(rint) UNARY(fabs) UNARY(sqrt) UNARY(rsqrt) UNARY(sin) UNARY(cos)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(log) UNARY(log2) UNARY(log10)

half __ocml_fmin_f16(half x, half y) { return fmin(x, y); }
half __ocml_fmax_f16(half x, half y) { return fmax(x, y); }
half __ocml_pown_f16(half x, int n) { return pown(x, n); }
half __ocml_fma_f16(half x, half y, half z) { return fma(x, y, z); }
half2 __ocml_fma_2f16(half2 x, half2 y, half2 z) { return fma(x, y, z); }
