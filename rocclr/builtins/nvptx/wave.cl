/* Barriers, and communication within a warp. */
#include "../primitives.h"

CLR_CONVERGENT void block_sync(uint barrier) __asm__("llvm.nvvm.barrier.cta.sync.aligned.all");
CLR_CONVERGENT void warp_sync(uint members) __asm__("llvm.nvvm.bar.warp.sync");
CLR_CONVERGENT uint active_lanes(void) __asm__("llvm.nvvm.activemask");
CLR_CONVERGENT uint vote(uint members, bool predicate) __asm__("llvm.nvvm.vote.ballot.sync");
CLR_CONVERGENT uint read_lane(uint members, uint value, uint lane, uint last_lane)
    __asm__("llvm.nvvm.shfl.sync.idx.i32");

void __clr_barrier(void) { block_sync(0); }

uint __clr_wave_size(void) { return 32; }
ulong __clr_active_mask(void) { return active_lanes(); }
void __clr_wave_barrier(ulong members) { warp_sync(members); }
ulong __clr_ballot(ulong members, uint predicate) { return vote(members, predicate != 0); }

/* The instruction reads only the low five bits of `lane`. */
uint __clr_shuffle(ulong members, uint value, uint lane) { return read_lane(members, value, lane, 31); }

/* The instructions always wait. */
CLR_CONVERGENT uint match(uint members, uint value) __asm__("llvm.nvvm.match.any.sync.i32");

void __clr_sync_wave_barrier(ulong members) { __clr_wave_barrier(members); }
ulong __clr_sync_ballot(ulong members, uint predicate) { return __clr_ballot(members, predicate); }
uint __clr_sync_shuffle(ulong members, uint value, uint lane) { return __clr_shuffle(members, value, lane); }
ulong __clr_sync_match(ulong members, uint value) { return match(members, value); }
