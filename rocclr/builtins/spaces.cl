/* What clang calls for `to_global`, `to_local` and `to_private`. */
#include "primitives.h"

global void *__to_global(generic void *p) { return __clr_is_local(p) || __clr_is_private(p) ? 0 : (global void *)p; }
local void *__to_local(generic void *p) { return __clr_is_local(p) ? (local void *)p : 0; }
private void *__to_private(generic void *p) { return __clr_is_private(p) ? (private void *)p : 0; }
