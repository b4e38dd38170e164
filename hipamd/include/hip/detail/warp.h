/* Votes, shuffles, matches and reductions among the lanes of a warp.
 *
 * A _sync function waits for the lanes that it is told of; its plain twin takes those that are active.
 * Nothing here branches on a mask, which on the CPU would part the lanes. */
#pragma once

#include <hip/detail/primitives.h>

__CLR_DEVICE unsigned __lane_id() { return __clr_lane_id(); }
__CLR_DEVICE unsigned long long __activemask() { return __clr_active_mask(); }

__CLR_DEVICE unsigned long long __clr_all_lanes() { return ~0ull >> (64 - __clr_wave_size()); }
__CLR_DEVICE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
__CLR_DEVICE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__CLR_DEVICE unsigned long long __lanemask_le() { return __lanemask_lt() | __lanemask_eq(); }
__CLR_DEVICE unsigned long long __lanemask_gt() { return ~__lanemask_le() & __clr_all_lanes(); }
__CLR_DEVICE unsigned long long __lanemask_ge() { return ~__lanemask_lt() & __clr_all_lanes(); }

/* `sum` plus the lanes below this one in the low or the high half of a mask. */
__CLR_DEVICE unsigned __mbcnt_lo(unsigned half, unsigned sum) { return sum + __builtin_popcount(half & __lanemask_lt()); }
__CLR_DEVICE unsigned __mbcnt_hi(unsigned half, unsigned sum) { return sum + __builtin_popcount(half & __lanemask_lt() >> 32); }

__CLR_DEVICE void __syncwarp(unsigned long long lanes = __clr_all_lanes()) { __clr_sync_wave_barrier(lanes); }

__CLR_DEVICE unsigned long long __ballot_sync(unsigned long long lanes, int predicate) {
    return __clr_sync_ballot(lanes, predicate);
}
__CLR_DEVICE int __any_sync(unsigned long long lanes, int predicate) { return __ballot_sync(lanes, predicate) != 0; }
__CLR_DEVICE int __all_sync(unsigned long long lanes, int predicate) { return __ballot_sync(lanes, !predicate) == 0; }

__CLR_DEVICE unsigned long long __ballot(int predicate) { return __clr_ballot(__activemask(), predicate); }
__CLR_DEVICE unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__CLR_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__CLR_DEVICE int __all(int predicate) { return __ballot(!predicate) == 0; }

/* The `value` of another lane, moved 32 bits at a time. */
template <bool waits = true, typename T> __CLR_DEVICE T __clr_read_lane(unsigned long long lanes, T value, unsigned lane) {
    static_assert(__is_trivially_copyable(T), "a shuffle copies the bytes of its value");
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned& word : words) word = waits ? __clr_sync_shuffle(lanes, word, lane) : __clr_shuffle(lanes, word, lane);
    __builtin_memcpy((void*)&value, words, sizeof(T));
    return value;
}

/* The warp is cut into segments of `width` lanes. A lane whose source lies outside its segment
 * reads itself, except that an exclusive or may reach into earlier segments. */
#define __CLR_SHUFFLE(name, Operand, source)                                                                        \
    template <typename T>                                                                                           \
    __CLR_DEVICE T name##_sync(unsigned long long lanes, T value, Operand operand, int width = __clr_wave_size()) { \
        unsigned self = __lane_id(), last = width - 1;                                                              \
        return __clr_read_lane(lanes, value, source);                                                               \
    }                                                                                                               \
    template <typename T> __CLR_DEVICE T name(T value, Operand operand, int width = __clr_wave_size()) {            \
        unsigned self = __lane_id(), last = width - 1;                                                              \
        return __clr_read_lane<false>(__activemask(), value, source);                                               \
    }

__CLR_SHUFFLE(__shfl, int, (self & ~last) | (operand & last))
__CLR_SHUFFLE(__shfl_up, unsigned, operand <= (self & last) ? self - operand : self)
__CLR_SHUFFLE(__shfl_down, unsigned, operand <= (~self & last) ? self + operand : self)
__CLR_SHUFFLE(__shfl_xor, int, (self ^ operand) <= (self | last) ? self ^ operand : self)

/* The lanes whose `value` has the same bits. */
template <typename T> __CLR_DEVICE unsigned long long __match_any_sync(unsigned long long lanes, T value) {
    static_assert(sizeof(T) <= 8, "a match compares at most 64 bits");
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return __clr_sync_match(lanes, bits) & (sizeof(T) > 4 ? __clr_sync_match(lanes, bits >> 32) : lanes);
}
/* The lanes if all have the same bits, and otherwise none. */
template <typename T> __CLR_DEVICE unsigned long long __match_all_sync(unsigned long long lanes, T value, int* matches) {
    unsigned long long same = __match_any_sync(lanes, value);
    *matches = same == __ballot_sync(lanes, 1);
    return *matches ? same : 0;
}
template <typename T> __CLR_DEVICE unsigned long long __match_any(T value) { return __match_any_sync(__activemask(), value); }
template <typename T> __CLR_DEVICE unsigned long long __match_all(T value, int* matches) {
    return __match_all_sync(__activemask(), value, matches);
}

/* Folds `value` over the lanes up to this one, in their order. Each step doubles the distance to
 * the lane `before`, which is 64 beyond the first. */
template <typename T, typename Operation> __CLR_DEVICE T __clr_scan(unsigned long long lanes, T value, Operation fold) {
    unsigned long long earlier = lanes & __lanemask_lt();
    unsigned before = earlier ? 63 - __builtin_clzll(earlier) : 64;
#pragma unroll
    for (unsigned step = 1; step < 64; step *= 2) {
        if (step >= __clr_wave_size()) break;
        unsigned source = before < 64 ? before : __lane_id();
        T other = __clr_read_lane(lanes, value, source);
        if (before < 64) value = fold(other, value);
        if (2 * step < __clr_wave_size()) before = __clr_sync_shuffle(lanes, before, source);
    }
    return value;
}

/* Lanes that have returned are left out. */
template <typename T, typename Operation> __CLR_DEVICE T __clr_reduce(unsigned long long lanes, T value, Operation fold) {
    lanes = __ballot_sync(lanes, 1);
    return __clr_read_lane(lanes, __clr_scan(lanes, value, fold), 63 - __builtin_clzll(lanes));
}

#define __CLR_REDUCE(name, result)                                                                 \
    template <typename T> __CLR_DEVICE T __reduce_##name##_sync(unsigned long long lanes, T value) { \
        return __clr_reduce(lanes, value, [](T a, T b) -> T { return result; });                   \
    }

__CLR_REDUCE(add, a + b)
__CLR_REDUCE(min, b < a ? b : a)
__CLR_REDUCE(max, a < b ? b : a)
__CLR_REDUCE(and, a & b)
__CLR_REDUCE(or, a | b)
__CLR_REDUCE(xor, a ^ b)

/* AMD's instructions that move values between lanes. An index counts bytes. */
__CLR_DEVICE unsigned __hip_ds_bpermute(int index, unsigned value) { return __builtin_amdgcn_ds_bpermute(index, value); }
__CLR_DEVICE unsigned __hip_ds_permute(int index, unsigned value) { return __builtin_amdgcn_ds_permute(index, value); }
__CLR_DEVICE float __hip_ds_bpermutef(int index, float value) {
    return __builtin_bit_cast(float, __hip_ds_bpermute(index, __builtin_bit_cast(unsigned, value)));
}
__CLR_DEVICE float __hip_ds_permutef(int index, float value) {
    return __builtin_bit_cast(float, __hip_ds_permute(index, __builtin_bit_cast(unsigned, value)));
}
template <int pattern> __CLR_DEVICE unsigned __hip_ds_swizzle_N(unsigned value) { return __builtin_amdgcn_ds_swizzle(value, pattern); }
template <int pattern> __CLR_DEVICE float __hip_ds_swizzlef_N(float value) {
    return __builtin_bit_cast(float, __hip_ds_swizzle_N<pattern>(__builtin_bit_cast(unsigned, value)));
}
template <int control, int rows, int banks, bool zeroes> __CLR_DEVICE int __hip_move_dpp_N(int value) {
    return __builtin_amdgcn_mov_dpp(value, control, rows, banks, zeroes);
}
#define __hip_ds_swizzle(value, pattern) __hip_ds_swizzle_N<(pattern)>(value)
#define __hip_ds_swizzlef(value, pattern) __hip_ds_swizzlef_N<(pattern)>(value)
#define __hip_move_dpp(value, control, rows, banks, zeroes) __hip_move_dpp_N<(control), (rows), (banks), (zeroes)>(value)
