// Too many bins for local memory, so each element is one global atomic.
__kernel void histogram_global(__global uint *bins, __global const uint *keys, uint shift) {
    atomic_inc(&bins[keys[get_global_id(0)] >> shift]);
}
