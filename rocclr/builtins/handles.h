/* What pipes and device queues have in common: kernels know them by handles, and all share them. */
#ifndef CLR_HANDLES_H
#define CLR_HANDLES_H

#include "overloads.h"

/* Declares a function that stays out of line, so that the CPU calls it lane by lane. It calls no
 * primitive, and its atomics never wait for another work-item. */
#define WAIT_FREE(Result, name, ...)                                                   \
    static __attribute__((noinline)) Result name(__VA_ARGS__) __asm__("clr.wait_free." #name); \
    static Result name(__VA_ARGS__)

/* An atomic operation with the scope of the device. */
#define ATOMIC(operation, ...) __scoped_atomic_##operation(__VA_ARGS__, __MEMORY_SCOPE_DEVICE)

/* The opaque types and their 64 bits. Clang miscompiles `as_type` on them. */
#define HANDLE(T, value) (((union { ulong bits; T handle; }){.bits = (value)}).handle)

#define BITS_OF(T) \
    INLINE ulong bits_of(T handle) { return ((union { ulong bits; T handle; }){.handle = handle}).bits; }
BITS_OF(reserve_id_t)
BITS_OF(clk_event_t)
BITS_OF(queue_t)

#endif
