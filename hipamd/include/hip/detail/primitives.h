/* What each device supplies to portable code. Executables call these by name, so none may change. */
#pragma once

#include <hip/hip_common.h>

#define __CLR_CONST __device__ __attribute__((const))
#define __CLR_CONVERGENT __device__ __attribute__((convergent))

extern "C" {

__CLR_CONST unsigned __clr_local_id_x(), __clr_local_id_y(), __clr_local_id_z();
__CLR_CONST unsigned __clr_local_size_x(), __clr_local_size_y(), __clr_local_size_z();
__CLR_CONST unsigned __clr_group_id_x(), __clr_group_id_y(), __clr_group_id_z();
__CLR_CONST unsigned __clr_group_count_x(), __clr_group_count_y(), __clr_group_count_z();

__CLR_CONVERGENT void __clr_barrier();

__CLR_CONST unsigned __clr_wave_size(), __clr_lane_id();
__CLR_CONVERGENT unsigned long __clr_active_mask();
__CLR_CONVERGENT void __clr_wave_barrier(unsigned long members);
__CLR_CONVERGENT unsigned long __clr_ballot(unsigned long members, unsigned predicate);
__CLR_CONVERGENT unsigned __clr_shuffle(unsigned long members, unsigned value, unsigned lane);

__CLR_CONST float __clr_fast_sin(float), __clr_fast_cos(float), __clr_fast_exp2(float), __clr_fast_log2(float);
__CLR_CONST float __clr_fast_rcp(float);

__device__ __attribute__((noreturn)) void __clr_assert_fail(const char* expression, const char* file, unsigned line,
                                                            const char* function);
}
