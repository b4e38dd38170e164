/* Each sub-group waits for the one after it, which a device that ran them in order never would. */
#include "check.h"

#define LOAD(p) atomic_load_explicit(p, memory_order_acquire, memory_scope_work_group)

#define RELAY(name, wait)                                                   \
    KERNEL(name) {                                                          \
        BEGIN;                                                              \
        local atomic_int turn;                                              \
        local int order[32];                                                \
        int mine = get_num_sub_groups() - 1 - get_sub_group_id(), seen = 0; \
        bool leads = get_sub_group_local_id() == 0;                         \
        if (get_local_id(0) == 0) atomic_init(&turn, 0);                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                       \
        wait;                                                               \
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);                             \
        if (leads) {                                                        \
            order[mine] = mine ? order[mine - 1] + 1 : 0;                   \
            atomic_store(&turn, mine + 1);                                  \
        }                                                                   \
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);                             \
        CHECK(order[mine] == mine);                                         \
        END;                                                                \
    }

RELAY(all_spin, while (LOAD(&turn) != mine))
RELAY(one_spins, if (leads) while (LOAD(&turn) != mine))
RELAY(voting, while (!sub_group_all(LOAD(&turn) == mine)))
RELAY(broadcasting, do if (leads) seen = LOAD(&turn); while (sub_group_broadcast(seen, 0) != mine))
RELAY(electing, do if (sub_group_elect()) seen = LOAD(&turn); while (sub_group_reduce_max(seen) != mine))
RELAY(exchanging, if (leads) do seen = mine; while (!atomic_compare_exchange_weak(&turn, &seen, -1)))
