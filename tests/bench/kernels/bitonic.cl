// Sorts each work-group's elements with a bitonic network.
__kernel void bitonic(__global uint *out, __global const uint *in, __local uint *keys) {
    uint id = get_local_id(0);
    keys[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= get_local_size(0); size <<= 1) {
        for (uint stride = size / 2; stride > 0; stride >>= 1) {
            uint partner = id ^ stride;
            if (partner > id) {
                uint low = keys[id], high = keys[partner];
                bool ascending = (id & size) == 0;
                if ((low > high) == ascending) {
                    keys[id] = high;
                    keys[partner] = low;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[id];
}
