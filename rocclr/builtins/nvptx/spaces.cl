/* Where a generic pointer leads. PTX calls local memory shared, and private memory local. */
#include "../primitives.h"

CLR_CONST bool in_shared(const private void *) __asm__("llvm.nvvm.isspacep.shared");
CLR_CONST bool in_local(const private void *) __asm__("llvm.nvvm.isspacep.local");
CLR_CONST ulong copy_of(ulong) __asm__("llvm.nvvm.move.i64");

bool __clr_is_local(const generic void *p) { return in_shared((const private void *)p); }

/* Unless its address escapes, LLVM replaces a private object that is only read by the constant or
 * the parameter that it was copied from. */
bool __clr_is_private(const generic void *p) { return in_local((const private void *)copy_of((ulong)p)); }
