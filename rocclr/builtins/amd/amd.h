/* AMD's intrinsics and device library, in terms of the primitives.
 *
 * The compiler replaces `llvm.amdgcn.a.b` by the `__clr_amdgcn_a_b` here, which has the same type,
 * unless the device has the instruction. */
#ifndef CLR_AMD_H
#define CLR_AMD_H

#include "../group/wave.h"

#define AMDGCN(Result, name, ...) __attribute__((always_inline)) Result __clr_amdgcn_##name(__VA_ARGS__)
#define OCKL(Result, name, ...) __attribute__((always_inline)) Result __ockl_##name(__VA_ARGS__)

/* The two cases of each spare waves of 32 lanes the 64-bit arithmetic. */
#define WIDE (__clr_wave_size() > 32)

INLINE ulong narrowed(ulong lanes) { return WIDE ? lanes : (uint)lanes; }
INLINE ulong lanes_below(void) { return WIDE ? (1UL << __clr_lane_id()) - 1 : (1u << __clr_lane_id()) - 1; }
INLINE bool has_lane(ulong lanes, uint lane) { return WIDE ? lanes >> lane & 1 : (uint)lanes >> lane & 1; }
INLINE uint lane_count(ulong lanes) { return WIDE ? (uint)popcount(lanes) : popcount((uint)lanes); }
INLINE uint first_lane(ulong lanes) { return WIDE ? (uint)ctz(lanes) : ctz((uint)lanes); }
/* It is -1 if there is none. */
INLINE int last_lane(ulong lanes) { return WIDE ? 63 - (int)clz(lanes) : 31 - (int)clz((uint)lanes); }

INLINE ulong active_lanes(void) { return narrowed(__clr_active_mask()); }
INLINE ulong ballot(bool predicate) { return narrowed(__clr_ballot(__clr_active_mask(), predicate)); }

#endif
