// Accesses to adjacent words, some of which must keep their order.
typedef struct { uint a; float b; uint c; } Three;
typedef struct { uchar r, g, b, a; } Pixel;

KERNEL {
    local uint shared[4 * MAX_GROUP];
    global const Three *three = (global const Three *)in + IN(GID) % 1000;
    global const Pixel *pixel = (global const Pixel *)in + GID % INPUT_WORDS;
    uint sum = three->c * 3 + as_uint(three->b) * 5 + three->a + pixel->b * 7 + pixel->g;
    for (uint i = 0; i < 4; i++) shared[4 * LID + i] = sum + in[(GID % 500) * 7 + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    local uint *other = shared + 4 * (GROUP - 1 - LID);
    sum += other[0] ^ other[1] * 3 ^ other[2] * 5;

    global uint *own = out + OUTPUT_WORDS * (size_t)GID, *alias = own + limit % 3;
    for (uint i = 0; i < 9; i++) own[i] = sum + i;
    uint first = own[1];
    *alias += 1000;
    own[9] = first + own[2] * 3 + own[0] * 5;
    own[10] = alias[9];
    ((global ushort *)own)[19] = 7;
    own[11] = sum;
    own[10] ^= own[9];
    if (sum % 3) {
        own[15] = first;
        own[13] = sum;
        own[14] = own[sum % 12];
        own[12] = 1;
    }
}
