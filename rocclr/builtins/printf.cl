/* Device printf, in the form that clang gives it for HIP and the compiler gives it for OpenCL.
 *
 * One call becomes a message: `begin` numbers it, and each `append` adds a record, first the format
 * and then the arguments. Records of different messages interleave; the host sorts them out. */
#include "overloads.h"

typedef struct {
    /* Bytes of records reserved so far, which passes `capacity` once a record has been dropped. */
    ulong used;
    ulong capacity;
    ulong next_message;
    ulong reserved;
    uchar records[];
} Buffer;

typedef struct {
    ulong message;
    uint payload_bytes;
    /* Stored last: a record is complete when its tag is not zero. */
    uint tag;
    /* Padded to a multiple of eight bytes. */
    ulong payload[];
} Record;

enum { TAG_ARGUMENTS = 1, TAG_STRING = 2, TAG_LAST = 0x100 };

#define WORKER static __attribute__((noinline))

INLINE ulong take(global ulong *counter, ulong amount) {
    return __scoped_atomic_fetch_add(counter, amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

/* The offset of a new record among the buffer's records, or -1 when it does not fit. */
INLINE long reserve(global Buffer *buffer, ulong payload_bytes) {
    ulong bytes = sizeof(Record) + ((payload_bytes + 7) & ~7UL);
    ulong offset = take(&buffer->used, bytes);
    return offset + bytes <= buffer->capacity ? offset : -1;
}

INLINE void publish(global Record *record, ulong message, uint payload_bytes, uint tag, uint last) {
    record->message = message;
    record->payload_bytes = payload_bytes;
    __scoped_atomic_store_n(&record->tag, last ? tag | TAG_LAST : tag, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
}

WORKER ulong begin(global Buffer *buffer) { return take(&buffer->next_message, 1); }

WORKER ulong append_arguments(global Buffer *buffer, ulong message, uint count, ulong a0, ulong a1, ulong a2,
                              ulong a3, ulong a4, ulong a5, ulong a6, uint last) {
    long offset = reserve(buffer, count * sizeof(ulong));
    if (offset < 0) return last ? -1 : message;
    global Record *record = (global Record *)(buffer->records + offset);
    if (count > 0) record->payload[0] = a0;
    if (count > 1) record->payload[1] = a1;
    if (count > 2) record->payload[2] = a2;
    if (count > 3) record->payload[3] = a3;
    if (count > 4) record->payload[4] = a4;
    if (count > 5) record->payload[5] = a5;
    if (count > 6) record->payload[6] = a6;
    publish(record, message, count * sizeof(ulong), TAG_ARGUMENTS, last);
    return last ? 0 : message;
}

WORKER ulong append_string(global Buffer *buffer, ulong message, const generic char *text, ulong length,
                           uint last) {
    if (!text) length = 0;
    long offset = reserve(buffer, length);
    if (offset < 0) return last ? -1 : message;
    global Record *record = (global Record *)(buffer->records + offset);
    for (ulong i = 0; i < length; i += 8) {
        ulong word = 0;
#pragma nounroll
        for (uint j = 0; j < 8 && i + j < length; j++) word |= (ulong)(uchar)text[i + j] << 8 * j;
        record->payload[i / 8] = word;
    }
    publish(record, message, length, TAG_STRING, last);
    return last ? 0 : message;
}

/* Only inlined code may call a primitive on the CPU's vector path, so these fetch the buffer. */

ulong __ockl_printf_begin(ulong version) { return begin(__clr_printf_buffer()); }

ulong __ockl_printf_append_args(ulong message, uint count, ulong a0, ulong a1, ulong a2, ulong a3, ulong a4,
                                ulong a5, ulong a6, uint last) {
    return append_arguments(__clr_printf_buffer(), message, count, a0, a1, a2, a3, a4, a5, a6, last);
}

/* `length` counts the terminating NUL. */
ulong __ockl_printf_append_string_n(ulong message, const generic char *text, ulong length, uint last) {
    return append_string(__clr_printf_buffer(), message, text, length, last);
}
