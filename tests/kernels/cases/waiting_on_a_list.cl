// fibers, cpu only
// Each work-item needs the results of two later ones, as in a triangular solve without barriers.
__attribute__((noinline)) uint peek(global uint *word) { return atomic_or(word, 0); }

KERNEL {
    uint at = (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2))) * GROUP;
    uint sum = 1;
    for (uint next = 1; next <= 2 && LID + next < GROUP;) {
        uint value = peek(out + at + LID + next);
        if (value != 0) sum += value, next++;
    }
    atomic_xchg(out + at + LID, sum | 1);
}
