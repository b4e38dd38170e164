// fibers, cpu only
KERNEL {
    while (atomic_cmpxchg(counters, 0, 1) != 0) {}
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    counters[1] += GID;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    atomic_xchg(counters, 0);
}
