// fibers, cpu only
// The first work-item takes what the last gives, with a compare-and-swap of the value just seen.
KERNEL {
    volatile local uint count;
    if (LID == 0) count = GROUP == 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint seen = 1;
    if (LID == 0)
        do seen = count;
        while (seen == 0 || atomic_cmpxchg(&count, seen, seen - 1) != seen);
    if (LID == GROUP - 1 && GROUP > 1) atomic_inc(&count);
    OUT(0) = seen;
}
