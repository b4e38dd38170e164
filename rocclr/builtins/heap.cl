/* The device's heap: a bit for each granule, searched from where the last block was found.
 *
 * No work-item waits for another. Each draws its own place to start from, so that those which
 * allocate at the same time rarely meet. */
#include "handles.h"

#define GRANULE 16

/* The host sets `granules`, a multiple of 128, and clears the rest. The granules follow the bits. */
typedef struct {
    ulong granules, used, rover, reserved;
    ulong taken[];
} Heap;

/* The granule before each block. */
typedef struct {
    ulong heap, granules;
} Label;

INLINE global Label *granules_of(global Heap *heap) { return (global Label *)(heap->taken + heap->granules / 64); }

/* The bits of granules `first` to `end` in a word that has some. */
INLINE ulong bits_in(ulong word, ulong first, ulong end) {
    return (word == first / 64 ? ~0UL << first % 64 : ~0UL) & (word == end / 64 ? ~(~0UL << end % 64) : ~0UL);
}

#define EACH_WORD(first, end) _Pragma("nounroll") for (ulong word = (first) / 64; word * 64 < (end); word++)

INLINE void give_back(global Heap *heap, ulong first, ulong end) {
    EACH_WORD(first, end) ATOMIC(fetch_and, &heap->taken[word], ~bits_in(word, first, end), __ATOMIC_RELEASE);
}

/* The first granule after those in the way that may be free. */
INLINE ulong beyond(ulong word, ulong taken, ulong wanted) {
    return word * 64 + ctz(~taken & ~(~0UL >> clz(taken & wanted)));
}

/* Takes granules `first` to `end` and gives `first`, or else gives a later place to try. */
INLINE ulong take(global Heap *heap, ulong first, ulong end) {
    EACH_WORD(first, end) {
        ulong taken = ATOMIC(load_n, &heap->taken[word], __ATOMIC_RELAXED), wanted = bits_in(word, first, end);
        if (taken & wanted) return beyond(word, taken, wanted);
    }
    EACH_WORD(first, end) {
        ulong taken = ATOMIC(load_n, &heap->taken[word], __ATOMIC_RELAXED), wanted = bits_in(word, first, end);
        do {
            if (taken & wanted) {
                give_back(heap, first, word * 64);
                return beyond(word, taken, wanted);
            }
        } while (!ATOMIC(compare_exchange_n, &heap->taken[word], &taken, taken | wanted, false, __ATOMIC_ACQUIRE,
                         __ATOMIC_RELAXED));
    }
    return first;
}

WAIT_FREE(ulong, allocate, global Heap *heap, ulong size) {
    ulong total = heap->granules, count = size / GRANULE + (size % GRANULE != 0) + 1;
    if (ATOMIC(load_n, &heap->used, __ATOMIC_RELAXED) + count > total) return 0;
    ulong first = ATOMIC(fetch_add, &heap->rover, count, __ATOMIC_RELAXED) % total;
    for (ulong passed = 0; passed < total;) {
        ulong next = first + count > total ? total : take(heap, first, first + count);
        if (next == first) {
            if (passed) ATOMIC(store_n, &heap->rover, first + count, __ATOMIC_RELAXED);
            ATOMIC(fetch_add, &heap->used, count, __ATOMIC_RELAXED);
            global Label *label = granules_of(heap) + first;
            label->heap = (ulong)heap;
            label->granules = count;
            return (ulong)(label + 1);
        }
        passed += next - first;
        first = next < total ? next : 0;
    }
    return 0;
}

WAIT_FREE(bool, release, global Label *label) {
    global Heap *heap = (global Heap *)label->heap;
    if (!heap) return false;
    label->heap = 0;
    ulong count = label->granules, first = label - granules_of(heap);
    give_back(heap, first, first + count);
    ATOMIC(fetch_sub, &heap->used, count, __ATOMIC_RELAXED);
    /* The newest block's place is used again at once, while it is in the cache. */
    ulong rover = first + count;
    ATOMIC(compare_exchange_n, &heap->rover, &rover, first, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return true;
}

/* Zero if there is no room. */
ulong __clr_allocate(ulong size) { return allocate(__clr_heap(), size); }

/* A block names its heap, so a kernel that only frees needs none. */
void __clr_free(ulong address) {
    REQUIRE(!address || release((global Label *)address - 1), "a block is freed only once");
}
