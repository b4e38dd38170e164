/* What HIP's surface functions call. Executables do so by name, so no name or signature here ever changes.
 *
 * A surface object is an image whose bytes are moved as they are, `size` at a time. All kinds of surface have the
 * same three axes, so `type` is not needed here. */
#include "image/image.h"

enum { GIVES_ZERO, TRAPS, CLAMPS };

typedef struct {
    global void *row;
    uint index;
    bool is_inside;
} Place;

INLINE int clamped(int index, int count) {
    return __builtin_elementwise_max(__builtin_elementwise_min(index, count - 1), 0);
}

INLINE Place place(Image image, int size, int x, int y, int z, int boundary) {
    int4 count = descriptor(image)->levels[0].size;
    count.x = ((ulong)count.x << size_class(image)) >> __builtin_ctz(size);
    x >>= __builtin_ctz(size);
    if (boundary == CLAMPS) x = clamped(x, count.x), y = clamped(y, count.y), z = clamped(z, count.z);
    bool is_inside = ((uint)x < (uint)count.x) & ((uint)y < (uint)count.y) & ((uint)z < (uint)count.z);
    if (boundary == TRAPS && !is_inside) __builtin_trap();
    return (Place){row(image, 0, y, z), x, is_inside};
}

#define AT(T) ((global T *)at.row)[at.index]

SHARED uint4 __clr_surface_read(generic void *object, int size, int type, int x, int y, int z, int boundary) {
    Place at = place((Image)object, size, x, y, z, boundary);
    if (!at.is_inside) return 0;
    switch (size) {
    case 1: return AT(uchar);
    case 2: return AT(ushort);
    case 4: return AT(uint);
    case 8: return AT(uint2).xyxy;
    default: return AT(uint4);
    }
}

SHARED void __clr_surface_write(generic void *object, int size, int type, int x, int y, int z, int boundary, uint4 data) {
    Place at = place((Image)object, size, x, y, z, boundary);
    if (!at.is_inside) return;
    switch (size) {
    case 1: AT(uchar) = data.x; break;
    case 2: AT(ushort) = data.x; break;
    case 4: AT(uint) = data.x; break;
    case 8: AT(uint2) = data.xy; break;
    default: AT(uint4) = data;
    }
}
