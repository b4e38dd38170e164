/* Barriers and fences. */
#include "scopes.h"

#define FENCE(SCOPE, order) __scoped_atomic_thread_fence(order, SCOPE)

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    /* No other group can observe local memory. */
    if (!(flags & CLK_GLOBAL_MEM_FENCE)) scope = memory_scope_work_group;
    WITH_SCOPE(scope, FENCE, order);
}

/* The specification asks only for work-group scope, but programs written for OpenCL 1.x pass data
 * between groups with these fences, and GPU drivers let them. */
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_acquire, memory_scope_device);
}
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_release, memory_scope_device);
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __clr_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __clr_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    bool beyond_group = (flags & CLK_GLOBAL_MEM_FENCE) &&
                        (scope == memory_scope_device || scope == memory_scope_all_svm_devices);
    if (beyond_group) atomic_work_item_fence(flags, memory_order_release, scope);
    __clr_barrier();
    if (beyond_group) atomic_work_item_fence(flags, memory_order_acquire, scope);
}

/* Flags that serve wherever the pointer leads. */
BUILTIN cl_mem_fence_flags get_fence(const generic void *p) { return CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE; }
BUILTIN cl_mem_fence_flags get_fence(generic void *p) { return get_fence((const generic void *)p); }
