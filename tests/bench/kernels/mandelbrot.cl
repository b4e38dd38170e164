// Without contraction every device rounds alike, so the counts can be checked exactly.
#pragma OPENCL FP_CONTRACT OFF

__kernel void mandelbrot(__global int *counts, float left, float top, float step_x, float step_y,
                         int limit) {
    int column = get_global_id(0), row = get_global_id(1);
    float cx = left + column * step_x, cy = top + row * step_y;
    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count++;
    }
    counts[row * get_global_size(0) + column] = count;
}
