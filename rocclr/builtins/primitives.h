/* What each kind of device supplies to the builtin library and to portable code.
 *
 * A primitive is defined in the device's folder here, or replaced by the device's back end in the
 * compiler. Atomics and fences are not primitives: they are LLVM's own instructions, with the
 * scopes "singlethread", "subgroup" or "wavefront", "workgroup", "device" or "agent", and the system.
 *
 * Executables built by hipcc call these by name, so a name or signature here never changes. */
#ifndef CLR_PRIMITIVES_H
#define CLR_PRIMITIVES_H

#define CLR_CONST __attribute__((const))
#define CLR_CONVERGENT __attribute__((convergent))

/* The position in the launch. Dimensions that the launch lacks have id 0 and size 1. */
CLR_CONST uint __clr_local_id_x(void), __clr_local_id_y(void), __clr_local_id_z(void);
CLR_CONST uint __clr_local_size_x(void), __clr_local_size_y(void), __clr_local_size_z(void);
CLR_CONST uint __clr_group_id_x(void), __clr_group_id_y(void), __clr_group_id_z(void);
CLR_CONST uint __clr_group_count_x(void), __clr_group_count_y(void), __clr_group_count_z(void);
CLR_CONST ulong __clr_global_offset_x(void), __clr_global_offset_y(void), __clr_global_offset_z(void);
CLR_CONST uint __clr_work_dim(void);

/* A constant: whether the last group in a dimension may be smaller than the others. The sizes of a
 * whole group and of the last one are valid only if so. */
CLR_CONST uint __clr_partial_groups(void);
CLR_CONST uint __clr_whole_group_x(void), __clr_whole_group_y(void), __clr_whole_group_z(void);
CLR_CONST uint __clr_last_group_x(void), __clr_last_group_y(void), __clr_last_group_z(void);

/* Waits for all work-items of the group that have not returned, and orders their accesses to
 * local and global memory. */
CLR_CONVERGENT void __clr_barrier(void);

/* A wave is a run of work-items in linear local order. `members` has a bit for each lane that makes
 * the same call: the caller's own mask in HIP's _sync functions, and otherwise the active mask. */
CLR_CONST uint __clr_wave_size(void);
CLR_CONST uint __clr_lane_id(void);
CLR_CONVERGENT ulong __clr_active_mask(void);
CLR_CONVERGENT void __clr_wave_barrier(ulong members);
/* The members whose `predicate` is not zero. */
CLR_CONVERGENT ulong __clr_ballot(ulong members, uint predicate);
/* The `value` of `lane`, which is taken modulo the wave size; unspecified if that is no member. */
CLR_CONVERGENT uint __clr_shuffle(ulong members, uint value, uint lane);

/* Lanes make those calls together. These wait for each member that has not returned to make the
 * same call with the same `members`, which it may do elsewhere in the code. */
CLR_CONVERGENT void __clr_sync_wave_barrier(ulong members);
CLR_CONVERGENT ulong __clr_sync_ballot(ulong members, uint predicate);
CLR_CONVERGENT uint __clr_sync_shuffle(ulong members, uint value, uint lane);
/* The members that have the same `value`. */
CLR_CONVERGENT ulong __clr_sync_match(ulong members, uint value);

/* Counters at the device's clock rate, and at 100 MHz. */
ulong __clr_clock(void), __clr_wall_clock(void);
/* The number of the compute unit that the work-item is on now. */
uint __clr_compute_unit(void);
/* Pauses for anything from no time to twice that given. */
void __clr_sleep(uint nanoseconds);
/* Lets other groups run for as long as the `bits` of a word are `value`, and then acquires it. */
void __clr_wait_while(global uint *word, uint bits, uint value);

/* Where a generic pointer leads. Both are false for a null pointer. */
CLR_CONST bool __clr_is_local(const generic void *), __clr_is_private(const generic void *);

/* 512 bytes of local memory, aligned to 8, for the work-group functions. */
CLR_CONST local void *__clr_group_scratch(void);

/* Approximations, at least as accurate as NVIDIA's instructions of the same names. */
CLR_CONST float __clr_fast_sin(float), __clr_fast_cos(float);
CLR_CONST float __clr_fast_exp2(float), __clr_fast_log2(float);
CLR_CONST float __clr_fast_rcp(float), __clr_fast_sqrt(float), __clr_fast_rsqrt(float);

/* A constant. If it holds, the second filters a texture that the device has bound. */
CLR_CONST uint __clr_has_texture_units(void);
CLR_CONST float4 __clr_filter_plane(ulong unit, float x, float y);

/* The launch's output buffer, laid out as printf.cl describes. */
CLR_CONST global void *__clr_printf_buffer(void);
/* The device's heap, as in heap.cl, for kernels that allocate. */
CLR_CONST global void *__clr_heap(void);
/* As in grid.cl. They are null unless the launch is cooperative, and one of several that are. */
CLR_CONST global void *__clr_grid_barrier(void), *__clr_team_member(void);

/* Prints the failed assertion and fails the launch, as `llvm.trap` does without a message. */
__attribute__((noreturn)) void __clr_assert_fail(const generic char *expression, const generic char *file,
                                                 uint line, const generic char *function);

/* A check of the library's own. Constant memory is global on every device. */
#define TEXT(literal) (const generic char *)(ulong)(literal)
#define REQUIRE(condition, claim) \
    if (!(condition)) __clr_assert_fail(TEXT(claim), TEXT("clr-rs"), 0, TEXT(__func__))

#endif
