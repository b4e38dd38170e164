// Matches, reductions, masks that name lanes elsewhere in the code, and AMD's intrinsics.
#include "check.h"

#include <hip/cooperative_groups/hip_reduce.h>

namespace cg = cooperative_groups;

constexpr unsigned long long ALL = ~0ull;

static bool on_amd_gpu() { return std::getenv("CLR_DEVICES") == std::string("hsa"); }

__global__ void match_and_reduce(int* line, int zero) {
    unsigned lane = __lane_id() + zero;
    unsigned long long thirds = __match_any_sync(ALL, lane % 3), present = __activemask();
    CLAIM(thirds == (0x9249249249249249ull << lane % 3 & present));
    CLAIM(__match_any_sync(ALL, (unsigned long long)(lane / 4) << 40) == 15ull << lane / 4 * 4);
    CLAIM(__match_any(0.5f * (lane & 1)) == (0x5555555555555555ull << (lane & 1) & present));
    int same;
    CLAIM(__match_all_sync(thirds, double(lane % 3), &same) == thirds && same);
    CLAIM(__match_all(lane == 5, &same) == 0 && !same);

    unsigned sum = 0, bits = 0;
    for (unsigned other = 0; other < 64; ++other)
        if (thirds >> other & 1) sum += other, bits ^= other * 77;
    CLAIM(__reduce_add_sync(thirds, lane) == sum);
    CLAIM(__reduce_xor_sync(thirds, lane * 77) == bits);
    CLAIM(__reduce_min_sync(ALL, 3 - int(lane)) == 4 - int(__popcll(present)));
    CLAIM(__reduce_max_sync(thirds, -0.5 * lane) == -0.5 * (lane % 3));
    CLAIM(__reduce_or_sync(ALL, 1ull << lane) == present);
    CLAIM(__reduce_and_sync(thirds, ~(1ull << lane)) == ~thirds);
    CLAIM(__mbcnt_hi(thirds >> 32, __mbcnt_lo(thirds, 1)) == lane / 3 + 1);
    CLAIM((__lanemask_le() & __lanemask_ge()) == __lanemask_eq());

    auto tile = cg::tiled_partition<4>(cg::this_thread_block());
    CLAIM(cg::reduce(tile, lane, cg::greater<unsigned>()) == (lane | 3));
    CLAIM(cg::exclusive_scan(tile, 2) == 2 * int(lane % 4));
    // This operation shows the order.
    CLAIM(cg::inclusive_scan(tile, lane, [](unsigned first, unsigned) { return first; }) == (lane & ~3));
    if (lane % 5) CLAIM(cg::inclusive_scan(cg::coalesced_threads(), 1u) == lane - lane / 5);
}

CASE(matches_and_reductions) { check_claims(match_and_reduce, 2, 56); }

__global__ void meet_across_branches(int* line, int zero) {
    __shared__ unsigned board[64];
    unsigned self = threadIdx.x + zero, lane = self % 32;
    if (lane % 2) {
        board[self] = 3 * self;
        __syncwarp();
        CLAIM(board[self - 1] == 5 * (self - 1));
        CLAIM(__shfl_xor_sync(ALL, 100 + lane, 1) == 200 + lane - 1);
        CLAIM(__ballot_sync(ALL, lane < 8) == 0x550000aa);
    } else {
        board[self] = 5 * self;
        __syncwarp();
        CLAIM(board[self + 1] == 3 * (self + 1));
        CLAIM(__shfl_xor_sync(ALL, 200 + lane, 1) == 100 + lane + 1);
        CLAIM(__ballot_sync(ALL, lane >= 24) == 0x550000aa);
    }
}

// Each lane makes its calls in other rounds than its neighbour.
__global__ void meet_across_rounds(int* line, int zero) {
    int lane = __lane_id(), calls = 0;
#pragma nounroll
    for (int round = 0; round < zero + 9; ++round)
        if ((round + lane) % 3 == 0) {
            ++calls;
            CLAIM(__shfl_xor_sync(ALL, 100 * calls + lane, 1) == 100 * calls + (lane ^ 1));
        }
}

CASE(a_mask_waits_for_lanes_that_are_elsewhere) {
    if (on_amd_gpu()) return void(std::fputs("skipping masks across branches: the lanes run in lock step\n", stderr));
    check_claims(meet_across_branches, 2, 64);
    check_claims(meet_across_rounds, 2, dim3(12, 4));
}

extern "C" __device__ int __ockl_wfred_min_i32(int);
extern "C" __device__ float __ockl_wfscan_add_f32(float, bool);
extern "C" __device__ size_t __ockl_get_local_id(unsigned);

__global__ void move_between_lanes(int* line, int zero) {
    int lane = __lane_id() + zero, value = 100 + lane, column = lane % 16, row = lane / 16, size = warpSize;
    CLAIM(__builtin_amdgcn_mov_dpp(value, 0xb1, 15, 15, false) == 100 + (lane ^ 1));
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x112, 15, 15, false) == (column >= 2 ? value - 2 : -1));
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x103, 15, 15, true) == (column < 13 ? value + 3 : 0));
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x121, 2, 5, true) == (row == 1 && !(lane & 4) ? 116 + (column + 15) % 16 : -1));
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x140, 15, 15, false) == 100 + (lane ^ 15));
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x142, 10, 15, false) == (row % 2 ? value - column - 1 : -1));
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x143, 12, 15, false) == (row >= 2 ? 131 : -1));
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x13c, 15, 15, false) == 100 + (lane + size - 1) % size);
    CLAIM(__builtin_amdgcn_update_dpp(-1, value, 0x163, 15, 15, false) == 100 + (lane ^ 3));
    CLAIM(__builtin_amdgcn_update_dpp(0.5, 0.1 * lane, 0x111, 15, 15, false) == (column ? 0.1 * (lane - 1) : 0.5));
    CLAIM(__builtin_amdgcn_mov_dpp8(value, 001234567) == 100u + (lane ^ 7));
    CLAIM(__builtin_amdgcn_ds_swizzle(value, 0x1e0) == 115 + (lane & 32));
    CLAIM(__builtin_amdgcn_ds_swizzle(value, 0x401f) == 100 + (lane ^ 16));
    CLAIM(__builtin_amdgcn_ds_swizzle(value, 0x801b) == 100 + (lane ^ 3));
    CLAIM(__builtin_amdgcn_ds_bpermute(4 * (lane + 5), value) == 100 + (lane + 5) % size);
    CLAIM(__builtin_amdgcn_ds_permute(4 * (lane / 2), value) == (lane < size / 2 ? 101 + 2 * lane : 0));
    CLAIM(__builtin_amdgcn_permlane16(0, value, 0x89abcdef, 0x01234567, false, false) == 100u + (lane ^ 15));
    CLAIM(__builtin_amdgcn_permlanex16(0, value, 0x76543210, 0xfedcba98, false, false) == 100u + (lane ^ 16));
    CLAIM(__builtin_amdgcn_readlane(value, 7) == 107);
    CLAIM(__builtin_amdgcn_uicmp(lane, 4, 36) == 15 && __builtin_amdgcn_sicmp(1 - lane, -1, 39) == 7);
    CLAIM(__builtin_amdgcn_fcmpf(lane, 2, 5) == 7);
    CLAIM(__ockl_wfscan_add_f32(1, false) == lane);
    if (lane % 4 == 3) {
        __builtin_amdgcn_wave_barrier();
        CLAIM(__builtin_amdgcn_readfirstlane(value) == 103);
        CLAIM(__builtin_amdgcn_read_exec() == 0x8888888888888888 >> (64 - size) && __builtin_amdgcn_ballot_w32(lane < 8) == 0x88);
        CLAIM(__builtin_amdgcn_ds_bpermute(4 * (lane - 1), value) == 0);
        CLAIM(__builtin_amdgcn_mbcnt_lo(0xff, 1) == 1u + min(lane, 8));
        CLAIM(int(__ockl_activelane_u32()) == lane / 4 && __ockl_wfred_min_i32(-lane) == 1 - size);
        CLAIM(__builtin_amdgcn_wave_reduce_add_u32(2, 0) == size / 2u);
    }
    __builtin_amdgcn_s_barrier();
    CLAIM(__ockl_wgred_add_i32(threadIdx.y) == 16 * 6);
    CLAIM(__builtin_amdgcn_workitem_id_y() == threadIdx.y && __ockl_get_local_id(0) == threadIdx.x);
    CLAIM(__builtin_amdgcn_workgroup_id_y() == blockIdx.y && __builtin_amdgcn_wavefrontsize() == unsigned(size));
    CLAIM(__builtin_amdgcn_workgroup_size_y() == 4 && __builtin_amdgcn_grid_size_y() == 12);
}

CASE(amd_intrinsics_move_values_between_lanes) { check_claims(move_between_lanes, dim3(2, 3), dim3(16, 4)); }

__global__ void compute_like_amd(int* line, int zero) {
    using Shorts = short __attribute__((ext_vector_type(2)));
    using Halves = _Float16 __attribute__((ext_vector_type(2)));
    unsigned high = 0x8899aabb + zero, low = 0x00112233;
    CLAIM(__builtin_amdgcn_perm(high, low, 0x07040100) == 0x88bb2233 && __builtin_amdgcn_perm(high, low, 0x0d0c0b08) == 0xff00ff00);
    CLAIM(__builtin_amdgcn_alignbit(high, low, 4) == 0xb0011223 && __builtin_amdgcn_alignbyte(high, low, 1) == 0xbb001122);
    CLAIM(__builtin_amdgcn_ubfe(high, 8, 8) == 0xaa && int(__builtin_amdgcn_sbfe(high, 8, 8)) == -0x56);
    CLAIM(__builtin_amdgcn_sdot4(0x01ff0203 + zero, 0x0405fe07, 10, false) == 4 - 5 - 4 + 21 + 10);
    CLAIM(__builtin_amdgcn_udot4(0xff + zero, 0xff, ~0u, true) == ~0u && __builtin_amdgcn_sdot8(0xf1 + zero, 0x23, 0, false) == 1);
    CLAIM(__builtin_amdgcn_sdot2(Shorts{-3, short(zero + 2)}, Shorts{1000, 7}, 1, false) == -2985);
    CLAIM(__builtin_amdgcn_fdot2(Halves{1.5, _Float16(zero + 2)}, Halves{2, 4}, 1, false) == 12);
    float four = zero + 4;
    auto is_near = [](float got, float wanted) { return fabsf(got - wanted) < 1e-5f; };
    CLAIM(is_near(__builtin_amdgcn_rcpf(four), 0.25f) && is_near(__builtin_amdgcn_rsqf(four), 0.5f));
    CLAIM(is_near(__builtin_amdgcn_logf(four), 2) && is_near(__builtin_amdgcn_exp2f(-four), 0.0625f));
    CLAIM(is_near(__builtin_amdgcn_sinf(four + 0.25f), 1) && __builtin_amdgcn_rcp(four) == 0.25);
    CLAIM(__builtin_amdgcn_fractf(0.25f - four) == 0.25f && __builtin_amdgcn_fmed3f(9, four, 1) == 4);
    CLAIM(__builtin_amdgcn_frexp_expf(four) == 3 && __builtin_amdgcn_frexp_mant(four) == 0.5 && __builtin_amdgcn_ldexpf(four, zero + 2) == 16);
    CLAIM(__builtin_amdgcn_classf(-four, 8) && !__builtin_amdgcn_classf(four, ~0x100) && __builtin_amdgcn_class(NAN * four, 2));
    // These only hold the optimiser back.
    asm volatile("" : "+v"(high) : : "memory");
    __builtin_amdgcn_sched_barrier(0);
    __builtin_amdgcn_s_waitcnt(0);
    CLAIM(high == 0x8899aabb);
}

CASE(amd_intrinsics_compute) { check_claims(compute_like_amd); }

// A variable and a pointer put these into one unit on every device.
__device__ int twice(int value) { return 2 * value; }
__device__ int twice_in_assembly(int value) {
    asm("v_lshlrev_b32 %0, 1, %0" : "+v"(value));
    return value;
}
__device__ int (*doublers[])(int) = {twice};

__global__ void double_portably(int* value) { *value = doublers[0](*value); }
__global__ void double_both_ways(int* value) { *value = doublers[0](twice_in_assembly(*value)); }
__global__ void double_in_assembly(int* value) { *value = twice_in_assembly(*value); }
// The four bits of the mode that keep subnormal numbers.
__global__ void read_register(int* value) { *value += __builtin_amdgcn_s_getreg(1 | 4 << 6 | 3 << 11); }

CASE(amd_assembly_fails_only_its_kernel) {
    Array<int> value(1, 3);
    for (auto kernel : {double_both_ways, double_in_assembly, read_register}) {
        kernel<<<1, 1>>>(value.data);
        if (on_amd_gpu() && kernel != double_both_ways) OK(hipGetLastError());
        else GIVES(hipErrorInvalidKernelFile, hipGetLastError());
    }
    double_portably<<<1, 1>>>(value.data);
    EXPECT_EQ(value.read()[0], on_amd_gpu() ? 2 * (6 + 15) : 6);
}
