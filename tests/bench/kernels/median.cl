// The median of each 3 by 3 window, by a partial selection sort.
__kernel void median(__global float *out, __global const float *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    float window[9];
    for (int i = 0; i < 9; i++)
        window[i] = in[clamp(y + i / 3 - 1, 0, height - 1) * width + clamp(x + i % 3 - 1, 0, width - 1)];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            float low = fmin(window[i], window[j]);
            window[j] = fmax(window[i], window[j]);
            window[i] = low;
        }
    }
    out[y * width + x] = window[4];
}
