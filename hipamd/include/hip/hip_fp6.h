/* The 6-bit floating-point types, on the host and the device. Each number takes the low bits of a byte. */
#pragma once

#include <hip/detail/microscaling.h>

enum __hip_fp6_interpretation_t { __HIP_E3M2, __HIP_E2M3 };

typedef unsigned char __hip_fp6_storage_t;
typedef unsigned short __hip_fp6x2_storage_t;
typedef unsigned int __hip_fp6x4_storage_t;

namespace __clr {

using e3m2 = Tiny<3, 2, Specials::none>;
using e2m3 = Tiny<2, 3, Specials::none>;

__CLR_ANYWHERE float widen_fp6(unsigned bits, __hip_fp6_interpretation_t format) {
    return format == __HIP_E3M2 ? e3m2::widen(bits) : e2m3::widen(bits);
}
__CLR_ANYWHERE unsigned narrow_fp6(float x, __hip_fp6_interpretation_t format, Rounding mode) {
    return format == __HIP_E3M2 ? e3m2::narrow(x, true, mode) : e2m3::narrow(x, true, mode);
}

}

__CLR_MICROSCALING_FUNCTIONS(fp6, 8)
__CLR_MICROSCALING_TYPES(fp6, e3m2)
__CLR_MICROSCALING_TYPES(fp6, e2m3)
