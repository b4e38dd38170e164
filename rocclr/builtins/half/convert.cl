/* Conversions to and from half. */
#include "half/half.h"

#define TO_HALF_OF_WIDTH(N, suffix, From) \
    BUILTIN half##N convert_half##N##suffix(From##N x) { BY_COMPONENT(N, half, convert_half##suffix(x[i])) }

#define TO_HALF(suffix, rounding, From)                                                    \
    BUILTIN half convert_half##suffix(From x) { return as_half(rounding(equivalent(x))); } \
    EACH_WIDTH(TO_HALF_OF_WIDTH, suffix, From)

#define FROM_HALF_OF_SIZE(N, To, suffix)             \
    BUILTIN To##N convert_##To##N##suffix(float##N); \
    BUILTIN To##N convert_##To##N##suffix(half##N x) { return convert_##To##N##suffix(widen(x)); }

#define FROM_HALF(suffix, rounding, To) EACH_SIZE(FROM_HALF_OF_SIZE, To, suffix)
#define SATURATED(suffix, rounding, To) EACH_SIZE(FROM_HALF_OF_SIZE, To, _sat##suffix)

#define REAL(T) EACH_ROUNDING(TO_HALF, T) EACH_ROUNDING(FROM_HALF, T)
#define INTEGER(T) REAL(T) EACH_ROUNDING(SATURATED, T)

INTEGER(char) INTEGER(uchar) INTEGER(short) INTEGER(ushort)
INTEGER(int) INTEGER(uint) INTEGER(long) INTEGER(ulong)
REAL(float) REAL(double)
EACH_ROUNDING(TO_HALF, half)
