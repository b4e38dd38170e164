/* Failed assertions. The first is written down for the host, which reads it when the trap has
 * stopped the queue. */
#include "amdgpu.h"

#define TEXT_SIZE 1024

enum { FREE, CLAIMED, WRITTEN };

typedef struct {
    uint state, line;
    char texts[3][TEXT_SIZE];
} Assertion;

CLR_CONST global Assertion *__clr_amdgpu_assertion(void);

INLINE void copy_text(global char *to, const generic char *text) {
#pragma nounroll
    for (uint i = 0; i < TEXT_SIZE - 1 && text[i]; i++) to[i] = text[i];
}

/* It is inlined, since a call would give every kernel with an assertion a stack. */
__attribute__((always_inline)) void __clr_assert_fail(const generic char *expression, const generic char *file,
                                                      uint line, const generic char *function) {
    global Assertion *record = __clr_amdgpu_assertion();
    uint state = FREE;
    if (__scoped_atomic_compare_exchange_n(&record->state, &state, CLAIMED, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                           __MEMORY_SCOPE_SYSTEM)) {
        record->line = line;
        copy_text(record->texts[0], expression);
        copy_text(record->texts[1], file);
        copy_text(record->texts[2], function);
        __scoped_atomic_store_n(&record->state, WRITTEN, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
    }
    /* No trap may stop the writer, which has finished by here if it is in this wave. */
    __clr_wave_barrier(~0UL);
    __clr_wait_while(&record->state, ~0u, CLAIMED);
    __builtin_trap();
}
