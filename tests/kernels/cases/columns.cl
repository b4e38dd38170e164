// Neighbours in y are neighbours in memory.
KERNEL {
    uint x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    uint z = get_global_id(2), place = (z * get_global_size(0) + x) * get_global_size(1) + y;
    if (place % 11 == 3) return;
    for (uint i = 0; i < limit % 3 + 2; i++) out[place] += in[x % 32 * 100 + y + i];
    out[ITEMS + place] = get_local_id(0) + 100 * get_local_id(1) + 10000 * get_local_size(0);
    out[2 * ITEMS + place] = get_group_id(0) + 100 * get_group_id(1) + 10000 * get_num_groups(1);
}
