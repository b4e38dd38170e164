/* The platform, its devices, contexts and queues. */
#include "harness.h"
#include <CL/cl_icd.h>

TEST(the_platform_names_itself) {
    SAME_TEXT("clr-rs", INFO_TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
    HOLDS(INFO_TEXT(clGetPlatformInfo, platform, CL_PLATFORM_VERSION), "OpenCL 3.0 ");
    EQUAL(CL_MAKE_VERSION(3, 0, 0), INFO(cl_version, clGetPlatformInfo, platform, CL_PLATFORM_NUMERIC_VERSION));
    char small[6] = "keep";
    EQUAL(CL_INVALID_VALUE, clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof small, small, NULL));
    SAME_TEXT("keep", small);
    EQUAL(CL_INVALID_VALUE, clGetPlatformInfo(platform, 0, 0, NULL, NULL));
}

TEST(every_dispatch_slot_is_filled) {
    void **slots = *(void ***)platform;
    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof *slots; i++) CHECK(slots[i]);
}

TEST(extension_functions_resolve) {
    clIcdGetPlatformIDsKHR_fn list = clGetExtensionFunctionAddressForPlatform(platform, "clIcdGetPlatformIDsKHR");
    cl_platform_id found;
    OK(list(1, &found, NULL));
    CHECK(found == platform);
    clCreateCommandQueueWithPropertiesKHR_fn create =
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandQueueWithPropertiesKHR");
    OK(clFinish(NEW(create, context, device, NULL)));
    CHECK(!clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunction"));
}

TEST(devices_are_found_by_type) {
    cl_uint count;
    cl_device_id found;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &found, &count));
    CHECK(count == 1 && found == device);
    OK(clGetDeviceIDs(platform, INFO(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE), 1, &found, NULL));
    CHECK(found == device);
    EQUAL(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count));
    EQUAL(0, count);
    EQUAL(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs(platform, 0, 0, NULL, &count));
    EQUAL(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &found, NULL));
    EQUAL(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL));
}

TEST(device_limits_are_consistent) {
    size_t group = INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE), items[3];
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items, NULL));
    for (int i = 0; i < 3; i++) CHECK(items[i] >= 1 && items[i] <= group);
    cl_ulong memory = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE);
    cl_ulong largest = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    CHECK(largest <= memory && largest >= memory / 4);
    CHECK(INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE) >= 32 * 1024);
    EQUAL(CL_INVALID_VALUE, clGetDeviceInfo(device, 0, 0, NULL, NULL));
}

TEST(a_context_describes_itself) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0}, stored[3];
    cl_context own = NEW(clCreateContextFromType, properties, CL_DEVICE_TYPE_ALL, NULL, NULL);
    EQUAL(device_count, INFO(cl_uint, clGetContextInfo, own, CL_CONTEXT_NUM_DEVICES));
    OK(clGetContextInfo(own, CL_CONTEXT_PROPERTIES, sizeof stored, stored, NULL));
    CHECK(!memcmp(stored, properties, sizeof stored));
    EQUAL(0, INFO_SIZE(clGetContextInfo, context, CL_CONTEXT_PROPERTIES));
    OK(clRetainContext(own));
    EQUAL(2, INFO(cl_uint, clGetContextInfo, own, CL_CONTEXT_REFERENCE_COUNT));

    own = NEW(clCreateContext, NULL, 2, (cl_device_id[]){device, device}, NULL, NULL);
    CHECK(INFO(cl_device_id, clGetContextInfo, own, CL_CONTEXT_DEVICES) == device);
}

TEST(bad_contexts_are_refused) {
    cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    REFUSED(CL_INVALID_PROPERTY, clCreateContext, twice, 1, &device, NULL, NULL);
    REFUSED(CL_INVALID_PROPERTY, clCreateContext, (cl_context_properties[]){0x7777, 1, 0}, 1, &device, NULL, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateContext, NULL, 1, &device, NULL, &error);
    REFUSED(CL_INVALID_DEVICE, clCreateContext, NULL, 2, (cl_device_id[]){device, (void *)queue}, NULL, NULL);
    REFUSED(CL_DEVICE_NOT_FOUND, clCreateContextFromType, NULL, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL);
}

static char destroyed[4];
static void CL_CALLBACK note_context(cl_context gone, void *mark) { strcat(destroyed, mark); }

TEST(a_context_outlives_its_children_and_then_calls_back) {
    cl_context own = NEW(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_event child = NEW(clCreateUserEvent, own);
    OK(clSetContextDestructorCallback(own, note_context, "a"));
    OK(clSetContextDestructorCallback(own, note_context, "b"));
    EQUAL(CL_INVALID_VALUE, clSetContextDestructorCallback(own, NULL, NULL));
    OK(clReleaseContext(own));
    SAME_TEXT("", destroyed);
    EQUAL(1, INFO(cl_uint, clGetContextInfo, own, CL_CONTEXT_NUM_DEVICES));
    OK(clReleaseEvent(child));
    SAME_TEXT("ba", destroyed);
    EQUAL(CL_INVALID_CONTEXT, clRetainContext(own));
}

TEST(a_queue_describes_itself) {
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue own = NEW(clCreateCommandQueueWithProperties, context, device, properties);
    EQUAL(CL_QUEUE_PROFILING_ENABLE, INFO(cl_ulong, clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES));
    EQUAL(sizeof properties, INFO_SIZE(clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES_ARRAY));
    CHECK(INFO(cl_context, clGetCommandQueueInfo, own, CL_QUEUE_CONTEXT) == context);
    CHECK(INFO(cl_device_id, clGetCommandQueueInfo, own, CL_QUEUE_DEVICE) == device);
    own = NEW(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    EQUAL(0, INFO_SIZE(clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES_ARRAY));
    cl_command_queue_properties old;
    OK(clSetCommandQueueProperty(own, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_FALSE, &old));
    EQUAL(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, old);
    EQUAL(0, INFO(cl_ulong, clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES));
    REFUSED(CL_INVALID_VALUE, clCreateCommandQueue, context, device, 1 << 20);
    REFUSED(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device, (cl_queue_properties[]){7, 0, 0});
    REFUSED(CL_INVALID_DEVICE, clCreateCommandQueue, context, NULL, 0);
}

TEST(stale_and_mistyped_handles_are_refused) {
    cl_mem buffer = ramp(1, 0);
    cl_event event = NEW(clCreateUserEvent, context);
    cl_program program = program_of("kernel void k() {}");
    cl_command_queue own = NEW(clCreateCommandQueue, context, device, 0);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseEvent(event));
    OK(clReleaseProgram(program));
    OK(clReleaseCommandQueue(own));
    /* New objects do not take over the addresses. */
    cl_mem live = ramp(1, 0);
    EQUAL(CL_INVALID_MEM_OBJECT, clReleaseMemObject(buffer));
    EQUAL(CL_INVALID_EVENT, clWaitForEvents(1, &event));
    EQUAL(CL_INVALID_PROGRAM, clBuildProgram(program, 0, NULL, "", NULL, NULL));
    EQUAL(CL_INVALID_COMMAND_QUEUE, clFinish(own));
    EQUAL(CL_INVALID_COMMAND_QUEUE, clFlush((void *)live));
    EQUAL(CL_INVALID_KERNEL, clRetainKernel((void *)live));
    EQUAL(CL_INVALID_DEVICE, clRetainDevice((void *)live));
    EQUAL(CL_INVALID_SAMPLER, clRetainSampler((void *)live));
    EQUAL(CL_INVALID_MEM_OBJECT, clEnqueueCopyBuffer(queue, live, (void *)0x1234, 0, 0, 4, NO_EVENTS));
}

TEST(absent_features_say_so) {
    cl_mem buffer = ramp(1, 0);
    SAME_TEXT("", INFO_TEXT(clGetDeviceInfo, device, CL_DEVICE_BUILT_IN_KERNELS));
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithBuiltInKernels, context, 1, &device, "k");
    EQUAL(CL_INVALID_MEM_OBJECT, clGetImageInfo(buffer, CL_IMAGE_WIDTH, 0, NULL, NULL));
    EQUAL(CL_INVALID_MEM_OBJECT, clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, NULL, NULL));
    EQUAL(CL_INVALID_COMMAND_QUEUE, clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, NULL, NULL));
    REFUSED(CL_INVALID_CONTEXT, clCreateFromGLBuffer, context, 0, 1);
}
