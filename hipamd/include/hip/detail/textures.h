/* Kernels' reads of textures, and their reads and writes of surfaces. */
#pragma once

#include <hip/hip_vector_types.h>
#include <hip/surface_types.h>
#include <hip/texture_types.h>

/* The bits of four floats or integers, or a point. */
typedef unsigned __clr_words __attribute__((ext_vector_type(4)));
typedef float __clr_point __attribute__((ext_vector_type(4)));

/* Executables call these by name, so none may change. `type` is one of hipTextureType*, and `integer` tells which
 * kind of channels the caller wants. A layer is the point's fourth coordinate. */
extern "C" {
__device__ __clr_words __clr_texture_fetch(hipTextureObject_t, int integer, int x);
__device__ __clr_words __clr_texture_sample(hipTextureObject_t, int integer, int type, __clr_point at);
__device__ __clr_words __clr_texture_sample_level(hipTextureObject_t, int integer, int type, __clr_point at, float level);
__device__ __clr_words __clr_texture_sample_gradient(hipTextureObject_t, int integer, int type, __clr_point at,
                                                     __clr_point dx, __clr_point dy);
__device__ __clr_words __clr_texture_gather(hipTextureObject_t, int integer, float x, float y, int channel);

/* These move `size` bytes, and `x` counts bytes too. `z` is the slice, layer or face. */
__device__ __clr_words __clr_surface_read(hipSurfaceObject_t, int size, int type, int x, int y, int z, int boundary);
__device__ void __clr_surface_write(hipSurfaceObject_t, int size, int type, int x, int y, int z, int boundary,
                                    __clr_words data);
}

/* What a read can give. `Real` is its type in hipReadModeNormalizedFloat. */
template <typename T> struct __clr_texel {
    typedef T Channel;
    typedef float Real;
};

template <typename T, unsigned N> struct __clr_texel<HIP_vector_type<T, N>> {
    typedef T Channel;
    typedef HIP_vector_type<float, N> Real;
};

template <typename T, hipTextureReadMode> struct __clr_texture_result { typedef T Type; };
template <typename T> struct __clr_texture_result<T, hipReadModeNormalizedFloat> {
    typedef typename __clr_texel<T>::Real Type;
};

#define __CLR_IS_INTEGER(T) __is_integral(typename __clr_texel<T>::Channel)

template <typename T> __CLR_DEVICE T __clr_from_channels(__clr_words words) {
    typedef typename __clr_texel<T>::Channel Channel;
    static_assert(__is_arithmetic(Channel) && sizeof(Channel) <= 4 && (__is_integral(Channel) || sizeof(Channel) == 4),
                  "a texture gives floats, or integers of up to 32 bits");
    T texel;
    for (unsigned i = 0; i < sizeof(T) / (sizeof(Channel)); i++) {
        unsigned word = words[i];
        __builtin_memcpy(reinterpret_cast<Channel*>(&texel) + i, &word, sizeof(Channel));
    }
    return texel;
}

__CLR_DEVICE __clr_point __clr_point_of(float x, float y = 0, float z = 0, float w = 0) { return __clr_point{x, y, z, w}; }
__CLR_DEVICE __clr_point __clr_point_of(float2 v) { return __clr_point_of(v.x, v.y); }
__CLR_DEVICE __clr_point __clr_point_of(float4 v) { return __clr_point_of(v.x, v.y, v.z); }

#define __CLR_LIST(...) __VA_ARGS__
#define __CLR_RESULT typename __clr_texture_result<T, Mode>::Type

/* A function's two forms for objects. */
#define __CLR_READ_OBJECT(name, parameters, builtin, ...)                                                     \
    template <typename T> __CLR_DEVICE T name(hipTextureObject_t object, __CLR_LIST parameters) {             \
        return __clr_from_channels<T>(builtin(object, __CLR_IS_INTEGER(T), __VA_ARGS__));                     \
    }                                                                                                         \
    template <typename T> __CLR_DEVICE void name(T* to, hipTextureObject_t object, __CLR_LIST parameters) {   \
        *to = __clr_from_channels<T>(builtin(object, __CLR_IS_INTEGER(T), __VA_ARGS__));                      \
    }

/* The same, and its form for references. */
#define __CLR_READ(name, type, parameters, builtin, ...)                                                      \
    __CLR_READ_OBJECT(name, parameters, builtin, __VA_ARGS__)                                                 \
    template <typename T, hipTextureReadMode Mode>                                                            \
    __CLR_DEVICE __CLR_RESULT name(const texture<T, type, Mode>& reference, __CLR_LIST parameters) {          \
        typedef __CLR_RESULT R;                                                                               \
        return __clr_from_channels<R>(builtin(reference.textureObject, __CLR_IS_INTEGER(R), __VA_ARGS__));    \
    }

#define __CLR_SAMPLE(kind, Gradient, point, ...)                                                              \
    __CLR_READ(tex##kind, hipTextureType##kind, (__VA_ARGS__), __clr_texture_sample, hipTextureType##kind,    \
               __clr_point_of point)                                                                          \
    __CLR_READ(tex##kind##Lod, hipTextureType##kind, (__VA_ARGS__, float level), __clr_texture_sample_level,  \
               hipTextureType##kind, __clr_point_of point, level)                                             \
    __CLR_READ(tex##kind##Grad, hipTextureType##kind, (__VA_ARGS__, Gradient dx, Gradient dy),                \
               __clr_texture_sample_gradient, hipTextureType##kind, __clr_point_of point, __clr_point_of(dx), \
               __clr_point_of(dy))

__CLR_READ(tex1Dfetch, hipTextureType1D, (int x), __clr_texture_fetch, x)
__CLR_SAMPLE(1D, float, (x), float x)
__CLR_SAMPLE(2D, float2, (x, y), float x, float y)
__CLR_SAMPLE(3D, float4, (x, y, z), float x, float y, float z)
__CLR_SAMPLE(Cubemap, float4, (x, y, z), float x, float y, float z)
__CLR_SAMPLE(1DLayered, float, (x, 0, 0, float(layer)), float x, int layer)
__CLR_SAMPLE(2DLayered, float2, (x, y, 0, float(layer)), float x, float y, int layer)
__CLR_SAMPLE(CubemapLayered, float4, (x, y, z, float(layer)), float x, float y, float z, int layer)

/* One channel of the four texels that a linear filter would blend. */
__CLR_READ_OBJECT(tex2Dgather, (float x, float y, int channel = 0), __clr_texture_gather, x, y, channel)

template <typename T, hipTextureReadMode Mode, typename R = HIP_vector_type<typename __clr_texel<__CLR_RESULT>::Channel, 4>>
__CLR_DEVICE R tex2Dgather(const texture<T, hipTextureType2D, Mode>& reference, float x, float y, int channel = 0) {
    return tex2Dgather<R>(reference.textureObject, x, y, channel);
}

template <typename T> __CLR_DEVICE T __clr_surface_load(hipSurfaceObject_t object, int type, int x, int y, int z, int boundary) {
    static_assert(16 % sizeof(T) == 0, "a surface gives 1, 2, 4, 8 or 16 bytes at a time");
    __clr_words data = __clr_surface_read(object, sizeof(T), type, x, y, z, boundary);
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &data, sizeof(T));
    return value;
}

template <typename T>
__CLR_DEVICE void __clr_surface_store(T value, hipSurfaceObject_t object, int type, int x, int y, int z, int boundary) {
    static_assert(16 % sizeof(T) == 0, "a surface takes 1, 2, 4, 8 or 16 bytes at a time");
    __clr_words data = 0;
    __builtin_memcpy(&data, &value, sizeof(T));
    __clr_surface_write(object, sizeof(T), type, x, y, z, boundary, data);
}

#define __CLR_SURFACE(kind, Boundary, at, ...)                                                                       \
    template <typename T>                                                                                            \
    __CLR_DEVICE T surf##kind##read(hipSurfaceObject_t from, __VA_ARGS__, Boundary mode = hipBoundaryModeZero) {     \
        return __clr_surface_load<T>(from, hipTextureType##kind, __CLR_LIST at, mode);                               \
    }                                                                                                                \
    template <typename T>                                                                                            \
    __CLR_DEVICE void surf##kind##read(T* to, hipSurfaceObject_t from, __VA_ARGS__,                                  \
                                       Boundary mode = hipBoundaryModeZero) {                                        \
        *to = __clr_surface_load<T>(from, hipTextureType##kind, __CLR_LIST at, mode);                                \
    }                                                                                                                \
    template <typename T>                                                                                            \
    __CLR_DEVICE void surf##kind##write(T value, hipSurfaceObject_t to, __VA_ARGS__,                                 \
                                        Boundary mode = hipBoundaryModeZero) {                                       \
        __clr_surface_store(value, to, hipTextureType##kind, __CLR_LIST at, mode);                                   \
    }

__CLR_SURFACE(1D, int, (x, 0, 0), int x)
__CLR_SURFACE(2D, int, (x, y, 0), int x, int y)
__CLR_SURFACE(3D, int, (x, y, z), int x, int y, int z)
__CLR_SURFACE(1DLayered, int, (x, 0, layer), int x, int layer)
__CLR_SURFACE(2DLayered, int, (x, y, layer), int x, int y, int layer)
__CLR_SURFACE(Cubemap, int, (x, y, face), int x, int y, int face)
__CLR_SURFACE(CubemapLayered, int, (x, y, 6 * layer + face), int x, int y, int face, int layer)
/* CUDA counts the faces of all layers together. */
__CLR_SURFACE(CubemapLayered, hipSurfaceBoundaryMode, (x, y, face), int x, int y, int face)

#undef __CLR_SURFACE
#undef __CLR_SAMPLE
#undef __CLR_READ
#undef __CLR_READ_OBJECT
#undef __CLR_RESULT
#undef __CLR_LIST
#undef __CLR_IS_INTEGER
