KERNEL {
    uint a = IN(GID), b = IN(GID + 1) >> GID % 32;
    if (b != 0) OUT(0) = a / b, OUT(1) = a % b;
    if ((int)b != 0 && (int)b != -1) OUT(2) = (int)a / (int)b, OUT(3) = (int)a % -(int)(b >> 1 | 2);
    if (b % 3) OUT(4) = ((ulong)a << 20) / (b % 3), OUT(5) = -((long)a << 20) % (long)(b % 3 + 6);
    OUT(6) = 0xffffffffu / (GID + 1) + (ushort)a / (uchar)(b | 1);
    OUT(7) = GID % 2 ? (int)(a >> 1) / ((int)(GID % 4) - 2) : 0;
}
