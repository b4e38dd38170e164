/* The hardware's approximations, which are within 1 ULP but know no subnormal numbers. */
#include "amdgpu.h"

#define INSTRUCTION(name) CLR_CONST float instruction_##name(float) INTRINSIC(#name ".f32");
INSTRUCTION(sin) INSTRUCTION(cos) INSTRUCTION(exp2) INSTRUCTION(log)
INSTRUCTION(rcp) INSTRUCTION(sqrt) INSTRUCTION(rsq)

#define ABS __builtin_elementwise_abs

/* Before gfx10 the instructions take at most 256 turns. */
INLINE float turns(float x) {
    float all = x * (M_1_PI_F / 2);
    return __clr_amdgpu_generation() >= 10 ? all : all - __builtin_elementwise_rint(all);
}

float __clr_fast_sin(float x) { return instruction_sin(turns(x)); }
float __clr_fast_cos(float x) { return instruction_cos(turns(x)); }

float __clr_fast_exp2(float x) {
    bool tiny = x < -126;
    return instruction_exp2(x + (tiny ? 64 : 0)) * (tiny ? 0x1p-64f : 1);
}

INLINE bool is_tiny(float x) { return ABS(x) < FLT_MIN; }
INLINE float normal(float x) { return x * (is_tiny(x) ? 0x1p32f : 1); }

float __clr_fast_log2(float x) { return instruction_log(normal(x)) - (is_tiny(x) ? 32 : 0); }
float __clr_fast_sqrt(float x) { return instruction_sqrt(normal(x)) * (is_tiny(x) ? 0x1p-16f : 1); }
float __clr_fast_rsqrt(float x) { return instruction_rsq(normal(x)) * (is_tiny(x) ? 0x1p16f : 1); }

float __clr_fast_rcp(float x) {
    float scale = ABS(x) < 1 ? 0x1p32f : 0x1p-32f;
    return instruction_rcp(x * scale) * scale;
}
