/* What the tests of the image calls and of the image builtins share. */
#include "harness.h"

#define FORMAT(order, type) (&(cl_image_format){order, type})
#define WORDS FORMAT(CL_R, CL_SIGNED_INT32)
#define SHAPE(kind, width, ...) (&(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE##kind, width, __VA_ARGS__})
#define ORIGIN SIZES(0, 0, 0, 0)

#define READ_IMAGE(image, origin, region, host) \
    OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, host, NO_EVENTS))
#define WRITE_IMAGE(image, origin, region, host) \
    OK(clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, host, NO_EVENTS))

static inline cl_mem blank(const cl_image_format *format, const cl_image_desc *shape) {
    return NEW(clCreateImage, context, 0, format, shape, NULL);
}

static inline cl_mem holding(const cl_image_format *format, const cl_image_desc *shape, const void *texels) {
    return NEW(clCreateImage, context, CL_MEM_COPY_HOST_PTR, format, shape, (void *)texels);
}

static inline int word_at(cl_mem image, const size_t *origin) {
    int word;
    READ_IMAGE(image, origin, SIZES(1, 1, 1), &word);
    return word;
}
