// For each key, the number of smaller entries in a sorted table.
__kernel void binary_search(__global uint *ranks, __global const uint *keys,
                            __global const uint *table, uint length) {
    uint key = keys[get_global_id(0)];
    uint low = 0, high = length;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    ranks[get_global_id(0)] = low;
}
