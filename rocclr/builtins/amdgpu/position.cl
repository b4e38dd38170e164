/* Where a work-item is in its launch. The hardware makes partial groups itself, and the back end
 * supplies the reads of the hidden arguments. */
#include "amdgpu.h"

#define AXIS(a)                                                                                               \
    CLR_CONST uint item_##a(void) INTRINSIC("workitem.id." #a);                                               \
    CLR_CONST uint group_##a(void) INTRINSIC("workgroup.id." #a);                                             \
    CLR_CONST uint __clr_amdgpu_first_group_##a(void), __clr_amdgpu_block_count_##a(void);                    \
    CLR_CONST uint __clr_amdgpu_remainder_##a(void);                                                          \
    INLINE uint rest_##a(void) { return __clr_partial_groups() ? __clr_amdgpu_remainder_##a() : 0; }          \
                                                                                                              \
    uint __clr_local_id_##a(void) { return item_##a(); }                                                      \
    uint __clr_group_id_##a(void) { return __clr_amdgpu_first_group_##a() + group_##a(); }                    \
    uint __clr_group_count_##a(void) { return __clr_amdgpu_block_count_##a() + (rest_##a() != 0); }           \
    uint __clr_last_group_##a(void) { return rest_##a() ? rest_##a() : __clr_whole_group_##a(); }             \
    uint __clr_local_size_##a(void) {                                                                         \
        bool is_partial = __clr_partial_groups() && __clr_group_id_##a() == __clr_amdgpu_block_count_##a();   \
        return is_partial ? rest_##a() : __clr_whole_group_##a();                                             \
    }
AXIS(x)
AXIS(y)
AXIS(z)

CLR_CONST uint count_low(uint lanes, uint sum) INTRINSIC("mbcnt.lo");
CLR_CONST uint count_high(uint lanes, uint sum) INTRINSIC("mbcnt.hi");

uint __clr_lane_id(void) { return __clr_wave_size() > 32 ? count_high(~0u, count_low(~0u, 0)) : count_low(~0u, 0); }

/* Whether the GPU is made of several dies, each with its own shader engines. */
CLR_CONST uint __clr_amdgpu_has_dies(void);
uint read_register(uint field) INTRINSIC("s.getreg");

#define FIELD(register, first, bits) read_register(register | first << 6 | (bits - 1) << 11)
enum { HW_ID = 4, XCC_ID = 20, HW_ID1 = 23 };

/* The engine, the array and the unit in that, which leaves gaps between the numbers. */
uint __clr_compute_unit(void) {
    if (__clr_amdgpu_generation() >= 10) return FIELD(HW_ID1, 18, 3) << 5 | FIELD(HW_ID1, 16, 1) << 4 | FIELD(HW_ID1, 10, 4);
    return (__clr_amdgpu_has_dies() ? FIELD(XCC_ID, 0, 4) << 8 : 0) | FIELD(HW_ID, 8, 8);
}
