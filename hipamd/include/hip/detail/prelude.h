/* The device's C and C++ libraries. hipcc includes this before every HIP source, because the
 * standard headers must find these overloads already declared. */
#pragma once

#include <hip/hip_common.h>
#include <hip/hip_version.h>

#include <hip/detail/libc.h>

#include <cmath>
#include <cstdlib>
#include <stdlib.h>

#include <hip/detail/fast_math.h>
#include <hip/detail/math.h>

/* Clang's own headers add the float, integer and std:: overloads, and complex arithmetic. */
#include <__clang_cuda_math_forward_declares.h>
#include <__clang_hip_cmath.h>
#include <__clang_cuda_complex_builtins.h>
#include <new>
