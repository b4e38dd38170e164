/* Saturating operations that libclc gets wrong: it does not convert NaN to zero, and its
 * `mad_sat` for longs takes a zero product of a negative factor for an overflow. */
#include "overloads.h"

#define CONVERT_OF_WIDTH(N, To, suffix, From)                 \
    BUILTIN To##N convert_##To##N##_sat##suffix(From##N x) {  \
        BY_COMPONENT(N, To, convert_##To##_sat##suffix(x[i])) \
    }

/* Where `From` cannot hold `greatest`, it rounds up to the first number that is too large. */
#define CONVERT(suffix, rounding, To, least, greatest, From)                                  \
    BUILTIN To convert_##To##_sat##suffix(From x) {                                           \
        x = rounding(x);                                                                      \
        return x >= (From)greatest ? greatest : x > (From)least ? (To)x : x == x ? least : 0; \
    }                                                                                         \
    EACH_WIDTH(CONVERT_OF_WIDTH, To, suffix, From)

/* The cast truncates. */
#define EACH_ROUNDING(...)                                 \
    CONVERT(, , __VA_ARGS__)                               \
    CONVERT(_rtz, , __VA_ARGS__)                           \
    CONVERT(_rte, __builtin_elementwise_rint, __VA_ARGS__) \
    CONVERT(_rtp, __builtin_elementwise_ceil, __VA_ARGS__) \
    CONVERT(_rtn, __builtin_elementwise_floor, __VA_ARGS__)

#define CONVERT_TO(...) EACH_ROUNDING(__VA_ARGS__, float) EACH_ROUNDING(__VA_ARGS__, double)

CONVERT_TO(char, CHAR_MIN, CHAR_MAX)
CONVERT_TO(uchar, 0, UCHAR_MAX)
CONVERT_TO(short, SHRT_MIN, SHRT_MAX)
CONVERT_TO(ushort, 0, USHRT_MAX)
CONVERT_TO(int, INT_MIN, INT_MAX)
CONVERT_TO(uint, 0, UINT_MAX)
CONVERT_TO(long, LONG_MIN, LONG_MAX)
CONVERT_TO(ulong, 0, ULONG_MAX)

BUILTIN long mad_sat(long a, long b, long c) {
    ulong low = (ulong)a * b + c;
    long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    return high == (long)low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define MAD_SAT(N, T) \
    BUILTIN T##N mad_sat(T##N a, T##N b, T##N c) { BY_COMPONENT(N, T, mad_sat(a[i], b[i], c[i])) }
EACH_WIDTH(MAD_SAT, long)
