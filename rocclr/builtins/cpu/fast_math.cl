/* The CPU's approximations. Its accurate exp2 and log2 are as short as an approximation would be. */
#define SOURCE "cpu/fast_math.cl"
#include "math/real.h"

#if BY_PRECISION(1, 0)

/* sin(x + phase pi), from one polynomial over half a period. The error grows with |x|. */
INLINE float shifted_sine(float x, float phase) {
    float rounded = FMA(x, M_1_PI, phase) + ROUNDER, n = rounded - ROUNDER - phase;
    float r = within(FMA(n, -PI_REST, FMA(n, -PI, x)), PI / 2);
    return flip_sign(ODD_POLYNOMIAL(r, FAST_SIN_TERMS), as_uint(rounded) << SIGN_SHIFT);
}

float __clr_fast_sin(float x) { return shifted_sine(x, 0); }
float __clr_fast_cos(float x) { return shifted_sine(x, 0.5f); }
float __clr_fast_exp2(float x) { return exp2(x); }
float __clr_fast_log2(float x) { return log2(x); }
float __clr_fast_rcp(float x) { return 1 / x; }
float __clr_fast_sqrt(float x) { return SQRT(x); }
float __clr_fast_rsqrt(float x) { return 1 / SQRT(x); }

#endif
