/* Barriers for all groups of a cooperative launch, and for a team of such launches on several devices. */
#include "group/wave.h"
#include "handles.h"

/* One for each launch of a team, in an array in host memory. A launch writes only its own, since
 * not every bus has atomic updates. */
typedef struct __attribute__((aligned(64))) {
    uint rank, launches, first_item, items;
    /* The barriers that it has come to. */
    uint arrivals;
} Member;

/* A barrier is one word. Each round adds exactly this to it, so it never needs resetting. */
#define ROUND 0x80000000u

INLINE uint item_rank(void) {
    return (__clr_local_id_z() * __clr_local_size_y() + __clr_local_id_y()) * __clr_local_size_x() + __clr_local_id_x();
}

INLINE uint group_rank(void) {
    return (__clr_group_id_z() * __clr_group_count_y() + __clr_group_id_y()) * __clr_group_count_x() + __clr_group_id_x();
}

INLINE uint groups(void) { return __clr_group_count_x() * __clr_group_count_y() * __clr_group_count_z(); }

WAIT_FREE(uint, arrive, global uint *word, uint share) { return ATOMIC(fetch_add, word, share, __ATOMIC_ACQ_REL); }

WAIT_FREE(uint, announce, global uint *arrivals) {
    uint before = *arrivals;
    __scoped_atomic_store_n(arrivals, before + 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
    return before;
}

int __ockl_grid_is_valid(void) { return __clr_grid_barrier() != 0; }

__attribute__((always_inline)) void __ockl_grid_sync(void) {
    global uint *word = __clr_grid_barrier();
    REQUIRE(word, "waiting for a grid needs a cooperative launch");
    __clr_barrier();
    if (item_rank() == 0) __clr_wait_while(word, ROUND, arrive(word, group_rank() ? 1 : ROUND - (groups() - 1)) & ROUND);
    __clr_barrier();
}

INLINE global Member *member(void) { return __clr_team_member(); }

int __ockl_multi_grid_is_valid(void) { return member() != 0; }
uint __ockl_multi_grid_num_grids(void) { return member() ? member()->launches : 1; }
uint __ockl_multi_grid_grid_rank(void) { return member() ? member()->rank : 0; }
uint __ockl_multi_grid_size(void) { return member() ? member()->items : groups() * group_size(); }
uint __ockl_multi_grid_thread_rank(void) {
    return (member() ? member()->first_item : 0) + group_rank() * group_size() + item_rank();
}

__attribute__((always_inline)) void __ockl_multi_grid_sync(void) {
    __ockl_grid_sync();
    if (__ockl_multi_grid_num_grids() == 1) return;
    if (group_rank() == 0 && item_rank() == 0) {
        uint before = announce(&member()->arrivals);
        global Member *team = member() - member()->rank;
        for (uint other = 0; other < member()->launches; other++) __clr_wait_while(&team[other].arrivals, ~0u, before);
    }
    __ockl_grid_sync();
}
