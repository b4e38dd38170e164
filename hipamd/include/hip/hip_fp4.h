/* The 4-bit floating-point type, on the host and the device. A pair shares a byte. */
#pragma once

#include <hip/detail/microscaling.h>

enum __hip_fp4_interpretation_t { __HIP_E2M1 };

typedef unsigned char __hip_fp4_storage_t, __hip_fp4x2_storage_t;
typedef unsigned short __hip_fp4x4_storage_t;

namespace __clr {

using e2m1 = Tiny<2, 1, Specials::none>;

__CLR_ANYWHERE float widen_fp4(unsigned bits, __hip_fp4_interpretation_t) { return e2m1::widen(bits); }
__CLR_ANYWHERE unsigned narrow_fp4(float x, __hip_fp4_interpretation_t, Rounding mode) { return e2m1::narrow(x, true, mode); }

}

__CLR_MICROSCALING_FUNCTIONS(fp4, 4)
__CLR_MICROSCALING_TYPES(fp4, e2m1)
