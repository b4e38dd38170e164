#define RADIUS 2

// A square filter; the image's edge is repeated outwards.
__kernel void convolution(__global float *out, __global const float *in, __constant float *filter,
                          int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0.0f;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            int row = clamp(y + dy, 0, height - 1);
            int column = clamp(x + dx, 0, width - 1);
            sum += in[row * width + column] * filter[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
        }
    }
    out[y * width + x] = sum;
}
