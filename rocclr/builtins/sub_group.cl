/* Sub-groups, which are the device's waves: cl_khr_subgroups and the extensions for shuffles, votes
 * and ballots. The last sub-group of a work-group may be short. */
#include "overloads.h"

INLINE uint group_size(void) { return __clr_local_size_x() * __clr_local_size_y() * __clr_local_size_z(); }

BUILTIN uint get_max_sub_group_size(void) { return min(__clr_wave_size(), group_size()); }
BUILTIN uint get_num_sub_groups(void) { return (group_size() + __clr_wave_size() - 1) / __clr_wave_size(); }
BUILTIN uint get_enqueued_num_sub_groups(void) { return get_num_sub_groups(); }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / __clr_wave_size(); }
BUILTIN uint get_sub_group_local_id(void) { return __clr_lane_id(); }

BUILTIN uint get_sub_group_size(void) {
    uint wave = __clr_wave_size();
    return group_size() % wave == 0 ? wave : min(wave, group_size() - get_sub_group_id() * wave);
}

/* The lanes of the whole sub-group. */
INLINE ulong everyone(void) { return ~0UL >> (64 - get_sub_group_size()); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __clr_wave_barrier(everyone()); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (scope != memory_scope_sub_group) atomic_work_item_fence(flags, memory_order_release, scope);
    __clr_wave_barrier(everyone());
    if (scope != memory_scope_sub_group) atomic_work_item_fence(flags, memory_order_acquire, scope);
}

/* Shuffles. */

INLINE uint read_lane(ulong members, uint value, uint lane) { return __clr_shuffle(members, value, lane); }
INLINE ulong read_lane(ulong members, ulong value, uint lane) {
    return (ulong)__clr_shuffle(members, value >> 32, lane) << 32 | __clr_shuffle(members, value, lane);
}

#define READ_LANE_AS(T, Bits, Word)                                            \
    INLINE T read_lane(ulong members, T value, uint lane) {                    \
        return as_##T((Bits)read_lane(members, (Word)as_##Bits(value), lane)); \
    }
READ_LANE_AS(char, uchar, uint)
READ_LANE_AS(uchar, uchar, uint)
READ_LANE_AS(short, ushort, uint)
READ_LANE_AS(ushort, ushort, uint)
READ_LANE_AS(int, uint, uint)
READ_LANE_AS(float, uint, uint)
READ_LANE_AS(long, ulong, ulong)
READ_LANE_AS(double, ulong, ulong)

#define SHUFFLE(name, T, lane) \
    BUILTIN T name(T value, uint operand) { return read_lane(__clr_active_mask(), value, lane); }

#define VECTOR_BROADCAST(N, T)                                                                       \
    BUILTIN T##N sub_group_non_uniform_broadcast(T##N value, uint lane) {                            \
        ulong members = __clr_active_mask();                                                         \
        _Pragma("unroll") for (int i = 0; i < N; i++) value[i] = read_lane(members, value[i], lane); \
        return value;                                                                                \
    }

#define EXCHANGES(T)                                                                     \
    SHUFFLE(sub_group_shuffle, T, operand)                                               \
    SHUFFLE(sub_group_shuffle_xor, T, __clr_lane_id() ^ operand)                         \
    SHUFFLE(sub_group_shuffle_up, T, __clr_lane_id() - operand)                          \
    SHUFFLE(sub_group_shuffle_down, T, __clr_lane_id() + operand)                        \
    SHUFFLE(sub_group_non_uniform_broadcast, T, operand)                                 \
    EACH_WIDTH(VECTOR_BROADCAST, T)                                                      \
    BUILTIN T sub_group_broadcast_first(T value) {                                       \
        ulong members = __clr_active_mask();                                             \
        return read_lane(members, value, ctz(members));                                  \
    }                                                                                    \
    BUILTIN int sub_group_non_uniform_all_equal(T value) {                               \
        ulong members = __clr_active_mask();                                             \
        return !__clr_ballot(members, value != read_lane(members, value, ctz(members))); \
    }
EXCHANGES(char) EXCHANGES(short) EXCHANGES(int) EXCHANGES(long) EXCHANGES(float)
EXCHANGES(uchar) EXCHANGES(ushort) EXCHANGES(uint) EXCHANGES(ulong) EXCHANGES(double)

/* Scans and reductions, in a step for each bit of the lane number. */

#define SUM(a, b) ((a) + (b))

#define SCANS(T, name, combine, identity)                                                               \
    BUILTIN T sub_group_scan_inclusive_##name(T value) {                                                \
        for (uint distance = 1; distance < __clr_wave_size(); distance *= 2) {                          \
            T before = read_lane(everyone(), value, __clr_lane_id() - distance);                        \
            value = __clr_lane_id() >= distance ? combine(before, value) : value;                       \
        }                                                                                               \
        return value;                                                                                   \
    }                                                                                                   \
    BUILTIN T sub_group_scan_exclusive_##name(T value) {                                                \
        T before = read_lane(everyone(), sub_group_scan_inclusive_##name(value), __clr_lane_id() - 1);  \
        return __clr_lane_id() ? before : identity;                                                     \
    }                                                                                                   \
    BUILTIN T sub_group_reduce_##name(T value) {                                                        \
        return read_lane(everyone(), sub_group_scan_inclusive_##name(value), get_sub_group_size() - 1); \
    }

#define COLLECTIVES(T, least, greatest, smaller, larger)                                             \
    BUILTIN T sub_group_broadcast(T value, uint lane) { return read_lane(everyone(), value, lane); } \
    SCANS(T, add, SUM, 0)                                                                            \
    SCANS(T, min, smaller, greatest)                                                                 \
    SCANS(T, max, larger, least)
COLLECTIVES(int, INT_MIN, INT_MAX, min, max)
COLLECTIVES(uint, 0, UINT_MAX, min, max)
COLLECTIVES(long, LONG_MIN, LONG_MAX, min, max)
COLLECTIVES(ulong, 0, ULONG_MAX, min, max)
COLLECTIVES(float, -INFINITY, INFINITY, fmin, fmax)
COLLECTIVES(double, -INFINITY, INFINITY, fmin, fmax)

/* Votes. */

BUILTIN int sub_group_all(int predicate) { return !__clr_ballot(everyone(), !predicate); }
BUILTIN int sub_group_any(int predicate) { return !!__clr_ballot(everyone(), predicate); }
BUILTIN int sub_group_non_uniform_all(int predicate) { return !__clr_ballot(__clr_active_mask(), !predicate); }
BUILTIN int sub_group_non_uniform_any(int predicate) { return !!__clr_ballot(__clr_active_mask(), predicate); }
BUILTIN int sub_group_elect(void) { return ctz(__clr_active_mask()) == __clr_lane_id(); }

/* Ballots. No wave has more than 64 lanes, so the upper half of a `uint4` is zero. */

INLINE uint4 as_ballot(ulong lanes) { return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0); }
INLINE ulong lanes_of(uint4 ballot) { return ((ulong)ballot.y << 32 | ballot.x) & everyone(); }
INLINE ulong below_me(void) { return (1UL << __clr_lane_id()) - 1; }
INLINE ulong up_to_me(void) { return below_me() << 1 | 1; }

BUILTIN uint4 sub_group_ballot(int predicate) { return as_ballot(__clr_ballot(__clr_active_mask(), predicate)); }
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
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(everyone() & ~up_to_me()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(everyone() & ~below_me()); }
