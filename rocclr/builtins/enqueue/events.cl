/* Events on the device. An event is only a number here, and the driver keeps its state. */
#include "log.h"

WAIT_FREE(void, post, global Log *log, ulong event, Verb verb, ulong operand) {
    if (!is_event(log, event)) return;
    /* The driver sees from the count if any were lost. */
    ulong index = take(&log->notice_count, 1);
    if (index < log->notice_capacity) log->notices[index] = (Notice){event, verb, operand};
}

INLINE void notify(clk_event_t event, Verb verb, ulong operand) { post(current_log(), bits_of(event), verb, operand); }

BUILTIN bool is_valid_event(clk_event_t event) { return is_event(current_log(), bits_of(event)); }
BUILTIN clk_event_t create_user_event(void) { return HANDLE(clk_event_t, new_event(current_log())); }
BUILTIN void retain_event(clk_event_t event) { notify(event, RETAIN, 0); }
BUILTIN void release_event(clk_event_t event) { notify(event, RELEASE, 0); }
BUILTIN void set_user_event_status(clk_event_t event, int status) { notify(event, SET_STATUS, status); }

WAIT_FREE(bool, copy_timing, const global Log *log, ulong event, global ulong *to) {
    ulong low = 0, high = log->timing_count;
    while (low < high) {
        ulong middle = (low + high) / 2;
        if (log->timings[middle].event < event) low = middle + 1;
        else high = middle;
    }
    if (low == log->timing_count || log->timings[low].event != event) return false;
    to[0] = log->timings[low].durations[0];
    to[1] = log->timings[low].durations[1];
    return true;
}

BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value) {
    if (name == CLK_PROFILING_COMMAND_EXEC_TIME && value && !copy_timing(current_log(), bits_of(event), value))
        notify(event, CAPTURE, (ulong)value);
}
