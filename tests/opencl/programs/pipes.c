/* Pipes. */
#include "harness.h"

/* Each kernel moves the numbers from `first` on, and counts in `tally` those that it read, or failures. */
static const char *SOURCE =
    "typedef struct { int number; char name[7]; } Packet;\n"
    "#define WRITER(name) kernel void name(write_only pipe Packet p, global int *tally, int first)\n"
    "#define READER(name) kernel void name(read_only pipe Packet p, global int *tally, int first)\n"
    "#define PUT(id, index, n) { Packet x = {first + (n), {[6] = first + (n)}}; FAILS(write_pipe(p, id, index, &x)); }\n"
    "#define GET(id, index) { Packet x; if (!FAILS(read_pipe(p, id, index, &x))) count(tally, x); }\n"
    "#define FAILS(call) ((call) ? (atomic_inc(tally), 1) : 0)\n"
    "void count(global int *tally, Packet x) { if (x.name[6] == (char)x.number) atomic_inc(tally + x.number); }\n"
    "WRITER(write_one) { int n = first + get_global_id(0); Packet x = {n, {[6] = n}}; FAILS(write_pipe(p, &x)); }\n"
    "READER(read_one) { Packet x; if (!FAILS(read_pipe(p, &x))) count(tally, x); }\n"
    "WRITER(write_pairs) { if (get_global_id(0) % 2) return; reserve_id_t id = reserve_write_pipe(p, 2);"
    "  PUT(id, 1, get_global_id(0) + 1) PUT(id, 0, get_global_id(0)) commit_write_pipe(p, id); }\n"
    "READER(read_pairs) { if (get_global_id(0) % 2) return; reserve_id_t id = reserve_read_pipe(p, 2);"
    "  GET(id, 0) GET(id, 1) commit_read_pipe(p, id); }\n"
    "#define COLLECTIVE(group, size, own)"
    "  WRITER(write_##group) { reserve_id_t id = group##_reserve_write_pipe(p, size);"
    "    PUT(id, own, get_global_id(0)) group##_commit_write_pipe(p, id); }"
    "  READER(read_##group) { reserve_id_t id = group##_reserve_read_pipe(p, size);"
    "    GET(id, own) group##_commit_read_pipe(p, id); }\n"
    "COLLECTIVE(work_group, get_local_size(0), get_local_id(0))\n"
    "COLLECTIVE(sub_group, get_sub_group_size(), get_sub_group_local_id())\n"
    "READER(in_order) { Packet x; while (!read_pipe(p, &x)) FAILS(x.number != first++); tally[1] = first; }\n"
    "READER(sizes) { tally[1] = get_pipe_num_packets(p); tally[2] = get_pipe_max_packets(p);"
    "  tally[3] = is_valid_reserve_id(reserve_read_pipe(p, tally[1] + 1)) + is_valid_reserve_id(CLK_NULL_RESERVE_ID); }\n"
    "WRITER(greedy) { uint n = get_global_id(0) < 2 ? 4 : 1; reserve_id_t id = reserve_write_pipe(p, n);"
    "  if (is_valid_reserve_id(id)) commit_write_pipe(p, id); }\n";

enum { PACKET = 12, ITEMS = 400 };

static cl_program program;

static cl_mem new_pipe(cl_uint capacity) {
    program = build(program_of(SOURCE), "-cl-std=CL3.0");
    return NEW(clCreatePipe, context, 0, PACKET, capacity, NULL);
}

static void run(cl_command_queue on, const char *name, cl_mem pipe, cl_mem tally, int first, size_t items) {
    cl_kernel kernel = NEW(clCreateKernel, program, name);
    ARG(kernel, 0, pipe);
    ARG(kernel, 1, tally);
    ARG(kernel, 2, first);
    OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, SIZES(items % 40 ? items : 40), NO_EVENTS));
    OK(clFinish(on));
    OK(clReleaseKernel(kernel));
}

/* The ring wraps in the middle of reservations, and moves between the first device and the last. */
TEST(every_packet_arrives_once_by_every_form) {
    const char *writers[] = {"write_one", "write_pairs", "write_work_group", "write_sub_group"};
    const char *readers[] = {"read_sub_group", "read_work_group", "read_one", "read_pairs"};
    cl_mem pipe = new_pipe(ITEMS + 33), tally = ramp(1 + 4 * ITEMS, 0);
    cl_command_queue other = NEW(clCreateCommandQueueWithProperties, context, devices[device_count - 1], NULL);
    for (int i = 0; i < 4; i++) {
        run(queue, writers[i], pipe, tally, 1 + i * ITEMS, ITEMS);
        run(other, readers[i], pipe, tally, 0, ITEMS);
    }
    for (int i = 0; i <= 4 * ITEMS; i++) EQUAL(i > 0, int_at(queue, tally, i));
}

TEST(packets_keep_the_order_of_their_reservation_and_of_launches) {
    cl_mem pipe = new_pipe(100), tally = ramp(2, 0);
    run(queue, "write_work_group", pipe, tally, 5, 40);
    run(queue, "write_one", pipe, tally, 45, 1);
    run(queue, "in_order", pipe, tally, 5, 1);
    EQUAL(0, int_at(queue, tally, 0));
    EQUAL(46, int_at(queue, tally, 1));
}

TEST(a_full_or_empty_pipe_refuses_exactly_the_excess) {
    cl_mem pipe = new_pipe(150), tally = ramp(1 + ITEMS, 0), sizes = ramp(4, 1);
    run(queue, "write_one", pipe, tally, 1, ITEMS);
    EQUAL(ITEMS - 150, int_at(queue, tally, 0));
    run(queue, "sizes", pipe, sizes, 0, 1);
    EQUAL(150, int_at(queue, sizes, 1));
    EQUAL(150, int_at(queue, sizes, 2));
    EQUAL(0, int_at(queue, sizes, 3));
    run(queue, "read_one", pipe, tally, 0, ITEMS);
    EQUAL(2 * (ITEMS - 150), int_at(queue, tally, 0));
    run(queue, "sizes", pipe, sizes, 0, 1);
    EQUAL(0, int_at(queue, sizes, 1));
}

/* The requests are for 4, 4, 1, 1 and 1, so in any order they fill the pipe. */
TEST(a_failed_reservation_leaves_the_room_to_smaller_ones) {
    cl_mem pipe = new_pipe(7), sizes = ramp(4, 0);
    run(queue, "greedy", pipe, sizes, 0, 5);
    run(queue, "sizes", pipe, sizes, 0, 1);
    EQUAL(7, int_at(queue, sizes, 1));
}

TEST(a_pipe_is_a_memory_object_of_its_own_kind) {
    cl_mem pipe = new_pipe(9), buffer = ramp(4, 0);
    EQUAL(CL_MEM_OBJECT_PIPE, INFO(cl_mem_object_type, clGetMemObjectInfo, pipe, CL_MEM_TYPE));
    EQUAL(CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, INFO(cl_mem_flags, clGetMemObjectInfo, pipe, CL_MEM_FLAGS));
    EQUAL(PACKET, INFO(cl_uint, clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE));
    EQUAL(9, INFO(cl_uint, clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS));
    EQUAL(0, INFO_SIZE(clGetPipeInfo, pipe, CL_PIPE_PROPERTIES));
    EQUAL(CL_INVALID_MEM_OBJECT, clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, NULL, NULL));
    EQUAL(CL_INVALID_MEM_OBJECT, clEnqueueCopyBuffer(queue, buffer, pipe, 0, 0, 4, NO_EVENTS));
    REFUSED(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, 0, 4, NULL);
    REFUSED(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, 4, 0, NULL);
    REFUSED(CL_INVALID_PIPE_SIZE, clCreatePipe, context, 0, 1 << 30, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreatePipe, context, CL_MEM_READ_ONLY, 4, 4, NULL);
    cl_kernel kernel = NEW(clCreateKernel, program, "write_one");
    EQUAL(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    EQUAL(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 1, sizeof pipe, &pipe));
    EQUAL(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 0, sizeof pipe, NULL));

    cl_mem narrow = NEW(clCreatePipe, context, 0, PACKET - 1, 9, NULL);
    run(queue, "write_one", narrow, buffer, 1, 3);
    EQUAL(3, int_at(queue, buffer, 0));
}
