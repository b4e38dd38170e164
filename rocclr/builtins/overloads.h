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

/* Calls M(N, ...) for every vector width. */
#define EACH_WIDTH(M, ...) \
    M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)

/* Calls M(T, ...) for the types that sub-group and work-group functions take. */
#define EACH_WORD_TYPE(M, ...)                                                             \
    M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__) \
    M(float, __VA_ARGS__) M(double, __VA_ARGS__)

/* Calls M(T, ...) for every scalar type. */
#define EACH_SCALAR_TYPE(M, ...)                                                              \
    M(char, __VA_ARGS__) M(uchar, __VA_ARGS__) M(short, __VA_ARGS__) M(ushort, __VA_ARGS__) \
    EACH_WORD_TYPE(M, __VA_ARGS__)

#endif
