// Indices that are adjacent in some packets only, and tiles that are read in rounds.
KERNEL {
    local uint4 tile[MAX_GROUP];
    int id = get_global_id(0);
    OUT(0) = in[clamp(id - 2, 0, (int)limit % 4096)];
    OUT(1) = in[min((uint)id - 40, 4000u)] + in[max((uint)id, 33u)];
    OUT(2) = in[min(id + 0x7fffffe8, 0x7ffffff0) & 1023];
    for (uint start = 0; start < 3 * GROUP; start += GROUP) {
        tile[LID] = ((global const uint4 *)in)[start + LID];
        barrier(CLK_LOCAL_MEM_FENCE);
        OUT(3) += tile[GROUP - 1 - LID].z;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
