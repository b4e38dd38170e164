/* The geometric functions of halves. In float, no square of one overflows or underflows. */
#include "half/half.h"

#define GEOMETRY(N)                                                                   \
    BUILTIN float dot(float##N, float##N);                                            \
    BUILTIN float##N normalize(float##N);                                             \
    INLINE half norm(float##N x) { return __builtin_elementwise_sqrt(dot(x, x)); }    \
    BUILTIN half dot(half##N x, half##N y) { return dot(widen(x), widen(y)); }        \
    BUILTIN half length(half##N x) { return norm(widen(x)); }                         \
    BUILTIN half distance(half##N x, half##N y) { return norm(widen(x) - widen(y)); } \
    BUILTIN half##N normalize(half##N x) { return narrow(normalize(widen(x))); }
GEOMETRY() GEOMETRY(2) GEOMETRY(3) GEOMETRY(4)

#define CROSS(N)                                \
    BUILTIN float##N cross(float##N, float##N); \
    BUILTIN half##N cross(half##N x, half##N y) { return narrow(cross(widen(x), widen(y))); }
CROSS(3) CROSS(4)
