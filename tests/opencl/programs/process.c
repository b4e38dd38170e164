/* The driver as a guest: fork, exit, idleness, other drivers, and its compiler process. */
#include "harness.h"
#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

static cl_program giving(int value) {
    char source[80];
    sprintf(source, "kernel void k(global int *out) { *out = %d; }", value);
    return build(program_of(source), "");
}

static void check_health(int value) { EQUAL(value, result_of(giving(value))); }

static void await(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && !status);
}

/* With FORK_FIRST, the cases run in a child and then here. */
__attribute__((constructor)) static void fork_first(void) {
    pid_t child = getenv("FORK_FIRST") ? fork() : 0;
    if (child) await(child);
}

TEST(forks) {
    cl_kernel kernel = kernel_of("kernel void k(global int *v) { v[get_global_id(0)]++; }", "");
    cl_mem counts = ramp(4096, 0);
    ARG(kernel, 0, counts);
    for (int round = 1; round <= 20; round++) {
        cl_event launch;
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(4096), NULL, 0, NULL, &launch));
        pid_t child = fork();
        if (!child) {
            EQUAL(CL_OUT_OF_RESOURCES, clWaitForEvents(1, &launch));
            EQUAL(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, kernel, NO_EVENTS));
            EQUAL(CL_OUT_OF_RESOURCES, clFinish(queue));
            REFUSED(CL_OUT_OF_RESOURCES, clCreateContext, NULL, 1, &device, NULL, NULL);
            exit(0);
        }
        await(child);
        EQUAL(round, int_at(queue, counts, 4095));
    }
    check_health(1);
}

static void *build_for_ever(void *unused) {
    for (int value = getpid() << 8;; value++) giving(value);
    return NULL;
}

TEST(exit_at_any_point_of_a_compile) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, build_for_ever, NULL));
    usleep(getpid() * 7919u % 100000);
    exit(0);
}

/* The compiler waits for headers that are pipes. Nobody ever writes the second. */
static void *build_from_pipes(void *unused) {
    cl_program program = program_of("#include \"first\"\n#include \"second\"\n");
    EQUAL(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, "-I .", NULL, NULL));
    return log_of(program);
}

static pthread_t stuck_build(void) {
    pthread_t thread;
    unlink("first"), unlink("second");
    CHECK(!mkfifo("first", 0600) && !mkfifo("second", 0600) && !pthread_create(&thread, NULL, build_from_pipes, NULL));
    CHECK(!close(open("first", O_WRONLY)));
    return thread;
}

TEST(exit_during_an_endless_compile) { stuck_build(), exit(0); }

/* Sends a signal to this process's children, and counts them. */
static int signal_children(int signal) {
    glob_t files;
    int count = 0, id, parent;
    CHECK(!glob("/proc/[0-9]*/stat", 0, NULL, &files));
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "r");
        if (!file) continue;
        if (fscanf(file, "%d (%*[^)]) %*c %d", &id, &parent) == 2 && parent == getpid()) count += !kill(id, signal);
        fclose(file);
    }
    return count;
}

TEST(a_killed_compiler) {
    void *log;
    pthread_t thread = stuck_build();
    /* A compiler that has served before gets a successor. */
    while (signal_children(SIGKILL)) usleep(100000);
    CHECK(!pthread_join(thread, &log));
    HOLDS(log, "the compiler process ended (signal: 9");
    check_health(1);
    CHECK(signal_children(SIGKILL));
    check_health(2);
}

static char *log_of_failed(const char *source) {
    cl_program program = program_of(source);
    EQUAL(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, "-I .", NULL, NULL));
    return log_of(program);
}

TEST(a_crashing_compiler) {
    for (int round = 0; round < 2; round++) {
        HOLDS(log_of_failed("#pragma clang __debug crash\n"), "the compiler process ended");
        check_health(round);
    }
}

/* The runner allows one second, in which a busy machine may build nothing. */
TEST(out_of_time) {
    CHECK(!mkfifo("never", 0600));
    HOLDS(log_of_failed("#include \"never\"\n"), "did not finish in 1 s; CLR_COMPILE_TIME");
    EQUAL(0, signal_children(0));
    EVENTUALLY(!clBuildProgram(program_of("kernel void k() {}"), 0, NULL, "", NULL, NULL));
}

/* The array takes 8 GiB in the compiler. */
TEST(out_of_memory) {
    HOLDS(log_of_failed("constant char a[] = {[1 << 30] = 1};"), "may use 2 GiB; CLR_COMPILE_MEMORY");
    check_health(1);
}

TEST(options_meet_no_shell) {
    cl_program program = program_of("#define TEXT(x) #x\n#define SIZE(x) sizeof TEXT(x)\n"
                                    "kernel void k(global int *out) { *out = SIZE(A); }");
    EQUAL(sizeof "$(touch mark)", result_of(build(program, "-DA=\"$(touch mark)\" -I`>mark` -I;>mark -I|>mark")));
    EQUAL(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program_of(""), 0, NULL, "-w ; touch mark", NULL, NULL));
    CHECK(access("mark", F_OK));
}

static double seconds(clockid_t clock) {
    struct timespec time;
    CHECK(!clock_gettime(clock, &time));
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void *open_after_a_quiet_time(void *gate) {
    usleep(200000);
    double before = seconds(CLOCK_PROCESS_CPUTIME_ID);
    usleep(500000);
    double used = seconds(CLOCK_PROCESS_CPUTIME_ID) - before;
    if (used > 0.025) FAIL("%.3f s of CPU time in half a second of rest\n", used);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

TEST(rest) {
    check_health(1);
    open_after_a_quiet_time(NEW(clCreateUserEvent, context));
    cl_event gate = NEW(clCreateUserEvent, context);
    pthread_t thread;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    CHECK(!pthread_create(&thread, NULL, open_after_a_quiet_time, gate));
    check_health(1);
    CHECK(!pthread_join(thread, NULL));
}

/* On the CPU a waiting thread would run the kernel, so it starts to wait when a worker has it. */
TEST(a_wait_for_a_long_kernel) {
    cl_kernel kernel = kernel_of("kernel void k(global uint *v, ulong n) { uint x = *v; while (n--) x = x * x + 1; *v = x; }", "");
    ARG(kernel, 0, ramp(1, 0));
    double waited = 0, used = 0;
    for (cl_ulong rounds = 1 << 16; waited < 0.3; rounds *= 4) {
        ARG(kernel, 1, rounds);
        OK(clEnqueueTask(queue, kernel, NO_EVENTS));
        usleep(50000);
        waited = -seconds(CLOCK_MONOTONIC), used = -seconds(CLOCK_THREAD_CPUTIME_ID);
        OK(clFinish(queue));
        waited += seconds(CLOCK_MONOTONIC), used += seconds(CLOCK_THREAD_CPUTIME_ID);
    }
    if (used > waited / 5) FAIL("%.3f s of CPU time in a wait of %.3f s\n", used, waited);
}

TEST(every_platform_in_turn) {
    cl_platform_id platforms[2];
    cl_uint count;
    OK(clGetPlatformIDs(2, platforms, &count));
    EQUAL(2, count);
    for (int round = 0; round < 4; round++) {
        OK(clGetDeviceIDs(platforms[round % 2], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        context = NEW(clCreateContext, NULL, 1, &device, NULL, NULL);
        queue = NEW(clCreateCommandQueue, context, device, 0);
        check_health(round);
        puts(INFO_TEXT(clGetPlatformInfo, platforms[round % 2], CL_PLATFORM_NAME));
    }
}

static long in_use_after(int rounds, cl_mem buffer) {
    for (int round = 0; round < rounds; round++) {
        cl_command_queue own = NEW(clCreateCommandQueue, context, device, 0);
        cl_event written;
        OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof round, &round, 0, NULL, &written));
        OK(clEnqueueCopyBuffer(own, buffer, buffer, 0, 4, 4, 1, &written, NULL));
        EQUAL(round, int_at(own, buffer, 1));
        OK(clReleaseEvent(written));
        OK(clReleaseCommandQueue(own));
    }
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

/* A leak of the smallest block in each round of the short form would be twice the allowance. */
TEST(flat_memory) {
    cl_mem buffer = ramp(2, 0);
    long before = in_use_after(2000, buffer), growth = in_use_after(atoi(getenv("ROUNDS")), buffer) - before;
    printf("%ld more bytes are in use\n", growth);
    CHECK(growth < 160000);
}
