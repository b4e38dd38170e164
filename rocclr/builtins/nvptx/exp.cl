/* OpenCL's `exp`, whose 3 ULP leave room for the special function unit. */
#include "overloads.h"
#include "../primitives.h"

CLR_CONST float power_of_two(float) __asm__("llvm.nvvm.ex2.approx.ftz.f32");

/* 2^n 2^r. The limits keep 2^n normal; beyond them r grows instead, and the product rounds once. */
BUILTIN float exp(float x) {
    const float rounder = 0x1.8p23f + 127;
    float limited = __builtin_fminf(__builtin_fmaxf(x, -87.0f), 88.0f);
    float rounded = __builtin_fmaf(limited, M_LOG2E_F, rounder);
    float r = __builtin_fmaf(x, 0x1.4ae0cp-26f, __builtin_fmaf(x, M_LOG2E_F, rounder - rounded));
    return power_of_two(r) * as_float(as_uint(rounded) << 23);
}
