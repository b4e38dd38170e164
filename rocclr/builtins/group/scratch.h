/* How the waves of a work-group exchange values.
 *
 * Every work-group function has two barriers. One half of the scratch memory is written before the
 * first and read between them; the other is written between them and read after the second. So
 * neither is written by the next call while a slower wave still reads it. */
#ifndef CLR_SCRATCH_H
#define CLR_SCRATCH_H

#include "wave.h"

#define MOST_WAVES 32

INLINE local void *scratch_between(void) { return __clr_group_scratch(); }
INLINE local void *scratch_after(void) { return (local ulong *)__clr_group_scratch() + MOST_WAVES; }

/* Coming from one lane, the id is known to be the same in all. */
INLINE uint this_wave(void) { return read_lane(EVERYONE, get_sub_group_id(), 0); }

#endif
