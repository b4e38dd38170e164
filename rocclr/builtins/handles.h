/* Conversions between OpenCL's opaque types and their 64 bits. Clang miscompiles `as_type` on them. */
#ifndef CLR_HANDLES_H
#define CLR_HANDLES_H

#include "overloads.h"

#define HANDLE(T, value) (((union { ulong bits; T handle; }){.bits = (value)}).handle)

#define BITS_OF(T) \
    INLINE ulong bits_of(T handle) { return ((union { ulong bits; T handle; }){.handle = handle}).bits; }
BITS_OF(reserve_id_t)
BITS_OF(clk_event_t)
BITS_OF(queue_t)

#endif
