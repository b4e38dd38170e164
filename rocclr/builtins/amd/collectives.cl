/* Reductions and scans over the active lanes of a wave, and over a group. */
#include "amd.h"

OCKL(uint, lane_u32, void) { return __clr_lane_id(); }
OCKL(uint, activelane_u32, void) { return lane_count(active_lanes() & lanes_below()); }
OCKL(bool, wfany_i32, int predicate) { return ballot(predicate) != 0; }
OCKL(bool, wfall_i32, int predicate) { return ballot(!predicate) == 0; }
OCKL(bool, wfsame_i32, int predicate) { return ballot(predicate) == 0 | ballot(!predicate) == 0; }

#define ADD(a, b) ((a) + (b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))

/* Each step of the scan doubles the distance to the lane `before`, which is -1 beyond the first. */
#define FOLD(T, name, operation, identity)                                          \
    OCKL(T, wfscan_##name, T value, bool inclusive) {                               \
        ulong active = active_lanes();                                              \
        int nearest = last_lane(active & lanes_below()), before = nearest;          \
        _Pragma("unroll") for (int step = 0; step < 6; step++) {                    \
            if (step == 5 && !WIDE) break;                                          \
            T other = read_lane(active, value, before);                             \
            int further = __clr_shuffle(active, before, before);                    \
            value = before < 0 ? value : operation(other, value);                   \
            before = before < 0 ? before : further;                                 \
        }                                                                           \
        if (inclusive) return value;                                                \
        value = read_lane(active, value, nearest);                                  \
        return nearest < 0 ? identity : value;                                      \
    }                                                                               \
    OCKL(T, wfred_##name, T value) {                                                \
        ulong active = active_lanes();                                              \
        return read_lane(active, __ockl_wfscan_##name(value, true), last_lane(active)); \
    }

#define REALS(T, suffix) \
    FOLD(T, add_##suffix, ADD, 0) FOLD(T, min_##suffix, fmin, INFINITY) FOLD(T, max_##suffix, fmax, -INFINITY)
#define INTEGERS(T, suffix, least, greatest)                                                        \
    FOLD(T, add_##suffix, ADD, 0) FOLD(T, min_##suffix, min, greatest) FOLD(T, max_##suffix, max, least) \
    FOLD(T, and_##suffix, AND, -1) FOLD(T, or_##suffix, OR, 0) FOLD(T, xor_##suffix, XOR, 0)

REALS(float, f32)
REALS(double, f64)
INTEGERS(int, i32, INT_MIN, INT_MAX)
INTEGERS(uint, u32, 0, UINT_MAX)
INTEGERS(long, i64, LONG_MIN, LONG_MAX)
INTEGERS(ulong, u64, 0, ULONG_MAX)

#define REDUCE(name, library)                                                                                 \
    AMDGCN(uint, wave_reduce_##name##_i32, uint value, uint strategy) { return __ockl_wfred_##library##32(value); } \
    AMDGCN(ulong, wave_reduce_##name##_i64, ulong value, uint strategy) { return __ockl_wfred_##library##64(value); }

REDUCE(add, add_u)
REDUCE(min, min_i)
REDUCE(max, max_i)
REDUCE(umin, min_u)
REDUCE(umax, max_u)
REDUCE(and, and_u)
REDUCE(or, or_u)
REDUCE(xor, xor_u)

/* Work-items that have returned take no part, so none can be chosen to start the result. */
#define GROUP_FOLD(name, identity)                                                                          \
    OCKL(int, wgred_##name##_i32, int value) {                                                              \
        local int *result = __clr_group_scratch();                                                          \
        __clr_barrier();                                                                                    \
        *result = identity;                                                                                 \
        __clr_barrier();                                                                                    \
        __scoped_atomic_fetch_##name(result, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);               \
        __clr_barrier();                                                                                    \
        return *result;                                                                                     \
    }

GROUP_FOLD(add, 0)
GROUP_FOLD(and, -1)
GROUP_FOLD(or, 0)
