/* What the sub-group and work-group functions share. A sub-group is one of the device's waves, and
 * the last of a work-group may be short. */
#ifndef CLR_WAVE_H
#define CLR_WAVE_H

#include "../overloads.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/* A function of several work-items. Only once it is inlined can a back end tell which lanes call it. */
#define COLLECTIVE BUILTIN __attribute__((always_inline))

/* The members of a call that the whole sub-group makes. Lanes that do not exist are not waited for. */
#define EVERYONE (~0UL)

/* Calls M(T, Wide, least, greatest, ...) for each type. Arithmetic on T is done in Wide. */
#define EACH_NARROW_INTEGER(M, ...)                \
    M(char, int, CHAR_MIN, CHAR_MAX, __VA_ARGS__)  \
    M(uchar, uint, 0, UCHAR_MAX, __VA_ARGS__)      \
    M(short, int, SHRT_MIN, SHRT_MAX, __VA_ARGS__) \
    M(ushort, uint, 0, USHRT_MAX, __VA_ARGS__)
#define EACH_WIDE_INTEGER(M, ...)                  \
    M(int, int, INT_MIN, INT_MAX, __VA_ARGS__)     \
    M(uint, uint, 0, UINT_MAX, __VA_ARGS__)        \
    M(long, long, LONG_MIN, LONG_MAX, __VA_ARGS__) \
    M(ulong, ulong, 0, ULONG_MAX, __VA_ARGS__)
#define EACH_REAL(M, ...)                             \
    M(half, float, -INFINITY, INFINITY, __VA_ARGS__)  \
    M(float, float, -INFINITY, INFINITY, __VA_ARGS__) \
    M(double, double, -INFINITY, INFINITY, __VA_ARGS__)
#define EACH_INTEGER(...) EACH_NARROW_INTEGER(__VA_ARGS__) EACH_WIDE_INTEGER(__VA_ARGS__)
#define EACH_SCALAR(...) EACH_INTEGER(__VA_ARGS__) EACH_REAL(__VA_ARGS__)

INLINE uint group_size(void) { return __clr_local_size_x() * __clr_local_size_y() * __clr_local_size_z(); }

INLINE uint size_of_wave(uint wave) {
    uint full = __clr_wave_size();
    return group_size() % full == 0 ? full : min(full, group_size() - wave * full);
}

INLINE uint read_lane(ulong members, uint value, uint lane) { return __clr_shuffle(members, value, lane); }
INLINE ulong read_lane(ulong members, ulong value, uint lane) {
    return (ulong)__clr_shuffle(members, value >> 32, lane) << 32 | __clr_shuffle(members, value, lane);
}

#define READ_LANE_AS(T, Bits, Word)                                            \
    INLINE T read_lane(ulong members, T value, uint lane) {                    \
        return as_##T((Bits)read_lane(members, (Word)as_##Bits(value), lane)); \
    }
READ_LANE_AS(char, uchar, uint)
READ_LANE_AS(uchar, uchar, uint)
READ_LANE_AS(short, ushort, uint)
READ_LANE_AS(ushort, ushort, uint)
READ_LANE_AS(half, ushort, uint)
READ_LANE_AS(int, uint, uint)
READ_LANE_AS(float, uint, uint)
READ_LANE_AS(long, ulong, ulong)
READ_LANE_AS(double, ulong, ulong)

#endif
