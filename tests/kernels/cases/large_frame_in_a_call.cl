// cpu only
__attribute__((noinline)) uint pick(uint seed) {
    uint words[300000];
    for (uint at = 0; at < 300000; at += 1000) words[at] = at * seed + 1;
    return words[seed % 300 * 1000];
}

KERNEL { OUT(0) = pick(IN(GID)); }
