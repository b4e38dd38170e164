/* Complex numbers, for C and C++ on the host and the device.
 *
 * The types are vectors, so their operators work on each part: multiply with hipCmul. */
#pragma once

#include <hip/hip_vector_types.h>

#include <math.h>

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

#define __CLR_COMPLEX(Z, T, f)                                                                                      \
    static __CLR_ANYWHERE Z make_##Z(T real, T imaginary) { return make_##T##2(real, imaginary); }                  \
    static __CLR_ANYWHERE T hipCreal##f(Z a) { return a.x; }                                                        \
    static __CLR_ANYWHERE T hipCimag##f(Z a) { return a.y; }                                                        \
    static __CLR_ANYWHERE T hipCsqabs##f(Z a) { return a.x * a.x + a.y * a.y; }                                     \
    static __CLR_ANYWHERE T hipCabs##f(Z a) { return hypot##f(a.x, a.y); }                                          \
    static __CLR_ANYWHERE Z hipConj##f(Z a) { return make_##Z(a.x, -a.y); }                                         \
    static __CLR_ANYWHERE Z hipCadd##f(Z a, Z b) { return make_##Z(a.x + b.x, a.y + b.y); }                         \
    static __CLR_ANYWHERE Z hipCsub##f(Z a, Z b) { return make_##Z(a.x - b.x, a.y - b.y); }                         \
    static __CLR_ANYWHERE Z hipCmul##f(Z a, Z b) { return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
    static __CLR_ANYWHERE Z hipCfma##f(Z a, Z b, Z c) {                                                             \
        return make_##Z(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                                  \
    }                                                                                                               \
    /* Scaling keeps the square of the divisor in range. */                                                         \
    static __CLR_ANYWHERE Z hipCdiv##f(Z a, Z b) {                                                                  \
        T scale = fmax##f(fabs##f(b.x), fabs##f(b.y));                                                              \
        Z unit = make_##Z(b.x / scale, -b.y / scale);                                                               \
        Z product = hipCmul##f(make_##Z(a.x / scale, a.y / scale), unit);                                           \
        return make_##Z(product.x / hipCsqabs##f(unit), product.y / hipCsqabs##f(unit));                            \
    }

__CLR_COMPLEX(hipFloatComplex, float, f)
__CLR_COMPLEX(hipDoubleComplex, double, )

#undef __CLR_COMPLEX

static __CLR_ANYWHERE hipComplex make_hipComplex(float real, float imaginary) { return make_float2(real, imaginary); }
static __CLR_ANYWHERE hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex a) { return make_double2(a.x, a.y); }
static __CLR_ANYWHERE hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex a) {
    return make_float2((float)a.x, (float)a.y);
}
