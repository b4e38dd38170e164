/* Groups of threads that wait for each other and exchange values: grids, blocks, and parts of a warp. */
#pragma once

#include <hip/hip_runtime.h>

#ifdef __HIP__

#define __CLR_MEMBER __device__ __forceinline__

namespace cooperative_groups {

using lane_mask = unsigned long long;

enum class __kind : unsigned char { lanes, warps, block, grid, multi_grid };

/* Waits for a number of whole warps, whose arrivals `count` adds up for ever. */
__CLR_DEVICE void __sync_warps(unsigned* count, unsigned warps) {
    __threadfence_block();
    __syncwarp();
    if (__lane_id() == 0) {
        unsigned arrivals = __hip_atomic_fetch_add(count, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
        unsigned goal = (arrivals | (warps - 1)) + 1;
        while (int(__hip_atomic_load(count, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP) - goal) < 0) {}
    }
    __syncwarp();
    __threadfence_block();
}

/* Any group. */
class thread_group {
public:
    __CLR_MEMBER unsigned thread_rank() const { return __rank; }
    __CLR_MEMBER unsigned num_threads() const { return __size; }
    __CLR_MEMBER unsigned size() const { return __size; }
    /* A grid is valid in a cooperative launch, and several grids in one on several devices. */
    __CLR_MEMBER bool is_valid() const {
        return __is == __kind::grid ? __ockl_grid_is_valid() : __is != __kind::multi_grid || __ockl_multi_grid_is_valid();
    }
    __CLR_MEMBER void sync() const {
        if (__is == __kind::lanes) __syncwarp(__lanes);
        else if (__is == __kind::warps) __sync_warps(__arrivals, __size / __clr_wave_size());
        else if (__is == __kind::block) __syncthreads();
        else if (__is == __kind::grid) __ockl_grid_sync();
        else __ockl_multi_grid_sync();
    }

    /* The members in the calling thread's warp. */
    lane_mask __lanes;

protected:
    __CLR_MEMBER thread_group(__kind kind, lane_mask lanes, unsigned rank, unsigned size)
        : __lanes(lanes), __rank(rank), __size(size), __is(kind) {}

    /* Makes it a group of whole warps. */
    __CLR_MEMBER void __span_warps(unsigned* arrivals) { __is = __kind::warps, __arrivals = arrivals; }

private:
    unsigned* __arrivals = nullptr;
    unsigned __rank, __size;
    __kind __is;
};

class thread_block : public thread_group {
public:
    static __CLR_MEMBER dim3 group_index() { return blockIdx; }
    static __CLR_MEMBER dim3 thread_index() { return threadIdx; }
    static __CLR_MEMBER dim3 group_dim() { return blockDim; }
    static __CLR_MEMBER dim3 dim_threads() { return blockDim; }
    static __CLR_MEMBER unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    static __CLR_MEMBER unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static __CLR_MEMBER unsigned size() { return num_threads(); }
    static __CLR_MEMBER void sync() { __syncthreads(); }

    /* The last warp of a block may be short. */
    static __CLR_MEMBER lane_mask __present() {
        return ~0ull >> (64 - ::min(size() - (thread_rank() - __lane_id()), __clr_wave_size()));
    }

private:
    __CLR_MEMBER thread_block() : thread_group(__kind::block, __present(), thread_rank(), size()) {}
    friend __device__ thread_block this_thread_block();
};

__CLR_MEMBER thread_block this_thread_block() { return {}; }

/* CUDA's programs lend this to tiles of several warps, which here have their own memory. */
template <unsigned BlockSize = 1024> struct block_tile_memory {};
template <unsigned BlockSize> __CLR_MEMBER thread_block this_thread_block(block_tile_memory<BlockSize>&) {
    return this_thread_block();
}

/* Any lanes of one warp, ranked in their order. A bit of a vote's result stands for a rank. */
class coalesced_group : public thread_group {
public:
    __CLR_MEMBER explicit coalesced_group(lane_mask lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
        : coalesced_group(lanes, __popcll(lanes & __lanemask_lt()), __popcll(lanes), meta_rank, meta_size) {}

    /* The group's place among those that its parent was cut into, and their number. */
    __CLR_MEMBER unsigned meta_group_rank() const { return __meta_rank; }
    __CLR_MEMBER unsigned meta_group_size() const { return __meta_size; }
    __CLR_MEMBER void sync() const { __syncwarp(__lanes); }

    template <typename T> __CLR_MEMBER T shfl(T value, int rank) const { return __read(value, unsigned(rank) % size()); }
    template <typename T> __CLR_MEMBER T shfl_up(T value, unsigned delta) const {
        return __read(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <typename T> __CLR_MEMBER T shfl_down(T value, unsigned delta) const {
        return __read(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }

    __CLR_MEMBER int any(int predicate) const { return __any_sync(__lanes, predicate); }
    __CLR_MEMBER int all(int predicate) const { return __all_sync(__lanes, predicate); }
    __CLR_MEMBER lane_mask ballot(int predicate) const { return __ranks_of(__ballot_sync(__lanes, predicate)); }

    template <typename T> __CLR_MEMBER lane_mask match_any(T value) const { return __ranks_of(__match_any_sync(__lanes, value)); }
    template <typename T> __CLR_MEMBER lane_mask match_all(T value, int& matches) const {
        return __ranks_of(__match_all_sync(__lanes, value, &matches));
    }

    /* The lane that has `rank` among `lanes`. */
    static __CLR_MEMBER unsigned __lane_of(lane_mask lanes, unsigned rank) {
        unsigned lane = 0;
#pragma unroll
        for (unsigned step = 32; step; step /= 2)
            lane += step < __clr_wave_size() && __popcll(lanes & ((1ull << (lane + step)) - 1)) <= rank ? step : 0;
        return lane;
    }

protected:
    __CLR_MEMBER coalesced_group(lane_mask lanes, unsigned rank, unsigned size, unsigned meta_rank, unsigned meta_size)
        : thread_group(__kind::lanes, lanes, rank, size), __meta_rank(meta_rank), __meta_size(meta_size) {}

private:
    template <typename T> __CLR_MEMBER T __read(T value, unsigned rank) const {
        return __clr_read_lane(__lanes, value, __lane_of(__lanes, rank));
    }

    __CLR_MEMBER lane_mask __ranks_of(lane_mask some) const {
        lane_mask ranks = 0;
        for (; some; some &= some - 1) ranks |= 1ull << __popcll(__lanes & ((some & -some) - 1));
        return ranks;
    }

    unsigned __meta_rank, __meta_size;
};

using tiled_group = coalesced_group;

/* The lanes that have come here together. */
__CLR_MEMBER coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

__CLR_DEVICE void __check_tile(unsigned size) {
    if (size == 0 || (size & (size - 1)) != 0 || size > __clr_wave_size())
        __clr_assert_fail("a tile's size is a power of two that fits a warp", "hip/hip_cooperative_groups.h", 0, __func__);
}

template <unsigned Size, typename Parent = void> class thread_block_tile;

/* The counts of arrivals: for tiles of a size, from 1024 / size on. */
__device__ inline unsigned* __tile_arrivals() {
    __shared__ unsigned counts[32];
    return counts;
}

/* `Size` neighbouring threads. A tile of several warps can wait, vote, `shfl`, reduce and scan. */
template <unsigned Size> class thread_block_tile<Size, void> : public coalesced_group {
    static_assert(Size > 0 && (Size & (Size - 1)) == 0 && Size <= 1024, "a tile's size is a power of two that fits a block");

public:
    __CLR_MEMBER explicit thread_block_tile(const thread_group& parent)
        : coalesced_group(parent.__lanes & ~0ull >> (Size < 64 ? 64 - Size : 0) << __first(), thread_rank(), Size,
                          parent.thread_rank() / Size, (parent.size() + Size - 1) / Size) {
        if constexpr (Size > 32)
            if (__is_wide()) __span_warps(__tile_arrivals() + (1024 + thread_block::thread_rank()) / Size);
    }

    static __CLR_MEMBER unsigned thread_rank() { return (Size > 32 ? thread_block::thread_rank() : __lane_id()) % Size; }
    static __CLR_ANYWHERE constexpr unsigned num_threads() { return Size; }
    static __CLR_ANYWHERE constexpr unsigned size() { return Size; }
    __CLR_MEMBER void sync() const { __is_wide() ? thread_group::sync() : __syncwarp(__lanes); }

    __CLR_MEMBER int any(int predicate) const {
        return __fold_warps(__any_sync(__lanes, predicate), [](int a, int b) { return a | b; });
    }
    __CLR_MEMBER int all(int predicate) const { return !any(!predicate); }

    template <typename T> __CLR_MEMBER T shfl(T value, int rank) const {
        if (!__is_wide()) return __shfl_sync(__lanes, value, rank, Size);
        unsigned warps = unsigned(rank) % Size / __clr_wave_size() + 1;
        return __fold_warps(__shfl_sync(__lanes, value, rank), [](T, T last) { return last; }, warps);
    }
    template <typename T> __CLR_MEMBER T shfl_up(T value, unsigned delta) const {
        return __shfl_up_sync(__warp(), value, delta, Size);
    }
    template <typename T> __CLR_MEMBER T shfl_down(T value, unsigned delta) const {
        return __shfl_down_sync(__warp(), value, delta, Size);
    }
    template <typename T> __CLR_MEMBER T shfl_xor(T value, unsigned bits) const {
        return __shfl_xor_sync(__warp(), value, bits < Size ? bits : 0, Size);
    }
    __CLR_MEMBER lane_mask ballot(int predicate) const { return __ballot_sync(__warp(), predicate) >> __first(); }
    template <typename T> __CLR_MEMBER lane_mask match_any(T value) const { return __match_any_sync(__warp(), value) >> __first(); }
    template <typename T> __CLR_MEMBER lane_mask match_all(T value, int& matches) const {
        return __match_all_sync(__warp(), value, &matches) >> __first();
    }

    static __CLR_MEMBER bool __is_wide() { return Size > 32 && Size > __clr_wave_size(); }

    /* Folds the `value` that the lanes of each warp agree on, over the tile's first `warps` warps. */
    template <typename T, typename Operation>
    __CLR_MEMBER T __fold_warps(T value, Operation fold, unsigned warps = Size / __clr_wave_size()) const {
        if constexpr (Size > 32) {
            if (!__is_wide()) return value;
            __shared__ __align__(alignof(T)) char room[32][sizeof(T)];
            T* values = (T*)room + (thread_block::thread_rank() - thread_rank()) / __clr_wave_size();
            if (__lane_id() == 0) __builtin_memcpy((void*)(values + thread_rank() / __clr_wave_size()), &value, sizeof(T));
            sync();
            value = values[0];
            for (unsigned warp = 1; warp < warps; ++warp) value = fold(value, values[warp]);
            sync();
        }
        return value;
    }

private:
    static __CLR_MEMBER unsigned __first() { return __lane_id() & -Size; }
    /* The lanes, for what only a tile within one warp can do. */
    __CLR_MEMBER lane_mask __warp() const {
        static_assert(Size <= 64, "only a tile that fits a warp can do this");
        __check_tile(Size);
        return __lanes;
    }
};

template <unsigned Size, typename Parent> class thread_block_tile : public thread_block_tile<Size, void> {
public:
    __CLR_MEMBER explicit thread_block_tile(const Parent& parent) : thread_block_tile<Size, void>(__as_group(parent)) {}

private:
    /* All threads of a block must come here to make tiles of several warps. */
    static __CLR_MEMBER const thread_group& __as_group(const thread_block& parent) {
        if constexpr (Size > 32) {
            if (!thread_block_tile::__is_wide()) return parent;
            parent.sync();
            if (parent.thread_rank() < 32) __tile_arrivals()[parent.thread_rank()] = 0;
            parent.sync();
        }
        return parent;
    }
    template <unsigned Whole> static __CLR_MEMBER const thread_group& __as_group(const thread_block_tile<Whole>& parent) {
        static_assert(Size <= Whole, "a tile is no larger than its parent");
        return parent;
    }
};

template <unsigned Size, typename Parent> __CLR_MEMBER thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<Size, Parent>(parent);
}

__CLR_MEMBER thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

/* Cuts a group into runs of `size` ranks, of which the last may be short. */
__CLR_MEMBER coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
    /* Code for waves of 64 asks for tiles of that size, and then gets all of a group that fits a warp. */
    if (size == 64 && parent.size() <= __clr_wave_size()) size = __clr_wave_size();
    __check_tile(size);
    lane_mask lanes = parent.__lanes;
    unsigned first = __popcll(lanes & __lanemask_lt()) & -size, last = ::min(first + size, __popcll(lanes)) - 1;
    lanes &= ~0ull << coalesced_group::__lane_of(lanes, first) & ~(~1ull << coalesced_group::__lane_of(lanes, last));
    return coalesced_group(lanes, parent.thread_rank() / size, (parent.size() + size - 1) / size);
}

/* Cuts a group by the value of `label`. The parts are ranked by their first members. */
template <typename T> __CLR_MEMBER coalesced_group labeled_partition(const coalesced_group& parent, T label) {
    lane_mask lanes = __match_any_sync(parent.__lanes, label), first = lanes & -lanes;
    lane_mask firsts = __ballot_sync(parent.__lanes, first == __lanemask_eq());
    return coalesced_group(lanes, __popcll(firsts & (first - 1)), __popcll(firsts));
}

__CLR_MEMBER coalesced_group binary_partition(const coalesced_group& parent, bool predicate) {
    lane_mask lanes = __ballot_sync(parent.__lanes, predicate);
    return coalesced_group(predicate ? lanes : parent.__lanes & ~lanes, predicate, 2);
}

/* All threads of the launch. */
class grid_group : public thread_group {
public:
    static __CLR_MEMBER dim3 block_index() { return blockIdx; }
    static __CLR_MEMBER dim3 group_dim() { return gridDim; }
    static __CLR_MEMBER dim3 dim_blocks() { return gridDim; }
    static __CLR_MEMBER size_t block_rank() { return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static __CLR_MEMBER size_t num_blocks() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }
    static __CLR_MEMBER size_t thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    static __CLR_MEMBER size_t num_threads() { return num_blocks() * thread_block::size(); }
    static __CLR_MEMBER size_t size() { return num_threads(); }
    static __CLR_MEMBER bool is_valid() { return __ockl_grid_is_valid(); }
    static __CLR_MEMBER void sync() { __ockl_grid_sync(); }

private:
    __CLR_MEMBER grid_group() : thread_group(__kind::grid, thread_block::__present(), thread_rank(), size()) {}
    friend __device__ grid_group this_grid();
};

__CLR_MEMBER grid_group this_grid() { return {}; }

/* All threads of a launch on several devices. */
class multi_grid_group : public thread_group {
public:
    static __CLR_MEMBER unsigned num_grids() { return __ockl_multi_grid_num_grids(); }
    static __CLR_MEMBER unsigned grid_rank() { return __ockl_multi_grid_grid_rank(); }
    static __CLR_MEMBER void sync() { __ockl_multi_grid_sync(); }

private:
    __CLR_MEMBER multi_grid_group()
        : thread_group(__kind::multi_grid, thread_block::__present(), __ockl_multi_grid_thread_rank(), __ockl_multi_grid_size()) {}
    friend __device__ multi_grid_group this_multi_grid();
};

__CLR_MEMBER multi_grid_group this_multi_grid() { return {}; }

template <typename Group> __CLR_MEMBER void sync(const Group& group) { group.sync(); }
template <typename Group> __CLR_MEMBER bool is_valid(const Group& group) { return group.is_valid(); }
template <typename Group> __CLR_MEMBER auto group_size(const Group& group) -> decltype(group.size()) { return group.size(); }
template <typename Group> __CLR_MEMBER auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}

}

#undef __CLR_MEMBER

#endif
