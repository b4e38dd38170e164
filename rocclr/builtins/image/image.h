/* The functions behind all image builtins.
 *
 * Each lies in another file than its callers, so the library holds it once. It is inlined only into
 * kernels, where most of its arguments are constants. */
#ifndef CLR_IMAGE_H
#define CLR_IMAGE_H

#include "image/descriptor.h"

#define SHARED __attribute__((always_inline))

/* A colour travels as the bits of four floats or integers. Whether those are signed depends on the image,
 * because SPIR-V does not always say. */
typedef int Channels;
enum { REAL, INTEGER };
INLINE bool is_real(Channels channels) { return !(channels & INTEGER); }

/* The number of dimensions, plus LAYERED for an array. */
typedef int Axes;
#define LAYERED 4
INLINE int dimensions(Axes axes) { return axes & 3; }

/* Added to both of those for the rules of HIP's textures: each axis has its own addressing, a mirror reflects whole
 * texels, layers are always the third axis, the border has a colour, and normalised values are correctly rounded. */
#define TEXTURE 8

INLINE bool has_axis(Axes axes, int axis) {
    return axis < dimensions(axes) || (axes & LAYERED && axis == (axes & TEXTURE ? 2 : dimensions(axes)));
}

INLINE global void *row(Image image, int level, int y, int z) {
    constant Level *own = &descriptor(image)->levels[level];
    return (global char *)own->start + ((uint)y * own->row_step + (uint)z * own->slice_step);
}

/* The texel at a position inside a level, or the border colour. */
SHARED uint4 __image_load(Image, Channels, int level, int x, int y, int z, bool is_border);

/* Does nothing outside the image. */
SHARED void __image_store(Image, Channels, Axes, int level, int4 at, uint4 colour);

SHARED uint4 __image_fetch(Image, Channels, Axes, Sampler, int4 at);
SHARED uint4 __image_sample(Image, Channels, Axes, Sampler, int level, float4 at);
SHARED uint4 __image_sample_levels(Image, Channels, Axes, Sampler, float4 at, float detail);

/* One channel of the four texels that a linear filter would blend in a plane. */
SHARED uint4 __image_gather(Image, Channels, Axes, Sampler, float2 at, int channel);

/* The level of detail for two gradients of normalised coordinates. */
SHARED float __image_detail(Image, Axes, float4 dx, float4 dy);

/* These are one instruction each, and give `limit` for a NaN. */
INLINE float at_least(float x, float limit) { return x > limit ? x : limit; }
INLINE float at_most(float x, float limit) { return x < limit ? x : limit; }

#endif
