/* Pipes, under the names that clang gives their functions. Each takes the size and alignment of
 * the kernel's packet type last.
 *
 * A pipe is a ring of packets with a writing and a reading end. Nobody ever waits for another
 * work-item, so that lanes in lock step can use it: an end hands its packets on whenever all of its
 * reservations have been committed, which at the latest is so when a kernel ends. */
#include "handles.h"

typedef struct __attribute__((aligned(128))) {
    /* The packets that may still be reserved, less the end's `head_start`. */
    long credit;
    /* Counts of packets since the pipe was made. */
    ulong reserved, committed, handed_on;
} End;

/* The driver sets the first two fields and clears the rest. */
typedef struct {
    uint packet_size, capacity;
    End ends[2];
    uchar packets[];
} Pipe;
_Static_assert(sizeof(Pipe) == 384, "the driver leaves this much room");

typedef enum { end_read, end_write } Side;

/* A reservation is its first place in the ring, in the upper half, and its length. */
#define NO_RESERVATION (~0UL)

/* Takes `count` from `*credit`, unless it would fall below `floor`. */
INLINE bool spend(global long *credit, long floor, long count) {
    if (ATOMIC(load_n, credit, __ATOMIC_RELAXED) - count < floor) return false;
    /* Thousands of work-items that compare and swap would take quadratic time. */
    if (ATOMIC(fetch_sub, credit, count, __ATOMIC_ACQUIRE) - count >= floor) return true;
    ATOMIC(fetch_add, credit, count, __ATOMIC_RELAXED);
    /* What was in the way may have been a larger request that failed too. */
    long seen = ATOMIC(load_n, credit, __ATOMIC_RELAXED);
    while (seen - count >= floor)
        if (ATOMIC(compare_exchange_n, credit, &seen, seen - count, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
            return true;
    return false;
}

WAIT_FREE(ulong, reserve, global Pipe *ring, Side side, uint count, uint size) {
    global End *end = &ring->ends[side];
    long head_start = side == end_write ? ring->capacity : 0;
    if (size > ring->packet_size || !spend(&end->credit, -head_start, count)) return NO_RESERVATION;
    /* The packets may be ones that another work-item had the credit for. */
    ulong first = ATOMIC(fetch_add, &end->reserved, count, __ATOMIC_ACQ_REL);
    return first % ring->capacity << 32 | count;
}

WAIT_FREE(void, commit, global Pipe *ring, Side side, ulong reservation) {
    if (reservation == NO_RESERVATION) return;
    global End *end = &ring->ends[side];
    ulong count = (uint)reservation;
    ulong done = ATOMIC(fetch_add, &end->committed, count, __ATOMIC_ACQ_REL) + count;
    if (done != ATOMIC(load_n, &end->reserved, __ATOMIC_RELAXED)) return;
    ulong before = ATOMIC(fetch_max, &end->handed_on, done, __ATOMIC_RELAXED);
    if (done > before) ATOMIC(fetch_add, &ring->ends[!side].credit, done - before, __ATOMIC_RELEASE);
}

INLINE int move(global Pipe *ring, Side side, ulong reservation, uint index, generic void *packet, uint size,
                uint align) {
    if (reservation == NO_RESERVATION || index >= (uint)reservation) return -1;
    ulong place = (reservation >> 32) + index;
    global uchar *slot = ring->packets + (place < ring->capacity ? place : place - ring->capacity) * size;
#define MOVE(T)                                                                     \
    {                                                                               \
        typedef T __attribute__((may_alias)) Unit;                                  \
        for (uint i = 0; i < size / sizeof(T); i++)                                 \
            if (side == end_write) ((global Unit *)slot)[i] = ((Unit *)packet)[i];  \
            else ((Unit *)packet)[i] = ((global Unit *)slot)[i];                    \
    }
    if (align >= 8) MOVE(ulong)
    else if (align == 4) MOVE(uint)
    else if (align == 2) MOVE(ushort)
    else MOVE(uchar)
    return 0;
}

#define RING ((global Pipe *)handle)

#define FUNCTIONS(verb)                                                                                       \
    int __##verb##_pipe_2(void *handle, void *packet, uint size, uint align) {                                \
        ulong reservation = reserve(RING, end_##verb, 1, size);                                               \
        int status = move(RING, end_##verb, reservation, 0, packet, size, align);                             \
        commit(RING, end_##verb, reservation);                                                                \
        return status;                                                                                        \
    }                                                                                                         \
    int __##verb##_pipe_4(void *handle, reserve_id_t id, uint index, void *packet, uint size, uint align) {   \
        return move(RING, end_##verb, bits_of(id), index, packet, size, align);                               \
    }                                                                                                         \
    reserve_id_t __reserve_##verb##_pipe(void *handle, uint count, uint size, uint align) {                   \
        return HANDLE(reserve_id_t, reserve(RING, end_##verb, count, size));                                  \
    }                                                                                                         \
    void __commit_##verb##_pipe(void *handle, reserve_id_t id, uint size, uint align) {                       \
        commit(RING, end_##verb, bits_of(id));                                                                \
    }                                                                                                         \
    COLLECTIVE(verb, work_group, get_local_linear_id() == 0)                                                  \
    COLLECTIVE(verb, sub_group, get_sub_group_local_id() == 0)

#define COLLECTIVE(verb, group, is_first)                                                                     \
    reserve_id_t __##group##_reserve_##verb##_pipe(void *handle, uint count, uint size, uint align) {         \
        ulong reservation = is_first ? reserve(RING, end_##verb, count, size) : 0;                            \
        return HANDLE(reserve_id_t, group##_broadcast(reservation, 0));                                       \
    }                                                                                                         \
    void __##group##_commit_##verb##_pipe(void *handle, reserve_id_t id, uint size, uint align) {             \
        group##_barrier(CLK_GLOBAL_MEM_FENCE);                                                                \
        if (is_first) commit(RING, end_##verb, bits_of(id));                                                  \
    }

FUNCTIONS(read)
FUNCTIONS(write)

BUILTIN bool is_valid_reserve_id(reserve_id_t id) { return bits_of(id) != NO_RESERVATION; }

#define QUERIES(access)                                                                \
    uint __get_pipe_num_packets_##access(void *handle, uint size, uint align) {        \
        return max(ATOMIC(load_n, &RING->ends[end_read].credit, __ATOMIC_RELAXED), 0L); \
    }                                                                                  \
    uint __get_pipe_max_packets_##access(void *handle, uint size, uint align) { return RING->capacity; }

QUERIES(ro)
QUERIES(wo)
