/* What HIP's texture functions call. Executables do so by name, so no name or signature here ever changes.
 *
 * A texture object is an image whose descriptor holds its sampler. */
#include "image/image.h"

/* HIP's numbers for the kinds of texture have the dimensions in their low bits, or these. */
#define CUBE 0x0c
#define LAYERS 0xf0

INLINE bool is_cube(int type) { return type & CUBE; }

INLINE Channels channels_of(int integer) { return TEXTURE | (integer ? INTEGER : REAL); }

/* A cube is six layers. */
INLINE Axes axes_of(int type) { return TEXTURE | (is_cube(type) ? 2 | LAYERED : (type & 3) | (type & LAYERS ? LAYERED : 0)); }

/* A tag that no format has. */
INLINE bool is_in_hardware(Image image) { return __clr_has_texture_units() && (image & 0xff) == 7; }

/* The handle for the software sampler. */
INLINE Image image_of(generic void *object) {
    Image image = (Image)object;
    return is_in_hardware(image) ? (image & ~0xffUL) | descriptor(image)->format : image;
}

INLINE bool is_filtered(generic void *object, int integer, int type) { return is_in_hardware((Image)object) && !integer && type == 2; }

INLINE uint4 filtered(generic void *object, float4 at) {
    constant Descriptor *own = descriptor((Image)object);
    float4 colour = __clr_filter_plane(own->unit, at.x, at.y);
    return as_uint4((float4)(colour.xyz, own->mask.w ? colour.w : 1));
}

INLINE Sampler sampler_of(Image image) {
    return (descriptor(image)->sampler & ~(Sampler)CLK_FILTER_LINEAR) | (blends_texels(image) ? CLK_FILTER_LINEAR : 0);
}

/* `v` in the frame of the face that `direction` points at: across it, down it and towards it. Then that face. */
INLINE float4 in_face(float4 direction, float4 v) {
    float4 size = __builtin_elementwise_abs(direction);
    bool is_z = (size.z >= size.x) & (size.z >= size.y), is_y = !is_z & (size.y >= size.x);
    bool is_back = (is_z ? direction.z : is_y ? direction.y : direction.x) < 0;
    float sign = is_back ? -1 : 1;
    return (float4)(is_z ? sign * v.x : is_y ? v.x : -sign * v.z, is_y ? sign * v.z : -v.y,
                    sign * (is_z ? v.z : is_y ? v.y : v.x), (is_z ? 4 : is_y ? 2 : 0) + is_back);
}

/* The coordinates on the image's three axes. */
INLINE float4 position(Image image, int type, float4 at) {
    if (!is_cube(type)) return type & LAYERS ? at.xyww : at;
    float4 local_at = in_face(at, at);
    float last_layer = descriptor(image)->levels[0].size.z - 6;
    float layer = type & LAYERS ? at_most(at_least(6 * at.w, 0), last_layer) : 0;
    return (float4)(0.5f * (local_at.xy / local_at.z) + 0.5f, layer + local_at.w, 0);
}

/* A gradient of the normalised coordinates. */
INLINE float4 slope(Image image, int type, float4 at, float4 gradient) {
    if (is_cube(type)) {
        float4 local_at = in_face(at, at), change = in_face(at, gradient);
        return (change - local_at * (change.z / local_at.z)) * (0.5f / local_at.z);
    }
    if (sampler_of(image) & CLK_NORMALIZED_COORDS_TRUE) return gradient;
    return gradient / __builtin_convertvector(descriptor(image)->levels[0].size, float4);
}

SHARED uint4 __clr_texture_fetch(generic void *object, int integer, int x) {
    return __image_fetch(image_of(object), channels_of(integer), TEXTURE | 1, CLK_ADDRESS_CLAMP, x);
}

SHARED uint4 __clr_texture_sample(generic void *object, int integer, int type, float4 at) {
    if (is_filtered(object, integer, type)) return filtered(object, at);
    Image image = image_of(object);
    return __image_sample(image, channels_of(integer), axes_of(type), sampler_of(image), 0, position(image, type, at));
}

SHARED uint4 __clr_texture_sample_level(generic void *object, int integer, int type, float4 at, float level) {
    if (is_filtered(object, integer, type)) return filtered(object, at);
    Image image = image_of(object);
    return __image_sample_levels(image, channels_of(integer), axes_of(type), sampler_of(image), position(image, type, at),
                                 level + descriptor(image)->bias);
}

SHARED uint4 __clr_texture_sample_gradient(generic void *object, int integer, int type, float4 at, float4 dx, float4 dy) {
    Image image = image_of(object);
    float level = __image_detail(image, axes_of(type), slope(image, type, at, dx), slope(image, type, at, dy));
    return __clr_texture_sample_level(object, integer, type, at, level);
}

SHARED uint4 __clr_texture_gather(generic void *object, int integer, float x, float y, int channel) {
    Image image = image_of(object);
    return __image_gather(image, channels_of(integer), TEXTURE | 2, sampler_of(image), (float2)(x, y), channel);
}
