void quarter(uint *x, int a, int b, int c, int d) {
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16u);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12u);
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8u);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7u);
}

// One block of ChaCha20's key stream for each work-item. Word 12 of the state counts the blocks.
__kernel void chacha(__global uint *stream, __constant uint *state) {
    uint block = get_global_id(0), x[16];
    for (int i = 0; i < 16; i++)
        x[i] = i == 12 ? block : state[i];
    for (int round = 0; round < 20; round += 2) {
        for (int i = 0; i < 4; i++)
            quarter(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            quarter(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++)
        stream[block * 16 + i] = x[i] + (i == 12 ? block : state[i]);
}
