/* A work-item that waits has nothing to leave its thread to but the others, and those run when it polls. */
#include "../primitives.h"

void __clr_sleep(uint nanoseconds) {}
