/* Barriers, and communication within a wave. Its lanes run in lock step, so none is waited for. */
#include "amdgpu.h"

#define WAVE __attribute__((always_inline))

CLR_CONVERGENT void group_barrier(void) INTRINSIC("s.barrier");
CLR_CONVERGENT void code_barrier(void) INTRINSIC("wave.barrier");
CLR_CONVERGENT ulong vote(bool predicate) INTRINSIC("ballot.i64");
CLR_CONVERGENT uint read_lane(uint value, uint uniform_lane) INTRINSIC("readlane.i32");
CLR_CONVERGENT uint permute(uint address, uint value) INTRINSIC("ds.bpermute");
CLR_CONVERGENT uint permute_halves(uint value, uint lane) INTRINSIC("wave.shuffle.i32");

#define BETWEEN_FENCES(SCOPE, barrier)                     \
    __scoped_atomic_thread_fence(__ATOMIC_RELEASE, SCOPE); \
    barrier();                                             \
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, SCOPE)

WAVE void __clr_barrier(void) { BETWEEN_FENCES(__MEMORY_SCOPE_WRKGRP, group_barrier); }
WAVE void __clr_wave_barrier(ulong members) { BETWEEN_FENCES(__MEMORY_SCOPE_WVFRNT, code_barrier); }

WAVE ulong __clr_active_mask(void) { return vote(true); }
WAVE ulong __clr_ballot(ulong members, uint predicate) { return vote(predicate != 0) & members; }

/* Runs the statement once for each different `value`, with that as `key` and its lanes as `same`.
 * All lanes take every turn. */
#define EACH_VALUE(value, statement)                                  \
    for (ulong rest = vote(true), same; rest; rest &= ~same) {        \
        uint key = read_lane(value, __builtin_ctzl(rest));            \
        same = vote(value == key);                                    \
        statement;                                                    \
    }

/* On gfx10 and gfx11, `ds_bpermute` stays within each half of a wave of 64. Only the latter can
 * swap the halves. */
WAVE uint __clr_shuffle(ulong members, uint value, uint lane) {
    uint generation = __clr_amdgpu_generation(), result = 0;
    lane %= __clr_wave_size();
    if (__clr_wave_size() == 32 || generation < 10 || generation > 11) return permute(lane * 4, value);
    if (generation == 11) result = permute_halves(value, lane);
    else EACH_VALUE(lane, uint read = read_lane(value, key); result = lane == key ? read : result)
    /* Programs count on what the instruction gives for an inactive lane. */
    return vote(true) >> lane & 1 ? result : 0;
}

WAVE void __clr_sync_wave_barrier(ulong members) { __clr_wave_barrier(members); }
WAVE ulong __clr_sync_ballot(ulong members, uint predicate) { return __clr_ballot(members, predicate); }
WAVE uint __clr_sync_shuffle(ulong members, uint value, uint lane) { return __clr_shuffle(members, value, lane); }

WAVE ulong __clr_sync_match(ulong members, uint value) {
    ulong result = 0;
    EACH_VALUE(value, result = value == key ? same : result)
    return result & members;
}
