/* Where a generic pointer leads. Local memory and the stack each have a window among the flat addresses. */
#include "amdgpu.h"

CLR_CONST bool in_shared(const private void *) INTRINSIC("is.shared");
CLR_CONST bool in_private(const private void *) INTRINSIC("is.private");

bool __clr_is_local(const generic void *p) { return in_shared((const private void *)p); }
bool __clr_is_private(const generic void *p) { return in_private((const private void *)p); }
