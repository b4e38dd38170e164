/* The image builtins. */
#include "images.h"

#define NEAR(expected, got, tolerance) ({ \
    double wanted_ = (expected), got_ = (got); \
    if (!(__builtin_fabs(got_ - wanted_) <= (tolerance))) FAIL("%s is %.9g, not %.9g\n", #got, got_, wanted_); })

/* The kernel `k(global float *out, parameters)`. The macros in its source are this file's. */
#define KERNEL(parameters, ...) kernel_with(TEXT(kernel void k(global float *out, SPREAD parameters) { __VA_ARGS__ }))
#define SPREAD(...) __VA_ARGS__
#define TEXT(...) QUOTED(__VA_ARGS__)
#define QUOTED(...) #__VA_ARGS__

static cl_kernel kernel_with(const char *text) {
    char *source = malloc(strlen(text) + 200);
    sprintf(source, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable\n"
                    "#pragma OPENCL EXTENSION cl_khr_mipmap_image_writes : enable\n%s", text);
    return kernel_of(source, "-cl-std=CL3.0");
}

/* What `count` work-items leave in `out`. */
static const float *run(cl_kernel kernel, size_t count) {
    static float results[1024];
    cl_mem out = ramp(LENGTH(results), 0);
    ARG(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof results, results, NO_EVENTS));
    OK(clReleaseMemObject(out));
    return results;
}

#define REALS FORMAT(CL_R, CL_FLOAT)

/* What a read gives for each channel: one of the stored colour's, or the constant 0 or 1. */
static const char *swizzle(cl_channel_order order) {
    switch (order) {
    case CL_R: case CL_DEPTH: return "r001";
    case CL_A: return "000a";
    case CL_RG: return "rg01";
    case CL_RA: return "r00a";
    case CL_RGB: return "rgb1";
    case CL_INTENSITY: return "rrrr";
    case CL_LUMINANCE: return "rrr1";
    default: return "rgba";
    }
}

/* Writes colours and reads them back. The host's fill must store the same bits. */
static void check_format(cl_kernel reals, cl_kernel integers, cl_image_format format) {
    cl_channel_type type = format.image_channel_data_type;
    int is_integer = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32, is_unsigned = type >= CL_UNSIGNED_INT8;
    double least = 0, most = 1;
    if (type == CL_SNORM_INT8 || type == CL_SNORM_INT16) least = -1;
    if (type == CL_HALF_FLOAT || type == CL_FLOAT) least = -9, most = 9;
    if (is_integer) {
        double range = 1ull << (8 << (type - CL_SIGNED_INT8) % 3);
        least = is_unsigned ? 0 : -range / 2, most = least + range - 1;
    }
    const double real_colours[2][4] = {{0.125, 0.75, 0.4375, 0.6875}, {1.5, -2, 0, 1}};
    const double integer_colours[2][4] = {{1, 20, 100, 127}, {70000, is_unsigned ? 0 : -70000, 300, is_unsigned ? 255 : -1}};
    cl_kernel kernel = is_integer ? integers : reals;
    cl_mem image = blank(&format, SHAPE(2D, 3, 2));
    cl_uint last = INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) - 1;
    ARG(kernel, last - 1, image);
    for (int round = 0; round < 2; round++) {
        const double *colour = (is_integer ? integer_colours : real_colours)[round];
        union { cl_float4 reals; cl_int4 integers; } given;
        for (int c = 0; c < 4; c++) is_integer ? (given.integers.s[c] = colour[c]) : (given.reals.s[c] = colour[c]);
        ARG(kernel, last, given);
        const float *got = run(kernel, 1);
        for (int c = 0; c < 4; c++) {
            char source = swizzle(format.image_channel_order)[c];
            double value = source <= '1' ? source - '0' : colour[strchr("rgba", source) - "rgba"];
            NEAR(value < least ? least : value > most ? most : value, got[c], is_integer || round ? 0 : 0.025);
        }
        char texels[32];
        size_t size = INFO(size_t, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
        OK(clEnqueueFillImage(queue, image, &given, SIZES(2, 1, 0), SIZES(1, 1, 1), NO_EVENTS));
        READ_IMAGE(image, SIZES(1, 1, 0), SIZES(2, 1, 1), texels);
        CHECK(!memcmp(texels, texels + size, size));
    }
    OK(clReleaseMemObject(image));
}

static void check_formats(cl_kernel reals, cl_kernel integers) {
    cl_image_format formats[256];
    cl_uint count;
    OK(clGetSupportedImageFormats(context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, LENGTH(formats), formats, &count));
    EQUAL(62, count);
    for (cl_uint i = 0; i < count; i++) check_format(reals, integers, formats[i]);
}

#define ROUND_TRIP(suffix) \
    write_image##suffix(image, (int2)(1), colour); \
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item); \
    vstore4(convert_float4(read_image##suffix(image, (int2)(1))), 0, out);

TEST(every_format) {
    check_formats(KERNEL((read_write image2d_t image, float4 colour), ROUND_TRIP(f)),
                  KERNEL((read_write image2d_t image, int4 colour), ROUND_TRIP(i)));
}

/* From the sixteenth image on, a kernel is lowered for their format only if they all have the same. */
TEST(every_format_in_code_for_any) {
#define FOUR(x) image1d_t x##0, image1d_t x##1, image1d_t x##2, image1d_t x##3
#define SIXTEEN FOUR(a), FOUR(b), FOUR(c), FOUR(d)
    cl_kernel kernels[] = {KERNEL((SIXTEEN, read_write image2d_t image, float4 colour), ROUND_TRIP(f)),
                           KERNEL((SIXTEEN, read_write image2d_t image, int4 colour), ROUND_TRIP(i))};
    cl_mem others[] = {blank(REALS, SHAPE(1D, 1)), blank(FORMAT(CL_R, CL_UNORM_INT8), SHAPE(1D, 1))};
    for (int i = 0; i < 32; i++) ARG(kernels[i / 16], 1 + i % 16, others[i % 2]);
    check_formats(kernels[0], kernels[1]);
}

TEST(channels_lie_in_their_order) {
    const struct { cl_image_format format; cl_uint bits; } cases[] = {
        {{CL_RGBA, CL_UNORM_INT8}, 0xff330066}, {{CL_BGRA, CL_UNORM_INT8}, 0xff660033},
        {{CL_ARGB, CL_UNORM_INT8}, 0x330066ff}, {{CL_ABGR, CL_UNORM_INT8}, 0x660033ff},
        {{CL_RG, CL_HALF_FLOAT}, 0x00003666}, {{CL_RGB, CL_UNORM_INT_101010}, 409 << 20 | 205},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        cl_mem image = blank(&cases[i].format, SHAPE(1D, 1));
        OK(clEnqueueFillImage(queue, image, (float[]){0.4f, 0, 0.2f, 1}, ORIGIN, SIZES(1, 1, 1), NO_EVENTS));
        EQUAL(cases[i].bits, (cl_uint)word_at(image, ORIGIN));
    }
}

TEST(srgb_survives_a_round_trip) {
    cl_uint levels[256], copied[256];
    for (cl_uint i = 0; i < 256; i++) levels[i] = i * 0x01010101;
    cl_image_format *format = FORMAT(CL_sRGBA, CL_UNORM_INT8);
    cl_mem copy = blank(format, SHAPE(1D, 256));
    cl_kernel kernel = KERNEL((image1d_t from, write_only image1d_t to),
        int x = get_global_id(0);
        out[x] = read_imagef(from, x).y;
        write_imageh(to, x, read_imageh(from, x)););
    ARG(kernel, 1, holding(format, SHAPE(1D, 256), levels));
    ARG(kernel, 2, copy);
    const float *got = run(kernel, 256);
    CHECK(got[0] == 0 && got[255] == 1);
    NEAR(0.00303527, got[10], 1e-8);
    NEAR(0.2158605, got[128], 1e-6);
    READ_IMAGE(copy, ORIGIN, SIZES(256, 1, 1), copied);
    CHECK(!memcmp(levels, copied, sizeof levels));
}

TEST(addressing_modes) {
    /* At -1.25, -0.25, 1.75, 4.25 and 5.75 texels. */
    const struct { cl_addressing_mode mode; const char *name; float nearest[5], linear[5]; } modes[] = {
        {CL_ADDRESS_CLAMP_TO_EDGE, "CLAMP_TO_EDGE", {4, 4, 8, 32, 32}, {4, 4, 10, 32, 32}},
        {CL_ADDRESS_CLAMP, "CLAMP", {0, 0, 8, 0, 0}, {0, 1, 10, 8, 0}},
        {CL_ADDRESS_REPEAT, "REPEAT", {16, 32, 8, 4, 8}, {20, 25, 10, 11, 10}},
        {CL_ADDRESS_MIRRORED_REPEAT, "MIRRORED_REPEAT", {8, 4, 8, 32, 16}, {7, 4, 10, 32, 14}},
    };
    cl_mem image = holding(REALS, SHAPE(1D, 4), (float[]){4, 8, 16, 32});
#define AT float at[] = {-1.25f, -0.25f, 1.75f, 4.25f, 5.75f, NAN, -INFINITY, 1e30f}; int i = get_global_id(0);
    cl_kernel given = KERNEL((image1d_t image, sampler_t sampler), AT out[i] = read_imagef(image, sampler, at[i] / 4).x;);
    ARG(given, 1, image);
    for (size_t m = 0; m < LENGTH(modes); m++) {
        for (int linear = 0; linear < 2; linear++) {
            const float *expected = linear ? modes[m].linear : modes[m].nearest;
            ARG(given, 2, NEW(clCreateSampler, context, CL_TRUE, modes[m].mode, CL_FILTER_NEAREST + linear));
            CHECK(!memcmp(expected, run(given, 8), 5 * sizeof(float)));
            char source[500];
            sprintf(source, "constant sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_%s | CLK_FILTER_%s; %s",
                    modes[m].name, linear ? "LINEAR" : "NEAREST",
                    TEXT(kernel void k(global float *out, image1d_t image) { AT out[i] = read_imagef(image, sampler, at[i] / 4).x; }));
            cl_kernel literal = kernel_with(source);
            ARG(literal, 1, image);
            CHECK(!memcmp(expected, run(literal, 8), 5 * sizeof(float)));
        }
    }
}

TEST(every_kind_filters_along_its_dimensions) {
    /* The texel at x, y, z holds x + 4 y + 16 z, so a blend of texels is the same sum of its coordinates. */
    float texels[64];
    for (int i = 0; i < 64; i++) texels[i] = i;
    cl_kernel kernel = KERNEL((image1d_array_t lines, image2d_t plane, image2d_array_t planes, image3d_t volume,
                               image2d_array_depth_t depths, image1d_buffer_t line),
        const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
        const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        float4 at = (float4)(1.75f, 2.25f, 0.75f, 0);
        out[0] = read_imagef(lines, sampler, at.xy).x;
        out[1] = read_imagef(plane, sampler, at.xy).x;
        out[2] = read_imagef(planes, sampler, at).x;
        out[3] = read_imagef(volume, sampler, at).x;
        out[4] = read_imagef(depths, sampler, at + (float4)(0, 0, 9, 0));
        out[5] = read_imageh(line, 5).x;
        out[6] = read_imagef(volume, nearest, (int4)(1, 1, 4, 0)).x;
        out[7] = read_imagef(volume, nearest, (int4)(1, 1, 4, 0)).w;
        out[8] = get_image_array_size(lines) + 10 * get_image_dim(planes).y + 100 * get_image_depth(volume);
        out[9] = get_image_channel_order(depths) == CLK_DEPTH && get_image_channel_data_type(line) == CLK_FLOAT;);
    cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof texels, texels);
    ARG(kernel, 1, holding(REALS, SHAPE(1D_ARRAY, 4, .image_array_size = 5), texels));
    ARG(kernel, 2, holding(REALS, SHAPE(2D, 4, 4), texels));
    ARG(kernel, 3, holding(REALS, SHAPE(2D_ARRAY, 4, 4, .image_array_size = 2), texels));
    ARG(kernel, 4, holding(REALS, SHAPE(3D, 4, 4, 3), texels));
    ARG(kernel, 5, holding(FORMAT(CL_DEPTH, CL_FLOAT), SHAPE(2D_ARRAY, 4, 4, .image_array_size = 3), texels));
    ARG(kernel, 6, blank(REALS, SHAPE(1D_BUFFER, 64, .buffer = buffer)));
    const float expected[] = {9.25f, 8.25f, 24.25f, 12.25f, 40.25f, 5, 0, 1, 345, 1}, *got = run(kernel, 1);
    for (size_t i = 0; i < LENGTH(expected); i++) NEAR(expected[i], got[i], 0);
}

TEST(accesses_outside_touch_nothing) {
    cl_mem buffer = ramp(256, 1);
    cl_mem part = NEW(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){512, 128});
    cl_kernel kernel = KERNEL((read_write image2d_t image),
        int2 at = (int2)(get_global_id(0) % 8, get_global_id(0) / 8) - 2;
        write_imagei(image, at, -1);
        out[get_global_id(0)] = read_imagei(image, at * 100000000).x;);
    ARG(kernel, 1, blank(WORDS, SHAPE(2D, 3, 2, .image_row_pitch = 40, .buffer = part)));
    run(kernel, 64);
    for (int i = 0; i < 256; i++) EQUAL(i >= 128 && i < 148 && (i - 128) % 10 < 3 ? -1 : i, int_at(queue, buffer, i));
}

TEST(levels_of_detail) {
    cl_mem image = blank(REALS, SHAPE(2D, 16, 8, .num_mip_levels = 4));
    cl_kernel paint = KERNEL((write_only image2d_t image),
        int i = get_global_id(0);
        for (int level = -1; level <= get_image_num_mip_levels(image); level++)
            write_imagef(image, (int2)(i % 16, i / 16), level, 10 * level););
    ARG(paint, 1, image);
    run(paint, 128);
    cl_kernel kernel = KERNEL((image2d_t image, sampler_t sampler),
        int i = get_global_id(0);
        out[i] = read_imagef(image, sampler, (float2)(0.9f), i * 0.75f - 0.75f).x;
        out[8 + i] = read_imagef(image, sampler, (float2)(0.9f), (float2)(1 / 16.f, 0), (float2)(0, (1 << i) / 8.f)).x;);
    ARG(kernel, 1, image);
    const struct { cl_sampler_properties properties[7]; float given[7], derived[5]; } cases[] = {
        {{0}, {0, 0, 10, 10, 20, 30, 30}, {0, 10, 20, 30, 30}},
        {{CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR}, {0, 0, 7.5, 15, 22.5, 30, 30}, {0, 10, 20, 30, 30}},
        /* From 0.5 to 2. */
        {{CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_LOD_MIN, 0x3f000000, CL_SAMPLER_LOD_MAX, 0x40000000},
         {5, 5, 7.5, 15, 20, 20, 20}, {5, 10, 20, 20, 20}},
    };
    for (size_t c = 0; c < LENGTH(cases); c++) {
        ARG(kernel, 2, NEW(clCreateSamplerWithProperties, context, cases[c].properties));
        const float *got = run(kernel, 8);
        for (int i = 0; i < 7; i++) NEAR(cases[c].given[i], got[i], 0);
        for (int i = 0; i < 5; i++) NEAR(cases[c].derived[i], got[8 + i], 1e-4);
    }
}
