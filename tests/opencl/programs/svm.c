/* Shared virtual memory. */
#include "harness.h"

static cl_bitfield capabilities(cl_device_id of) {
    return INFO(cl_bitfield, clGetDeviceInfo, of, CL_DEVICE_SVM_CAPABILITIES);
}

static void *shared(cl_svm_mem_flags flags, size_t size) {
    void *block = clSVMAlloc(context, flags, size, 0);
    CHECK(block);
    return block;
}

static cl_kernel adder(void) {
    return kernel_of("kernel void k(global int *p, int n) { p[get_global_id(0)] += n; }", NULL);
}

TEST(allocation_checks_its_arguments) {
    CHECK(capabilities(device) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    CHECK(!clSVMAlloc(context, 0, 0, 0));
    CHECK(!clSVMAlloc(context, 0, SIZE_MAX, 0));
    CHECK(!clSVMAlloc(context, 0, 16, 24));
    CHECK(!clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 16, 0));
    CHECK(!clSVMAlloc(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 16, 0));
    CHECK(!clSVMAlloc(context, CL_MEM_USE_HOST_PTR, 16, 0));
    for (cl_uint alignment = 1; alignment <= 1 << 16; alignment *= 4) {
        char *block = clSVMAlloc(context, 0, 100, alignment);
        CHECK(block && (uintptr_t)block % alignment == 0);
        OK(clEnqueueSVMMemFill(queue, block, "x", 1, 100, NO_EVENTS));
        clSVMFree(context, block + 1);
        OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, block, 100, NO_EVENTS));
        EQUAL('x', block[99]);
        clSVMFree(context, block);
    }
    clSVMFree(context, NULL);
}

TEST(pointers_mean_the_same_on_the_host_and_every_device) {
    typedef struct Node { struct Node *next; long value; } Node;
    cl_kernel kernel = kernel_of(
        "typedef struct Node { global struct Node *next; long value; } Node;"
        "kernel void k(global Node *node) { for (; node; node = node->next) node->value *= 2; }", NULL);
    Node *nodes[5];
    for (int i = 0; i < 5; i++) {
        nodes[i] = shared(0, sizeof(Node));
        OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, nodes[i], sizeof(Node), NO_EVENTS));
        *nodes[i] = (Node){i ? nodes[i - 1] : NULL, i + 1};
        OK(clEnqueueSVMUnmap(queue, nodes[i], NO_EVENTS));
    }
    OK(clFinish(queue));
    OK(clSetKernelArgSVMPointer(kernel, 0, nodes[4]));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, nodes));
    for (cl_uint i = 0; i < device_count; i++) {
        cl_command_queue own = NEW(clCreateCommandQueueWithProperties, context, devices[i], NULL);
        OK(clEnqueueTask(own, kernel, NO_EVENTS));
        OK(clFinish(own));
        OK(clReleaseCommandQueue(own));
    }
    for (int i = 0; i < 5; i++) {
        long value;
        OK(clEnqueueSVMMemcpy(queue, CL_TRUE, &value, &nodes[i]->value, sizeof value, NO_EVENTS));
        EQUAL((i + 1) << device_count, value);
    }
    OK(clEnqueueSVMFree(queue, 5, (void **)nodes, NULL, NULL, NO_EVENTS));
    OK(clFinish(queue));
}

TEST(a_buffer_over_shared_memory_is_that_memory) {
    int *block = shared(0, 1024 * sizeof(int)), zero = 0;
    OK(clEnqueueSVMMemFill(queue, block, &zero, sizeof zero, 1024 * sizeof(int), NO_EVENTS));
    OK(clFinish(queue));
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 1024 * sizeof(int), block + 64);
    cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64 * sizeof(int), block + 64);
    CHECK(INFO(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
    CHECK(!INFO(cl_bool, clGetMemObjectInfo, ramp(1, 0), CL_MEM_USES_SVM_POINTER));
    cl_kernel kernel = kernel_of("kernel void k(global int *a, global int *b) { *a += a == b + 64; }", NULL);
    ARG(kernel, 0, buffer);
    OK(clSetKernelArgSVMPointer(kernel, 1, block));
    for (cl_uint i = 0; i < device_count; i++) {
        cl_command_queue own = NEW(clCreateCommandQueueWithProperties, context, devices[i], NULL);
        OK(clEnqueueTask(own, kernel, NO_EVENTS));
        OK(clEnqueueSVMMap(own, CL_TRUE, CL_MAP_READ, block, 1024 * sizeof(int), NO_EVENTS));
        EQUAL(i + 1, block[64]);
        OK(clEnqueueSVMUnmap(own, block, NO_EVENTS));
        EQUAL(i + 1, int_at(own, buffer, 0));
    }
    OK(clReleaseMemObject(buffer));
    clSVMFree(context, block);
}

TEST(commands_check_their_arguments) {
    char *block = shared(0, 256), host[512] = {0};
    const void *list[] = {block + 16};
    EQUAL(CL_MEM_COPY_OVERLAP, clEnqueueSVMMemcpy(queue, CL_TRUE, block, block + 15, 16, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, block, NULL, 16, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, block, host, 257, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, block, host, 3, 6, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, block + 2, host, 4, 8, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, block, host, 4, 260, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, block, NULL, 4, 8, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, block, 0, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMap(queue, CL_TRUE, 1 << 9, block, 1, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMUnmap(queue, NULL, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMigrateMem(queue, 0, NULL, NULL, 0, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMMigrateMem(queue, 1, list, SIZES(241), 0, NO_EVENTS));
    OK(clEnqueueSVMMigrateMem(queue, 1, list, SIZES(240), 0, NO_EVENTS));
    OK(clEnqueueSVMMigrateMem(queue, 1, list, NULL, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueSVMFree(queue, 1, NULL, NULL, NULL, NO_EVENTS));
    cl_kernel kernel = adder();
    EQUAL(CL_INVALID_ARG_VALUE, clSetKernelArgSVMPointer(kernel, 1, block));
    EQUAL(CL_INVALID_ARG_INDEX, clSetKernelArgSVMPointer(kernel, 2, block));
    EQUAL(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 7, list));
    EQUAL(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, 0, sizeof list, list));
    OK(clFinish(queue));
    clSVMFree(context, block);
}

/* Blocks this large are unmapped when they are freed, so a launch that came too late would fault. */
TEST(memory_outlives_the_work_before_its_free) {
    for (int release_queue = 0; release_queue < 2; release_queue++) {
        int *block = shared(0, 8 << 20);
        cl_command_queue own = NEW(clCreateCommandQueueWithProperties, context, device, NULL);
        cl_kernel kernel = kernel_of("kernel void k(volatile global int *p, global int *out) { *p = 5; *out = *p; }", NULL);
        cl_mem out = ramp(1, 0);
        cl_event gate = NEW(clCreateUserEvent, context), done;
        OK(clSetKernelArgSVMPointer(kernel, 0, block));
        ARG(kernel, 1, out);
        OK(clEnqueueTask(own, kernel, 1, &gate, &done));
        if (release_queue) {
            OK(clReleaseEvent(done));
            OK(clReleaseCommandQueue(own));
        }
        clSVMFree(context, block);
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        if (!release_queue) OK(clWaitForEvents(1, &done));
        EVENTUALLY(int_at(queue, out, 0) == 5);
    }
}

static void CL_CALLBACK free_and_count(cl_command_queue on, cl_uint count, void **pointers, void *total) {
    CHECK(on == queue);
    for (cl_uint i = 0; i < count; i++) clSVMFree(context, pointers[i]);
    *(cl_uint *)total = count;
}

TEST(the_application_can_free_in_a_command) {
    void *blocks[] = {shared(0, 16), shared(0, 16)};
    cl_uint freed = 0;
    cl_event gate = NEW(clCreateUserEvent, context);
    OK(clEnqueueSVMFree(queue, 2, blocks, free_and_count, &freed, 1, &gate, NULL));
    memset(blocks, 0, sizeof blocks);
    EQUAL(0, freed);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EQUAL(2, freed);
}

TEST(the_host_and_a_running_kernel_talk_through_atomics) {
    if (!(capabilities(device) & CL_DEVICE_SVM_ATOMICS)) {
        fprintf(stderr, "skipping: the device has no SVM atomics\n");
        return;
    }
    atomic_int *turn = shared(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof *turn);
    atomic_store(turn, 0);
    cl_kernel kernel = kernel_of(
        "kernel void k(global atomic_int *turn) { for (int i = 0; i < 10; i += 2) {"
        "  while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_devices) != i) {}"
        "  atomic_store_explicit(turn, i + 1, memory_order_release, memory_scope_all_devices); } }", "-cl-std=CL3.0");
    OK(clSetKernelArgSVMPointer(kernel, 0, turn));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clFlush(queue));
    for (int i = 1; i < 10; i += 2) {
        EVENTUALLY(atomic_load(turn) == i);
        atomic_store(turn, i + 1);
    }
    OK(clFinish(queue));
    clSVMFree(context, turn);
}

TEST(kernels_reach_ordinary_memory_where_that_is_offered) {
    int *values = malloc(64 * sizeof(int)), seven = 7;
    if (!(capabilities(device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) {
        EQUAL(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, values, &seven, sizeof seven, 64 * sizeof(int), NO_EVENTS));
        return;
    }
    cl_kernel kernel = adder();
    OK(clEnqueueSVMMemFill(queue, values, &seven, sizeof seven, 64 * sizeof(int), NO_EVENTS));
    OK(clSetKernelArgSVMPointer(kernel, 0, values));
    ARG(kernel, 1, 3);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(64), NULL, NO_EVENTS));
    OK(clFinish(queue));
    for (int i = 0; i < 64; i++) EQUAL(10, values[i]);
}
