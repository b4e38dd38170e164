/* Tests and selections of halves. The operators give 1 for scalars and -1 for vectors, as these must. */
#include "half/half.h"

#define TEST(name, expression, N, Truth) BUILTIN Truth name(half##N x) { return expression; }
#define COMPARISON(name, expression, N, Truth) BUILTIN Truth name(half##N x, half##N y) { return expression; }
#define SELECT(N, Choice) BUILTIN half##N select(half##N a, half##N b, Choice##N c) { return c ? b : a; }

#define INF ((half)INFINITY)

#define RELATIONS(N, Truth)                                                                          \
    TEST(isnan, x != x, N, Truth)                                                                    \
    TEST(isinf, ABS(x) == INF, N, Truth)                                                             \
    TEST(isfinite, ABS(x) < INF, N, Truth)                                                           \
    TEST(isnormal, (ABS(x) >= HALF_MIN) & (ABS(x) < INF), N, Truth)                                  \
    TEST(signbit, as_short##N(x) < (short)0, N, Truth)                                               \
    COMPARISON(isequal, x == y, N, Truth)                                                            \
    COMPARISON(isnotequal, x != y, N, Truth)                                                         \
    COMPARISON(isless, x < y, N, Truth)                                                              \
    COMPARISON(islessequal, x <= y, N, Truth)                                                        \
    COMPARISON(isgreater, x > y, N, Truth)                                                           \
    COMPARISON(isgreaterequal, x >= y, N, Truth)                                                     \
    COMPARISON(islessgreater, (x < y) | (x > y), N, Truth)                                           \
    COMPARISON(isordered, (x == x) & (y == y), N, Truth)                                             \
    COMPARISON(isunordered, (x != x) | (y != y), N, Truth)                                           \
    SELECT(N, short) SELECT(N, ushort)                                                               \
    BUILTIN half##N bitselect(half##N a, half##N b, half##N c) {                                     \
        ushort##N bits = (as_ushort##N(a) & ~as_ushort##N(c)) | (as_ushort##N(b) & as_ushort##N(c)); \
        return as_half##N(bits);                                                                     \
    }

#define VECTOR_RELATIONS(N, Truth) RELATIONS(N, Truth##N)

RELATIONS(, int)
EACH_WIDTH(VECTOR_RELATIONS, short)
