/* A work-item's place among the sub-groups, and their barrier. */
#include "wave.h"

/* Groups at the edge of a range may be smaller than this. */
INLINE uint enqueued_size(void) {
    return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

INLINE uint waves_for(uint items) { return (items + __clr_wave_size() - 1) / __clr_wave_size(); }

BUILTIN uint get_max_sub_group_size(void) { return min(__clr_wave_size(), enqueued_size()); }
BUILTIN uint get_num_sub_groups(void) { return waves_for(group_size()); }
BUILTIN uint get_enqueued_num_sub_groups(void) { return waves_for(enqueued_size()); }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / __clr_wave_size(); }
BUILTIN uint get_sub_group_local_id(void) { return __clr_lane_id(); }

BUILTIN uint get_sub_group_size(void) { return size_of_wave(get_sub_group_id()); }

COLLECTIVE void sub_group_barrier(cl_mem_fence_flags flags) { __clr_wave_barrier(EVERYONE); }

COLLECTIVE void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (scope != memory_scope_sub_group) atomic_work_item_fence(flags, memory_order_release, scope);
    __clr_wave_barrier(EVERYONE);
    if (scope != memory_scope_sub_group) atomic_work_item_fence(flags, memory_order_acquire, scope);
}
