/* Votes and shuffles among the lanes of a warp.
 *
 * A _sync function is told which lanes take part; its plain twin takes the lanes that are active. */
#pragma once

#include <hip/detail/primitives.h>

__CLR_DEVICE unsigned __lane_id() { return __clr_lane_id(); }
__CLR_DEVICE unsigned long long __activemask() { return __clr_active_mask(); }

__CLR_DEVICE unsigned long long __clr_all_lanes() { return ~0ull >> (64 - __clr_wave_size()); }
__CLR_DEVICE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
__CLR_DEVICE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__CLR_DEVICE unsigned long long __lanemask_gt() { return ~1ull << __lane_id() & __clr_all_lanes(); }

__CLR_DEVICE void __syncwarp(unsigned long long lanes = __clr_all_lanes()) { __clr_wave_barrier(lanes); }

__CLR_DEVICE unsigned long long __ballot_sync(unsigned long long lanes, int predicate) {
    return __clr_ballot(lanes, predicate);
}
__CLR_DEVICE int __any_sync(unsigned long long lanes, int predicate) { return __ballot_sync(lanes, predicate) != 0; }
__CLR_DEVICE int __all_sync(unsigned long long lanes, int predicate) { return __ballot_sync(lanes, !predicate) == 0; }

__CLR_DEVICE unsigned long long __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__CLR_DEVICE unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__CLR_DEVICE int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__CLR_DEVICE int __all(int predicate) { return __all_sync(__activemask(), predicate); }

/* The `value` of another lane, moved 32 bits at a time. */
template <typename T> __CLR_DEVICE T __clr_read_lane(unsigned long long lanes, T value, unsigned lane) {
    static_assert(__is_trivially_copyable(T), "a shuffle copies the bytes of its value");
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned& word : words) word = __clr_shuffle(lanes, word, lane);
    __builtin_memcpy(&value, words, sizeof(T));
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
        return name##_sync(__activemask(), value, operand, width);                                                  \
    }

__CLR_SHUFFLE(__shfl, int, (self & ~last) | (operand & last))
__CLR_SHUFFLE(__shfl_up, unsigned, operand <= (self & last) ? self - operand : self)
__CLR_SHUFFLE(__shfl_down, unsigned, operand <= (~self & last) ? self + operand : self)
__CLR_SHUFFLE(__shfl_xor, int, (self ^ operand) <= (self | last) ? self ^ operand : self)
