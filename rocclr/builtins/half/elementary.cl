/* The half forms of the maths and common functions that take only a few instructions. */
#include "half/half.h"

#define LESSER __builtin_elementwise_minimumnum
#define GREATER __builtin_elementwise_maximumnum

#define INSTRUCTION(N, name) BUILTIN half##N name(half##N x) { return __builtin_elementwise_##name(x); }
#define IN_FLOAT(N, name) \
    BUILTIN float##N name(float##N); BUILTIN half##N name(half##N x) { return narrow(name(widen(x))); }
#define BINARY(N, name, expression) BUILTIN half##N name(half##N x, half##N y) { return expression; }
#define TERNARY(N, name, expression) BUILTIN half##N name(half##N x, half##N y, half##N z) { return expression; }
#define TERNARY_IN_FLOAT(N, name)                        \
    BUILTIN float##N name(float##N, float##N, float##N); \
    TERNARY(N, name, narrow(name(widen(x), widen(y), widen(z))))

#define FUNCTIONS(N, ...)                                                                          \
    INSTRUCTION(N, ceil) INSTRUCTION(N, floor) INSTRUCTION(N, trunc) INSTRUCTION(N, rint)          \
    IN_FLOAT(N, round) IN_FLOAT(N, degrees) IN_FLOAT(N, radians) IN_FLOAT(N, sign)                 \
    BUILTIN half##N fabs(half##N x) { return ABS(x); }                                             \
    BUILTIN half##N nan(ushort##N code) { return as_half##N((ushort##N)(code | (ushort)0x7e00)); } \
    BINARY(N, copysign, __builtin_elementwise_copysign(x, y))                                      \
    BINARY(N, fmin, LESSER(x, y)) BINARY(N, fmax, GREATER(x, y))                                   \
    BINARY(N, min, LESSER(x, y)) BINARY(N, max, GREATER(x, y))                                     \
    BINARY(N, minmag, ABS(x) < ABS(y) ? x : ABS(y) < ABS(x) ? y : LESSER(x, y))                    \
    BINARY(N, maxmag, ABS(x) > ABS(y) ? x : ABS(y) > ABS(x) ? y : GREATER(x, y))                   \
    BINARY(N, fdim, x <= y ? (half##N)0 : x - y)                                                   \
    BINARY(N, step, y < x ? (half##N)0 : (half##N)1)                                               \
    TERNARY(N, fma, __builtin_elementwise_fma(x, y, z))                                            \
    TERNARY(N, mad, x * y + z)                                                                     \
    TERNARY(N, clamp, LESSER(GREATER(x, y), z))                                                    \
    TERNARY_IN_FLOAT(N, mix) TERNARY_IN_FLOAT(N, smoothstep)
EACH_SIZE(FUNCTIONS)

#define BY_SCALAR(N, name) BUILTIN half##N name(half##N x, half y) { return name(x, (half##N)y); }

#define WITH_SCALARS(N, ...)                                                                      \
    BY_SCALAR(N, fmin) BY_SCALAR(N, fmax) BY_SCALAR(N, min) BY_SCALAR(N, max)                     \
    BUILTIN half##N step(half edge, half##N x) { return step((half##N)edge, x); }                 \
    BUILTIN half##N mix(half##N x, half##N y, half a) { return mix(x, y, (half##N)a); }           \
    BUILTIN half##N clamp(half##N x, half a, half b) { return clamp(x, (half##N)a, (half##N)b); } \
    BUILTIN half##N smoothstep(half a, half b, half##N x) { return smoothstep((half##N)a, (half##N)b, x); }
EACH_WIDTH(WITH_SCALARS)
