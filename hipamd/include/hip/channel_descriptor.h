/* Descriptions of the elements of arrays and textures. */
#pragma once

#include <hip/api/handles.h>
#include <hip/driver_types.h>

__CLR_BEGIN_API

hipChannelFormatDesc hipCreateChannelDesc(int x_bits, int y_bits, int z_bits, int w_bits, hipChannelFormatKind kind);

__CLR_END_API

#ifdef __cplusplus
extern "C++" {

#include <hip/hip_vector_types.h>

/* A type that no array can hold has no channels. */
template <typename T> struct __clr_channels {
    enum { count = 0, bits = 0, kind = hipChannelFormatKindNone };
};

#define __CLR_CHANNEL(T, Kind)                                                       \
    template <> struct __clr_channels<T> {                                           \
        enum { count = 1, bits = 8 * sizeof(T), kind = hipChannelFormatKind##Kind }; \
    };
__CLR_CHANNEL(char, Signed)
__CLR_CHANNEL(signed char, Signed)
__CLR_CHANNEL(short, Signed)
__CLR_CHANNEL(int, Signed)
__CLR_CHANNEL(unsigned char, Unsigned)
__CLR_CHANNEL(unsigned short, Unsigned)
__CLR_CHANNEL(unsigned, Unsigned)
__CLR_CHANNEL(float, Float)
#undef __CLR_CHANNEL

template <typename T, unsigned N> struct __clr_channels<HIP_vector_type<T, N>> : __clr_channels<T> {
    enum { count = N };
};
template <typename T> struct __clr_channels<HIP_vector_type<T, 3>> : __clr_channels<void> {};

template <typename T> inline hipChannelFormatDesc hipCreateChannelDesc() {
    const int count = __clr_channels<T>::count, bits = __clr_channels<T>::bits;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
            hipChannelFormatKind(__clr_channels<T>::kind)};
}

inline hipChannelFormatDesc hipCreateChannelDescHalf() { return {16, 0, 0, 0, hipChannelFormatKindFloat}; }
inline hipChannelFormatDesc hipCreateChannelDescHalf1() { return hipCreateChannelDescHalf(); }
inline hipChannelFormatDesc hipCreateChannelDescHalf2() { return {16, 16, 0, 0, hipChannelFormatKindFloat}; }
inline hipChannelFormatDesc hipCreateChannelDescHalf4() { return {16, 16, 16, 16, hipChannelFormatKindFloat}; }

}
#else
#include <hip/hip_vector_types.h>
#endif
