KERNEL {
    local uint shared[MAX_GROUP];
    uint value = IN(GID), group = get_group_id(0);
    for (uint outer = 0; outer < 3 + group; outer++) {
        if (limit == 0) __builtin_trap();
        if ((outer + group) % 2) {
            for (uint inner = 0; inner < outer; inner++) {
                shared[LID] = value;
                barrier(CLK_LOCAL_MEM_FENCE);
                value = value * 3 + shared[(LID + inner + 1) % GROUP];
                barrier(CLK_LOCAL_MEM_FENCE);
                if (inner == 2) break;
            }
        } else if (value & 4) {
            value ^= outer;
        }
    }
    OUT(0) = value;
}
