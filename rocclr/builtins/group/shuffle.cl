/* Sub-group functions that move values between lanes. */
#include "wave.h"

/* The lane `delta` after this one, in a ring of as many lanes as the largest sub-group has. */
INLINE uint rotated(int delta) {
    int size = get_max_sub_group_size();
    if (size == __clr_wave_size()) return __clr_lane_id() + delta;
    return (__clr_lane_id() + delta % size + size) % size;
}

INLINE uint rotated(int delta, uint cluster) {
    return (__clr_lane_id() & -cluster) | ((__clr_lane_id() + delta) & (cluster - 1));
}

#define SHUFFLE(name, T, lane, ...) \
    COLLECTIVE T name(T value, __VA_ARGS__) { return read_lane(__clr_active_mask(), value, lane); }

#define VECTOR_BROADCAST(N, T, name, MEMBERS)                   \
    COLLECTIVE T##N name(T##N value, uint lane) {               \
        ulong members = MEMBERS;                                \
        BY_COMPONENT(N, T, read_lane(members, value[i], lane)); \
    }

#define BROADCASTS(T, name, MEMBERS)                                                  \
    COLLECTIVE T name(T value, uint lane) { return read_lane(MEMBERS, value, lane); } \
    EACH_WIDTH(VECTOR_BROADCAST, T, name, MEMBERS)

#define EXCHANGES(T, ...)                                                                    \
    SHUFFLE(sub_group_shuffle, T, lane, uint lane)                                           \
    SHUFFLE(sub_group_shuffle_xor, T, __clr_lane_id() ^ mask, uint mask)                     \
    SHUFFLE(sub_group_shuffle_up, T, __clr_lane_id() - delta, uint delta)                    \
    SHUFFLE(sub_group_shuffle_down, T, __clr_lane_id() + delta, uint delta)                  \
    SHUFFLE(sub_group_rotate, T, rotated(delta), int delta)                                  \
    SHUFFLE(sub_group_clustered_rotate, T, rotated(delta, cluster), int delta, uint cluster) \
    BROADCASTS(T, sub_group_broadcast, EVERYONE)                                             \
    BROADCASTS(T, sub_group_non_uniform_broadcast, __clr_active_mask())                      \
    COLLECTIVE T sub_group_broadcast_first(T value) {                                        \
        ulong members = __clr_active_mask();                                                 \
        return read_lane(members, value, ctz(members));                                      \
    }
EACH_SCALAR(EXCHANGES, )
