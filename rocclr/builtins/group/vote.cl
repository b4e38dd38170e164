/* Votes and ballots in a sub-group. */
#include "wave.h"

COLLECTIVE int sub_group_all(int predicate) { return !__clr_ballot(EVERYONE, !predicate); }
COLLECTIVE int sub_group_any(int predicate) { return !!__clr_ballot(EVERYONE, predicate); }
COLLECTIVE int sub_group_non_uniform_all(int predicate) { return !__clr_ballot(__clr_active_mask(), !predicate); }
COLLECTIVE int sub_group_non_uniform_any(int predicate) { return !!__clr_ballot(__clr_active_mask(), predicate); }
COLLECTIVE int sub_group_elect(void) { return ctz(__clr_active_mask()) == __clr_lane_id(); }

#define ALL_EQUAL(T, ...)                                                                \
    COLLECTIVE int sub_group_non_uniform_all_equal(T value) {                            \
        ulong members = __clr_active_mask();                                             \
        return !__clr_ballot(members, value != read_lane(members, value, ctz(members))); \
    }
EACH_SCALAR(ALL_EQUAL, )

/* No wave has more than 64 lanes, so the upper half of a ballot is zero. */
INLINE uint4 as_ballot(ulong lanes) { return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0); }
INLINE ulong existing(void) { return ~0UL >> (64 - get_sub_group_size()); }

/* The bits that count are those of the largest sub-group, even in a shorter one. */
INLINE ulong lanes_of(uint4 ballot) {
    return ((ulong)ballot.y << 32 | ballot.x) & ~0UL >> (64 - get_max_sub_group_size());
}

INLINE ulong below_me(void) { return (1UL << __clr_lane_id()) - 1; }
INLINE ulong up_to_me(void) { return below_me() << 1 | 1; }

COLLECTIVE uint4 sub_group_ballot(int predicate) { return as_ballot(__clr_ballot(__clr_active_mask(), predicate)); }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return lanes_of(ballot) >> lane & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return sub_group_ballot_bit_extract(ballot, __clr_lane_id()); }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(lanes_of(ballot)); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) { return popcount(lanes_of(ballot) & up_to_me()); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return popcount(lanes_of(ballot) & below_me()); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(lanes_of(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - clz(lanes_of(ballot)); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(1UL << __clr_lane_id()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(below_me()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(up_to_me()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(existing() & ~up_to_me()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(existing() & ~below_me()); }
