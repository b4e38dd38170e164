/* The maths functions under the names of AMD's device library, which HIP's headers call. Those that
 * OpenCL lacks are defined in math/, beside their relatives, and so is `exp`. */
#define SOURCE "ocml.cl"
#include "math/real.h"

#define UNARY(name) real OCML(name)(real x) { return name(x); }
#define BINARY(name) real OCML(name)(real x, real y) { return name(x, y); }
#define WITH_INT(name) real OCML(name)(real x, int n) { return name(x, n); }
#define TO_INT(name) int OCML(name)(real x) { return name(x); }
#define STORING(name, Out) real OCML(name)(real x, generic Out *out) { return name(x, out); }

UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi) UNARY(tanpi)
UNARY(asin) UNARY(acos) UNARY(atan) UNARY(asinpi) UNARY(acospi) UNARY(atanpi)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma) UNARY(logb)
UNARY(fabs) UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(round) UNARY(rint)
BINARY(pow) BINARY(powr) BINARY(atan2) BINARY(atan2pi) BINARY(hypot)
BINARY(fmod) BINARY(remainder) BINARY(nextafter)
BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(maxmag) BINARY(minmag)
WITH_INT(pown) WITH_INT(rootn) WITH_INT(ldexp)
TO_INT(ilogb) TO_INT(isnan) TO_INT(isinf) TO_INT(isfinite) TO_INT(isnormal) TO_INT(signbit)
STORING(sincos, real) STORING(modf, real) STORING(fract, real) STORING(frexp, int) STORING(lgamma_r, int)

real OCML(fma)(real x, real y, real z) { return fma(x, y, z); }
real OCML(mad)(real x, real y, real z) { return mad(x, y, z); }
real OCML(nearbyint)(real x) { return rint(x); }
real OCML(scalbn)(real x, int n) { return ldexp(x, n); }
real OCML(nan)(word code) { return nan(code); }
real OCML(remquo)(real x, real y, generic int *quotient) { return remquo(x, y, quotient); }

real OCML(sincospi)(real x, generic real *cosine) {
    *cosine = cospi(x);
    return sinpi(x);
}

#if BY_PRECISION(1, 0)
#define NATIVE(name) float __ocml_native_##name##_f32(float x) { return native_##name(x); }
NATIVE(sin) NATIVE(cos) NATIVE(tan) NATIVE(exp) NATIVE(exp2) NATIVE(exp10)
NATIVE(log) NATIVE(log2) NATIVE(log10) NATIVE(recip) NATIVE(sqrt) NATIVE(rsqrt)
float __ocml_native_divide_f32(float x, float y) { return native_divide(x, y); }
float __ocml_native_powr_f32(float x, float y) { return native_powr(x, y); }
#endif
