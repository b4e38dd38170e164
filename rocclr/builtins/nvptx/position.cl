/* Where a work-item is in its launch. What the hardware does not know comes from the hidden
 * parameter, whose reads the back end supplies. */
#include "../primitives.h"

#define REGISTER(primitive, name)                                                                  \
    CLR_CONST uint read_##primitive(void) __asm__("llvm.nvvm.read.ptx.sreg." name);                \
    uint __clr_##primitive(void) { return read_##primitive(); }

REGISTER(local_id_x, "tid.x")
REGISTER(local_id_y, "tid.y")
REGISTER(local_id_z, "tid.z")
REGISTER(local_size_x, "ntid.x")
REGISTER(local_size_y, "ntid.y")
REGISTER(local_size_z, "ntid.z")
REGISTER(lane_id, "laneid")

/* A grid runs as several launches if it is too tall or deep for the hardware, or has partial groups. */
CLR_CONST uint blocks_x(void) __asm__("llvm.nvvm.read.ptx.sreg.nctaid.x");
CLR_CONST uint block_x(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.x");
CLR_CONST uint block_y(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.y");
CLR_CONST uint block_z(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.z");
CLR_CONST uint __clr_nvptx_first_group_x(void), __clr_nvptx_first_group_y(void), __clr_nvptx_first_group_z(void);
CLR_CONST uint __clr_nvptx_group_count_x(void);

uint __clr_group_count_x(void) { return __clr_partial_groups() ? __clr_nvptx_group_count_x() : blocks_x(); }
uint __clr_group_id_x(void) { return (__clr_partial_groups() ? __clr_nvptx_first_group_x() : 0) + block_x(); }
uint __clr_group_id_y(void) { return __clr_nvptx_first_group_y() + block_y(); }
uint __clr_group_id_z(void) { return __clr_nvptx_first_group_z() + block_z(); }
