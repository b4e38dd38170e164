/* Reductions and scans over tiles and coalesced groups. Values are folded in the order of their ranks. */
#pragma once

#include <hip/hip_cooperative_groups.h>

#ifdef __HIP__

namespace cooperative_groups {

#define __CLR_OPERATION(name, result)                                                \
    template <typename T> struct name {                                              \
        __CLR_ANYWHERE T operator()(const T& a, const T& b) const { return result; } \
    };

__CLR_OPERATION(plus, a + b)
__CLR_OPERATION(less, b < a ? b : a)
__CLR_OPERATION(greater, a < b ? b : a)
__CLR_OPERATION(bit_and, a & b)
__CLR_OPERATION(bit_or, a | b)
__CLR_OPERATION(bit_xor, a ^ b)

#undef __CLR_OPERATION

template <typename T, typename Operation> __CLR_DEVICE T reduce(const coalesced_group& group, T value, Operation fold) {
    return __clr_reduce(group.__lanes, value, fold);
}

template <typename T, typename Operation = plus<T>>
__CLR_DEVICE T inclusive_scan(const coalesced_group& group, T value, Operation fold = {}) {
    return __clr_scan(group.__lanes, value, fold);
}

template <unsigned Size, typename T, typename Operation>
__CLR_DEVICE T reduce(const thread_block_tile<Size>& tile, T value, Operation fold) {
    return tile.__fold_warps(__clr_reduce(tile.__lanes, value, fold), fold);
}

template <unsigned Size, typename T, typename Operation = plus<T>>
__CLR_DEVICE T inclusive_scan(const thread_block_tile<Size>& tile, T value, Operation fold = {}) {
    value = __clr_scan(tile.__lanes, value, fold);
    if (!tile.__is_wide()) return value;
    unsigned warps = tile.thread_rank() / __clr_wave_size();
    T before = tile.__fold_warps(__shfl_sync(tile.__lanes, value, -1), fold, warps);
    return warps ? fold(before, value) : value;
}

/* The first rank gets `T()`. */
template <typename T, typename Operation = plus<T>>
__CLR_DEVICE T exclusive_scan(const coalesced_group& group, T value, Operation fold = {}) {
    T before = group.shfl_up(inclusive_scan(group, value, fold), 1);
    return group.thread_rank() ? before : T();
}

template <unsigned Size, typename T, typename Operation = plus<T>>
__CLR_DEVICE T exclusive_scan(const thread_block_tile<Size>& tile, T value, Operation fold = {}) {
    value = inclusive_scan(tile, value, fold);
    T before = __shfl_up_sync(tile.__lanes, value, 1, tile.__is_wide() ? __clr_wave_size() : Size);
    if (tile.__is_wide()) {
        unsigned warps = tile.thread_rank() / __clr_wave_size();
        T carried = tile.__fold_warps(__shfl_sync(tile.__lanes, value, -1), [](T, T last) { return last; }, warps);
        if (__lane_id() == 0) before = carried;
    }
    return tile.thread_rank() ? before : T();
}

}

#endif
