__kernel void transcendental(__global float *out, __global const float *xs,
                             __global const float *ys) {
    size_t i = get_global_id(0);
    float x = xs[i], y = ys[i];
    out[i] = exp(-y) * sin(x) + log(x) + pow(x, y);
}
