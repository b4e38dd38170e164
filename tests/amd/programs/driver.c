// Uses the emulated driver through ROCr alone. Usage: driver CODE_OBJECT CASE

#include "rocr.h"
#include <sys/wait.h>

enum { WORDS = 3 << 20, SIZE = 4 * WORDS };

static uint32_t *numbered(void) {
    uint32_t *data = shared(SIZE);
    for (int i = 0; i < WORDS; i++) data[i] = i;
    return data;
}

static void describe(void) {
    for (int i = 1; i < agent_count; i++) {
        char name[64];
        hsa_amd_memory_pool_access_t host, peer;
        OK(hsa_agent_get_info(agents[i], HSA_AGENT_INFO_NAME, name));
        OK(hsa_amd_agent_memory_pool_get_info(agents[0], pools[i], HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &host));
        OK(hsa_amd_agent_memory_pool_get_info(agents[1], pools[i], HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &peer));
        printf("%s host=%d first=%d\n", name, !!host, !!peer);
    }
}

static void copies(void) {
    uint32_t *in = numbered(), *out = shared(SIZE), *first = allocate(1, SIZE), *second = allocate(2, SIZE);
    OK(hsa_amd_agents_allow_access(2, agents + 1, NULL, first));
    OK(hsa_amd_agents_allow_access(2, agents + 1, NULL, second));
    copy(first, 1, in, 0, SIZE);
    copy(second, 2, first, 1, SIZE);
    copy(out, 0, second, 2, SIZE);
    EXPECT(!memcmp(in, out, SIZE));

    hsa_signal_t gate = new_signal(), done = new_signal();
    hsa_pitched_ptr_t from = {first, 400, 4000}, to = {memset(out, 0, SIZE), 40, 120};
    hsa_dim3_t corner = {8, 3, 2}, origin = {0, 0, 0}, extent = {20, 3, 2};
    OK(hsa_amd_memory_async_copy_rect(&to, &origin, &from, &corner, &extent, agents[1], hsaDeviceToHost, 1, &gate, done));
    expect_pending(done);
    hsa_signal_store_screlease(gate, 0);
    await(done);
    for (int i = 0; i < 90; i++) {
        int x = i % 10, y = i / 10 % 3, z = i / 30;
        EXPECT(out[i] == (x < 5 && z < 2 ? 2 + x + 100 * (3 + y) + 1000 * (2 + z) : 0));
    }
}

static void exhaustion(void) {
    void *more, *most = allocate(1, 3ul << 30);
    EXPECT(hsa_amd_memory_pool_allocate(pools[1], 2ul << 30, 0, &more) == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    OK(hsa_amd_memory_pool_free(most));
    allocate(1, 2ul << 30);
}

static void barriers(void) {
    hsa_queue_t *queue = new_queue(1);
    hsa_signal_t a = new_signal(), b = new_signal(), c = new_signal();
    hsa_barrier_or_packet_t any = {.header = HSA_PACKET_TYPE_BARRIER_OR, .dep_signal = {a, b}};
    hsa_barrier_and_packet_t all = {.header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {b, {0}, a}};
    hsa_amd_barrier_value_packet_t value = {
        .header.AmdFormat = HSA_AMD_PACKET_TYPE_BARRIER_VALUE,
        .signal = c, .value = 6, .mask = 14, .cond = HSA_SIGNAL_CONDITION_GTE,
    };
    hsa_signal_t done[] = {submit(queue, &any), submit(queue, &all), submit(queue, &value)}, gates[] = {b, a, c};
    hsa_signal_store_screlease(c, 21);
    for (int i = 0; i < 3; i++) {
        expect_pending(done[i]);
        hsa_signal_store_screlease(gates[i], i < 2 ? 0 : 7);
        await(done[i]);
    }
    // Around the ring, several times.
    for (int i = 0; i < 200; i++) await(submit(queue, &all));
}

static uint64_t now(void) {
    uint64_t time;
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &time));
    return time;
}

static void timestamps(void) {
    hsa_queue_t *queue = new_queue(1);
    OK(hsa_amd_profiling_set_profiler_enabled(queue, true));
    OK(hsa_amd_profiling_async_copy_enable(true));
    uint32_t *in = numbered(), *out = allocate(1, SIZE);
    hsa_barrier_and_packet_t barrier = {.header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {new_signal()}};
    uint64_t before = now();
    hsa_signal_t passed = submit(queue, &barrier);
    usleep(1000);
    OK(hsa_amd_memory_async_copy(out, agents[1], in, agents[0], SIZE, 0, NULL, barrier.dep_signal[0]));
    await(passed);
    hsa_amd_profiling_async_copy_time_t copied;
    hsa_amd_profiling_dispatch_time_t waited;
    OK(hsa_amd_profiling_get_dispatch_time(agents[1], passed, &waited));
    OK(hsa_amd_profiling_get_async_copy_time(barrier.dep_signal[0], &copied));
    EXPECT(before < copied.start && copied.start < copied.end && copied.end <= waited.end);
    EXPECT(before < waited.start && waited.start <= waited.end && waited.end < now());
}

static void virtual_memory(void) {
    uint32_t *in = numbered(), *out = shared(SIZE), *views[2];
    hsa_amd_vmem_alloc_handle_t handle;
    OK(hsa_amd_vmem_handle_create(pools[1], SIZE, MEMORY_TYPE_NONE, 0, &handle));
    for (int i = 0; i < 2; i++) {
        hsa_amd_memory_access_desc_t access = {HSA_ACCESS_PERMISSION_RW, agents[i]};
        OK(hsa_amd_vmem_address_reserve((void **)&views[i], SIZE, 0, 0));
        OK(hsa_amd_vmem_map(views[i], SIZE, 0, handle, 0));
        OK(hsa_amd_vmem_set_access(views[i], SIZE, &access, 1));
    }
    copy(views[1], 1, in, 0, SIZE);
    EXPECT(!memcmp(in, views[0], SIZE));
    OK(hsa_amd_vmem_unmap(views[1], SIZE));
    copy(out, 0, expected_page = views[1], 1, 4);
}

// The child starts a runtime of its own, and fills the parent's memory.
static int sharing(void) {
    int channel[2], status;
    hsa_amd_ipc_memory_t handle;
    EXPECT(!pipe(channel));
    pid_t child = fork();
    start();
    if (!child) {
        void *memory;
        EXPECT(read(channel[0], &handle, sizeof handle) == sizeof handle);
        OK(hsa_amd_ipc_memory_attach(&handle, SIZE, 1, agents + 1, &memory));
        copy(memory, 1, numbered(), 0, SIZE);
        return hsa_amd_ipc_memory_detach(memory);
    }
    uint32_t *memory = allocate(1, SIZE), *out = shared(SIZE);
    OK(hsa_amd_ipc_memory_create(memory, SIZE, &handle));
    EXPECT(write(channel[1], &handle, sizeof handle) == sizeof handle);
    EXPECT(wait(&status) == child && status == 0);
    copy(out, 0, memory, 1, SIZE);
    return !!memcmp(out, numbered(), SIZE);
}

static void kernel(void) {
    uint32_t *data = shared(4096), sum = 0;
    await(launch(agent_count - 1, "count.kd", data, 3));
    for (int i = 0; i < 1024; i++) sum += data[i];
    printf("%u\n", sum);
}

static void scratch(void) {
    hsa_queue_t *queue = new_queue(1);
    uint32_t *data = shared(4096);
    for (uint32_t n = 1; n < 4; n++) {
        hsa_kernel_dispatch_packet_t packet = dispatch(1, "spill.kd", data, n);
        packet.private_segment_size *= n;
        await(submit(queue, &packet));
        for (uint32_t i = 0; i < 128; i++) EXPECT(data[i] == i + (i + n) % 100);
    }
    hsa_barrier_and_packet_t barrier = {.header = HSA_PACKET_TYPE_BARRIER_AND};
    await(submit(queue, &barrier));
    puts(((amd_queue_t *)queue)->compute_tmpring_size ? "kept" : "returned");
}

static void spinning(void) {
    uint32_t *data = shared(4096);
    hsa_signal_t done = launch(1, "spin.kd", data + 1, 5);
    expect_pending(done);
    launch(1, "count.kd", data, 5);
    await(done);
    hsa_queue_t *queue = new_queue(1);
    hsa_kernel_dispatch_packet_t forever = dispatch(1, "spin.kd", data, 1);
    expect_pending(submit(queue, &forever));
    OK(hsa_queue_destroy(queue));
}

static void pinning(void) {
    uint32_t *data = aligned_alloc(4096, 4096), *view;
    OK(hsa_amd_memory_lock(data, 4096, NULL, 0, (void **)&view));
    await(launch(1, "count.kd", view, 2));
    EXPECT(data[127] == 254);
    dprintf(1, "%s address\n", view == data ? "same" : "other");
    hsa_queue_t *queue = new_queue(1);
    hsa_kernel_dispatch_packet_t packet = dispatch(1, "count.kd", view, 2);
    OK(hsa_amd_memory_unlock(data));
    expected_page = view;
    await(submit(queue, &packet));
}

static void unshared_host(void) { await(launch(1, "count.kd", (void *)(expected_page = allocate(0, SIZE)), 1)); }

static void unshared_peer(void) { await(launch(2, "count.kd", (void *)(expected_page = allocate(1, SIZE)), 1)); }

static void overrun(void) {
    uint32_t *memory = allocate(1, SIZE);
    expected_page = memory + WORDS;
    copy(memory + 1, 1, numbered(), 0, SIZE);
}

static void stray_signal(void) {
    expected_page = aligned_alloc(4096, 4096);
    hsa_barrier_and_packet_t barrier = {HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {{(uint64_t)expected_page}}};
    await(submit(new_queue(1), &barrier));
}

static void trap(void) { await(launch(1, "trap.kd", NULL, 0)); }

static void large_group(void) {
    hsa_kernel_dispatch_packet_t packet = dispatch(1, "count.kd", NULL, 0);
    packet.workgroup_size_x = 1025;
    await(submit(new_queue(1), &packet));
}

int main(int count, char **arguments) {
    EXPECT(count == 3);
    code_object = arguments[1];
    if (!strcmp(arguments[2], "sharing")) return sharing();
    start();
#define CASE(name) if (!strcmp(arguments[2], #name)) return name(), hsa_shut_down();
    CASE(describe) CASE(copies) CASE(exhaustion) CASE(barriers) CASE(timestamps) CASE(virtual_memory)
    CASE(kernel) CASE(scratch) CASE(spinning) CASE(pinning)
    CASE(unshared_host) CASE(unshared_peer) CASE(overrun) CASE(stray_signal) CASE(trap) CASE(large_group)
    return 2;
}
