// Lock-free, so lanes in lock step get through.
KERNEL {
    volatile global uint *counter = counters + GID % 3;
    uint seen = *counter, assumed;
    do {
        assumed = seen;
        seen = atomic_cmpxchg(counter, assumed, assumed + GID);
    } while (seen != assumed);
    OUT(0) = 1;
}
