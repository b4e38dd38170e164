/* AMD's intrinsics and device library, for devices that have neither. Their waves have 32 lanes.
 *
 * The compiler replaces `llvm.amdgcn.a.b` by the `__clr_amdgcn_a_b` here, which has the same type. */
#ifndef CLR_AMD_H
#define CLR_AMD_H

#include "../group/wave.h"

#define AMDGCN(Result, name, ...) __attribute__((always_inline)) Result __clr_amdgcn_##name(__VA_ARGS__)
#define OCKL(Result, name, ...) __attribute__((always_inline)) Result __ockl_##name(__VA_ARGS__)

INLINE uint ballot(bool predicate) { return __clr_ballot(__clr_active_mask(), predicate); }
INLINE uint lanes_below(void) { return (1u << __clr_lane_id()) - 1; }

#endif
