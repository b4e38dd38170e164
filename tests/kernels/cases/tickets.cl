KERNEL {
    local uint next, taken[MAX_GROUP];
    if (LID == 0) next = 0;
    taken[LID] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (IN(GID) & 1) taken[atomic_inc(&next)] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT(0) = taken[LID];
    for (uint job; (job = atomic_add(counters, 2)) < 2 * limit;) atomic_add(counters + 1 + job % 50, job);
}
