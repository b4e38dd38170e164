// More barriers than a word has bits.
#define STEP if (LID == 0) total = total * 3 + 1; barrier(CLK_LOCAL_MEM_FENCE); value += total; barrier(CLK_LOCAL_MEM_FENCE);
#define THREE(step) step step step

KERNEL {
    local uint total;
    uint value = GID;
    if (LID == 0) total = limit;
    THREE(THREE(THREE(STEP) STEP))
    OUT(0) = value;
}
