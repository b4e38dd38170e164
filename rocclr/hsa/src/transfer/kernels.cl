/* Copies and fills of boxes of bytes. A work-item takes 16 bytes of a row at a time, at any
 * alignment, which AMD's GPUs allow in global memory. Rows and slices fit the grid. */
typedef uint4 __attribute__((aligned(1))) Piece;

#define ROW(start, row_pitch, slice_pitch) (start + get_global_id(1) * row_pitch + get_global_id(2) * slice_pitch)

kernel void copy(global uchar *to, ulong to_row, ulong to_slice, ulong width, ulong rows,
                 global const uchar *from, ulong from_row, ulong from_slice) {
    if (get_global_id(1) >= rows) return;
    to = ROW(to, to_row, to_slice);
    from = ROW(from, from_row, from_slice);
    ulong at = get_global_id(0) * 16;
    for (; at + 16 <= width; at += get_global_size(0) * 16) *(global Piece *)(to + at) = *(global const Piece *)(from + at);
#pragma nounroll
    for (; at < width; at++) to[at] = from[at];
}

/* Stores the same 16 bytes at every multiple of `step`. */
kernel void fill(global uchar *to, ulong to_row, ulong to_slice, ulong width, ulong rows,
                 ulong step, ulong low, ulong high) {
    if (get_global_id(1) >= rows) return;
    to = ROW(to, to_row, to_slice);
    ulong at = get_global_id(0) * step;
    for (; at + 16 <= width; at += get_global_size(0) * step) *(global Piece *)(to + at) = as_uint4((ulong2)(low, high));
#pragma nounroll
    for (; at < width; at++, low = low >> 8 | high << 56, high >>= 8) to[at] = low;
}
