/* How the library's sources declare functions and spell out families of overloads. */
#ifndef CLR_OVERLOADS_H
#define CLR_OVERLOADS_H

#include "primitives.h"

/* A function that kernels call by its OpenCL C name. */
#define BUILTIN __attribute__((overloadable))
/* A piece of one. */
#define INLINE static inline __attribute__((overloadable, always_inline))
/* Code for rare cases, kept out of kernels. The CPU calls it lane by lane, and it must call no primitive. */
#define COLD static __attribute__((overloadable, noinline, cold))

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* `SPREAD (a, b)` is `a, b`. */
#define SPREAD(...) __VA_ARGS__

/* Calls M(N, ...) for every vector width. */
#define EACH_WIDTH(M, ...) \
    M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
/* The same after M(, ...), for the scalar. */
#define EACH_SIZE(M, ...) M(, __VA_ARGS__) EACH_WIDTH(M, __VA_ARGS__)

/* The body of a function that returns a vector whose component `i` is `expression`. */
#define BY_COMPONENT(N, Result, expression)                               \
    Result##N result;                                                     \
    _Pragma("unroll") for (int i = 0; i < N; i++) result[i] = expression; \
    return result;

#endif
