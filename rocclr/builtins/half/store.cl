/* `vstore_half` and `vstorea_half`. libclc's directed roundings are wrong for numbers below the least
 * half, and its conversions from double are library calls on the CPU. */
#include "half/half.h"

#define STORE(name, N, stride, rounding, T, space)                                   \
    BUILTIN void name(T##N x, size_t offset, space half *p) {                        \
        _Pragma("unroll") for (int i = 0; i < N; i++)                                \
            ((space ushort *)p)[offset * (stride) + i] = rounding(equivalent(x[i])); \
    }

#define STORES_OF_WIDTH(N, suffix, ...)              \
    STORE(vstore_half##N##suffix, N, N, __VA_ARGS__) \
    STORE(vstorea_half##N##suffix, N, N + (N == 3), __VA_ARGS__)

#define STORES(suffix, rounding, T, space)                                \
    BUILTIN void vstore_half##suffix(T x, size_t offset, space half *p) { \
        ((space ushort *)p)[offset] = rounding(equivalent(x));            \
    }                                                                     \
    EACH_WIDTH(STORES_OF_WIDTH, suffix, rounding, T, space)

#define IN_SPACE(space) EACH_ROUNDING(STORES, float, space) EACH_ROUNDING(STORES, double, space)

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(private)
IN_SPACE(generic)
