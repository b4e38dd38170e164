// One Jacobi step of the heat equation, with a fixed border.
__kernel void heat(__global float *out, __global const float *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    int i = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
    else
        out[i] = in[i];
}
