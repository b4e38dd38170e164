/* Kernels that go wrong on the CPU device, beside an application that has faults of its own. */
#include "harness.h"
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

static const char *const STORE = "kernel void k(global int *out, ulong at) { *(global int *)at = 1; }";
static const char *const LOAD = "kernel void k(global int *out, ulong at) { *out = ((global int *)at)[get_global_id(0) * 3]; }";

static void check_health(void) { EQUAL(7, result_of(build(program_of("kernel void k(global int *out) { *out = 7; }"), ""))); }

static cl_kernel kernel_with(const char *source, cl_ulong number) {
    cl_kernel kernel = kernel_of(source, "");
    ARG(kernel, 0, ramp(256, 0));
    ARG(kernel, 1, number);
    return kernel;
}

/* A thread that does not wait leaves the kernel to the pool. */
static cl_int outcome(cl_kernel kernel, int waits) {
    cl_event launch;
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(256), SIZES(64), 0, NULL, &launch));
    if (!waits) EVENTUALLY(status_of(launch) <= CL_COMPLETE);
    cl_int status = clFinish(queue);
    EQUAL(status, status_of(launch));
    return status;
}

/* Launches until it has failed in the kernel itself. A thread gets a signal stack with its first kernel. */
static void *help(void *kernel) {
    stack_t stack = {.ss_flags = SS_DISABLE};
    sigset_t all;
    CHECK(!sigfillset(&all) && !pthread_sigmask(SIG_BLOCK, &all, NULL));
    for (cl_int status = CL_SUCCESS; !status || stack.ss_flags & SS_DISABLE; sigaltstack(NULL, &stack)) status = outcome(kernel, 1);
    return NULL;
}

static void fails_in_a_helper(cl_kernel kernel) {
    pthread_attr_t small;
    pthread_t thread;
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 96 << 10));
    CHECK(!pthread_create(&thread, &small, help, kernel) && !pthread_join(thread, NULL));
}

static void fails_anywhere(cl_kernel kernel) {
    for (int round = 0; round < 3; round++) EQUAL(CL_OUT_OF_RESOURCES, outcome(kernel, 0));
    fails_in_a_helper(kernel);
    check_health();
}

static void *map(int access, int flags, int file) {
    void *page = mmap(NULL, 4096, access, flags, file, 0);
    CHECK(page != MAP_FAILED);
    return page;
}

TEST(unmapped) { fails_anywhere(kernel_with(STORE, 16)); }
TEST(not_canonical) { fails_anywhere(kernel_with(LOAD, 1ull << 62)); }
TEST(read_only) { fails_anywhere(kernel_with(STORE, (uintptr_t)map(PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1))); }
TEST(beyond_a_file) { fails_anywhere(kernel_with(LOAD, (uintptr_t)map(PROT_READ, MAP_SHARED, fileno(tmpfile())))); }
TEST(trap) { fails_anywhere(kernel_with("kernel void k(global int *out, ulong n) { if (get_local_id(0) == n) __builtin_trap(); }", 9)); }

TEST(between_barriers) {
    fails_anywhere(kernel_with("kernel void k(global int *out, ulong at) {"
                               "  local int shared[64]; int self = get_local_id(0);"
                               "  shared[self] = self; barrier(CLK_LOCAL_MEM_FENCE);"
                               "  if (shared[63 - self] == 20) *(global int *)at = 1;"
                               "  barrier(CLK_LOCAL_MEM_FENCE); out[self] = shared[self]; }", 16));
}

TEST(while_other_groups_wait) {
    cl_kernel kernel = kernel_with("kernel void k(volatile global int *turn, ulong at) {"
                                   "  if (get_global_id(0) == 200) *turn = *(global int *)at;"
                                   "  while (!*turn) {} }", 16);
    for (int round = 0; round < 6; round++) EQUAL(CL_OUT_OF_RESOURCES, outcome(kernel, round % 2));
    check_health();
}

#define RECURSION(words) \
    "uint down(ulong n) { uint a[" #words "]; a[n % " #words "] = n; a[1] = n ? down(n - 1) : 0; return a[n * n % " #words "]; }" \
    "kernel void k(global int *out, ulong n) { *out = down(n); }"

TEST(recursion) { fails_anywhere(kernel_with(RECURSION(4), 1 << 30)); }
TEST(recursion_with_large_frames) { fails_anywhere(kernel_with(RECURSION(100000), 1 << 30)); }

/* Code in lanes calls these on the thread's own stack. Fibers have room for them. */
TEST(calls_on_a_small_stack) {
    char source[16384] = "uint f0(uint n) { return n; }";
    for (int i = 1; i <= 64; i++)
        sprintf(source + strlen(source), "__attribute__((noinline)) uint f%d(uint n) {"
                "uint a[480] = {0}; a[n %% 480] = n; a[n / 2 %% 480] += f%d(n + 1); return a[n * n %% 480]; }", i, i - 1);
    cl_kernel kernel = kernel_with(strcat(source, "kernel void k(global int *out, ulong n) { *out = f64(n); }"), 5);
    OK(outcome(kernel, 0));
    fails_in_a_helper(kernel);
    check_health();
}

/* The quotients are unspecified. All else must be as if they were ordinary numbers. */
TEST(division_by_zero) {
    cl_kernel kernel = kernel_of(
        "kernel void k(global int *out, int zero) {"
        "  int id = get_global_id(0), d = id + 1; global int *own = out + 4 * id;"
        "  if (id % 2) { own[0] = 1; d = 0; }"
        "  int sum = 100 / d + id / zero + id % zero + (uint)id / (uint)(id & 1) + (long)id % (long)(id & 2);"
        "  sum += ((int4)id / (int4)(zero, 1, d, 0)).w + (INT_MIN + zero) / (zero - 1) + (INT_MIN + (id & 1)) % (-(id & 3));"
        "  own[1] = sum;"
        "  if (id / 0 > 3) for (int i = 0; i < id; i++) own[1] += i * sum;"
        "  own[2] = 2 + out[4 * 256 + (id / 0 & 1)];"
        "  own[3] = id % 2 ? 3 : 100 / d; }", "-w");
    cl_mem out = ramp(4 * 256 + 2, 0);
    ARG(kernel, 0, out);
    ARG(kernel, 1, 0);
    OK(outcome(kernel, 1));
    for (int id = 0; id < 256; id++) {
        EQUAL(id % 2, int_at(queue, out, 4 * id));
        EQUAL(2, int_at(queue, out, 4 * id + 2));
        EQUAL(id % 2 ? 3 : 100 / (id + 1), int_at(queue, out, 4 * id + 3));
    }
}

/* Each work-item has twice a thread's stack, and keeps it across a barrier. */
TEST(large_private_arrays) {
    cl_kernel kernel = kernel_of("kernel void k(global int *out) {"
                                 "  int a[4 << 20], id = get_global_id(0);"
                                 "  for (int i = 0; i < 4 << 20; i += 4099) a[i] = i + id;"
                                 "  barrier(CLK_LOCAL_MEM_FENCE); out[id] = a[out[id] * 4099]; }", "");
    cl_mem out = ramp(8, 146);
    ARG(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(8), SIZES(4), NO_EVENTS));
    for (int id = 0; id < 8; id++) EQUAL(id * 146 * 4099 + id, int_at(queue, out, id));
}

/* As a virtual machine does, the application protects a page and handles the accesses to it. */
static volatile int *guarded;
static atomic_int handled;
static struct sigaction earlier;

static void on_fault(int signal, siginfo_t *info, void *state) {
    sigset_t blocked;
    CHECK(!pthread_sigmask(SIG_BLOCK, NULL, &blocked) && sigismember(&blocked, SIGUSR1));
    if (info->si_addr == guarded) handled += !mprotect((void *)guarded, 4096, PROT_READ);
    else if (earlier.sa_flags & SA_SIGINFO) earlier.sa_sigaction(signal, info, state);
    else _exit(3);
}

static void handle_faults(int flags, struct sigaction *keep) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | flags};
    guarded = map(PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    CHECK(!sigaddset(&action.sa_mask, SIGUSR1) && !sigaction(SIGSEGV, &action, keep));
}

static void touch(void *unused) {
    int before = handled;
    CHECK(!mprotect((void *)guarded, 4096, PROT_NONE) && !*guarded);
    EQUAL(before + 1, handled);
}

static void each_gets_its_faults(cl_kernel kernel) {
    for (int round = 0; round < 20; round++) {
        EQUAL(CL_OUT_OF_RESOURCES, outcome(kernel, round % 2));
        touch(NULL);
        OK(clEnqueueNativeKernel(queue, touch, NULL, 0, 0, NULL, NULL, NO_EVENTS));
        OK(clFinish(queue));
    }
    EQUAL(40, handled);
}

TEST(a_handler_before_ours) {
    handle_faults(0, NULL);
    each_gets_its_faults(kernel_with(STORE, 16));
}

TEST(a_later_handler_that_passes_faults_on) {
    cl_kernel kernel = kernel_with(STORE, 16);
    EQUAL(CL_OUT_OF_RESOURCES, outcome(kernel, 1));
    handle_faults(0, &earlier);
    each_gets_its_faults(kernel);
}

TEST(a_later_handler_that_does_not) {
    check_health();
    handle_faults(0, NULL);
    each_gets_its_faults(kernel_with(STORE, 16));
}

/* These end with the application's own SIGSEGV. */
static volatile int *volatile nowhere;

TEST(a_crash) { check_health(), *nowhere = 1; }
TEST(a_signal_that_is_sent) { check_health(), raise(SIGSEGV); }
TEST(a_crash_that_all_pass_on) { check_health(), handle_faults(0, &earlier), check_health(), *nowhere = 1; }
TEST(a_crash_after_a_handler_for_one_signal) { handle_faults(SA_RESETHAND, NULL), check_health(), touch(NULL), touch(NULL); }
