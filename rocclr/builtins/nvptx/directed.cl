/* The instructions that round up, down or towards zero. */
#include "../primitives.h"

#define INSTRUCTION(To, name, intrinsic, parameters, arguments)                 \
    CLR_CONST To instruction_##name parameters __asm__("llvm.nvvm." intrinsic); \
    To __ocml_##name parameters { return instruction_##name arguments; }

#define OPERATION(T, name, ocml, ptx, ...) INSTRUCTION(T, name##_##ocml, #name "." ptx, __VA_ARGS__)
#define ARITHMETIC(T, ocml, ptx)                             \
    OPERATION(T, add, ocml, ptx, (T x, T y), (x, y))         \
    OPERATION(T, mul, ocml, ptx, (T x, T y), (x, y))         \
    OPERATION(T, div, ocml, ptx, (T x, T y), (x, y))         \
    OPERATION(T, sqrt, ocml, ptx, (T x), (x))                \
    OPERATION(T, fma, ocml, ptx, (T x, T y, T z), (x, y, z)) \
    T __ocml_sub_##ocml(T x, T y) { return __ocml_add_##ocml(x, -y); }

#define DIRECTION(ocml, ptx)                                              \
    ARITHMETIC(float, ocml##_f32, ptx ".f")                               \
    ARITHMETIC(double, ocml##_f64, ptx ".d")                              \
    INSTRUCTION(float, cvt##ocml##_f32_f64, "d2f." ptx, (double x), (x))  \
    INSTRUCTION(float, cvt##ocml##_f32_s32, "i2f." ptx, (int x), (x))     \
    INSTRUCTION(float, cvt##ocml##_f32_u32, "ui2f." ptx, (uint x), (x))   \
    INSTRUCTION(float, cvt##ocml##_f32_s64, "ll2f." ptx, (long x), (x))   \
    INSTRUCTION(float, cvt##ocml##_f32_u64, "ull2f." ptx, (ulong x), (x)) \
    INSTRUCTION(double, cvt##ocml##_f64_s64, "ll2d." ptx, (long x), (x))  \
    INSTRUCTION(double, cvt##ocml##_f64_u64, "ull2d." ptx, (ulong x), (x))

DIRECTION(rtz, "rz")
DIRECTION(rtp, "rp")
DIRECTION(rtn, "rm")
