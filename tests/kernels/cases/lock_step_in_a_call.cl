// cpu only
__attribute__((noinline)) void fold(volatile local uint *sums, uint at) {
    for (uint offset = 16; offset > 0; offset /= 2) sums[at] += sums[at + offset];
}

KERNEL {
    local uint memory[MAX_GROUP + 64];
    local uint *sums = (local uint *)(((size_t)memory + 63) & ~(size_t)63);
    for (uint at = LID; at < 64; at += GROUP) sums[at] = at;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LID < 32) fold(sums, LID);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (GROUP >= 32 && sums[0] != 31 * 32 / 2) __builtin_trap();
    OUT(0) = sums[LID % 64];
}
