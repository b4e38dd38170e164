KERNEL {
    uint value = IN(GID), steps = 0;
    if (value & 1) goto second;
first:
    value = value * 7 + 3;
    if (++steps > value % 9) goto done;
second:
    value ^= value >> 5;
    OUT(1) += value;
    if (value & 2) goto first;
    if (++steps < 6) goto second;
done:
    OUT(0) = value + steps;
}
