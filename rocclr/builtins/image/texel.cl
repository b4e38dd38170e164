/* Loads and stores of one texel.
 *
 * A texel is one, two or four words, and each channel is a field of one word. Which field comes from the
 * descriptor, so channel orders and packed formats need no code of their own. */
#include "image/image.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CONVERT __builtin_convertvector

/* The word that each channel lies in. */
INLINE uint4 load_words(Image image, global void *row, uint x) {
    switch (size_class(image)) {
    case 0: return ((global uchar *)row)[x];
    case 1: return ((global ushort *)row)[x];
    case 2: return ((global uint *)row)[x];
    case 3: {
        uint2 words = ((global uint2 *)row)[x];
        return (uint4)(words.x, has_wide_channels(image) ? words.y : words.x, words.yy);
    }
    default: return ((global uint4 *)row)[x];
    }
}

INLINE void store_fields(Image image, global void *row, uint x, uint4 fields) {
    uint all = fields.x | fields.y | fields.z | fields.w;
    switch (size_class(image)) {
    case 0: ((global uchar *)row)[x] = all; break;
    case 1: ((global ushort *)row)[x] = all; break;
    case 2: ((global uint *)row)[x] = all; break;
    case 3: {
        uint2 green = has_wide_channels(image) ? (uint2)(0, fields.y) : (uint2)(fields.y, 0);
        ((global uint2 *)row)[x] = (uint2)(fields.x, fields.z | fields.w) | green;
        break;
    }
    default: ((global uint4 *)row)[x] = fields;
    }
}

INLINE bool has_four_words(Image image) { return size_class(image) >= 4; }

INLINE float power(float x, float exponent) { return __clr_fast_exp2(exponent * __clr_fast_log2(x)); }

/* Written so that 1 gives exactly 1. */
INLINE float from_srgb(float x) {
    float curved = power((x - 1) * (1 / 1.055f) + 1, 2.4f);
    return x <= 0.04045f ? x * (1 / 12.92f) : curved;
}

INLINE float to_srgb(float x) {
    float curved = 1.055f * power(at_least(x, 0.0031308f), 1 / 2.4f) - 0.055f;
    return x < 0.0031308f ? 12.92f * x : curved;
}

INLINE int4 sign_extended(Image image, uint4 fields) {
    uint sign = descriptor(image)->sign;
    return as_int4((fields ^ sign) - sign);
}

/* For a texture, this equals a division for every 8- and 16-bit value, whether or not the sum is fused. */
INLINE float4 normalised(Image image, Channels channels, int4 fields) {
    constant Descriptor *format = descriptor(image);
    float4 x = CONVERT(fields, float4);
    return channels & TEXTURE ? (x + x * format->scale) * format->step : x * format->scale;
}

INLINE float4 decode(Image image, Channels channels, uint4 fields) {
    float4 colour;
    switch (conversion(image)) {
    case HALF: return CONVERT(as_half4(CONVERT(fields, ushort4)), float4);
    case UNORM: return normalised(image, channels, as_int4(fields));
    case SNORM:
        colour = normalised(image, channels, sign_extended(image, fields));
        return colour > -1 ? colour : -1;
    case SRGB:
        colour = normalised(image, channels, as_int4(fields));
        return (float4)(from_srgb(colour.x), from_srgb(colour.y), from_srgb(colour.z), colour.w);
    default: return as_float4(fields);
    }
}

INLINE uint4 quantised(Image image, float4 colour, float least) {
    colour = colour > least ? colour : least;
    colour = colour < 1 ? colour : 1;
    return as_uint4(CONVERT(__builtin_elementwise_roundeven(colour * descriptor(image)->one), int4));
}

INLINE uint4 encode(Image image, float4 colour) {
    switch (conversion(image)) {
    case HALF: return CONVERT(as_ushort4(CONVERT(colour, half4)), uint4);
    case SNORM: return quantised(image, colour == colour ? colour : 0, -1);
    case SRGB:
        colour.xyz = (float3)(to_srgb(colour.x), to_srgb(colour.y), to_srgb(colour.z));
        __attribute__((fallthrough));
    case UNORM: return quantised(image, colour, 0);
    default: return as_uint4(colour);
    }
}

INLINE uint4 saturated(Image image, uint4 colour) {
    if (has_wide_channels(image)) return colour;
    if (conversion(image) != SIGN_EXTENDED) return __builtin_elementwise_min(colour, descriptor(image)->stored);
    int4 most = descriptor(image)->sign - 1;
    return as_uint4(__builtin_elementwise_min(__builtin_elementwise_max(as_int4(colour), ~most), most));
}

uint4 __image_load(Image image, Channels channels, int level, int x, int y, int z, bool is_border) {
    constant Descriptor *format = descriptor(image);
    uint4 fields = load_words(image, row(image, level, y, z), x);
    if (is_border && !(channels & TEXTURE)) fields = 0;
    if (!has_wide_channels(image)) fields >>= format->shift;
    if (!has_four_words(image)) fields = (fields & format->mask) | format->absent;
    if (is_real(channels)) fields = as_uint4(decode(image, channels, fields));
    else if (conversion(image) == (channels & TEXTURE ? SNORM : SIGN_EXTENDED)) fields = as_uint4(sign_extended(image, fields));
    uint4 border = format->border;
    return is_border && channels & TEXTURE ? border : fields;
}

void __image_store(Image image, Channels channels, Axes axes, int level, int4 at, uint4 colour) {
    constant Descriptor *format = descriptor(image);
    if (level != 0 && (uint)level >= format->level_count) return;
    uint4 fields = is_real(channels) ? encode(image, as_float4(colour)) : saturated(image, colour);
    if (!has_four_words(image)) fields &= format->stored;
    if (!has_wide_channels(image)) fields <<= format->shift;

    uint4 size = as_uint4(format->levels[level].size);
    uint x = at.x, y = has_axis(axes, 1) ? at.y : 0, z = has_axis(axes, 2) ? at.z : 0;
    if ((x < size.x) & (y < size.y) & (z < size.z)) store_fields(image, row(image, level, y, z), x, fields);
}
