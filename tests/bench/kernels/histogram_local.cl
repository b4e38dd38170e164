#define BINS 256

// Counts in local memory, then adds each work-group's counts to the total.
__kernel void histogram_local(__global uint *bins, __global const uchar *in, uint count) {
    __local uint partial[BINS];
    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        partial[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&partial[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        atomic_add(&bins[bin], partial[bin]);
}
