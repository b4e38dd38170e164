uint xorshift(uint state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ (state << 5);
}

// Counts the steps that a walker on a grid takes to leave a circle.
__kernel void random_walk(__global uint *steps, __global const uint *seeds, int radius) {
    uint state = seeds[get_global_id(0)];
    int x = 0, y = 0;
    uint count = 0;
    while (x * x + y * y < radius * radius) {
        state = xorshift(state);
        switch (state >> 30) {
        case 0: x++; break;
        case 1: x--; break;
        case 2: y++; break;
        default: y--; break;
        }
        count++;
    }
    steps[get_global_id(0)] = count;
}
