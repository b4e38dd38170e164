/* The other overloads of this folder's functions: vectors, and results stored outside private memory.
 * They only call the scalar function, so they follow a device that replaces it. */
#include "overloads.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define UNARY_OF_WIDTH(N, name, Result, T) \
    BUILTIN Result##N name(T##N x) { BY_COMPONENT(N, Result, name(x[i])) }
#define UNARY_TO(name, Result, T) BUILTIN Result name(T); EACH_WIDTH(UNARY_OF_WIDTH, name, Result, T)

#define BINARY_OF_WIDTH(N, name, T, U) \
    BUILTIN T##N name(T##N x, U##N y) { BY_COMPONENT(N, T, name(x[i], y[i])) }
#define BINARY_OF(name, T, U) BUILTIN T name(T, U); EACH_WIDTH(BINARY_OF_WIDTH, name, T, U)

#define UNARY(name) UNARY_TO(name, half, half) UNARY_TO(name, float, float) UNARY_TO(name, double, double)
#define BINARY(name) BINARY_OF(name, half, half) BINARY_OF(name, float, float) BINARY_OF(name, double, double)
#define WITH_INT(name) BINARY_OF(name, half, int) BINARY_OF(name, float, int) BINARY_OF(name, double, int)

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi) UNARY(tanpi)
UNARY(asin) UNARY(acos) UNARY(atan) UNARY(asinpi) UNARY(acospi) UNARY(atanpi)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma) UNARY(logb)
UNARY_TO(ilogb, int, half) UNARY_TO(ilogb, int, float) UNARY_TO(ilogb, int, double)
BINARY(pow) BINARY(powr) BINARY(atan2) BINARY(atan2pi) BINARY(hypot)
BINARY(fmod) BINARY(remainder) BINARY(nextafter)
WITH_INT(pown) WITH_INT(rootn) WITH_INT(ldexp)

#define LDEXP_BY_SCALAR(N, T) BUILTIN T##N ldexp(T##N x, int n) { return ldexp(x, (int##N)n); }
EACH_WIDTH(LDEXP_BY_SCALAR, half)
EACH_WIDTH(LDEXP_BY_SCALAR, float)
EACH_WIDTH(LDEXP_BY_SCALAR, double)

#define FAST_UNARY(name) UNARY_TO(native_##name, float, float) UNARY_TO(half_##name, float, float)
#define FAST_BINARY(name) BINARY_OF(native_##name, float, float) BINARY_OF(half_##name, float, float)

FAST_UNARY(sin) FAST_UNARY(cos) FAST_UNARY(tan) FAST_UNARY(exp) FAST_UNARY(exp2) FAST_UNARY(exp10)
FAST_UNARY(log) FAST_UNARY(log2) FAST_UNARY(log10) FAST_UNARY(recip) FAST_UNARY(sqrt) FAST_UNARY(rsqrt)
FAST_BINARY(divide) FAST_BINARY(powr)

/* Functions with a second result, of one or two operands. */
#define PARAMETERS_1(T) T x
#define PARAMETERS_2(T) T x, T y
#define ARGUMENTS_1(index) x index
#define ARGUMENTS_2(index) x index, y index

#define STORING_IN(space, name, count, T, Out)                       \
    BUILTIN T name(PARAMETERS_##count(T), space Out *out) {          \
        Out second;                                                  \
        T first = name(ARGUMENTS_##count(), (private Out *)&second); \
        *out = second;                                               \
        return first;                                                \
    }
#define STORING_ELSEWHERE(...) \
    STORING_IN(global, __VA_ARGS__) STORING_IN(local, __VA_ARGS__) STORING_IN(generic, __VA_ARGS__)

#define STORING_OF_WIDTH(N, name, count, T, Out)                              \
    BUILTIN T##N name(PARAMETERS_##count(T##N), private Out##N *out) {        \
        T##N firsts;                                                          \
        Out##N seconds;                                                       \
        _Pragma("unroll") for (int i = 0; i < N; i++) {                       \
            Out second;                                                       \
            firsts[i] = name(ARGUMENTS_##count([i]), (private Out *)&second); \
            seconds[i] = second;                                              \
        }                                                                     \
        *out = seconds;                                                       \
        return firsts;                                                        \
    }                                                                         \
    STORING_ELSEWHERE(name, count, T##N, Out##N)

#define STORING(name, count, T, Out)                      \
    BUILTIN T name(PARAMETERS_##count(T), private Out *); \
    STORING_ELSEWHERE(name, count, T, Out)                \
    EACH_WIDTH(STORING_OF_WIDTH, name, count, T, Out)

#define STORING_FUNCTIONS(T)                                                \
    STORING(sincos, 1, T, T) STORING(modf, 1, T, T) STORING(fract, 1, T, T) \
    STORING(frexp, 1, T, int) STORING(lgamma_r, 1, T, int) STORING(remquo, 2, T, int)

STORING_FUNCTIONS(half)
STORING_FUNCTIONS(float)
STORING_FUNCTIONS(double)
