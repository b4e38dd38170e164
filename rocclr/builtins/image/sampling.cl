/* Addressing and filtering. No coordinate, not even a NaN, leads outside the image. */
#include "image/image.h"

/* A fused product could pick other texels than the specification's formulas do. */
#pragma OPENCL FP_CONTRACT OFF

#define FLOOR __builtin_elementwise_floor
#define NEAREST __builtin_elementwise_roundeven

/* A position along one axis, inside the image. */
typedef struct {
    int index;
    bool is_border;
} Tap;

INLINE int addressing(Axes axes, int axis, Sampler sampler) {
    if (axis >= dimensions(axes)) return CLK_ADDRESS_CLAMP_TO_EDGE;
    return own_addressing(sampler, axes & TEXTURE ? axis : 0);
}

INLINE Tap integer_tap(Axes axes, int axis, Sampler sampler, int index, int size) {
    if (!has_axis(axes, axis)) return (Tap){0, false};
    int mode = addressing(axes, axis, sampler), last = size - 1;
    if (axes & TEXTURE && mode == CLK_ADDRESS_MIRRORED_REPEAT) index = __builtin_elementwise_min(index, size + last - index);
    int inside = __builtin_elementwise_min(__builtin_elementwise_max(index, 0), last);
    bool is_outside = inside != index;
    /* A repeating coordinate has been reduced already, and is at most one texel out. */
    if (mode == CLK_ADDRESS_REPEAT && is_outside) inside = last - inside;
    return (Tap){inside, mode == CLK_ADDRESS_CLAMP && is_outside};
}

INLINE uint4 texel(Image image, Channels channels, int level, Tap x, Tap y, Tap z) {
    return __image_load(image, channels, level, x.index, y.index, z.index, x.is_border | y.is_border | z.is_border);
}

uint4 __image_fetch(Image image, Channels channels, Axes axes, Sampler sampler, int4 at) {
    int4 size = descriptor(image)->levels[0].size;
    return texel(image, channels, 0, integer_tap(axes, 0, sampler, at.x, size.x),
                 integer_tap(axes, 1, sampler, at.y, size.y), integer_tap(axes, 2, sampler, at.z, size.z));
}

INLINE float in_texels(Axes axes, int axis, Sampler sampler, float x, int size) {
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return x;
    int mode = addressing(axes, axis, sampler);
    if (mode == CLK_ADDRESS_REPEAT) x -= FLOOR(x);
    if (mode == CLK_ADDRESS_MIRRORED_REPEAT)
        x = axes & TEXTURE ? x - 2 * FLOOR(0.5f * x) : __builtin_elementwise_abs(x - 2 * NEAREST(0.5f * x));
    return x * size;
}

/* The two texels around a coordinate, and the weight of the second. Without blending, only the first counts. */
typedef struct {
    Tap first, second;
    float weight;
} Pair;

INLINE Pair pair(Axes axes, int axis, Sampler sampler, float offset, float x, int size) {
    bool is_layer = axis >= dimensions(axes);
    x = is_layer ? NEAREST(x) : in_texels(axes, axis, sampler, x, size) - offset;
    float whole = is_layer ? x : FLOOR(x);
    int index = at_most(at_least(whole, -2), axes & TEXTURE ? 2 * size : size);
    return (Pair){integer_tap(axes, axis, sampler, index, size), integer_tap(axes, axis, sampler, index + 1, size), x - whole};
}

INLINE float4 blend(float4 first, float4 second, float weight) {
#pragma OPENCL FP_CONTRACT ON
    return (1 - weight) * first + weight * second;
}

INLINE float4 along_row(Image image, Channels channels, int level, Pair x, Tap y, Tap z) {
    return blend(as_float4(texel(image, channels & ~INTEGER, level, x.first, y, z)),
                 as_float4(texel(image, channels & ~INTEGER, level, x.second, y, z)), x.weight);
}

uint4 __image_sample(Image image, Channels channels, Axes axes, Sampler sampler, int level, float4 at) {
    int4 size = descriptor(image)->levels[level].size;
    bool blends = is_real(channels) && sampler & CLK_FILTER_LINEAR;
    float offset = blends ? 0.5f : 0;
    Pair x = pair(axes, 0, sampler, offset, at.x, size.x);
    Pair y = pair(axes, 1, sampler, offset, at.y, size.y);
    Pair z = pair(axes, 2, sampler, offset, at.z, size.z);
    if (!blends) return texel(image, channels, level, x.first, y.first, z.first);

    /* A loop over the slices keeps the code for a volume as short as that for a plane. */
    float4 colour = 0;
#pragma nounroll
    for (int slice = 0;; slice++) {
        Tap depth = {slice ? z.second.index : z.first.index, slice ? z.second.is_border : z.first.is_border};
        float4 plane = along_row(image, channels, level, x, y.first, depth);
        if (dimensions(axes) > 1) plane = blend(plane, along_row(image, channels, level, x, y.second, depth), y.weight);
        if (dimensions(axes) < 3) return as_uint4(plane);
        colour += (slice ? z.weight : 1 - z.weight) * plane;
        if (slice) return as_uint4(colour);
    }
}

uint4 __image_gather(Image image, Channels channels, Axes axes, Sampler sampler, float2 at, int channel) {
    int4 size = descriptor(image)->levels[0].size;
    /* GPUs round to 1/256 of a texel here, so that a slight error at a texel's centre picks no other four. */
    float offset = 0.5f - 0x1p-9f;
    Pair x = pair(axes, 0, sampler, offset, at.x, size.x), y = pair(axes, 1, sampler, offset, at.y, size.y);
    uint4 gathered;
#pragma unroll
    for (int corner = 0; corner < 4; corner++) {
        Tap column = corner == 1 || corner == 2 ? x.second : x.first;
        uint4 colour = texel(image, channels, 0, column, corner < 2 ? y.second : y.first, (Tap){0, false});
        gathered[corner] = channel == 1 ? colour.y : channel == 2 ? colour.z : channel == 3 ? colour.w : colour.x;
    }
    return gathered;
}

uint4 __image_sample_levels(Image image, Channels channels, Axes axes, Sampler sampler, float4 at, float detail) {
    detail = at_most(at_least(detail, detail_limit(sampler, LEAST_DETAIL)), detail_limit(sampler, MOST_DETAIL));
    detail = at_most(detail, descriptor(image)->level_count - 1);
    bool blends = is_real(channels) && sampler & BLENDS_LEVELS;
    int first = blends ? detail : __builtin_elementwise_ceil(detail - 0.5f);
    float weight = detail - first;
    int last = first + (blends && weight > 0);

    uint4 colour = 0;
#pragma nounroll
    for (int level = first;; level++) {
        uint4 own = __image_sample(image, channels, axes, sampler, level, at);
        colour = level == first ? own : as_uint4(blend(as_float4(colour), as_float4(own), weight));
        if (level == last) return colour;
    }
}

INLINE float squared_length(Axes axes, float4 v) {
    return v.x * v.x + (dimensions(axes) > 1 ? v.y * v.y : 0) + (dimensions(axes) > 2 ? v.z * v.z : 0);
}

float __image_detail(Image image, Axes axes, float4 dx, float4 dy) {
    float4 size = __builtin_convertvector(descriptor(image)->levels[0].size, float4);
    return 0.5f * __clr_fast_log2(at_least(squared_length(axes, dx * size), squared_length(axes, dy * size)));
}
