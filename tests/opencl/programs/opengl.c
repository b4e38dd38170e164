/* Sharing with OpenGL. BINDING is egl, gles or glx, and says how the contexts of OpenGL are made. */
#include "harness.h"
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glx.h>
#include <pthread.h>

static void *display, *first;
static cl_context_properties properties[7];

static int uses(const char *binding) { return !strcmp(getenv("BINDING"), binding); }

/* Gives the calling thread a new context in the share group of the first. */
static void *enter_gl(void) {
    void *made;
    if (uses("glx")) {
        if (!display) CHECK(XInitThreads() && (display = XOpenDisplay(NULL)));
        PFNGLXCREATECONTEXTATTRIBSARBPROC create = (void *)glXGetProcAddress((GLubyte *)"glXCreateContextAttribsARB");
        const int core[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 4, GLX_CONTEXT_MINOR_VERSION_ARB, 4, None};
        CHECK(made = create(display, *glXChooseFBConfig(display, 0, (int[]){None}, &(int){0}), first, True, core));
        CHECK(glXMakeContextCurrent(display, None, None, made));
    } else {
        if (!display) CHECK(eglInitialize(display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL), NULL, NULL));
        CHECK(eglBindAPI(uses("gles") ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
        CHECK(made = eglCreateContext(display, EGL_NO_CONFIG_KHR, first, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE}));
        CHECK(eglMakeCurrent(display, NULL, NULL, made));
    }
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    return made;
}

/* Replaces the harness's context and queue by ones that share. */
static void share(void) {
    if (!first) first = enter_gl();
    const cl_context_properties list[] = {CL_GL_CONTEXT_KHR, (intptr_t)first, uses("glx") ? CL_GLX_DISPLAY_KHR : CL_EGL_DISPLAY_KHR,
                                          (intptr_t)display, CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    memcpy(properties, list, sizeof list);
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    context = NEW(clCreateContext, properties, device_count, devices, NULL, NULL);
    queue = NEW(clCreateCommandQueueWithProperties, context, device, NULL);
}

static GLuint gl_buffer(size_t size, const void *contents) {
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, size, contents, GL_DYNAMIC_DRAW);
    return name;
}

static GLuint gl_texture(GLenum target) {
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(target, name);
    return name;
}

static int first_int_of(GLuint buffer) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    int value = *(int *)glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof value, GL_MAP_READ_BIT);
    CHECK(glUnmapBuffer(GL_ARRAY_BUFFER));
    return value;
}

static const char *const INCREMENT = "kernel void k(global int *value) { ++*value; }";

static void increment(cl_command_queue on, cl_kernel kernel, cl_mem shared, cl_event *gate) {
    ARG(kernel, 0, shared);
    OK(clEnqueueAcquireGLObjects(on, 1, &shared, gate != NULL, gate, NULL));
    OK(clEnqueueTask(on, kernel, NO_EVENTS));
    OK(clEnqueueReleaseGLObjects(on, 1, &shared, NO_EVENTS));
}

TEST(the_devices_of_a_gl_context_are_found) {
    REFUSED(CL_INVALID_CONTEXT, clCreateFromGLBuffer, context, 0, 1);
    EQUAL(CL_INVALID_CONTEXT, clEnqueueAcquireGLObjects(queue, 0, NULL, NO_EVENTS));
    share();
    clGetGLContextInfoKHR_fn ask = clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR");
    CHECK(INFO(cl_device_id, ask, properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR) == device);
    EQUAL(device_count * sizeof device, INFO_SIZE(ask, properties, CL_DEVICES_FOR_GL_CONTEXT_KHR));
    EQUAL(CL_INVALID_VALUE, ask(properties, 0, 0, NULL, NULL));

    static char no_context[4096];
    properties[1] = (intptr_t)no_context;
    EQUAL(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, ask(properties, CL_DEVICES_FOR_GL_CONTEXT_KHR, 0, NULL, NULL));
    REFUSED(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, clCreateContext, properties, 1, &device, NULL, NULL);
    properties[1] = (intptr_t)first;
    properties[3] = 0;
    REFUSED(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, clCreateContext, properties, 1, &device, NULL, NULL);
    const cl_context_properties both[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, CL_GL_CONTEXT_KHR, (intptr_t)first,
                                          CL_EGL_DISPLAY_KHR, (intptr_t)display, CL_GLX_DISPLAY_KHR, (intptr_t)display, 0};
    REFUSED(CL_INVALID_OPERATION, clCreateContext, both, 1, &device, NULL, NULL);
}

TEST(buffers_go_back_and_forth_and_leave_the_state_of_gl_alone) {
    share();
    cl_kernel kernel = kernel_of(INCREMENT, "");
    GLuint name = gl_buffer(sizeof(int), &(int){41}), other = gl_buffer(1, ""), found;
    cl_mem shared = NEW(clCreateFromGLBuffer, context, CL_MEM_READ_WRITE, name);
    cl_gl_object_type type;
    OK(clGetGLObjectInfo(shared, &type, &found));
    CHECK(type == CL_GL_OBJECT_BUFFER && found == name);
    EQUAL(CL_INVALID_GL_OBJECT, clGetGLTextureInfo(shared, CL_GL_MIPMAP_LEVEL, 0, NULL, NULL));
    increment(queue, kernel, shared, NULL);
    glGetIntegerv(GL_ARRAY_BUFFER_BINDING, (GLint *)&found);
    CHECK(found == other && !glGetError());
    EQUAL(42, first_int_of(name));
    glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(int), &(int){7});
    increment(queue, kernel, shared, NULL);
    EQUAL(8, first_int_of(name));
    if (uses("gles")) return;
    glBufferStorage(GL_ARRAY_BUFFER, sizeof(int), &(int){1}, GL_MAP_READ_BIT);
    increment(queue, kernel, NEW(clCreateFromGLBuffer, context, CL_MEM_READ_WRITE, name), NULL);
    EQUAL(2, first_int_of(name));
}

/* Texels of three different sizes, in rows that are no multiple of four bytes for the first. */
static const struct {
    GLenum internal, layout, type;
    cl_image_format format;
    size_t size;
} FORMATS[] = {
    {GL_R8, GL_RED, GL_UNSIGNED_BYTE, {CL_R, CL_UNORM_INT8}, 1},
    {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, {CL_sRGBA, CL_UNORM_INT8}, 4},
    {GL_RG32I, GL_RG_INTEGER, GL_INT, {CL_RG, CL_SIGNED_INT32}, 8},
};

static unsigned char pattern[1024];

/* Checks that `image` starts with the pattern, and leaves the pattern's next bytes in it. */
static void exchange(cl_mem image, size_t format, const size_t *origin, const size_t *region) {
    unsigned char seen[512];
    cl_image_format found = INFO(cl_image_format, clGetImageInfo, image, CL_IMAGE_FORMAT);
    CHECK(!memcmp(&found, &FORMATS[format].format, sizeof found));
    OK(clEnqueueAcquireGLObjects(queue, 1, &image, NO_EVENTS));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, seen, NO_EVENTS));
    CHECK(!memcmp(seen, pattern, region[0] * region[1] * region[2] * FORMATS[format].size));
    OK(clEnqueueWriteImage(queue, image, CL_FALSE, origin, region, 0, 0, pattern + 512, NO_EVENTS));
    OK(clEnqueueReleaseGLObjects(queue, 1, &image, NO_EVENTS));
    OK(clReleaseMemObject(image));
}

TEST(textures_of_each_target_go_back_and_forth) {
    share();
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = i * 37 + i / 256;
    const struct {
        GLenum target, binding;
        cl_gl_object_type type;
        int in_gles;
        size_t size[3];
    } kinds[] = {
        {GL_TEXTURE_1D, GL_TEXTURE_1D, CL_GL_OBJECT_TEXTURE1D, 0, {5, 1, 1}},
        {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER, CL_GL_OBJECT_TEXTURE_BUFFER, 0, {5, 1, 1}},
        {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY, 0, {5, 3, 1}},
        {GL_TEXTURE_2D, GL_TEXTURE_2D, CL_GL_OBJECT_TEXTURE2D, 1, {5, 3, 1}},
        {GL_TEXTURE_RECTANGLE, GL_TEXTURE_RECTANGLE, CL_GL_OBJECT_TEXTURE2D, 0, {5, 3, 1}},
        {GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, GL_TEXTURE_CUBE_MAP, CL_GL_OBJECT_TEXTURE2D, 1, {5, 5, 1}},
        {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY, 1, {5, 3, 2}},
        {GL_TEXTURE_3D, GL_TEXTURE_3D, CL_GL_OBJECT_TEXTURE3D, 1, {5, 3, 2}},
    };
    for (size_t k = 0; k < LENGTH(kinds); k++)
        for (size_t f = 0; f < LENGTH(FORMATS); f++) {
            GLenum target = kinds[k].target, internal = FORMATS[f].internal, layout = FORMATS[f].layout, type = FORMATS[f].type;
            const size_t *size = kinds[k].size, bytes = size[0] * size[1] * size[2] * FORMATS[f].size;
            if ((uses("gles") && !kinds[k].in_gles) || (target == GL_TEXTURE_BUFFER && internal == GL_SRGB8_ALPHA8)) continue;
            GLuint name = gl_texture(kinds[k].binding);
            if (target == GL_TEXTURE_BUFFER) glTexBuffer(target, internal, gl_buffer(bytes, pattern));
            else if (size[1] == 1) glTexImage1D(target, 0, internal, size[0], 0, layout, type, pattern);
            else if (size[2] == 1) glTexImage2D(target, 0, internal, size[0], size[1], 0, layout, type, pattern);
            else glTexImage3D(target, 0, internal, size[0], size[1], size[2], 0, layout, type, pattern);
            cl_mem image = NEW(clCreateFromGLTexture, context, CL_MEM_READ_WRITE, target, 0, name);
            cl_gl_object_type found;
            OK(clGetGLObjectInfo(image, &found, NULL));
            EQUAL(kinds[k].type, found);
            EQUAL(target, INFO(GLenum, clGetGLTextureInfo, image, CL_GL_TEXTURE_TARGET));
            exchange(image, f, SIZES(0, 0, 0), size);

            unsigned char seen[512];
            glBindTexture(kinds[k].binding, name);
            if (target == GL_TEXTURE_BUFFER) glGetBufferSubData(GL_ARRAY_BUFFER, 0, bytes, seen);
            else if (!uses("gles")) glGetTexImage(target, 0, layout, type, seen);
            else {
                image = NEW(clCreateFromGLTexture, context, CL_MEM_READ_ONLY, target, 0, name);
                OK(clEnqueueAcquireGLObjects(queue, 1, &image, NO_EVENTS));
                OK(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 0, 0), size, 0, 0, seen, NO_EVENTS));
            }
            CHECK(!glGetError() && !memcmp(seen, pattern + 512, bytes));
        }
}

TEST(one_level_or_all_can_be_shared) {
    share();
    if (uses("gles")) return;
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = i * 29 + i / 256;
    GLuint name = gl_texture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 3, GL_R8, 6, 4);
    for (int level = -1; level <= 1; level += 2) {
        glTexSubImage2D(GL_TEXTURE_2D, 1, 0, 0, 3, 2, GL_RED, GL_UNSIGNED_BYTE, pattern);
        cl_mem image = NEW(clCreateFromGLTexture2D, context, CL_MEM_READ_WRITE, GL_TEXTURE_2D, level, name);
        EQUAL(level, INFO(GLint, clGetGLTextureInfo, image, CL_GL_MIPMAP_LEVEL));
        EQUAL(level < 0 ? 3 : 0, INFO(cl_uint, clGetImageInfo, image, CL_IMAGE_NUM_MIP_LEVELS));
        exchange(image, 0, SIZES(0, 0, level < 0), SIZES(3, 2, 1));
        unsigned char seen[6];
        glGetTexImage(GL_TEXTURE_2D, 1, GL_RED, GL_UNSIGNED_BYTE, seen);
        CHECK(!memcmp(seen, pattern + 512, sizeof seen));
    }
    REFUSED(CL_INVALID_MIP_LEVEL, clCreateFromGLTexture, context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 3, name);
}

TEST(a_kernel_changes_a_renderbuffer) {
    share();
    GLuint name, frame;
    glGenRenderbuffers(1, &name);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 3, 2);
    glGenFramebuffers(1, &frame);
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
    glClearColor(1, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    const char *source = "kernel void k(write_only image2d_t image) { write_imagef(image, (int2)(2, 1), (float4)(0, 1, 0, 0)); }";
    increment(queue, kernel_of(source, ""), NEW(clCreateFromGLRenderbuffer, context, CL_MEM_WRITE_ONLY, name), NULL);
    uint32_t pixels[6];
    glReadPixels(0, 0, 3, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int i = 0; i < 6; i++) EQUAL(i == 5 ? 0xFF00 : 0xFF0000FF, pixels[i]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, 3, 2);
    REFUSED(CL_INVALID_OPERATION, clCreateFromGLRenderbuffer, context, CL_MEM_READ_ONLY, name);
}

TEST(unsuitable_objects_are_refused) {
    share();
    GLuint buffer = gl_buffer(0, NULL), texture = gl_texture(GL_TEXTURE_2D);
    REFUSED(CL_INVALID_GL_OBJECT, clCreateFromGLBuffer, context, CL_MEM_READ_ONLY, buffer);
    REFUSED(CL_INVALID_GL_OBJECT, clCreateFromGLBuffer, context, CL_MEM_READ_ONLY, 9999);
    CHECK(!glIsBuffer(9999));
    REFUSED(CL_INVALID_GL_OBJECT, clCreateFromGLRenderbuffer, context, CL_MEM_READ_ONLY, 0);
    REFUSED(CL_INVALID_GL_OBJECT, clCreateFromGLTexture, context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 0, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 2, 2, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL);
    REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateFromGLTexture, context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 0, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    REFUSED(CL_INVALID_GL_OBJECT, clCreateFromGLTexture, context, CL_MEM_READ_ONLY, GL_TEXTURE_3D, 0, texture);
    REFUSED(CL_INVALID_VALUE, clCreateFromGLTexture, context, CL_MEM_READ_ONLY, GL_TEXTURE_CUBE_MAP, 0, texture);
    REFUSED(CL_INVALID_VALUE, clCreateFromGLTexture3D, context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 0, texture);
    REFUSED(CL_INVALID_VALUE, clCreateFromGLTexture, context, CL_MEM_USE_HOST_PTR, GL_TEXTURE_2D, 0, texture);
    cl_mem plain = ramp(1, 0), image = NEW(clCreateFromGLTexture, context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 0, texture);
    EQUAL(CL_INVALID_GL_OBJECT, clEnqueueAcquireGLObjects(queue, 1, &plain, NO_EVENTS));
    EQUAL(CL_INVALID_GL_OBJECT, clGetGLObjectInfo(plain, NULL, NULL));

    cl_event acquired;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 200, 200, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    OK(clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, &acquired));
    EQUAL(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &acquired));
}

TEST(fences_and_user_events_gate_commands) {
    share();
    cl_kernel kernel = kernel_of(INCREMENT, "");
    GLuint name = gl_buffer(sizeof(int), &(int){1});
    cl_mem shared = NEW(clCreateFromGLBuffer, context, CL_MEM_READ_WRITE, name);
    cl_event (*from_fence)(cl_context, GLsync, cl_int *) = clGetExtensionFunctionAddressForPlatform(platform, "clCreateEventFromGLsyncKHR");
    REFUSED(CL_INVALID_GL_OBJECT, from_fence, context, NULL);
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    cl_event gate = NEW(from_fence, context, fence);
    glDeleteSync(fence);
    EQUAL(CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, INFO(cl_command_type, clGetEventInfo, gate, CL_EVENT_COMMAND_TYPE));
    EQUAL(CL_INVALID_EVENT, clSetUserEventStatus(gate, CL_COMPLETE));
    increment(queue, kernel, shared, &gate);
    EQUAL(2, first_int_of(name));

    gate = NEW(clCreateUserEvent, context);
    increment(queue, kernel, shared, &gate);
    EQUAL(2, first_int_of(name));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EQUAL(3, first_int_of(name));
}

enum { THREADS = 6, ROUNDS = 50 };
static GLuint counters[THREADS];
static cl_program counting;

/* Odd threads have a context of OpenGL and count in both APIs. The others have none. */
static void *count(void *argument) {
    size_t index = (size_t)argument;
    if (index % 2) enter_gl();
    cl_command_queue own = NEW(clCreateCommandQueueWithProperties, context, devices[index % device_count], NULL);
    cl_kernel kernel = NEW(clCreateKernel, counting, "k");
    for (int value = 0; value < 2 * ROUNDS;) {
        cl_mem shared = NEW(clCreateFromGLBuffer, context, CL_MEM_READ_WRITE, counters[index]);
        increment(own, kernel, shared, NULL);
        OK(clReleaseMemObject(shared));
        value++;
        if (index % 2 == 0) continue;
        EQUAL(value++, first_int_of(counters[index]));
        glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof value, &value);
    }
    if (index % 2) glFinish();
    OK(clFinish(own));
    return NULL;
}

TEST(threads_share_at_once) {
    share();
    counting = build(program_of(INCREMENT), "");
    for (size_t i = 0; i < THREADS; i++) counters[i] = gl_buffer(sizeof(int), &(int){0});
    glFinish();
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], NULL, count, (void *)i));
    for (size_t i = 0; i < THREADS; i++) CHECK(!pthread_join(threads[i], NULL));
    for (size_t i = 0; i < THREADS; i++) EQUAL(2 * ROUNDS, first_int_of(counters[i]));
}

TEST(the_display_may_close_before_the_context_is_released) {
    share();
    GLuint name = gl_buffer(1, "");
    OK(clReleaseMemObject(NEW(clCreateFromGLBuffer, context, CL_MEM_READ_ONLY, name)));
    if (uses("glx")) {
        CHECK(glXMakeContextCurrent(display, None, None, NULL));
        XCloseDisplay(display);
        REFUSED(CL_INVALID_OPERATION, clCreateFromGLBuffer, context, CL_MEM_READ_ONLY, name);
    } else {
        CHECK(eglReleaseThread() && eglTerminate(display));
    }
}
