/* Reductions and scans in a wave, among its active lanes, and in a work-group. */
#include "fold.h"
#include "scratch.h"

/* Signed sums and products wrap. */
#define COMBINE_INTEGERS(T, Unsigned)                               \
    INLINE T combine(Operation operation, T a, T b) {               \
        return operation == ADD   ? (T)((Unsigned)a + (Unsigned)b)  \
               : operation == MUL ? (T)((Unsigned)a * (Unsigned)b)  \
               : operation == MIN ? __builtin_elementwise_min(a, b) \
               : operation == MAX ? __builtin_elementwise_max(a, b) \
               : operation == AND ? a & b                           \
               : operation == OR  ? a | b                           \
                                  : a ^ b;                          \
    }
COMBINE_INTEGERS(int, uint)
COMBINE_INTEGERS(uint, uint)
COMBINE_INTEGERS(long, ulong)
COMBINE_INTEGERS(ulong, ulong)

#define COMBINE_REALS(T)                                                                                         \
    INLINE T combine(Operation operation, T a, T b) {                                                            \
        return operation == ADD ? a + b : operation == MUL ? a * b : operation == MIN ? fmin(a, b) : fmax(a, b); \
    }
COMBINE_REALS(float)
COMBINE_REALS(double)

/* The last of `members` among `count` lanes from `first`, or a number below `first` if there is none.
 * The two cases spare waves of 32 lanes the 64-bit arithmetic. */
INLINE int last_member(ulong members, uint first, uint count) {
    if (__clr_wave_size() > 32) return first + 63 - (int)clz(count ? members >> first & ~0UL >> (64 - count) : 0);
    return first + 31 - (int)clz(count ? (uint)members >> first & ~0U >> (32 - count) : 0);
}

#define FOLD_WAVE(T)                                                                             \
    COLLECTIVE T __clr_fold_wave(T value, Operation operation, Extent extent, T identity) {      \
        uint lane = __clr_lane_id();                                                             \
        for (uint distance = 1; distance < __clr_wave_size(); distance *= 2) {                   \
            T before = read_lane(EVERYONE, value, lane - distance);                              \
            value = lane >= distance ? combine(operation, before, value) : value;                \
        }                                                                                        \
        if (extent == INCLUSIVE) return value;                                                   \
        if (extent == REDUCE) return read_lane(EVERYONE, value, get_sub_group_size() - 1);       \
        T before = read_lane(EVERYONE, value, lane - 1);                                         \
        return lane ? before : identity;                                                         \
    }
EACH_FOLDED(FOLD_WAVE)

/* Each step joins two scanned runs of lanes. The last member of the lower run holds that run's total,
 * so nothing has to pass through a lane that is inactive. */
#define FOLD_ACTIVE(T)                                                                                      \
    COLLECTIVE T __clr_fold_active(T value, Operation operation, Extent extent, T identity, uint cluster) { \
        ulong members = __clr_active_mask();                                                                \
        uint lane = __clr_lane_id();                                                                        \
        cluster = min(cluster, __clr_wave_size());                                                          \
        for (uint run = 1; run < cluster; run *= 2) {                                                       \
            int lower = lane & -2 * run, source = last_member(members, lower, run);                         \
            T before = read_lane(members, value, source);                                                   \
            value = (lane & run) && source >= lower ? combine(operation, before, value) : value;            \
        }                                                                                                   \
        if (extent == INCLUSIVE) return value;                                                              \
        int first = cluster == __clr_wave_size() ? 0 : lane & -cluster;                                     \
        int source = last_member(members, first, extent == REDUCE ? cluster : lane - first);                \
        value = read_lane(members, value, source);                                                          \
        return extent == REDUCE || source >= first ? value : identity;                                      \
    }
EACH_FOLDED(FOLD_ACTIVE)

/* Each wave scans its own values, and the first then scans the waves' totals. It has enough lanes
 * for that, since only the last wave can be short. */
#define FOLD_GROUP(T)                                                                            \
    COLLECTIVE T __clr_fold_group(T value, Operation operation, Extent extent, T identity) {     \
        local T *totals = scratch_between(), *sums = scratch_after();                            \
        uint lane = __clr_lane_id(), wave = this_wave(), waves = get_num_sub_groups();           \
        value = __clr_fold_wave(value, operation, INCLUSIVE, identity);                          \
        totals[wave] = read_lane(EVERYONE, value, size_of_wave(wave) - 1);                       \
        __clr_barrier();                                                                         \
        if (wave == 0) {                                                                         \
            T total = lane < waves ? totals[lane] : identity;                                    \
            total = __clr_fold_wave(total, operation, INCLUSIVE, identity);                      \
            if (lane < waves) sums[lane] = total;                                                \
        }                                                                                        \
        __clr_barrier();                                                                         \
        if (extent == REDUCE) return sums[waves - 1];                                            \
        T earlier = wave ? sums[wave - 1] : identity;                                            \
        value = wave ? combine(operation, earlier, value) : value;                               \
        if (extent == INCLUSIVE) return value;                                                   \
        T before = read_lane(EVERYONE, value, lane - 1);                                         \
        return lane ? before : earlier;                                                          \
    }
EACH_FOLDED(FOLD_GROUP)
