// cpu only
KERNEL {
    volatile local uint sums[MAX_GROUP + 32];
    for (uint at = LID; at < MAX_GROUP + 32; at += GROUP) sums[at] = IN(at);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LID < 32)
        for (uint offset = 16 + limit / 100000; offset > 0; offset /= 2) sums[LID] += sums[LID + offset];
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT(0) = sums[LID];
}
