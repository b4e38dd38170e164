__kernel void grayscale(__global uchar4 *out, __global const uchar4 *in, int count) {
    int i = get_global_id(0);
    if (i >= count)
        return;
    uchar4 pixel = in[i];
    uchar luma = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
    out[i] = (uchar4)(luma, luma, luma, pixel.w);
}
