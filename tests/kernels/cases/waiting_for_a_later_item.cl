// fibers, cpu only
KERNEL {
    volatile local uint turn;
    if (LID == 0) turn = GROUP;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (turn != LID + 1) {}
    OUT(0) = turn;
    turn = LID;
}
