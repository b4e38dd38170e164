/* The device's C and C++ libraries. hipcc includes this before every HIP source, because the
 * standard headers must find these overloads already declared. */
#pragma once

#include <hip/hip_common.h>
#include <hip/hip_version.h>

#include <hip/detail/libc.h>

#ifdef __HIPCC_RTC__
#include <hip/detail/freestanding.h>
#else
#include <cmath>
#include <cstdlib>
#include <stdlib.h>
#endif

#include <hip/detail/conversions.h>
#include <hip/detail/fast_math.h>
#include <hip/detail/math.h>

/* Clang's own headers add the float, integer and std:: overloads, and complex arithmetic. */
#ifndef __HIPCC_RTC__
#include <__clang_cuda_math_forward_declares.h>
#include <new>
#endif
#include <__clang_hip_cmath.h>
#include <__clang_cuda_complex_builtins.h>
