/* enqueue_kernel, markers and the queries about blocks, under the names that clang gives them. The
 * compiler has replaced the address of each block's kernel by its number. */
#include "log.h"

/* The size of a group that is left open. */
#define USUAL_GROUP 128

/* The alignment of each local argument. */
#define LOCAL_ALIGN 128

/* The callers' pointers are to opaque types and to structs that only they know. */
typedef ulong __attribute__((may_alias)) Word;

typedef struct {
    ulong queue;
    uint block;
    const ndrange_t *range;
    const void *literal;
    uint wait_count, local_count;
    const Word *waits, *local_sizes;
    Word *event;
} Request;

/* Gives the work-items in a group, or zero if the range is invalid. */
WAIT_FREE(uint, choose_group, const global Log *log, uint block, const ndrange_t *range, uint *group) {
    uint dimensions = range->workDimension, limit = log->blocks[block].max_group_size, items = 1;
    if (dimensions - 1 > 2) return 0;
    for (uint d = 0; d < 3; d++) {
        ulong size = 1, most = log->max_group_dims[d];
        if (d < dimensions) {
            ulong all = range->globalWorkSize[d], room = min(limit, (uint)USUAL_GROUP) / items;
            size = range->localWorkSize[0] ? range->localWorkSize[d] : clamp(all, 1UL, min(room, most));
            if (size == 0 || size > most || all + range->globalWorkOffset[d] < all) return 0;
            if (all > size * log->max_group_counts[d]) return 0;
        }
        items *= group[d] = size;
    }
    return items <= limit ? items : 0;
}

/* Gives the size of the command, or an error. */
INLINE long measure(global Log *log, const Request *request, uint *group) {
    if (!request->queue) return CLK_INVALID_QUEUE;
    if (!request->waits != !request->wait_count) return CLK_INVALID_EVENT_WAIT_LIST;
    for (uint i = 0; i < request->wait_count; i++)
        if (!is_event(log, request->waits[i])) return CLK_INVALID_EVENT_WAIT_LIST;
    long size = sizeof(Command) + 8L * request->wait_count;
    if (request->block == MARKER) return request->wait_count ? size : CLK_INVALID_EVENT_WAIT_LIST;

    if (!choose_group(log, request->block, request->range, group)) return CLK_INVALID_NDRANGE;
    Block block = log->blocks[request->block];
    ulong used = 0;
    for (uint i = 0; i < request->local_count; i++) {
        if (!request->local_sizes[i]) return CLK_INVALID_ARG_SIZE;
        used = add_sat((used + LOCAL_ALIGN - 1) & -LOCAL_ALIGN, request->local_sizes[i]);
        if (used > block.local_size) return CLK_OUT_OF_RESOURCES;
    }
    return size + 8L * request->local_count + ((block.literal_size + 7) & ~7);
}

INLINE void record(global Log *log, ulong place, uint size, uint parent, const Request *request, const uint *group) {
    ulong event = request->event ? new_event(log) : NO_EVENT;
    global Command *command = (global Command *)(log->commands + place);
    *command = (Command){size,  parent, request->block, request->queue & PROFILING, request->wait_count,
                         request->local_count, event};
    global ulong *next = command->words;
    for (uint i = 0; i < request->wait_count; i++) *next++ = request->waits[i];
    if (request->block != MARKER) {
        const ndrange_t *range = request->range;
        command->dimensions = range->workDimension;
        for (uint d = 0; d < 3; d++) {
            command->group[d] = group[d];
            command->offset[d] = d < range->workDimension ? range->globalWorkOffset[d] : 0;
            command->range[d] = d < range->workDimension ? range->globalWorkSize[d] : 1;
        }
        for (uint i = 0; i < request->local_count; i++) *next++ = request->local_sizes[i];
        __builtin_memcpy(next, request->literal, log->blocks[request->block].literal_size);
    }
    /* It may be in the wait list too. */
    if (request->event) *request->event = event;
}

WAIT_FREE(int, append, global Log *log, uint parent, const Request *request) {
    uint group[3];
    long size = measure(log, request, group);
    if (size > 0) {
        ulong place = take(&log->command_bytes, size);
        if (place + size <= log->command_capacity) {
            record(log, place, size, parent, request, group);
            return CLK_SUCCESS;
        }
        if (place <= log->command_capacity) log->command_end = place;
        size = CLK_DEVICE_QUEUE_FULL;
    }
    ATOMIC(store_n, &log->refusal, size, __ATOMIC_RELAXED);
    return CLK_ENQUEUE_FAILURE;
}

INLINE int submit(Request request) { return append(current_log(), current_launch(), &request); }

BUILTIN queue_t get_default_queue(void) { return HANDLE(queue_t, current_log()->default_queue); }

BUILTIN int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *waits, clk_event_t *event) {
    return submit((Request){bits_of(queue), MARKER, .wait_count = wait_count, .waits = (const Word *)waits,
                            .event = (Word *)event});
}

#define NUMBER(block) ((uint)(ulong)block)

/* A child starts after its parent has ended, which satisfies any `flags`. */
int __enqueue_kernel_events_varargs(queue_t queue, int flags, const ndrange_t *range, uint wait_count,
                                    const Word *waits, Word *event, void *block, const void *literal,
                                    uint local_count, const Word *local_sizes) {
    return submit((Request){bits_of(queue), NUMBER(block), range, literal, wait_count, local_count, waits,
                            local_sizes, event});
}

int __enqueue_kernel_varargs(queue_t queue, int flags, const ndrange_t *range, void *block, const void *literal,
                             uint local_count, const Word *local_sizes) {
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, NULL, NULL, block, literal, local_count,
                                           local_sizes);
}

int __enqueue_kernel_basic_events(queue_t queue, int flags, const ndrange_t *range, uint wait_count,
                                  const Word *waits, Word *event, void *block, const void *literal) {
    return __enqueue_kernel_events_varargs(queue, flags, range, wait_count, waits, event, block, literal, 0, NULL);
}

int __enqueue_kernel_basic(queue_t queue, int flags, const ndrange_t *range, void *block, const void *literal) {
    return __enqueue_kernel_varargs(queue, flags, range, block, literal, 0, NULL);
}

uint __get_kernel_work_group_size_impl(void *block, const void *literal) {
    return current_log()->blocks[NUMBER(block)].max_group_size;
}

uint __get_kernel_preferred_work_group_size_multiple_impl(void *block, const void *literal) {
    return __clr_wave_size();
}

INLINE uint group_items(const ndrange_t *range, void *block) {
    uint group[3];
    return choose_group(current_log(), NUMBER(block), range, group);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(const ndrange_t *range, void *block, const void *literal) {
    return (group_items(range, block) + __clr_wave_size() - 1) / __clr_wave_size();
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(const ndrange_t *range, void *block, const void *literal) {
    return min(group_items(range, block), __clr_wave_size());
}
