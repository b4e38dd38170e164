#define POINTS 512

// One Fourier transform for each work-group of POINTS / 2 items, in Stockham's order.
__kernel void fft(__global float2 *out, __global const float2 *in) {
    __local float2 data[POINTS];
    int id = get_local_id(0), start = get_group_id(0) * POINTS;
    float2 even = in[start + id], odd = in[start + id + POINTS / 2];
    for (int span = 1; span < POINTS; span <<= 1) {
        int k = id & (span - 1), place = 2 * id - k;
        float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
        odd = (float2)(odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine);
        data[place] = even + odd;
        data[place + span] = even - odd;
        barrier(CLK_LOCAL_MEM_FENCE);
        even = data[id];
        odd = data[id + POINTS / 2];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[start + id] = even;
    out[start + id + POINTS / 2] = odd;
}
