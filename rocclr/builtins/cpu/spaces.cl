/* All memory is alike, so only its address tells what it is used for. */
#include "../primitives.h"

/* The back end reads these from the running thread's context. */
CLR_CONST ulong __clr_cpu_local_start(void), __clr_cpu_local_size(void);
CLR_CONST ulong __clr_cpu_private_start(void), __clr_cpu_private_size(void);

bool __clr_is_local(const generic void *p) { return (ulong)p - __clr_cpu_local_start() < __clr_cpu_local_size(); }
bool __clr_is_private(const generic void *p) { return (ulong)p - __clr_cpu_private_start() < __clr_cpu_private_size(); }
