/* The log in which kernels record what they ask of device queues and events. The driver reads it
 * when they have ended, and does it. opencl/src/device_queue/log.rs has the same layouts. */
#ifndef CLR_ENQUEUE_LOG_H
#define CLR_ENQUEUE_LOG_H

#include "handles.h"

/* The limits of a block on this device. */
typedef struct {
    uint max_group_size;
    /* What is left for its arguments. */
    uint local_size;
    uint literal_size;
} Block;

/* A kernel or a marker. */
typedef struct {
    /* The bytes of all of it. */
    uint size;
    /* Which of the launches that share the log has enqueued it. */
    uint parent;
    uint block;
    uint timed;
    uint wait_count, local_count;
    ulong event;
    uint dimensions, group[3];
    ulong offset[3], range[3];
    /* The wait list, the sizes of the local arguments, and the block's literal. */
    ulong words[];
} Command;

#define MARKER (~0U)

typedef enum { RETAIN, RELEASE, SET_STATUS, CAPTURE } Verb;

/* Something done to an event. */
typedef struct {
    ulong event, verb, operand;
} Notice;

/* What `capture_event_profiling_info` gives for an event that is complete. */
typedef struct {
    ulong event, durations[2];
} Timing;

typedef struct {
    /* The bytes asked for, which pass the capacity once a command has been refused. */
    ulong command_bytes;
    /* Where the commands end in that case. */
    ulong command_end;
    ulong notice_count;
    /* Events are numbered from 1. */
    ulong newest_event;
    /* The detailed code of some enqueue that has failed. */
    long refusal;

    /* Kernels only read the rest. */
    ulong default_queue;
    ulong command_capacity, notice_capacity, timing_count;
    global uchar *commands;
    global Notice *notices;
    /* In the order of their events. */
    const global Timing *timings;
    const global Block *blocks;
    uint max_group_dims[3], max_group_counts[3];
} Log;

/* The bit of a queue that says that its commands are timed. */
#define PROFILING 1

#define NO_EVENT (~0UL)

/* The primitive that gives the log. That is aligned, and the low bits number the launch. */
CLR_CONST ulong __clr_enqueue_log(void);
#define LAUNCH_BITS 0xffUL
INLINE global Log *current_log(void) { return (global Log *)(__clr_enqueue_log() & ~LAUNCH_BITS); }
INLINE uint current_launch(void) { return __clr_enqueue_log() & LAUNCH_BITS; }

INLINE ulong take(global ulong *counter, ulong amount) { return ATOMIC(fetch_add, counter, amount, __ATOMIC_RELAXED); }

INLINE ulong new_event(global Log *log) { return take(&log->newest_event, 1) + 1; }
INLINE bool is_event(global Log *log, ulong bits) { return bits - 1 < ATOMIC(load_n, &log->newest_event, __ATOMIC_RELAXED); }

#endif
