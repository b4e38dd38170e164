// The inclusive prefix sums of each work-group's elements, in log2(size) doubling steps.
__kernel void scan(__global uint *out, __global const uint *in, __local uint *sums) {
    uint id = get_local_id(0);
    sums[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint offset = 1; offset < get_local_size(0); offset <<= 1) {
        uint before = id >= offset ? sums[id - offset] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[id];
}
