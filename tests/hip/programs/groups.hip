// Cooperative groups. Each collective call has a claim of its own, so that all lanes make it.
#include "check.h"

#include <hip/cooperative_groups/hip_reduce.h>

namespace cg = cooperative_groups;

// Takes any group, and gives its sum to the first member.
__device__ unsigned sum_over(cg::thread_group group, unsigned* room, unsigned value) {
    unsigned rank = group.thread_rank();
    for (unsigned step = 1; step < group.size(); step *= 2) {
        room[rank] = value;
        group.sync();
        if (rank + step < group.size()) value += room[rank + step];
        cg::sync(group);
    }
    return value;
}

// A block of 8 x 3 x 3 ends in a warp of 8 lanes.
__global__ void claim_of_blocks(int* line, unsigned zero) {
    __shared__ unsigned room[72];
    cg::thread_block block = cg::this_thread_block();
    cg::grid_group grid = cg::this_grid();
    unsigned rank = threadIdx.x + 8 * threadIdx.y + 24 * threadIdx.z;
    CLAIM(block.thread_rank() == rank && cg::group_size(block) == 72 && block.group_dim().y == 3);
    CLAIM(block.group_index().y == blockIdx.y && block.thread_index().z == threadIdx.z);
    CLAIM(grid.size() == 6 * 72 && cg::thread_rank(grid) == (blockIdx.x + 2 * blockIdx.y) * 72 + rank && !grid.is_valid());
    unsigned sum = sum_over(block, room, rank);
    CLAIM(rank > 0 || sum == 71 * 36);
    block.sync();

    auto tile = cg::tiled_partition(block, zero + 16);
    CLAIM(tile.size() == (rank < 64 ? 16 : 8) && tile.thread_rank() == rank % 16);
    CLAIM(tile.meta_group_rank() == rank / 16 && tile.meta_group_size() == 5 && cg::this_thread().size() == 1);
    sum = sum_over(tile, room + rank / 16 * 16, 1);
    CLAIM(rank % 16 || sum == tile.size());
}

__global__ void claim_of_tiles(int* line, unsigned zero) {
    unsigned id = threadIdx.x + zero, rank = id % 8, first = id - rank;
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto tile = cg::tiled_partition<8>(warp);
    static_assert(decltype(tile)::size() == 8);
    CLAIM(tile.thread_rank() == rank && tile.meta_group_rank() == id % 32 / 8 && tile.meta_group_size() == 4);
    CLAIM(warp.meta_group_rank() == id / 32 && warp.meta_group_size() == 2);
    CLAIM(warp.ballot(id % 32 == 31) == 1u << 31);
    CLAIM(tile.shfl(id + 0.5, 3) == first + 3.5);
    CLAIM(tile.shfl_up(id, 2) == (rank < 2 ? id : id - 2));
    CLAIM(tile.shfl_down(id, 3) == (rank > 4 ? id : id + 3));
    CLAIM(tile.shfl_xor(id, 5) == (id ^ 5));
    CLAIM(tile.any(id == 9) == (first == 8));
    CLAIM(tile.all(id != 17) == (first != 16));
    CLAIM(tile.match_any(id / 2) == 3u << (rank & 6));
    int same;
    CLAIM(tile.match_all(id < 12, same) == (first == 8 ? 0 : 0xff) && same == (first != 8));
    // Tiles need not stay together.
    if (first % 16) {
        tile.sync();
        CLAIM(tile.ballot(rank <= first / 8) == (2u << first / 8) - 1);
    }
}

__global__ void claim_of_lanes(int* line, unsigned zero) {
    unsigned lane = (threadIdx.x + zero) % 32, rank = lane / 3, size = lane % 3 == 2 ? 10 : 11;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
    CLAIM(third.size() == size && third.thread_rank() == rank);
    CLAIM(third.meta_group_rank() == lane % 3 && third.meta_group_size() == 3);
    CLAIM(third.shfl(lane, 4) == 12 + lane % 3);
    CLAIM(third.shfl_up(lane, 2) == (rank < 2 ? lane : lane - 6));
    CLAIM(third.shfl_down(lane, 1) == (rank + 1 < size ? lane + 3 : lane));
    CLAIM(third.ballot(rank % 4 == 1) == 0x222);
    auto four = cg::tiled_partition(third, 4);
    CLAIM(four.size() == (rank < 8 ? 4 : size - 8) && four.meta_group_rank() == rank / 4);
    CLAIM(four.shfl(rank, 0) == rank / 4 * 4);
    auto side = cg::binary_partition(third, rank >= 7);
    CLAIM(side.shfl(rank, 1) == (rank >= 7 ? 8 : 1));
}

template <typename Tile> __device__ void claim_of_folds(int* line, Tile tile, unsigned id) {
    unsigned size = tile.size(), rank = id % size, first = id - rank, sum = rank * first + rank * (rank - 1) / 2;
    CLAIM(tile.thread_rank() == rank);
    CLAIM(cg::reduce(tile, id + 0.5, cg::plus<double>()) == size * first + size * size / 2);
    CLAIM(cg::inclusive_scan(tile, id) == sum + id);
    CLAIM(cg::exclusive_scan(tile, id) == sum);
    CLAIM(tile.shfl(id, size - 3) == first + size - 3);
    CLAIM(tile.any(id == 170) == (first == 170 / size * size));
    CLAIM(tile.all(id != 40) == (first != 40 / size * size));
}

__global__ void claim_of_wide_tiles(int* line, unsigned zero) {
    __shared__ cg::block_tile_memory<256> memory;
    __shared__ unsigned room[256];
    unsigned id = threadIdx.x + zero;
    cg::thread_block_tile<128> half = cg::tiled_partition<128>(cg::this_thread_block(memory));
    CLAIM(half.meta_group_rank() == id / 128 && half.meta_group_size() == 2);
    claim_of_folds(line, half, id);
    claim_of_folds(line, cg::tiled_partition<8>(half), id);
    // The other half of the block does not come here.
    if (id >= 128) {
        claim_of_folds(line, cg::tiled_partition<64>(half), id);
        unsigned sum = sum_over(half, room + 128, 1);
        CLAIM(id > 128 || sum == 128);
    }
}

CASE(tiles_of_several_warps) { check_claims(claim_of_wide_tiles, 3, 256); }
CASE(blocks_and_grids) { check_claims(claim_of_blocks, dim3(2, 3), dim3(8, 3, 3)); }
CASE(tiles) { check_claims(claim_of_tiles, 1, 64); }
CASE(scattered_lanes) { check_claims(claim_of_lanes); }

// One lane takes places for all that have come with it.
__global__ void keep_thirds(unsigned* count, unsigned* kept) {
    if (global_index() % 3) return;
    cg::coalesced_group group = cg::coalesced_threads();
    unsigned start = group.thread_rank() == 0 ? atomicAdd(count, group.size()) : 0;
    kept[group.shfl(start, 0) + group.thread_rank()] = global_index();
}

CASE(coalesced_threads) {
    Array<unsigned> count(1), kept(64);
    keep_thirds<<<3, 64>>>(count.data, kept.data);
    EXPECT_EQ(count.read()[0], 64);
    unsigned long long seen = 0;
    for (unsigned index : kept.read()) seen |= 1ull << index / 3;
    EXPECT(seen == ~0ull);
}
