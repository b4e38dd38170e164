// A sparse matrix in compressed rows times a vector, one work-item a row.
__kernel void spmv(__global float *y, __global const int *row_starts, __global const int *columns,
                   __global const float *values, __global const float *x) {
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int j = row_starts[row]; j < row_starts[row + 1]; j++)
        sum += values[j] * x[columns[j]];
    y[row] = sum;
}
