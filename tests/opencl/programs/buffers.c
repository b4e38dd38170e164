/* Buffers, sub-buffers, transfers and maps. */
#include "harness.h"

static void double_all(cl_mem buffer, size_t count) {
    cl_kernel kernel = kernel_of("kernel void k(global int *v) { v[get_global_id(0)] *= 2; }", "");
    ARG(kernel, 0, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, NO_EVENTS));
}

static size_t base_alignment(void) {
    return INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

static cl_mem part_of(cl_mem buffer, cl_mem_flags flags, size_t origin, size_t size) {
    return NEW(clCreateSubBuffer, buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size});
}

TEST(bad_buffers_are_refused) {
    int host;
    cl_ulong largest = 0;
    for (cl_uint i = 0; i < device_count; i++) {
        cl_ulong limit = INFO(cl_ulong, clGetDeviceInfo, devices[i], CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        if (limit > largest) largest = limit;
    }
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, largest + 1, NULL);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 4, &host);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, 1 << 20, 4, NULL);
    REFUSED(CL_INVALID_PROPERTY, clCreateBufferWithProperties, context, (cl_mem_properties[]){7, 7, 0}, 0, 4, NULL);
    cl_mem plain = NEW(clCreateBufferWithProperties, context, (cl_mem_properties[]){0}, 0, 4, NULL);
    EQUAL(0, INFO(cl_mem_properties, clGetMemObjectInfo, plain, CL_MEM_PROPERTIES));
}

TEST(every_host_pointer_flag_reaches_kernels_and_maps) {
    enum { COUNT = 1024 };
    static _Alignas(4096) int storage[COUNT + 1];
    const cl_mem_flags kinds[] = {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR};
    cl_kernel kernel = kernel_of("kernel void k(global int *v) { v[get_global_id(0)] *= 2; }", "");
    for (size_t variant = 0; variant < 2 * LENGTH(kinds); variant++) {
        int *host = storage + variant % 2;
        cl_mem_flags flags = kinds[variant / 2];
        for (int i = 0; i < COUNT; i++) host[i] = i;
        cl_mem buffer = NEW(clCreateBuffer, context, flags, COUNT * sizeof(int), host);
        ARG(kernel, 0, buffer);
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(COUNT), NULL, NO_EVENTS));
        int *mapped = NEW(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 40, 400, NO_EVENTS);
        EQUAL(flags == CL_MEM_USE_HOST_PTR, mapped == host + 10);
        CHECK(INFO(void *, clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR) == (flags == CL_MEM_USE_HOST_PTR ? host : NULL));
        for (int i = 0; i < 100; i++) EQUAL(2 * (10 + i), mapped[i]);
        mapped[1] = -1;
        OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(COUNT), NULL, NO_EVENTS));
        EQUAL(-2, int_at(queue, buffer, 11));
        EQUAL(4 * 500, int_at(queue, buffer, 500));
        OK(clReleaseMemObject(buffer));
    }
}

TEST(a_read_may_target_the_buffers_own_host_memory) {
    static _Alignas(4096) int storage[65];
    for (int *host = storage; host < storage + 2; host++) {
        for (int i = 0; i < 64; i++) host[i] = i;
        cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64 * sizeof(int), host);
        double_all(buffer, 64);
        OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64 * sizeof(int), host, NO_EVENTS));
        EQUAL(126, host[63]);
        host[63] = 5;
        OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 64 * sizeof(int), host, NO_EVENTS));
        double_all(buffer, 64);
        EQUAL(10, int_at(queue, buffer, 63));
        OK(clReleaseMemObject(buffer));
    }
}

TEST(transfers_touch_exactly_their_range) {
    cl_mem from = ramp(8, 1), to = ramp(8, 0);
    int result[8];
    OK(clEnqueueWriteBuffer(queue, to, CL_TRUE, 4, 4, &(int){77}, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, from, to, 20, 12, 8, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, to, to, 12, 24, 4, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, to, CL_FALSE, 0, sizeof result, result, NO_EVENTS));
    OK(clFinish(queue));
    CHECK(!memcmp(result, (int[]){0, 77, 0, 5, 6, 0, 5, 0}, sizeof result));

    EQUAL(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, to, CL_TRUE, 4, 32, result, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, to, CL_TRUE, SIZE_MAX, 2, result, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, 4, NULL, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueCopyBuffer(queue, from, to, 0, 30, 4, NO_EVENTS));
    EQUAL(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, to, to, 0, 4, 8, NO_EVENTS));
    cl_context other = NEW(clCreateContext, NULL, 1, &device, NULL, NULL);
    EQUAL(CL_INVALID_CONTEXT, clEnqueueCopyBuffer(queue, from, NEW(clCreateBuffer, other, 0, 4, NULL), 0, 0, 4, NO_EVENTS));
}

TEST(host_access_flags_are_enforced) {
    int value = 0;
    cl_mem readable = NEW(clCreateBuffer, context, CL_MEM_HOST_READ_ONLY, 4, NULL);
    cl_mem writable = NEW(clCreateBuffer, context, CL_MEM_HOST_WRITE_ONLY, 4, NULL);
    EQUAL(CL_INVALID_OPERATION, clEnqueueWriteBuffer(queue, readable, CL_TRUE, 0, 4, &value, NO_EVENTS));
    EQUAL(CL_INVALID_OPERATION, clEnqueueReadBuffer(queue, writable, CL_TRUE, 0, 4, &value, NO_EVENTS));
    REFUSED(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, readable, CL_TRUE, CL_MAP_WRITE, 0, 4, NO_EVENTS);
    REFUSED(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, writable, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS);
    OK(clEnqueueWriteBuffer(queue, writable, CL_TRUE, 0, 4, &(int){9}, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, writable, readable, 0, 0, 4, NO_EVENTS));
    EQUAL(9, int_at(queue, readable, 0));
}

TEST(fills_repeat_patterns_of_every_size) {
    unsigned char pattern[128], result[1024];
    for (int i = 0; i < 128; i++) pattern[i] = i + 1;
    for (size_t size = 1; size <= 128; size *= 2) {
        cl_mem buffer = ramp(256, 0);
        OK(clEnqueueFillBuffer(queue, buffer, pattern, size, size, 5 * size, NO_EVENTS));
        OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, result, NO_EVENTS));
        for (size_t i = 0; i < sizeof result; i++) EQUAL(i >= size && i < 6 * size ? pattern[i % size] : 0, result[i]);
    }
    cl_mem buffer = ramp(256, 0);
    EQUAL(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, pattern, 3, 0, 6, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, pattern, 4, 2, 8, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, pattern, 4, 1024, 4, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, NULL, 4, 0, 4, NO_EVENTS));
}

TEST(rectangles_move_between_different_pitches) {
    unsigned char host[4][5][6], packed[2][3][4], whole[4][8][8];
    for (size_t i = 0; i < sizeof host; i++) ((unsigned char *)host)[i] = i + 1;
    cl_mem first = ramp(64, 0), second = ramp(64, 0);
    const size_t *region = SIZES(4, 3, 2), *zero = SIZES(0, 0, 0);
    OK(clEnqueueWriteBufferRect(queue, first, CL_FALSE, SIZES(1, 0, 1), SIZES(2, 1, 1), region, 5, 20, 6, 30, host, NO_EVENTS));
    OK(clEnqueueCopyBufferRect(queue, first, second, SIZES(1, 0, 1), SIZES(3, 2, 1), region, 5, 20, 8, 64, NO_EVENTS));
    OK(clEnqueueReadBufferRect(queue, second, CL_TRUE, SIZES(3, 2, 1), zero, region, 8, 64, 0, 0, packed, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, second, CL_TRUE, 0, sizeof whole, whole, NO_EVENTS));
    for (int z = 0; z < 4; z++)
        for (int y = 0; y < 8; y++)
            for (int x = 0; x < 8; x++) {
                int inside = z >= 1 && z < 3 && y >= 2 && y < 5 && x >= 3 && x < 7;
                EQUAL(inside ? host[z][y - 1][x - 1] : 0, whole[z][y][x]);
                if (inside) EQUAL(whole[z][y][x], packed[z - 1][y - 2][x - 3]);
            }

    /* Columns side by side interleave in memory but do not overlap. */
    OK(clEnqueueCopyBufferRect(queue, second, second, zero, SIZES(4, 0, 0), region, 8, 64, 8, 64, NO_EVENTS));
    EQUAL(CL_MEM_COPY_OVERLAP, clEnqueueCopyBufferRect(queue, second, second, zero, SIZES(3, 0, 0), region, 8, 64, 8, 64, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadBufferRect(queue, first, CL_TRUE, zero, zero, SIZES(4, 0, 1), 0, 0, 0, 0, host, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadBufferRect(queue, first, CL_TRUE, zero, zero, region, 3, 0, 0, 0, host, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadBufferRect(queue, first, CL_TRUE, SIZES(0, 0, 3), zero, region, 8, 64, 0, 0, host, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadBufferRect(queue, first, CL_TRUE, SIZES(0, 1ul << 61, 0), zero, region, 8, 64, 0, 0, host, NO_EVENTS));
}

TEST(a_sub_buffer_is_a_window_on_its_parent) {
    size_t origin = base_alignment(), first = origin / sizeof(int);
    cl_mem parent = ramp(1024, 1), part = part_of(parent, CL_MEM_HOST_READ_ONLY, origin, 64);
    EQUAL(origin, INFO(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET));
    EQUAL(64, INFO(size_t, clGetMemObjectInfo, part, CL_MEM_SIZE));
    EQUAL(CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY, INFO(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS));
    CHECK(INFO(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT) == parent);
    double_all(part, 16);
    EQUAL(first - 1, int_at(queue, parent, first - 1));
    EQUAL(2 * first, int_at(queue, parent, first));
    EQUAL(first + 16, int_at(queue, parent, first + 16));
    EQUAL(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, parent, part, origin, 4, 8, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, part, CL_TRUE, 64, 4, &error, NO_EVENTS));

    const cl_buffer_create_type type = CL_BUFFER_CREATE_TYPE_REGION;
    REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, parent, 0, type, &(cl_buffer_region){4, 4});
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, parent, 0, type, &(cl_buffer_region){origin, 4096});
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateSubBuffer, parent, 0, type, &(cl_buffer_region){0, 0});
    REFUSED(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, part, 0, type, &(cl_buffer_region){0, 4});
    cl_mem constant = NEW(clCreateBuffer, context, CL_MEM_READ_ONLY, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, constant, CL_MEM_READ_WRITE, type, &(cl_buffer_region){0, 4});

    OK(clReleaseMemObject(parent));
    EQUAL(2 * (first + 1), int_at(queue, part, 1));
}

TEST(maps_are_counted_and_checked) {
    cl_mem buffer = ramp(64, 1);
    int *low = NEW(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, NO_EVENTS);
    *low = 41;
    int *high = NEW(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 128, 8, NO_EVENTS);
    EQUAL(2, INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT));
    EQUAL(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, low + 1, NO_EVENTS));
    EQUAL(CL_INVALID_EVENT_WAIT_LIST, clEnqueueUnmapMemObject(queue, buffer, low, 1, NULL, NULL));
    OK(clEnqueueUnmapMemObject(queue, buffer, low, NO_EVENTS));
    high[0] = 42;
    OK(clEnqueueUnmapMemObject(queue, buffer, high, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, low, NO_EVENTS));
    EQUAL(0, INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT));
    double_all(buffer, 64);
    const int expected[][2] = {{0, 82}, {1, 2}, {32, 84}, {33, 66}};
    for (size_t i = 0; i < LENGTH(expected); i++) EQUAL(expected[i][1], int_at(queue, buffer, expected[i][0]));
    REFUSED(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 0, 0, NO_EVENTS);
    REFUSED(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, NO_EVENTS);
}

TEST(migration_keeps_the_contents) {
    cl_mem buffer = ramp(64, 1);
    double_all(buffer, 64);
    OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, NO_EVENTS));
    EQUAL(126, int_at(queue, buffer, 63));
    EQUAL(CL_INVALID_VALUE, clEnqueueMigrateMemObjects(queue, 1, &buffer, 4, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueMigrateMemObjects(queue, 0, NULL, 0, NO_EVENTS));
}

TEST(a_buffer_follows_its_commands_from_device_to_device) {
    cl_mem buffer = ramp(1024, 1);
    cl_kernel kernel = kernel_of("kernel void k(global int *v, int n) { v[get_global_id(0)] += n; }", "");
    cl_event previous = NULL;
    ARG(kernel, 0, buffer);
    for (int step = 1; step <= 8; step++) {
        cl_command_queue next = NEW(clCreateCommandQueue, context, devices[step % device_count], 0);
        cl_event done;
        ARG(kernel, 1, step);
        OK(clEnqueueNDRangeKernel(next, kernel, 1, NULL, SIZES(1024), NULL, !!previous, previous ? &previous : NULL, &done));
        OK(clReleaseCommandQueue(next));
        previous = done;
    }
    OK(clWaitForEvents(1, &previous));
    EQUAL(1023 + 36, int_at(queue, buffer, 1023));
}

static atomic_int destroyed;
static void CL_CALLBACK note_buffer(cl_mem gone, void *digit) { destroyed = destroyed * 10 + (intptr_t)digit; }

TEST(destructor_callbacks_wait_for_commands) {
    static int host[16] = {7}, result;
    cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof host, host);
    cl_mem part = part_of(buffer, 0, 0, 4);
    cl_event gate = NEW(clCreateUserEvent, context);
    OK(clSetMemObjectDestructorCallback(buffer, note_buffer, (void *)1));
    OK(clSetMemObjectDestructorCallback(buffer, note_buffer, (void *)2));
    OK(clSetMemObjectDestructorCallback(part, note_buffer, (void *)3));
    OK(clEnqueueReadBuffer(queue, part, CL_FALSE, 0, 4, &result, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseMemObject(part));
    EQUAL(0, destroyed);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EQUAL(7, result);
    EVENTUALLY(destroyed > 100);
    EQUAL(321, destroyed);
}

TEST(a_released_buffer_goes_without_anyone_waiting) {
    for (int gated = 0; gated < 2; gated++) {
        cl_mem buffer = NEW(clCreateBuffer, context, 0, 1 << 20, NULL);
        cl_event gate = NEW(clCreateUserEvent, context);
        destroyed = 0;
        OK(clSetMemObjectDestructorCallback(buffer, note_buffer, (void *)1));
        OK(clEnqueueFillBuffer(queue, buffer, &gated, 4, 0, 1 << 20, gated, gated ? &gate : NULL, NULL));
        OK(clReleaseMemObject(buffer));
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        EVENTUALLY(destroyed == 1);
    }
}

TEST(sizes_and_offsets_pass_32_bits) {
    const size_t far = 1ul << 32, size = far + 4096;
    if (INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) < 2 * size)
        return (void)fprintf(stderr, "skipping: the device has too little memory\n");
    cl_mem buffer = NEW(clCreateBuffer, context, 0, size, NULL);
    EQUAL(size, INFO(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE));
    OK(clEnqueueFillBuffer(queue, buffer, &(int){1}, 4, 0, 8, NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, buffer, &(int){2}, 4, far, 8, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, buffer, buffer, far, 4, 4, NO_EVENTS));
    cl_mem end = NEW(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){far, 8});
    CHECK(int_at(queue, buffer, 0) == 1 && int_at(queue, buffer, 1) == 2 && int_at(queue, end, 1) == 2);
    OK(clReleaseMemObject(end));
    OK(clReleaseMemObject(buffer));
}
