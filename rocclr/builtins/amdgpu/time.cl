/* Clocks and waiting. */
#include "amdgpu.h"

ulong cycles(void) __asm__("llvm.readcyclecounter");
ulong steady(void) __asm__("llvm.readsteadycounter");
void pause(uint units) INTRINSIC("s.sleep");

/* The ticks of each clock for 65,536 of the steady counter. */
CLR_CONST uint __clr_amdgpu_clock_scale(void), __clr_amdgpu_wall_clock_scale(void);

INLINE ulong scaled(ulong ticks, uint scale) { return (ticks >> 16) * scale + ((ticks & 0xffff) * scale >> 16); }

/* On gfx10.3 and gfx11, LLVM reads a counter of cycles that has only 20 bits. */
ulong __clr_clock(void) {
    uint generation = __clr_amdgpu_generation();
    return generation == 10 || generation == 11 ? scaled(steady(), __clr_amdgpu_clock_scale()) : cycles();
}

ulong __clr_wall_clock(void) { return scaled(steady(), __clr_amdgpu_wall_clock_scale()); }

/* A unit is 64 cycles. As on NVIDIA's GPUs, no pause is longer than a millisecond. */
void __clr_sleep(uint nanoseconds) {
#pragma nounroll
    for (uint steps = min(nanoseconds, 1000000u) / 128; steps; steps--) pause(3);
}

void __clr_wait_while(global uint *word, uint bits, uint value) {
    while ((__scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM) & bits) == value) pause(1);
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_SYSTEM);
}
