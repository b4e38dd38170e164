/* The work-group collective functions. The compiler counts scratch memory for each function whose
 * name starts with `work_group_`, except the barrier. */
#include "fold.h"
#include "scratch.h"

#define EACH_GROUP_TYPE(...) EACH_WIDE_INTEGER(__VA_ARGS__) EACH_REAL(__VA_ARGS__)

#define IN_GROUP(...) FOLDS(work_group, __clr_fold_group, __VA_ARGS__, )
EACH_GROUP_TYPE(ADD_MIN_MAX, IN_GROUP)

#define BROADCASTS(T, ...)                                                                  \
    INLINE T broadcast_from(T value, bool is_source) {                                      \
        local T *shared = scratch_between();                                                \
        if (is_source) *shared = value;                                                     \
        __clr_barrier();                                                                    \
        value = *shared;                                                                    \
        __clr_barrier();                                                                    \
        return value;                                                                       \
    }                                                                                       \
    COLLECTIVE T work_group_broadcast(T value, size_t x) {                                  \
        return broadcast_from(value, (uint)get_local_linear_id() == (uint)x);               \
    }                                                                                       \
    COLLECTIVE T work_group_broadcast(T value, size_t x, size_t y) {                        \
        return work_group_broadcast(value, y * get_local_size(0) + x);                      \
    }                                                                                       \
    COLLECTIVE T work_group_broadcast(T value, size_t x, size_t y, size_t z) {              \
        return work_group_broadcast(value, x, z * get_local_size(1) + y);                   \
    }
EACH_GROUP_TYPE(BROADCASTS, )

COLLECTIVE int work_group_any(int predicate) {
    local int *votes = scratch_between(), *result = scratch_after();
    uint lane = __clr_lane_id(), wave = this_wave();
    votes[wave] = sub_group_any(predicate);
    __clr_barrier();
    if (wave == 0) *result = sub_group_any(lane < get_num_sub_groups() && votes[lane]);
    __clr_barrier();
    return *result;
}

COLLECTIVE int work_group_all(int predicate) { return !work_group_any(!predicate); }
