/* Between the language's opaque types and their 64 bits. On a device, each such type is a generic pointer. */
#include "image/descriptor.h"

ulong __image_handle_bits(generic void *handle) { return (ulong)handle; }

generic void *__translate_sampler_initializer(int literal) {
    return (generic void *)((literal & (BLENDS_LEVELS - 1)) | DETAIL_MASK << MOST_DETAIL);
}
