/* cl_amd_media_ops and cl_amd_media_ops2. */
#include "overloads.h"

#define LESSER __builtin_elementwise_min
#define GREATER __builtin_elementwise_max

INLINE uint byte_of(uint x, int index) { return x >> 8 * index & 0xff; }
INLINE uint difference(uint a, uint b) { return GREATER(a, b) - LESSER(a, b); }

/* The sum of the differences of bytes. With `masked`, those where `b` is zero do not count. */
INLINE uint byte_distance(uint a, uint b, bool masked) {
    uint sum = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) sum += masked && !byte_of(b, i) ? 0 : difference(byte_of(a, i), byte_of(b, i));
    return sum;
}

/* Adds to each 16 bits of `sums` the distance of `b` from the next four bytes of `a`. */
INLINE ulong sliding_distances(ulong a, uint b, ulong sums, bool masked) {
    ushort4 result = as_ushort4(sums);
#pragma unroll
    for (int i = 0; i < 4; i++) result[i] += byte_distance(a >> 8 * i, b, masked);
    return as_ulong(result);
}

#define TERNARY_OF_WIDTH(N, name, T, B, C) \
    BUILTIN T##N name(T##N a, B##N b, C##N c) { BY_COMPONENT(N, T, name(a[i], b[i], c[i])) }
#define TERNARY(name, T, B, C, expression)               \
    BUILTIN T name(T a, B b, C c) { return expression; } \
    EACH_WIDTH(TERNARY_OF_WIDTH, name, T, B, C)
#define ON_WORDS(name, expression) TERNARY(name, uint, uint, uint, expression)

ON_WORDS(amd_bitalign, __builtin_elementwise_fshr(a, b, c))
ON_WORDS(amd_bytealign, __builtin_elementwise_fshr(a, b, c * 8))
ON_WORDS(amd_lerp, (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101))
ON_WORDS(amd_sad, c + byte_distance(a, b, false))
ON_WORDS(amd_msad, c + byte_distance(a, b, true))
ON_WORDS(amd_sadhi, c + (byte_distance(a, b, false) << 16))
ON_WORDS(amd_sadw, c + difference(a & 0xffff, b & 0xffff) + difference(a >> 16, b >> 16))
ON_WORDS(amd_sadd, c + difference(a, b))
TERNARY(amd_qsad, ulong, uint, ulong, sliding_distances(a, b, c, false))
TERNARY(amd_mqsad, ulong, uint, ulong, sliding_distances(a, b, c, true))

/* OpenCL C takes the count of a shift modulo 32. */
#define EXTRACT(T) TERNARY(amd_bfe, T, uint, uint, c % 32 ? (T)((uint)(a >> b) << -c) >> -c : 0)
EXTRACT(int) EXTRACT(uint)

#define ORDER(T, lesser, greater)                         \
    TERNARY(amd_min3, T, T, T, lesser(lesser(a, b), c))   \
    TERNARY(amd_max3, T, T, T, greater(greater(a, b), c)) \
    TERNARY(amd_median3, T, T, T, greater(lesser(a, b), lesser(greater(a, b), c)))
ORDER(int, LESSER, GREATER) ORDER(uint, LESSER, GREATER) ORDER(float, fmin, fmax)

#define UNPACK(N, index) \
    BUILTIN float##N amd_unpack##index(uint##N x) { return convert_float##N(x >> 8 * index & 0xff); }
#define OTHERS(N, ...)                                  \
    UNPACK(N, 0) UNPACK(N, 1) UNPACK(N, 2) UNPACK(N, 3) \
    BUILTIN uint##N amd_bfm(uint##N width, uint##N offset) { return (((uint##N)1 << width) - 1) << offset; }
EACH_SIZE(OTHERS)

BUILTIN uint amd_pack(float4 x) { return as_uint(convert_uchar4(convert_uint4_sat(x))); }

BUILTIN uint amd_sad4(uint4 a, uint4 b, uint sum) {
    uint4 parts = amd_sad(a, b, (uint4)(sum, 0, 0, 0));
    return parts.x + parts.y + parts.z + parts.w;
}
