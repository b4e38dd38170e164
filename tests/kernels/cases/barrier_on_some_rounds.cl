// The trip count is the same in all work-items, which the compiler cannot see.
KERNEL {
    local uint shared[MAX_GROUP];
    uint value = IN(GID);
    for (uint at = LID; at < 5 * GROUP; at += GROUP) {
        for (uint spin = value % 4; spin > 0; spin--) value = value * 5 + 1;
        if (at / GROUP % 2) continue;
        shared[LID] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += shared[GROUP - 1 - LID];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    OUT(0) = value;
}
