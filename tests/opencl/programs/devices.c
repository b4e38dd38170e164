/* Sub-devices, native kernels and the identity of a device. */
#include "harness.h"

#define PARTITION(...) ((const cl_device_partition_property[]){__VA_ARGS__, 0})
#define SKIP(why) return (void)fprintf(stderr, "skipping: %s\n", why)

static cl_uint units_of(cl_device_id some) { return INFO(cl_uint, clGetDeviceInfo, some, CL_DEVICE_MAX_COMPUTE_UNITS); }
static cl_uint references_to(cl_device_id some) { return INFO(cl_uint, clGetDeviceInfo, some, CL_DEVICE_REFERENCE_COUNT); }
static int is_divisible(cl_device_id some) { return INFO(cl_uint, clGetDeviceInfo, some, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 0; }

static cl_device_id parts[1024];

static cl_uint divide(cl_device_id parent, const cl_device_partition_property *scheme) {
    cl_uint expected, count;
    OK(clCreateSubDevices(parent, scheme, 0, NULL, &expected));
    OK(clCreateSubDevices(parent, scheme, LENGTH(parts), parts, &count));
    EQUAL(expected, count);
    for (cl_uint i = 0; i < count; i++) CHECK(INFO(cl_device_id, clGetDeviceInfo, parts[i], CL_DEVICE_PARENT_DEVICE) == parent);
    return count;
}

TEST(a_sub_device_describes_itself_and_lives_as_long_as_it_is_used) {
    cl_device_partition_property stored[5];
    if (!is_divisible(device)) {
        EQUAL(CL_INVALID_VALUE, clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_EQUALLY, 1), 1, parts, NULL));
        SKIP("the device cannot be divided");
    }
    const cl_device_partition_property *scheme = PARTITION(CL_DEVICE_PARTITION_BY_COUNTS, 1, units_of(device) - 1, 0);
    EQUAL(2, divide(device, scheme));
    CHECK(units_of(parts[0]) == 1 && units_of(parts[1]) == units_of(device) - 1 && !is_divisible(parts[0]));
    OK(clGetDeviceInfo(parts[1], CL_DEVICE_PARTITION_TYPE, sizeof stored, stored, NULL));
    CHECK(!memcmp(stored, scheme, sizeof stored));
    OK(clRetainDevice(parts[0]));
    OK(clRetainDevice(device));
    CHECK(references_to(parts[0]) == 2 && references_to(device) == 1);
    cl_context own = NEW(clCreateContext, NULL, 1, &parts[1], NULL, NULL);
    OK(clReleaseDevice(parts[1]));
    EQUAL(units_of(device) - 1, units_of(parts[1]));
    OK(clReleaseContext(own));
    EQUAL(CL_INVALID_DEVICE, clRetainDevice(parts[1]));
}

TEST(bad_partitions_are_refused) {
    if (!is_divisible(device)) SKIP("the device cannot be divided");
    cl_uint all = units_of(device);
    EQUAL(CL_INVALID_VALUE, clCreateSubDevices(device, NULL, 1, parts, NULL));
    EQUAL(CL_INVALID_VALUE, clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_EQUALLY, 1), all - 1, parts, NULL));
    EQUAL(CL_INVALID_VALUE, clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_EQUALLY, -1), all, parts, NULL));
    EQUAL(CL_INVALID_VALUE, clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 24), all, parts, NULL));
    EQUAL(CL_DEVICE_PARTITION_FAILED, clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_EQUALLY, all), all, parts, NULL));
    EQUAL(CL_INVALID_DEVICE_PARTITION_COUNT, clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_BY_COUNTS, 1, all, 0), all, parts, NULL));
}

TEST(a_part_of_a_part_runs_its_roots_program_on_one_thread) {
    if (!is_divisible(device)) SKIP("the device cannot be divided");
    EQUAL(1, divide(device, PARTITION(CL_DEVICE_PARTITION_BY_COUNTS, 2, 0)));
    EQUAL(2, divide(parts[0], PARTITION(CL_DEVICE_PARTITION_EQUALLY, 1)));
    parts[2] = device;
    context = NEW(clCreateContext, NULL, 3, parts, NULL, NULL);
    cl_program program = program_of(
        "kernel void k(global int *counts) {"
        "    uint x = atomic_inc(counts) + 1;"
        "    atomic_max(counts + 1, (int)x);"
        "    for (int i = 0; i < 100000; i++) x = x * x + 12345;"
        "    atomic_xchg(counts + 2, (int)x);"
        "    atomic_dec(counts);"
        "}");
    OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    EQUAL(CL_BUILD_SUCCESS, INFO(cl_build_status, clGetProgramBuildInfo, program, parts[1], CL_PROGRAM_BUILD_STATUS));
    cl_kernel kernel = NEW(clCreateKernel, program, "k");
    cl_mem counts = ramp(3, 0);
    cl_event done;
    ARG(kernel, 0, counts);
    OK(clEnqueueNDRangeKernel(NEW(clCreateCommandQueue, context, parts[1], 0), kernel, 1, NULL, SIZES(400), SIZES(1), 0, NULL, &done));
    cl_command_queue sibling = NEW(clCreateCommandQueue, context, parts[0], 0);
    OK(clEnqueueNDRangeKernel(sibling, kernel, 1, NULL, SIZES(400), SIZES(1), 1, &done, NULL));
    EQUAL(1, int_at(sibling, counts, 1));
}

TEST(each_affinity_domain_on_offer_divides_all_units) {
    cl_device_affinity_domain offered = INFO(cl_device_affinity_domain, clGetDeviceInfo, device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
    if (!offered) SKIP("no domain divides the device");
    for (cl_device_affinity_domain domain = 1; domain <= offered; domain *= 2) {
        if (!(offered & domain)) continue;
        cl_uint count = divide(device, PARTITION(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain)), units = 0;
        for (cl_uint i = 0; i < count; i++) units += units_of(parts[i]);
        CHECK(count > 1 && units == units_of(device));
        cl_device_partition_property stored[3];
        OK(clGetDeviceInfo(parts[0], CL_DEVICE_PARTITION_TYPE, sizeof stored, stored, NULL));
        EQUAL(domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE ? offered & -offered : domain, stored[1]);
    }
}

typedef struct { int factor, *numbers, *nothing; } scaling;

static void CL_CALLBACK scale(void *given) {
    scaling *task = given;
    task->numbers[1] *= task->nothing ? 0 : task->factor;
}

TEST(a_native_kernel_gets_a_copy_of_its_arguments_with_the_buffers_addresses) {
    cl_mem numbers = ramp(64, 1), buffers[] = {NEW(clCreateSubBuffer, numbers, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 8}), NULL};
    scaling task = {2, NULL, &error};
    const void *places[] = {&task.numbers, &task.nothing};
    cl_event gate = NEW(clCreateUserEvent, context), done;
    cl_int status = clEnqueueNativeKernel(queue, scale, &task, sizeof task, 2, buffers, places, 1, &gate, &done);
    if (!(INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL)) {
        CHECK(INFO(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU);
        EQUAL(CL_INVALID_OPERATION, status);
        return;
    }
    OK(status);
    task.factor = 100;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(66, int_at(queue, numbers, 33));
    EQUAL(CL_COMMAND_NATIVE_KERNEL, INFO(cl_command_type, clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
    EQUAL(CL_INVALID_VALUE, clEnqueueNativeKernel(queue, NULL, NULL, 0, 0, NULL, NULL, NO_EVENTS));
    EQUAL(CL_INVALID_VALUE, clEnqueueNativeKernel(queue, scale, &task, sizeof task - 1, 2, buffers, places, NO_EVENTS));
    EQUAL(CL_INVALID_MEM_OBJECT, clEnqueueNativeKernel(queue, scale, &task, sizeof task, 1, (cl_mem *)&gate, places, NO_EVENTS));
}

static atomic_int running, overlaps, ran;

static void CL_CALLBACK linger(void *unused) {
    overlaps += running++;
    usleep(200);
    running--;
    ran++;
}

TEST(an_out_of_order_queue_runs_one_native_kernel_at_a_time) {
    if (!(INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL))
        SKIP("the device has no native kernels");
    cl_command_queue loose = NEW(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int i = 0; i < 100; i++) OK(clEnqueueNativeKernel(loose, linger, NULL, 0, 0, NULL, NULL, NO_EVENTS));
    OK(clFinish(loose));
    EQUAL(100, ran);
    EQUAL(0, overlaps);
}

TEST(devices_differ_in_their_uuids_and_a_gpu_has_a_bus_address) {
    typedef struct { char bytes[CL_UUID_SIZE_KHR]; } uuid;
    uuid seen[LENGTH(devices) + 1] = {0};
    for (cl_uint i = 0; i < device_count; i++) {
        seen[i + 1] = INFO(uuid, clGetDeviceInfo, devices[i], CL_DEVICE_UUID_KHR);
        for (cl_uint j = 0; j <= i; j++) CHECK(memcmp(&seen[i + 1], &seen[j], sizeof(uuid)));
        int is_gpu = INFO(cl_device_type, clGetDeviceInfo, devices[i], CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
        EQUAL(is_gpu, !!strstr(INFO_TEXT(clGetDeviceInfo, devices[i], CL_DEVICE_EXTENSIONS), "cl_khr_pci_bus_info"));
        EQUAL(is_gpu ? CL_SUCCESS : CL_INVALID_VALUE, clGetDeviceInfo(devices[i], CL_DEVICE_PCI_BUS_INFO_KHR, 0, NULL, NULL));
    }
}
