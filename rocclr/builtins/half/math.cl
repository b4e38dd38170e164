/* The scalar half forms of the functions in math/. math/vectors.cl has their other overloads. */
#include "half/half.h"

#define UNARY(name) BUILTIN float name(float); BUILTIN half name(half x) { return name(widen(x)); }
#define BINARY(name) \
    BUILTIN float name(float, float); BUILTIN half name(half x, half y) { return name(widen(x), widen(y)); }
#define WITH(name, T) BUILTIN float name(float, T); BUILTIN half name(half x, T y) { return name(widen(x), y); }

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi) UNARY(tanpi)
UNARY(asin) UNARY(acos) UNARY(atan) UNARY(asinpi) UNARY(acospi) UNARY(atanpi)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma) UNARY(logb)
BINARY(pow) BINARY(powr) BINARY(atan2) BINARY(atan2pi) BINARY(hypot) BINARY(fmod) BINARY(remainder)
WITH(pown, int) WITH(rootn, int) WITH(ldexp, int) WITH(frexp, private int *) WITH(lgamma_r, private int *)

BUILTIN int ilogb(float);
BUILTIN int ilogb(half x) { return ilogb(widen(x)); }

BUILTIN float remquo(float, float, private int *);
BUILTIN half remquo(half x, half y, private int *low_bits) { return remquo(widen(x), widen(y), low_bits); }

/* `result` is an expression of `first`. */
#define STORING(name, result)                                  \
    BUILTIN float name(float, private float *);                \
    BUILTIN half name(half x, private half *out) {             \
        float second;                                          \
        half first = name(widen(x), (private float *)&second); \
        *out = second;                                         \
        return result;                                         \
    }
STORING(sincos, first)
STORING(modf, first)
STORING(fract, first == 1 ? 1 - HALF_EPSILON / 2 : first)

BUILTIN half nextafter(half x, half y) {
    ushort next = x == 0 ? (as_ushort(y) & 0x8000) + 1 : as_ushort(x) + ((y > x) == (x > 0) ? 1 : -1);
    return x != x || y != y ? x + y : x == y ? y : as_half(next);
}
