typedef struct { uchar tag; ushort half_word; ulong word; } Mixed;

static void bump(private uint *word) { *word += 3; }

KERNEL {
    uint words[20000];
    Mixed mixed[5] = {{1, 2, 3}};
    double reals[9] = {0};
    for (uint at = 0; at < 20000; at++) words[at] = at * GID;
    for (uint at = 0; at < limit % 8 + 3; at++) {
        uint pick = IN(GID + at);
        bump(pick & 1 ? &words[pick % 20000] : &words[at]);
        mixed[pick % 5].tag += pick;
        mixed[at % 5].word += mixed[pick / 5 % 5].half_word++;
        reals[pick % 9] += words[at];
    }
    OUT(0) = words[IN(GID) % 20000] + words[2];
    OUT(1) = mixed[GID % 5].tag + mixed[limit % 5].word;
    OUT(2) = (ulong)reals[GID % 9];
}
