/* Clocks and waiting. */
#include "../primitives.h"

ulong cycles(void) __asm__("llvm.nvvm.read.ptx.sreg.clock64");
ulong nanoseconds(void) __asm__("llvm.nvvm.read.ptx.sreg.globaltimer");
uint multiprocessor(void) __asm__("llvm.nvvm.read.ptx.sreg.smid");
void pause(uint) __asm__("llvm.nvvm.nanosleep");

ulong __clr_clock(void) { return cycles(); }
ulong __clr_wall_clock(void) { return nanoseconds() / 10; }
uint __clr_compute_unit(void) { return multiprocessor(); }
void __clr_sleep(uint time) { pause(time); }

void __clr_wait_while(global uint *word, uint bits, uint value) {
    while ((__scoped_atomic_load_n(word, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_SYSTEM) & bits) == value) {}
}
