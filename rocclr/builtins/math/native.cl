/* The functions that trade accuracy for speed. */
#include "overloads.h"

BUILTIN float native_sin(float x) { return __clr_fast_sin(x); }
BUILTIN float native_cos(float x) { return __clr_fast_cos(x); }
BUILTIN float native_exp2(float x) { return __clr_fast_exp2(x); }
BUILTIN float native_log2(float x) { return __clr_fast_log2(x); }
BUILTIN float native_recip(float x) { return __clr_fast_rcp(x); }
BUILTIN float native_sqrt(float x) { return __clr_fast_sqrt(x); }
BUILTIN float native_rsqrt(float x) { return __clr_fast_rsqrt(x); }
BUILTIN float native_divide(float x, float y) { return x * native_recip(y); }
BUILTIN float native_tan(float x) { return native_divide(native_sin(x), native_cos(x)); }
BUILTIN float native_exp(float x) { return native_exp2(x * M_LOG2E_F); }
BUILTIN float native_exp10(float x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }
BUILTIN float native_log(float x) { return native_log2(x) * M_LN2_F; }
BUILTIN float native_log10(float x) { return native_log2(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }

BUILTIN float half_exp(float x) { return native_exp(x); }
BUILTIN float half_exp2(float x) { return native_exp2(x); }
BUILTIN float half_exp10(float x) { return native_exp10(x); }
BUILTIN float half_recip(float x) { return native_recip(x); }
BUILTIN float half_sqrt(float x) { return native_sqrt(x); }
BUILTIN float half_rsqrt(float x) { return native_rsqrt(x); }

/* OpenCL bounds the relative error of these, which the primitives do not near a zero of the function. */
BUILTIN float half_sin(float x) { return sin(x); }
BUILTIN float half_cos(float x) { return cos(x); }
BUILTIN float half_tan(float x) { return tan(x); }
BUILTIN float half_log(float x) { return log(x); }
BUILTIN float half_log2(float x) { return log2(x); }
BUILTIN float half_log10(float x) { return log10(x); }
BUILTIN float half_powr(float x, float y) { return powr(x, y); }
BUILTIN float half_divide(float x, float y) { return x / y; }
