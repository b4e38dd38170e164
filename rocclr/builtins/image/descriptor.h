/* What a kernel knows of an image or a sampler. `rocclr/image/src/descriptor.rs` is the other side. */
#ifndef CLR_IMAGE_DESCRIPTOR_H
#define CLR_IMAGE_DESCRIPTOR_H

#include "overloads.h"

/* The address of a descriptor, with a tag in the low byte. The tag holds all that the code for a texel
 * branches on, so in a kernel that is lowered for a known tag only one format's code is left. */
typedef ulong Image;

/* Bits 0 to 2 of the tag: the logarithm of a texel's size. */
INLINE uint size_class(Image image) { return image & 7; }

/* Bits 3 to 5: how a channel's bits become a value. */
enum { AS_THEY_ARE = 1, HALF, UNORM, SNORM, SRGB, SIGN_EXTENDED };
INLINE uint conversion(Image image) { return (image & 0x38) >> 3; }

/* Bit 6: each channel is a whole word. */
INLINE bool has_wide_channels(Image image) { return image & 0x40; }

/* Bit 7, for a texture: it has a linear filter. */
INLINE bool blends_texels(Image image) { return image & 0x80; }

/* The bits of a literal sampler, the flag below, and two limits on the level of detail. */
typedef ulong Sampler;

typedef struct {
    /* 1 along an axis that the image lacks. */
    int4 size;
    ulong start, row_step, slice_step;
} Level;

/* Each vector is for red, green, blue and alpha. */
typedef struct {
    /* Where a channel lies in its word. */
    uint4 shift, mask;
    /* The bits of a channel that the format lacks. */
    uint4 absent;
    /* Like `mask`, but zero for a channel that only repeats another. */
    uint4 stored;
    /* The integer that stands for 1 in a normalised channel, and its reciprocal. */
    float4 one, scale;
    /* The reciprocal of `one + 1`. */
    float4 step;
    /* The sign bit of a channel in two's complement, or else zero. */
    uint sign;
    /* The API's numbers for the format. */
    uint order, type;
    uint level_count;
    /* Only a texture has these. */
    uint4 border;
    Sampler sampler;
    float bias;
    /* For a texture that the hardware filters: its handle there, and the tag of its format. */
    ulong unit __attribute__((aligned(16))), format;
    Level levels[32];
} Descriptor;

INLINE constant Descriptor *descriptor(Image image) { return (constant Descriptor *)(image & ~0xffUL); }

#define ADDRESSING 0xe
#define BLENDS_LEVELS 0x40

/* In a texture's sampler, `ADDRESSING` is for the first axis only. The others have theirs further up. */
INLINE int own_addressing(Sampler sampler, int axis) { return sampler >> (axis ? 4 + 4 * axis : 0) & ADDRESSING; }

/* Each limit has 24 bits, 16 of them after the point. */
#define LEAST_DETAIL 16
#define MOST_DETAIL 40
#define DETAIL_MASK 0xffffffUL
INLINE float detail_limit(Sampler sampler, int which) { return (int)(sampler >> which & DETAIL_MASK) * 0x1p-16f; }

#endif
