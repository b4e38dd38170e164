/* The special function unit's approximations. Those without `ftz` keep subnormal numbers. */
#include "../primitives.h"

#define INSTRUCTION(name, intrinsic)                                                               \
    CLR_CONST float approximate_##name(float) __asm__("llvm.nvvm." intrinsic);                     \
    float __clr_fast_##name(float x) { return approximate_##name(x); }

INSTRUCTION(sin, "sin.approx.f")
INSTRUCTION(cos, "cos.approx.f")
INSTRUCTION(exp2, "ex2.approx.f32")
INSTRUCTION(log2, "lg2.approx.f")
INSTRUCTION(sqrt, "sqrt.approx.f")
INSTRUCTION(rsqrt, "rsqrt.approx.f")

CLR_CONST float divide(float, float) __asm__("llvm.nvvm.div.full");

float __clr_fast_rcp(float x) { return divide(1.0f, x); }
