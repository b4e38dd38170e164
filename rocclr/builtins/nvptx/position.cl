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
REGISTER(group_id_x, "ctaid.x")
REGISTER(group_count_x, "nctaid.x")
REGISTER(lane_id, "laneid")

/* A grid that is too tall or deep for the hardware runs as several launches. */
CLR_CONST uint block_y(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.y");
CLR_CONST uint block_z(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.z");
CLR_CONST uint __clr_nvptx_first_group_y(void), __clr_nvptx_first_group_z(void);

uint __clr_group_id_y(void) { return __clr_nvptx_first_group_y() + block_y(); }
uint __clr_group_id_z(void) { return __clr_nvptx_first_group_z() + block_z(); }
