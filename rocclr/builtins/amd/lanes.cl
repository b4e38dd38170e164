/* Votes, and moves between lanes. The compiler cuts a value of any other type into words. */
#include "amd.h"

AMDGCN(uint, ballot_i32, bool predicate) { return ballot(predicate); }
AMDGCN(ulong, ballot_i64, bool predicate) { return ballot(predicate); }
AMDGCN(bool, inverse_ballot_i32, uint lanes) { return has_lane(lanes, __clr_lane_id()); }
AMDGCN(bool, inverse_ballot_i64, ulong lanes) { return has_lane(lanes, __clr_lane_id()); }
AMDGCN(uint, mbcnt_lo, uint lanes, uint sum) { return sum + popcount(lanes & (uint)lanes_below()); }
AMDGCN(uint, mbcnt_hi, uint lanes, uint sum) { return sum + popcount(lanes & (uint)(lanes_below() >> 32)); }

/* The conditions have LLVM's numbers. Those for reals have a bit for each outcome. */
#define COMPARE_INTEGERS(Signed, suffix)                                                                   \
    AMDGCN(ulong, icmp_i64_##suffix, u##Signed a, u##Signed b, uint condition) {                           \
        bool less = condition >= 38 ? (Signed)a < (Signed)b : a < b;                                       \
        if (condition < 34) return ballot((a == b) == (condition == 32));                                  \
        return ballot(a == b ? condition & 1 : less == !(condition & 2));                                  \
    }
#define COMPARE_REALS(T, suffix)                                                                           \
    AMDGCN(ulong, fcmp_i64_##suffix, T a, T b, uint condition) {                                           \
        return ballot(condition & (a == b ? 1 : a > b ? 2 : a < b ? 4 : 8));                               \
    }
COMPARE_INTEGERS(int, i32)
COMPARE_INTEGERS(long, i64)
COMPARE_REALS(float, f32)
COMPARE_REALS(double, f64)

AMDGCN(uint, readlane, uint value, uint lane) { return __clr_shuffle(__clr_active_mask(), value, lane); }
AMDGCN(uint, writelane, uint value, uint lane, uint old) { return __clr_lane_id() == lane % __clr_wave_size() ? value : old; }
AMDGCN(uint, readfirstlane, uint value) {
    ulong active = active_lanes();
    return __clr_shuffle(active, value, first_lane(active));
}

/* The `value` of `lane` if that is in the wave and active. */
INLINE uint fetch(uint value, uint lane, uint otherwise) {
    ulong active = active_lanes();
    uint fetched = __clr_shuffle(active, value, lane);
    return ((lane < __clr_wave_size()) & has_lane(active, lane)) ? fetched : otherwise;
}

AMDGCN(uint, ds_bpermute, uint address, uint value) { return fetch(value, address / 4 % __clr_wave_size(), 0); }

/* Of the lanes that send to the same one, the highest wins. */
AMDGCN(uint, ds_permute, uint address, uint value) {
    ulong senders = active_lanes();
#pragma unroll
    for (uint bit = 1; bit < 64; bit *= 2)
        if (bit < __clr_wave_size()) senders &= ballot(address / 4 & bit) ^ (__clr_lane_id() & bit ? 0 : ~0UL);
    return fetch(value, last_lane(senders), 0);
}

/* Within each four lanes, two bits of `picks` choose for each. */
INLINE uint in_quad(uint picks) { return (__clr_lane_id() & ~3) | (picks >> __clr_lane_id() % 4 * 2 & 3); }

/* It works on each 32 lanes. */
AMDGCN(uint, ds_swizzle, uint value, uint pattern) {
    uint self = __clr_lane_id() % 32, mask = pattern & 31, middle = pattern >> 5 & 31, lane;
    if (pattern >= 0xe000) lane = __builtin_bitreverse32(self) >> 27 >> popcount(mask) | (self & mask);
    else if (pattern >= 0xc000) lane = (self & mask) | ((pattern & 0x400 ? self - middle : self + middle) & ~mask);
    else if (pattern >= 0x8000) lane = in_quad(pattern);
    else lane = ((self & mask) | middle) ^ pattern >> 10;
    return fetch(value, (__clr_lane_id() - self) | lane % 32, 0);
}

#define NO_LANE 64

/* A row has 16 lanes. */
INLINE uint dpp_source(uint control) {
    uint self = __clr_lane_id(), row = self & ~15, column = self & 15, count = control & 15;
    if (control < 0x100) return in_quad(control);
    switch (control >> 4) {
    case 0x10: return column + count < 16 ? self + count : NO_LANE;
    case 0x11: return column >= count ? self - count : NO_LANE;
    case 0x12: return row | (column - count) % 16;
    case 0x15: return row | count;
    case 0x16: return self ^ count;
    }
    switch (control) {
    case 0x130: return self + 1;
    case 0x134: return (self + 1) % __clr_wave_size();
    case 0x138: return self - 1;
    case 0x13c: return (self - 1) % __clr_wave_size();
    case 0x140: return self ^ 15;
    case 0x141: return self ^ 7;
    case 0x142: return row - 1;
    case 0x143: return self >= 32 ? 31 : NO_LANE;
    }
    return NO_LANE;
}

AMDGCN(uint, update_dpp, uint old, uint value, uint control, uint rows, uint banks, bool zeroes) {
    uint self = __clr_lane_id(), fetched = fetch(value, dpp_source(control), zeroes ? 0 : old);
    return rows >> self / 16 & banks >> self / 4 % 4 & 1 ? fetched : old;
}

AMDGCN(uint, mov_dpp8, uint value, uint picks) {
    return fetch(value, (__clr_lane_id() & ~7) | (picks >> __clr_lane_id() % 8 * 3 & 7), 0);
}

#define PERMUTE_ROWS(name, flip)                                                                           \
    AMDGCN(uint, name, uint old, uint value, uint low, uint high, bool inactive, bool zeroes) {            \
        uint self = __clr_lane_id(), column = (self & 8 ? high : low) >> self % 8 * 4 & 15;                \
        return fetch(value, ((self & ~15) ^ flip) | column, zeroes ? 0 : old);                             \
    }
PERMUTE_ROWS(permlane16, 0)
PERMUTE_ROWS(permlanex16, 16)

/* It swaps the halves of a wave of 64. */
AMDGCN(uint, permlane64, uint value) { return WIDE ? fetch(value, __clr_lane_id() ^ 32, 0) : value; }
