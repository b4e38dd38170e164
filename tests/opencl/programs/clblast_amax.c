/* CLBlast's own test of this routine cannot pass: it expects the upper half of the index to stay as it was. */
#include "harness.h"

int CLBlastiHamax(size_t n, cl_mem index, size_t index_offset, cl_mem x, size_t x_offset, size_t x_step,
                  cl_command_queue *queue, cl_event *event);

TEST(the_largest_half_is_found) {
    static const size_t counts[] = {7, 93, 144, 4096, 100000};
    static cl_half values[100000];
    for (size_t round = 0; round < 10 * LENGTH(counts); round++) {
        size_t count = counts[round % LENGTH(counts)], largest = rand() % count;
        /* All are below 1 in magnitude, and the largest is -2. */
        for (size_t i = 0; i < count; i++) values[i] = rand() % 0x3c00 | (rand() & 0x8000);
        values[largest] = 0xc000;
        cl_mem x = NEW(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, count * sizeof *values, values);
        cl_mem index = ramp(2, -1);
        OK(CLBlastiHamax(count, index, 0, x, 0, 1, &queue, NULL));
        EQUAL(largest, int_at(queue, index, 0));
        EQUAL(-1, int_at(queue, index, 1));
        OK(clReleaseMemObject(x));
        OK(clReleaseMemObject(index));
    }
}
