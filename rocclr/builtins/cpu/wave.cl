/* What the CPU builds from its wave primitives. */
#include "../primitives.h"

ulong __clr_sync_match(ulong members, uint value) {
    uint same = 0;
#pragma nounroll
    for (uint lane = 0; lane < __clr_wave_size(); lane++) same |= (uint)(__clr_sync_shuffle(members, value, lane) == value) << lane;
    return same & __clr_sync_ballot(members, 1);
}
