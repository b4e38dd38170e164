// y = a * x, with a work-group for each row.
__kernel void gemv(__global float *y, __global const float *a, __global const float *x, int columns,
                   __local float *partial) {
    int id = get_local_id(0), size = get_local_size(0), row = get_group_id(0);
    float sum = 0.0f;
    for (int column = id; column < columns; column += size)
        sum += a[(size_t)row * columns + column] * x[column];
    partial[id] = sum;
    for (int stride = size / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < stride)
            partial[id] += partial[id + stride];
    }
    if (id == 0)
        y[row] = partial[0];
}
