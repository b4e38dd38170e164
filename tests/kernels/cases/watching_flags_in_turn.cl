// fibers, cpu only
// The first work-item waits for the last, and looks at two flags in turn.
KERNEL {
    volatile local uint flags[2];
    if (LID == 0) flags[0] = flags[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint turn = 0;
    if (LID == 0 && GROUP > 1)
        while (!flags[turn % 2]) turn++;
    if (LID == GROUP - 1) flags[1] = 1;
    OUT(0) = GROUP > 1 && LID == 0 ? turn % 2 : 1;
}
