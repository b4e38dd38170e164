// Sharing with OpenGL, over GLX if there is a DISPLAY and otherwise over EGL.
#include "texture_fixtures.h"

#include <hip/hip_gl_interop.h>

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glx.h>
#include <unistd.h>

#include <functional>
#include <thread>

// Gives the thread a new context, which shares with no other.
static void enter_gl() {
    if (std::getenv("DISPLAY")) {
        static Display* display = (XInitThreads(), XOpenDisplay(nullptr));
        int none = None, count;
        auto create = PFNGLXCREATECONTEXTATTRIBSARBPROC(glXGetProcAddress((const GLubyte*)"glXCreateContextAttribsARB"));
        EXPECT(glXMakeContextCurrent(display, None, None, create(display, *glXChooseFBConfig(display, 0, &none, &count), nullptr, True, &none)));
    } else {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        EXPECT(eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API));
        EXPECT(eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, EGL_NO_CONFIG_KHR, nullptr, nullptr)));
    }
}

__global__ void increment(int* values) { values[threadIdx.x]++; }

static hipGraphicsResource_t shared_buffer(int value, unsigned flags) {
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, sizeof value, &value, GL_DYNAMIC_DRAW);
    hipGraphicsResource_t made;
    OK(hipGraphicsGLRegisterBuffer(&made, name, flags));
    return made;
}

// Increments the bound buffer, and gives the last integer that OpenGL then has in it.
static int incremented(hipGraphicsResource_t buffer, hipStream_t stream = nullptr) {
    int *values, last;
    size_t size;
    OK(hipGraphicsMapResources(1, &buffer, stream));
    OK(hipGraphicsResourceGetMappedPointer((void**)&values, &size, buffer));
    increment<<<1, size / sizeof(int), 0, stream>>>(values);
    OK(hipGraphicsUnmapResources(1, &buffer, stream));
    glGetBufferSubData(GL_ARRAY_BUFFER, size - sizeof last, sizeof last, &last);
    return last;
}

CASE(buffers_go_back_and_forth) {
    unsigned count = 0;
    int device = -1;
    GIVES(hipErrorInvalidGraphicsContext, hipGLGetDevices(&count, &device, 1, hipGLDeviceListAll));
    enter_gl();
    OK(hipGLGetDevices(&count, &device, 1, hipGLDeviceListAll));
    EXPECT(count == 1 && device == 0);

    hipStream_t stream;
    OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    hipGraphicsResource_t buffer = shared_buffer(41, 0);
    EXPECT_EQ(incremented(buffer, stream), 42);
    int larger[] = {1, 2, 3};
    glBufferData(GL_ARRAY_BUFFER, sizeof larger, larger, GL_DYNAMIC_DRAW);
    EXPECT_EQ(incremented(buffer), 4);
    EXPECT_EQ(incremented(shared_buffer(5, hipGraphicsRegisterFlagsReadOnly)), 5);
    enter_gl();
    EXPECT_EQ(incremented(shared_buffer(7, 0)), 8);
}

static int bound_value() {
    int value;
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof value, &value);
    return value;
}

static int* mapped_pointer(hipGraphicsResource_t buffer) {
    int* values;
    OK(hipGraphicsMapResources(1, &buffer));
    OK(hipGraphicsResourceGetMappedPointer((void**)&values, nullptr, buffer));
    return values;
}

CASE(every_wait_shows_the_writes_to_a_mapped_buffer) {
    enter_gl();
    int *values = mapped_pointer(shared_buffer(0, 0)), count = 0, own = -5;
    hipEvent_t event;
    OK(hipEventCreate(&event));
    std::function<hipError_t()> waits[] = {
        [] { return hipDeviceSynchronize(); },        [] { return hipStreamSynchronize(0); },
        [] { return hipStreamQuery(0); },             [=] { return hipEventSynchronize(event); },
        [=] { return hipEventQuery(event); },         [=] { int seen; return hipMemcpyDtoH(&seen, values, sizeof seen); },
    };
    for (auto& wait : waits) {
        increment<<<1, 1>>>(values);
        OK(hipEventRecord(event));
        while (wait() == hipErrorNotReady) std::this_thread::yield();
        EXPECT_EQ(bound_value(), ++count);
    }

    // Work on other memory leaves OpenGL's own writes alone.
    glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof own, &own), glFinish();
    Array<int> other(1);
    increment<<<1, 1>>>(other.data);
    EXPECT(other.read()[0] == 1 && bound_value() == own);

    increment<<<1, 1>>>(mapped_pointer(shared_buffer(5, hipGraphicsRegisterFlagsReadOnly)));
    OK(hipDeviceSynchronize());
    EXPECT_EQ(bound_value(), 5);
}

// The last launch is still to be shown when the process ends.
CASE(writes_to_a_mapped_buffer_show_without_a_wait) {
    enter_gl();
    int* values = mapped_pointer(shared_buffer(0, hipGraphicsRegisterFlagsWriteDiscard));
    hipStream_t stream;
    OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    for (int frame = 1; frame <= 3; frame++) {
        OK(hipLaunchHostFunc(stream, [](void*) { usleep(50000); }, nullptr));
        OK(hipMemsetD32Async(values, 10 * frame, 1, stream));
        increment<<<1, 1, 0, stream>>>(values);
        while (bound_value() != 10 * frame + 1) usleep(1000);
    }
    increment<<<1, 1, 0, stream>>>(values);
}

CASE(a_mapped_texture_shows_its_changes_until_a_reset) {
    enter_gl();
    GLuint name;
    hipGraphicsResource_t image;
    hipArray_t array;
    std::vector<float> values = counting(4), seen(4);
    glGenTextures(1, &name), glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, 2, 2, 0, GL_RED, GL_FLOAT, seen.data());
    OK(hipGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, 0));
    OK(hipGraphicsMapResources(1, &image));
    OK(hipGraphicsSubResourceGetMappedArray(&array, image, 0, 0));
    move(array, values, hipMemcpyHostToDevice);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_FLOAT, seen.data());
    EXPECT(seen == values);
    OK(hipDeviceReset());
    GIVES(hipErrorInvalidHandle, hipArrayGetInfo(nullptr, nullptr, nullptr, array));
}

CASE(resources_know_their_state) {
    enter_gl();
    hipGraphicsResource_t buffer = shared_buffer(1, 0), other;
    void* pointer;
    hipArray_t array;
    GIVES(hipErrorInvalidValue, hipGraphicsGLRegisterBuffer(&other, 99, 0));
    GIVES(hipErrorNotMapped, hipGraphicsResourceGetMappedPointer(&pointer, nullptr, buffer));
    GIVES(hipErrorNotMapped, hipGraphicsUnmapResources(1, &buffer));
    OK(hipGraphicsMapResources(1, &buffer));
    OK(hipGraphicsResourceGetMappedPointer(&pointer, nullptr, buffer));
    OK(hipMemset(pointer, 0, 4));
    GIVES(hipErrorInvalidValue, hipFree(pointer));
    GIVES(hipErrorAlreadyMapped, hipGraphicsMapResources(1, &buffer));
    GIVES(hipErrorAlreadyMapped, hipGraphicsUnregisterResource(buffer));
    GIVES(hipErrorNotMappedAsArray, hipGraphicsSubResourceGetMappedArray(&array, buffer, 0, 0));
    OK(hipGraphicsUnmapResources(1, &buffer));
    OK(hipGraphicsUnregisterResource(buffer));
    GIVES(hipErrorInvalidHandle, hipGraphicsMapResources(1, &buffer));
    GIVES(hipErrorInvalidValue, hipMemset(pointer, 0, 4));
}

// Checks that a part of the image holds `before`, and makes its texels 99.
static void exchange(GLuint name, GLenum target, unsigned index, unsigned level, std::vector<float> before) {
    hipGraphicsResource_t image;
    hipArray_t array;
    OK(hipGraphicsGLRegisterImage(&image, name, target, hipGraphicsRegisterFlagsSurfaceLoadStore));
    OK(hipGraphicsMapResources(1, &image));
    GIVES(hipErrorInvalidValue, hipGraphicsSubResourceGetMappedArray(&array, image, 6, level));
    GIVES(hipErrorInvalidValue, hipGraphicsSubResourceGetMappedArray(&array, image, index, level + 1));
    OK(hipGraphicsSubResourceGetMappedArray(&array, image, index, level));
    EXPECT(contents<float>(array) == before);
    EXPECT_EQ(sampled(Texture(resource(array)).object, {{9, 9, 0, 0}}, READER(tex2D<float>(t, p.x, p.y)))[0], before.back());
    std::fill(before.begin(), before.end(), 99);
    move(array, before, hipMemcpyHostToDevice);
    OK(hipGraphicsUnmapResources(1, &image));
    OK(hipGraphicsUnregisterResource(image));
    GIVES(hipErrorInvalidHandle, hipArrayGetInfo(nullptr, nullptr, nullptr, array));
}

CASE(layers_faces_levels_and_renderbuffers_are_arrays) {
    enter_gl();
    std::vector<float> values = counting(24), seen(6);
    GLuint names[2], frame;
    glGenTextures(2, names);
    glBindTexture(GL_TEXTURE_2D_ARRAY, names[0]);
    for (int level : {0, 1}) glTexImage3D(GL_TEXTURE_2D_ARRAY, level, GL_R32F, 4 >> level, 2 >> level, 3, 0, GL_RED, GL_FLOAT, &values[10 * level]);
    exchange(names[0], GL_TEXTURE_2D_ARRAY, 1, 1, {12, 13});
    glGetTexImage(GL_TEXTURE_2D_ARRAY, 1, GL_RED, GL_FLOAT, seen.data());
    EXPECT(seen == std::vector<float>{10, 11, 99, 99, 14, 15});

    glBindTexture(GL_TEXTURE_CUBE_MAP, names[1]);
    for (int face = 0; face < 6; face++) glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_R32F, 2, 2, 0, GL_RED, GL_FLOAT, &values[4 * face]);
    exchange(names[1], GL_TEXTURE_CUBE_MAP, 3, 0, {12, 13, 14, 15});
    glGetTexImage(GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, 0, GL_RED, GL_FLOAT, seen.data());
    EXPECT_EQ(seen[0], 99);

    glGenRenderbuffers(1, names), glBindRenderbuffer(GL_RENDERBUFFER, names[0]);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_R32F, 2, 1);
    glGenFramebuffers(1, &frame), glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, names[0]);
    glClearBufferfv(GL_COLOR, 0, &values[5]);
    exchange(names[0], GL_RENDERBUFFER, 0, 0, {5, 5});
    glReadPixels(1, 0, 1, 1, GL_RED, GL_FLOAT, &seen[5]);
    EXPECT(seen[5] == 99 && !glGetError());
}
