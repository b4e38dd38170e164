/* OpenCL C's image functions. Each only converts its arguments and its result. */
#include "image/image.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/* The language has no cast from an opaque type, so one function in handles.cl is declared for each. */
#define HAS_BITS(Type) BUILTIN CLR_CONST ulong bits(Type) __asm__("__image_handle_bits");
HAS_BITS(sampler_t)

#define WIDENED(T)                                          \
    INLINE T##4 widened(T x) { return (T##4)(x, 0, 0, 0); } \
    INLINE T##4 widened(T##2 x) { return (T##4)(x, 0, 0); } \
    INLINE T##4 widened(T##4 x) { return x; }
WIDENED(int)
WIDENED(float)

INLINE uint4 colour_bits(float4 colour) { return as_uint4(colour); }
INLINE uint4 colour_bits(float depth) { return as_uint4(widened(depth)); }
INLINE uint4 colour_bits(half4 colour) { return as_uint4(__builtin_convertvector(colour, float4)); }
INLINE uint4 colour_bits(int4 colour) { return as_uint4(colour); }
INLINE uint4 colour_bits(uint4 colour) { return colour; }

#define TO_float4(colour) as_float4(colour)
#define TO_float(colour) as_float4(colour).x
#define TO_half4(colour) __builtin_convertvector(as_float4(colour), half4)
#define TO_int4(colour) as_int4(colour)
#define TO_uint4(colour) colour

/* Each family below is given a function's suffix, its colour type and channels, and then the image's type,
 * its axes, and the vector widths of a coordinate and of a gradient. */

#define READ(suffix, Colour, channels, Type, axes, N, G)                                               \
    BUILTIN Colour read_image##suffix(Type image, int##N at) {                                         \
        return TO_##Colour(__image_fetch(bits(image), channels, axes, CLK_ADDRESS_NONE, widened(at))); \
    }

#define WRITE(suffix, Colour, channels, Type, axes, N, G)                                \
    BUILTIN void write_image##suffix(Type image, int##N at, Colour colour) {             \
        __image_store(bits(image), channels, axes, 0, widened(at), colour_bits(colour)); \
    }

#define SAMPLE(suffix, Colour, channels, Type, axes, N, G)                                              \
    BUILTIN Colour read_image##suffix(Type image, sampler_t sampler, int##N at) {                       \
        return TO_##Colour(__image_fetch(bits(image), channels, axes, bits(sampler), widened(at)));     \
    }                                                                                                   \
    BUILTIN Colour read_image##suffix(Type image, sampler_t sampler, float##N at) {                     \
        return TO_##Colour(__image_sample(bits(image), channels, axes, bits(sampler), 0, widened(at))); \
    }

#define SAMPLE_LEVELS(suffix, Colour, channels, Type, axes, N, G)                                                   \
    BUILTIN Colour read_image##suffix(Type image, sampler_t sampler, float##N at, float detail) {                   \
        return TO_##Colour(__image_sample_levels(bits(image), channels, axes, bits(sampler), widened(at), detail)); \
    }                                                                                                               \
    BUILTIN Colour read_image##suffix(Type image, sampler_t sampler, float##N at, float##G dx, float##G dy) {       \
        float detail = __image_detail(bits(image), axes, widened(dx), widened(dy));                                 \
        return TO_##Colour(__image_sample_levels(bits(image), channels, axes, bits(sampler), widened(at), detail)); \
    }

#define WRITE_LEVEL(suffix, Colour, channels, Type, axes, N, G)                              \
    BUILTIN void write_image##suffix(Type image, int##N at, int level, Colour colour) {      \
        __image_store(bits(image), channels, axes, level, widened(at), colour_bits(colour)); \
    }

#define COLOURS(FAMILY, ...)              \
    FAMILY(f, float4, REAL, __VA_ARGS__)  \
    FAMILY(h, half4, REAL, __VA_ARGS__)   \
    FAMILY(i, int4, INTEGER, __VA_ARGS__) \
    FAMILY(ui, uint4, INTEGER, __VA_ARGS__)

#define DEPTHS(FAMILY, ...) FAMILY(f, float, REAL, __VA_ARGS__)

#define SIZE descriptor(bits(image))->levels[0].size
#define QUERY(Type, Result, name, value) BUILTIN Result get_image_##name(Type image) { return value; }

#define EACH_ACCESS(M, Type, ...) \
    M(read_only Type, __VA_ARGS__) M(write_only Type, __VA_ARGS__) M(read_write Type, __VA_ARGS__)

#define COMMON_QUERIES(Type, ...)                                   \
    HAS_BITS(Type)                                                  \
    QUERY(Type, int, width, SIZE.x)                                 \
    QUERY(Type, int, channel_order, descriptor(bits(image))->order) \
    QUERY(Type, int, channel_data_type, descriptor(bits(image))->type)

/* What every type of image has. */
#define UNSAMPLED(EACH, Type, ...)            \
    EACH_ACCESS(COMMON_QUERIES, Type, )       \
    EACH(READ, read_only Type, __VA_ARGS__)   \
    EACH(READ, read_write Type, __VA_ARGS__)  \
    EACH(WRITE, write_only Type, __VA_ARGS__) \
    EACH(WRITE, read_write Type, __VA_ARGS__)

#define SAMPLED(EACH, Type, ...)                                                        \
    UNSAMPLED(EACH, Type, __VA_ARGS__)                                                  \
    EACH_ACCESS(QUERY, Type, int, num_mip_levels, descriptor(bits(image))->level_count) \
    EACH(SAMPLE, read_only Type, __VA_ARGS__)                                           \
    EACH(SAMPLE_LEVELS, read_only Type, __VA_ARGS__)                                    \
    EACH(SAMPLE_LEVELS, read_write Type, __VA_ARGS__)                                   \
    EACH(WRITE_LEVEL, write_only Type, __VA_ARGS__)                                     \
    EACH(WRITE_LEVEL, read_write Type, __VA_ARGS__)

#define PLANES(EACH, Type, ...)                   \
    SAMPLED(EACH, Type, __VA_ARGS__, 2)           \
    EACH_ACCESS(QUERY, Type, int, height, SIZE.y) \
    EACH_ACCESS(QUERY, Type, int2, dim, SIZE.xy)

UNSAMPLED(COLOURS, image1d_buffer_t, 1, , )
SAMPLED(COLOURS, image1d_t, 1, , )
SAMPLED(COLOURS, image1d_array_t, 1 + LAYERED, 2, )
PLANES(COLOURS, image2d_t, 2, 2)
PLANES(COLOURS, image2d_array_t, 2 + LAYERED, 4)
PLANES(DEPTHS, image2d_depth_t, 2, 2)
PLANES(DEPTHS, image2d_array_depth_t, 2 + LAYERED, 4)
SAMPLED(COLOURS, image3d_t, 3, 4, 4)

EACH_ACCESS(QUERY, image1d_array_t, size_t, array_size, SIZE.y)
EACH_ACCESS(QUERY, image2d_array_t, size_t, array_size, SIZE.z)
EACH_ACCESS(QUERY, image2d_array_depth_t, size_t, array_size, SIZE.z)
EACH_ACCESS(QUERY, image3d_t, int, height, SIZE.y)
EACH_ACCESS(QUERY, image3d_t, int, depth, SIZE.z)
EACH_ACCESS(QUERY, image3d_t, int4, dim, SIZE)
