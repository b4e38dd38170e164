// In each of these, the narrow index overflows between two neighbouring lanes.
KERNEL {
    uint id = get_global_id(0);
    global const uint *middle = in + INPUT_WORDS / 2;
    uint before = id - 3;
    size_t wide = before;
    if (wide < limit) OUT(0) = in[wide];
    OUT(1) = middle[(char)(id + 120)];
    OUT(2) = in[(uchar)(id + 250)];
    OUT(3) = in[(id + 1019) & 1023];
    long far = (int)(id + 0x7ffffffbu);
    OUT(4) = far < 0 ? middle[far + 0x80000000L] : middle[far - 0x7fffffffL];
    OUT(5) = in[(ushort)(9 - id) % 4096];
    global const uint *walk = in + (uchar)(id + 243);
    for (uint step = 0; step < limit % 7; step++, walk += 100) OUT(6) += *walk;
}
