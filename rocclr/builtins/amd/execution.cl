/* Positions, barriers, clocks and the heap. */
#include "amd.h"

#define AXIS(axis)                                                             \
    AMDGCN(uint, workitem_id_##axis, void) { return __clr_local_id_##axis(); } \
    AMDGCN(uint, workgroup_id_##axis, void) { return __clr_group_id_##axis(); }
AXIS(x)
AXIS(y)
AXIS(z)

#define QUERY(name) OCKL(ulong, name, uint dimension) { return name(dimension); }
QUERY(get_local_id)
QUERY(get_local_size)
QUERY(get_group_id)
QUERY(get_num_groups)
QUERY(get_global_id)
QUERY(get_global_size)

/* What clang reads at these offsets from the two pointers to a launch's description. */
AMDGCN(uint, dispatch_ptr_field, uint at) { return at < 12 ? get_local_size((at - 4) / 2) : get_global_size((at - 12) / 4); }
AMDGCN(uint, implicitarg_ptr_field, uint at) { return at < 12 ? get_num_groups(at / 4) : get_local_size((at - 12) / 2); }

AMDGCN(uint, wavefrontsize, void) { return __clr_wave_size(); }
AMDGCN(bool, is_shared, const generic void *pointer) { return __clr_is_local(pointer); }
AMDGCN(bool, is_private, const generic void *pointer) { return __clr_is_private(pointer); }

AMDGCN(void, s_barrier, void) { __clr_barrier(); }
AMDGCN(void, wave_barrier, void) { __clr_wave_barrier(__clr_active_mask()); }
/* Programs wait for their accesses to end in order to have them seen in order. */
AMDGCN(void, s_waitcnt, uint counts) { __scoped_atomic_thread_fence(__ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE); }

/* Hints to AMD's schedulers. */
AMDGCN(void, s_nop, ushort count) {}
AMDGCN(void, s_setprio, ushort priority) {}
AMDGCN(void, sched_barrier, uint kinds) {}
AMDGCN(void, sched_group_barrier, uint kinds, uint size, uint group) {}
AMDGCN(void, iglp_opt, uint strategy) {}

/* Its unit is 64 cycles. */
AMDGCN(void, s_sleep, uint time) { __clr_sleep(time % 128 * 32); }
AMDGCN(ulong, s_memtime, void) { return __clr_clock(); }
AMDGCN(ulong, s_memrealtime, void) { return __clr_wall_clock(); }
OCKL(ulong, cyclectr_u64, void) { return __clr_clock(); }
OCKL(ulong, steadyctr_u64, void) { return __clr_wall_clock(); }

ulong __clr_allocate(ulong size);
void __clr_free(ulong address);

OCKL(ulong, dm_alloc, ulong size) { return __clr_allocate(size); }
OCKL(void, dm_dealloc, ulong address) { __clr_free(address); }
