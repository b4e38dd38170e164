/* Kernels for opencl.c, which runs 4 groups of 64. `a` and `b` have 256 ints, `l` and `m` 64 each,
 * `c` has 16, and `n` is 256.
 *
 * A line with a bug ends in "BUG", the case, and phrases of its report. "SOUND" names a case without. */
#define KERNEL(name) \
    kernel void name(global int *a, global int *b, local int *l, local int *m, constant int *c, int n)
#define G ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

constant int primes[4] = {2, 3, 5, 7};
global int totals[8];
global int *global kept;

KERNEL(write_past_end) {
    a[G + 1] = 1; // BUG write_past_end: out-of-bounds write of 4 bytes; in kernel write_past_end; `a[G + 1] = 1; work-item (63, 0, 0) of group (3, 0, 0); offset 1024 of the global argument `a`, which has 1024 bytes
}
KERNEL(read_before_start) {
    a[G] = b[G - 1]; // BUG read_before_start: out-of-bounds read; work-item (0, 0, 0) of group (0, 0, 0); offset -4 of the global argument `b`
}
KERNEL(into_another_buffer) {
    a[b - a] = 1; // BUG into_another_buffer: out-of-bounds write; argument `a`
}
KERNEL(vector_over_the_end) {
    a[G] = vload4(0, b + G).w; // BUG vector_over_the_end: out-of-bounds read; argument `b`
}
KERNEL(atomic_past_end) {
    atomic_inc(a + n); // BUG atomic_past_end: out-of-bounds atomic write
}
KERNEL(either_buffer) {
    global int *p = G & 1 ? a : b + 1;
    p[G + 1 - G % 2] = 1; // BUG either_buffer: out-of-bounds write; argument `b`
}
KERNEL(struct_copy) {
    typedef struct { int parts[24]; } Big;
    if (G == 0) ((global Big *)a)[0] = ((global Big *)b)[n / 24]; // BUG struct_copy: out-of-bounds read of 96 bytes
}
KERNEL(null_pointer) {
    *kept = 1; // BUG null_pointer: invalid write; at 0x0, where there is no memory
}
KERNEL(local_argument) {
    l[L + 1] = 1; // BUG local_argument: out-of-bounds write; offset 256 of the local argument `l`, which has 256 bytes
    m[L] = 2;
}
KERNEL(local_array) {
    local int tile[60];
    tile[L] = 1; // BUG local_array: out-of-bounds write; work-item (60, 0, 0); the local variable `tile`, which has 240 bytes
}
KERNEL(private_array) {
    int values[4];
    for (int i = 0; i <= 4; i++)
        values[i] = i; // BUG private_array: out-of-bounds write; offset 16 of a private variable
    a[G] = values[G % 4];
}
KERNEL(private_at_a_constant_index) {
    int values[4] = {0}, last = 4;
    a[G] = values[last]; // BUG private_at_a_constant_index: out-of-bounds read; a private variable
}
KERNEL(constant_argument) {
    a[G] = c[G % 17]; // BUG constant_argument: out-of-bounds read; offset 64 of the constant argument `c`
}
KERNEL(constant_table) {
    a[G] = primes[G % 5]; // BUG constant_table: out-of-bounds read; the constant `primes`, which has 16 bytes
}
KERNEL(program_variable) {
    totals[G % 9] = 1; // BUG program_variable: out-of-bounds write; the variable `totals`, which has 32 bytes
}
KERNEL(asynchronous_copy) {
    event_t done = async_work_group_copy(l, a, 65, 0); // BUG asynchronous_copy: out-of-bounds write; local argument `l`
    wait_group_events(1, &done);
}
KERNEL(sub_buffer) {
    a[G] = 1; // BUG sub_buffer: out-of-bounds write; argument `a`, which has 512 bytes
}
KERNEL(shared_virtual) {
    a[G] = 1; // BUG shared_virtual: out-of-bounds write; offset 1020 of a block of 1020 bytes of shared virtual memory; allocated at
}
KERNEL(freed_shared_virtual) {
    b[G] = a[G]; // BUG freed_shared_virtual: use after free: read; through the global argument `a`; freed at
}
KERNEL(keep) { kept = a; }
KERNEL(released_buffer) {
    kept[G] = 1; // BUG released_buffer: use after free: write; a buffer of 1024 bytes
}

KERNEL(read_without_barrier) {
    l[L] = G;
    a[G] = l[63 - L]; // BUG read_without_barrier: race on local memory; local argument `l`
}
KERNEL(overwritten_too_soon) {
    for (int round = 0; round < 2; round++) {
        l[L] = G + round; // BUG overwritten_too_soon: race on local memory; work-item (1, 0, 0)
        SYNC;
        a[G] += l[(L + 63) % 64];
    }
}
KERNEL(two_writers) {
    l[L / 2] = G; // BUG two_writers: write after write; work-item (1, 0, 0); the write by work-item (0, 0, 0)
}
KERNEL(one_byte_of_a_word) {
    l[L] = 0;
    SYNC;
    if (L == 0) l[0] = 1 << 24;
    if (L == 1) a[G] = ((local char *)l)[3]; // BUG one_byte_of_a_word: read after write; offset 3 of
}
KERNEL(count_read_too_soon) {
    l[L] = 0;
    SYNC;
    if (L < 32) atomic_inc(l);
    else a[G] = *l; // BUG count_read_too_soon: read after atomic write
}

KERNEL(barrier_in_a_branch) {
    if (L < 32) SYNC; // BUG barrier_in_a_branch: divergent barrier; only 32 of the group's 64; work-item (32, 0, 0) ends without it
}
KERNEL(two_barriers) {
    if (L % 2 == 0) SYNC;
    else SYNC; // BUG two_barriers: divergent barrier; waits at another barrier
}
KERNEL(uneven_loop) {
    for (int i = L; i < 100; i += 64)
        SYNC; // BUG uneven_loop: only 36 of the group's 64
}

KERNEL(same_value) { // SOUND same_value
    *l = n;
    a[G] = *l;
}
KERNEL(neighbouring_bytes) { // SOUND neighbouring_bytes
    ((local char *)l)[L] = L;
    SYNC;
    a[G] = l[L / 4];
}
KERNEL(collectives) { // SOUND collectives
    l[L] = G;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    a[G] = l[L ^ 1] + work_group_reduce_add(G) + work_group_any(G);
    if (G == 0) printf("%s %d\n", "first", primes[n % 4]);
}
KERNEL(pointers_outside) { // SOUND pointers_outside
    global int *from_one = a - 1, *end = b + n;
    from_one[G + 1] = end[-1 - G];
    if (G > n) a[G + n] = 1;
}
KERNEL(lock) { // SOUND lock
    l[L] = 0;
    SYNC;
    for (bool done = false; !done;)
        if (atomic_cmpxchg(l, 0, 1) == 0) {
            l[1] += G;
            atomic_xchg(l, 0);
            done = true;
        }
}
