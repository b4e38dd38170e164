/* The calls for images and samplers. */
#include "images.h"

#define IMAGE_INFO(image, name) INFO(size_t, clGetImageInfo, image, CL_IMAGE_##name)

static int counting[1024];
__attribute__((constructor)) static void count(void) {
    for (size_t i = 0; i < LENGTH(counting); i++) counting[i] = i;
}

TEST(creation_is_checked) {
    cl_mem buffer = ramp(16, 1);
    cl_image_desc *flat = SHAPE(2D, 4, 4);
#define REFUSE(code, ...) REFUSED(code, clCreateImage, context, __VA_ARGS__)
    REFUSE(CL_INVALID_VALUE, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, WORDS, flat, NULL);
    REFUSE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, NULL, flat, NULL);
    REFUSE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, FORMAT(CL_BGRA, CL_FLOAT), flat, NULL);
    REFUSE(CL_IMAGE_FORMAT_NOT_SUPPORTED, 0, FORMAT(CL_Rx, CL_FLOAT), flat, NULL);
    REFUSE(CL_IMAGE_FORMAT_NOT_SUPPORTED, 0, FORMAT(CL_DEPTH, CL_FLOAT), SHAPE(3D, 2, 2, 2), NULL);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, 0, WORDS, NULL, NULL);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, 0, WORDS, SHAPE(2D, 4, 0), NULL);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, 0, WORDS, SHAPE(2D, 4, 4, .image_row_pitch = 32), NULL);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, CL_MEM_USE_HOST_PTR, WORDS, SHAPE(2D, 4, 4, .image_row_pitch = 12), counting);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, CL_MEM_USE_HOST_PTR, WORDS, SHAPE(2D, 4, 4, .image_row_pitch = -4), counting);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, 0, WORDS, SHAPE(1D_BUFFER, 4), NULL);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, 0, WORDS, SHAPE(3D, 2, 2, 2, .buffer = buffer), NULL);
    REFUSE(CL_INVALID_IMAGE_SIZE, 0, WORDS, SHAPE(2D, SIZE_MAX, 4), NULL);
    REFUSE(CL_INVALID_IMAGE_SIZE, 0, WORDS, SHAPE(1D_BUFFER, 17, .buffer = buffer), NULL);
    REFUSE(CL_INVALID_HOST_PTR, 0, WORDS, flat, counting);
    REFUSE(CL_INVALID_HOST_PTR, CL_MEM_COPY_HOST_PTR, WORDS, flat, NULL);

    cl_image_desc *with_levels = SHAPE(1D_BUFFER, 4, .num_mip_levels = 1, .buffer = buffer);
    REFUSE(CL_INVALID_MIP_LEVEL, 0, WORDS, with_levels, NULL);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, CL_MEM_USE_HOST_PTR, WORDS, with_levels, counting);
    REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, CL_MEM_COPY_HOST_PTR, WORDS, SHAPE(2D, 4, 4, .num_mip_levels = 2), counting);

    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, WORDS, 0, 4, 0, NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage3D, context, 0, WORDS, 4, 4, 1, 0, 0, NULL);
    REFUSED(CL_INVALID_PROPERTY, clCreateImageWithProperties, context, (cl_mem_properties[]){1, 1, 0}, 0, WORDS, flat, NULL);
}

TEST(images_and_buffers_are_not_mistaken) {
    cl_mem buffer = ramp(16, 1), image = blank(WORDS, SHAPE(2D, 4, 4));
    int word;
    EQUAL(CL_INVALID_MEM_OBJECT, clGetImageInfo(buffer, CL_IMAGE_WIDTH, 0, NULL, NULL));
    EQUAL(CL_INVALID_MEM_OBJECT, clEnqueueReadImage(queue, buffer, CL_TRUE, ORIGIN, SIZES(1, 1, 1), 0, 0, &word, NO_EVENTS));
    EQUAL(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, &word, NO_EVENTS));
    EQUAL(CL_INVALID_MEM_OBJECT, clEnqueueCopyBuffer(queue, buffer, image, 0, 0, 4, NO_EVENTS));
    REFUSED(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, image, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4});

    cl_kernel kernel = kernel_of("kernel void k(read_only image2d_t a, write_only image2d_t b, sampler_t s, global int *p) {}", "");
    cl_mem source = NEW(clCreateImage2D, context, CL_MEM_READ_ONLY, WORDS, 4, 4, 0, NULL);
    EQUAL(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    EQUAL(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 3, sizeof image, &image));
    EQUAL(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, 4, &image));
    EQUAL(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, sizeof source, &source));
    EQUAL(CL_INVALID_SAMPLER, clSetKernelArg(kernel, 2, sizeof image, &image));

    ARG(kernel, 0, source);
    ARG(kernel, 1, image);
    ARG(kernel, 2, NEW(clCreateSamplerWithProperties, context, NULL));
    ARG(kernel, 3, buffer);
    OK(clReleaseMemObject(source));
    EQUAL(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
}

TEST(pitches_are_kept) {
    cl_mem volume = NEW(clCreateImage3D, context, CL_MEM_USE_HOST_PTR, WORDS, 3, 4, 5, 40, 400, counting);
    EQUAL(CL_MEM_OBJECT_IMAGE3D, INFO(cl_mem_object_type, clGetMemObjectInfo, volume, CL_MEM_TYPE));
    EQUAL(40, IMAGE_INFO(volume, ROW_PITCH));
    EQUAL(400, IMAGE_INFO(volume, SLICE_PITCH));
    EQUAL(0, IMAGE_INFO(volume, ARRAY_SIZE));
    int got[32] = {0};
    OK(clEnqueueReadImage(queue, volume, CL_TRUE, SIZES(1, 2, 3), SIZES(2, 2, 2), 12, 36, got, NO_EVENTS));
    CHECK(!memcmp(got, (int[]){321, 322, 0, 331, 332, 0, 0, 0, 0, 421, 422, 0, 431, 432, 0}, 15 * sizeof(int)));

    cl_mem lines = holding(WORDS, SHAPE(1D_ARRAY, 3, .image_array_size = 4, .image_row_pitch = 20, .image_slice_pitch = 40), counting);
    EQUAL(0, IMAGE_INFO(lines, HEIGHT));
    EQUAL(4, IMAGE_INFO(lines, ARRAY_SIZE));
    OK(clEnqueueReadImage(queue, lines, CL_TRUE, SIZES(2, 1, 0), SIZES(1, 3, 1), 4, 8, got, NO_EVENTS));
    CHECK(got[0] == 12 && got[2] == 22 && got[4] == 32);

    EQUAL(CL_INVALID_VALUE, clEnqueueReadImage(queue, lines, CL_TRUE, SIZES(2, 0, 0), SIZES(2, 1, 1), 0, 0, got, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadImage(queue, lines, CL_TRUE, SIZES(0, 0, 1), SIZES(1, 1, 1), 0, 0, got, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadImage(queue, lines, CL_TRUE, ORIGIN, SIZES(1, 0, 1), 0, 0, got, NO_EVENTS));
}

TEST(copies) {
    cl_mem volume = holding(WORDS, SHAPE(3D, 10, 10, 10), counting), plane = blank(WORDS, SHAPE(2D, 5, 5)), buffer = ramp(32, -1);
    OK(clEnqueueCopyImage(queue, volume, plane, SIZES(1, 2, 3), SIZES(2, 1, 0), SIZES(3, 4, 1), NO_EVENTS));
    EQUAL(353, word_at(plane, SIZES(4, 4, 0)));
    OK(clEnqueueCopyImageToBuffer(queue, volume, buffer, SIZES(8, 8, 8), SIZES(2, 2, 2), 8, NO_EVENTS));
    CHECK(int_at(queue, buffer, 2) == 888 && int_at(queue, buffer, 9) == 999 && int_at(queue, buffer, 10) == -10);
    OK(clEnqueueCopyBufferToImage(queue, buffer, plane, 80, SIZES(1, 1, 0), SIZES(2, 3, 1), NO_EVENTS));
    EQUAL(-25, word_at(plane, SIZES(2, 3, 0)));

    OK(clEnqueueCopyImage(queue, volume, volume, ORIGIN, SIZES(2, 0, 0), SIZES(2, 2, 2), NO_EVENTS));
    EQUAL(CL_MEM_COPY_OVERLAP, clEnqueueCopyImage(queue, volume, volume, ORIGIN, SIZES(1, 1, 1), SIZES(2, 2, 2), NO_EVENTS));
    cl_mem other = blank(FORMAT(CL_R, CL_FLOAT), SHAPE(2D, 5, 5));
    EQUAL(CL_IMAGE_FORMAT_MISMATCH, clEnqueueCopyImage(queue, plane, other, ORIGIN, ORIGIN, SIZES(1, 1, 1), NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueCopyImageToBuffer(queue, plane, buffer, ORIGIN, SIZES(5, 5, 1), 32, NO_EVENTS));
}

TEST(a_map_covers_only_its_region) {
    cl_mem image = holding(WORDS, SHAPE(2D, 10, 10), counting);
    size_t row, slice;
    int *column = NEW(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, SIZES(3, 1, 0), SIZES(1, 8, 1), &row, &slice, NO_EVENTS);
    CHECK(row == 40 && slice == 0);
    OK(clEnqueueFillImage(queue, image, (int[4]){-1}, SIZES(5, 0, 0), SIZES(1, 10, 1), NO_EVENTS));
    OK(clFinish(queue));
    for (int y = 0; y < 8; y++) column[10 * y] = -2;
    OK(clEnqueueUnmapMemObject(queue, image, column, NO_EVENTS));
    int got[4];
    READ_IMAGE(image, SIZES(2, 4, 0), SIZES(4, 1, 1), got);
    CHECK(!memcmp(got, (int[]){42, -2, 44, -1}, sizeof got));
    REFUSED(CL_INVALID_VALUE, clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, ORIGIN, SIZES(1, 1, 1), NULL, NULL, NO_EVENTS);
}

TEST(views_share_their_contents) {
    cl_mem buffer = ramp(256, 1);
    cl_mem part = NEW(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 512});
    cl_mem plain = blank(FORMAT(CL_RGBA, CL_UNORM_INT8), SHAPE(2D, 4, 4, .image_row_pitch = 40, .buffer = part));
    cl_mem curved = blank(FORMAT(CL_sRGBA, CL_UNORM_INT8), SHAPE(2D, 4, 4, .buffer = plain));
    CHECK(INFO(cl_mem, clGetImageInfo, plain, CL_IMAGE_BUFFER) == part);
    CHECK(INFO(cl_mem, clGetMemObjectInfo, curved, CL_MEM_ASSOCIATED_MEMOBJECT) == plain);
    REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0, WORDS, SHAPE(2D, 4, 4, .buffer = plain), NULL);
    OK(clReleaseMemObject(part));
    OK(clReleaseMemObject(plain));
    EQUAL(32 + 21, word_at(curved, SIZES(1, 2, 0)));
    OK(clEnqueueFillImage(queue, curved, (float[]){0.5f, 0, 1, 0.25f}, SIZES(3, 3, 0), SIZES(1, 1, 1), NO_EVENTS));
    EQUAL(0x40ff00bc, int_at(queue, buffer, 32 + 33));
}

TEST(each_level_has_its_own_texels) {
    cl_mem image = blank(WORDS, SHAPE(2D_ARRAY, 9, 2, .image_array_size = 3, .num_mip_levels = 4));
    const size_t sizes[4][3] = {{9, 2, 3}, {4, 1, 3}, {2, 1, 3}, {1, 1, 3}};
    for (size_t level = 0; level < 4; level++) WRITE_IMAGE(image, SIZES(0, 0, 0, level), sizes[level], counting + 100 * level);
    for (size_t level = 0; level < 4; level++) {
        const size_t *size = sizes[level];
        EQUAL(100 * level, word_at(image, SIZES(0, 0, 0, level)));
        EQUAL(100 * level + size[0] * size[1] * 3 - 1, word_at(image, SIZES(size[0] - 1, size[1] - 1, 2, level)));
    }
    EQUAL(CL_INVALID_MIP_LEVEL, clEnqueueFillImage(queue, image, counting, SIZES(0, 0, 0, 4), SIZES(1, 1, 1), NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueFillImage(queue, image, counting, SIZES(0, 0, 0, 1), SIZES(5, 1, 1), NO_EVENTS));
}

TEST(contents_follow_kernels_between_devices) {
    cl_kernel kernel = kernel_of("kernel void k(read_write image2d_t image) {"
                                 "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
                                 "    write_imagei(image, at, 2 * read_imagei(image, at));"
                                 "}", "-cl-std=CL3.0");
    cl_mem image = holding(WORDS, SHAPE(2D, 10, 10), counting);
    ARG(kernel, 0, image);
    for (cl_uint round = 0; round < 4; round++) {
        cl_command_queue own = NEW(clCreateCommandQueueWithProperties, context, devices[round % device_count], NULL);
        OK(clEnqueueNDRangeKernel(own, kernel, 2, NULL, SIZES(10, 10), NULL, NO_EVENTS));
        OK(clFinish(own));
        OK(clReleaseCommandQueue(own));
    }
    EQUAL(16 * 73, word_at(image, SIZES(3, 7, 0)));
}

TEST(samplers) {
    cl_sampler usual = NEW(clCreateSamplerWithProperties, context, NULL);
    EQUAL(CL_TRUE, INFO(cl_bool, clGetSamplerInfo, usual, CL_SAMPLER_NORMALIZED_COORDS));
    EQUAL(CL_ADDRESS_CLAMP, INFO(cl_addressing_mode, clGetSamplerInfo, usual, CL_SAMPLER_ADDRESSING_MODE));
    EQUAL(CL_FILTER_NEAREST, INFO(cl_filter_mode, clGetSamplerInfo, usual, CL_SAMPLER_FILTER_MODE));
    OK(clReleaseSampler(usual));
    EQUAL(CL_INVALID_SAMPLER, clRetainSampler(usual));
    REFUSED(CL_INVALID_VALUE, clCreateSampler, context, CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR);
    REFUSED(CL_INVALID_VALUE, clCreateSampler, context, CL_TRUE, CL_ADDRESS_NONE, CL_ADDRESS_NONE);
    REFUSED(CL_INVALID_VALUE, clCreateSamplerWithProperties, context, (cl_sampler_properties[]){CL_SAMPLER_CONTEXT, 0, 0});
}
