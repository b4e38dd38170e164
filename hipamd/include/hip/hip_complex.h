/* Complex numbers, for C and C++ on the host and the device.
 *
 * The types are vectors, so their operators work on each part: multiply with hipCmul. */
#pragma once
#define HIP_INCLUDE_HIP_HIP_COMPLEX_H

#include <hip/hip_vector_types.h>

#ifndef __HIPCC_RTC__
#include <math.h>
#endif

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

#define __CLR_COMPLEX(Z, T, f, Bits, exponent_mask)                                                                 \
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
    /* Scaling by a power of two keeps the square of the divisor in range, and rounds nothing. */                   \
    static __CLR_ANYWHERE Z hipCdiv##f(Z a, Z b) {                                                                  \
        T scale = fmax##f(fabs##f(b.x), fabs##f(b.y));                                                              \
        Bits bits;                                                                                                  \
        __builtin_memcpy(&bits, &scale, sizeof bits);                                                               \
        bits &= bits & exponent_mask ? exponent_mask : ~exponent_mask;                                              \
        __builtin_memcpy(&scale, &bits, sizeof bits);                                                               \
        Z unit = make_##Z(b.x / scale, -b.y / scale);                                                               \
        Z product = hipCmul##f(make_##Z(a.x / scale, a.y / scale), unit);                                           \
        return make_##Z(product.x / hipCsqabs##f(unit), product.y / hipCsqabs##f(unit));                            \
    }

__CLR_COMPLEX(hipFloatComplex, float, f, unsigned, 0x7f800000u)
__CLR_COMPLEX(hipDoubleComplex, double, , unsigned long long, 0x7ff0000000000000ull)

#undef __CLR_COMPLEX

static __CLR_ANYWHERE hipComplex make_hipComplex(float real, float imaginary) { return make_float2(real, imaginary); }
static __CLR_ANYWHERE hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex a) { return make_double2(a.x, a.y); }
static __CLR_ANYWHERE hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex a) {
    return make_float2((float)a.x, (float)a.y);
}
