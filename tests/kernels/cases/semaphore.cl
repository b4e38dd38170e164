// fibers, cpu only
KERNEL {
    while (atomic_add(counters, 1) != 0) atomic_sub(counters, 1);
    atomic_add(counters + 1, GID + 1);
    atomic_sub(counters, 1);
}
