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
__CLR_CONVERGENT void __clr_sync_wave_barrier(unsigned long members);
__CLR_CONVERGENT unsigned long __clr_sync_ballot(unsigned long members, unsigned predicate);
__CLR_CONVERGENT unsigned __clr_sync_shuffle(unsigned long members, unsigned value, unsigned lane);
__CLR_CONVERGENT unsigned long __clr_sync_match(unsigned long members, unsigned value);

__CLR_CONST int __ockl_grid_is_valid(), __ockl_multi_grid_is_valid();
__CLR_CONST unsigned __ockl_multi_grid_num_grids(), __ockl_multi_grid_grid_rank();
__CLR_CONST unsigned __ockl_multi_grid_size(), __ockl_multi_grid_thread_rank();
__CLR_CONVERGENT void __ockl_grid_sync(), __ockl_multi_grid_sync();

__device__ unsigned long __clr_clock(), __clr_wall_clock();
__device__ unsigned __clr_compute_unit();
__device__ void __clr_sleep(unsigned nanoseconds);

__device__ unsigned long __clr_allocate(unsigned long size);
__device__ void __clr_free(unsigned long address);

/* Programs expect these of AMD's device library to be declared. */
__CLR_CONST unsigned __ockl_lane_u32();
__CLR_CONVERGENT unsigned __ockl_activelane_u32();
__CLR_CONVERGENT bool __ockl_wfany_i32(int), __ockl_wfall_i32(int);
__CLR_CONVERGENT int __ockl_wgred_add_i32(int), __ockl_wgred_and_i32(int), __ockl_wgred_or_i32(int);

__CLR_CONST float __clr_fast_sin(float), __clr_fast_cos(float), __clr_fast_exp2(float), __clr_fast_log2(float);
__CLR_CONST float __clr_fast_rcp(float);

__device__ __attribute__((noreturn)) void __clr_assert_fail(const char* expression, const char* file, unsigned line,
                                                            const char* function);
}
