/* cl_khr_extended_bit_ops. */
#include "overloads.h"

/* OpenCL C would shift a scalar char or short as an int, and takes the count modulo the bits of the
 * type that it shifts. So an empty field is a case of its own. */
#define EXTRACT(name, N, Result, T, U, BITS)                             \
    BUILTIN Result##N name(T##N base, uint offset, uint count) {         \
        U##N top = as_##U##N(base) << (U)(BITS - offset - count);        \
        Result##N field = as_##Result##N(top) >> (Result)(BITS - count); \
        return count ? field : (Result##N)0;                             \
    }

#define FUNCTIONS(N, T, S, U, BITS)                                                            \
    EXTRACT(bitfield_extract_signed, N, S, T, U, BITS)                                         \
    EXTRACT(bitfield_extract_unsigned, N, U, T, U, BITS)                                       \
    BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {            \
        T mask = count ? (U)-1 >> (BITS - count) << offset : 0;                                \
        return (base & (T)~mask) | (as_##T##N((U##N)(as_##U##N(insert) << (U)offset)) & mask); \
    }                                                                                          \
    BUILTIN T##N bit_reverse(T##N x) { return __builtin_elementwise_bitreverse(x); }

#define BOTH_SIGNS(S, BITS) EACH_SIZE(FUNCTIONS, S, S, u##S, BITS) EACH_SIZE(FUNCTIONS, u##S, S, u##S, BITS)
BOTH_SIGNS(char, 8) BOTH_SIGNS(short, 16) BOTH_SIGNS(int, 32) BOTH_SIGNS(long, 64)
