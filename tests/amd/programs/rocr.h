// What the cases of driver.c share: ROCr's agents and pools, queues, and the kernels.

#include <fcntl.h>
#include <hsa/amd_hsa_queue.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition, 0))
#define OK(call) ({ hsa_status_t status = (call); if (status) fail(__LINE__, #call, status); })

static void fail(int line, const char *what, int status) {
    fprintf(stderr, "line %d: %s failed (%#x)\n", line, what, status);
    _exit(1);
}

// The CPU comes first, then the GPUs. Each has the last of its pools that can be allocated from.
static hsa_agent_t agents[3];
static hsa_amd_memory_pool_t pools[3];
static int agent_count;
static const char *code_object;

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *out) {
    bool usable;
    OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &usable));
    if (usable) *(hsa_amd_memory_pool_t *)out = pool;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t note_agent(hsa_agent_t agent, void *unused) {
    agents[agent_count] = agent;
    return hsa_amd_agent_iterate_memory_pools(agent, note_pool, &pools[agent_count++]);
}

// Faults and errors are printed, and end the program successfully.
static const void *expected_page;

static hsa_status_t on_fault(const hsa_amd_event_t *event, void *unused) {
    const hsa_amd_gpu_memory_fault_info_t *fault = &event->memory_fault;
    EXPECT(event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT);
    EXPECT(fault->virtual_address == (uint64_t)expected_page);
    int gpu = fault->agent.handle != agents[1].handle;
    dprintf(1, "fault on GPU %d for the reason %u\n", gpu, fault->fault_reason_mask);
    _exit(0);
}

static void on_error(hsa_status_t status, hsa_queue_t *queue, void *unused) {
    dprintf(1, "queue error %#x\n", status);
    _exit(0);
}

static void start(void) {
    OK(hsa_init());
    OK(hsa_iterate_agents(note_agent, NULL));
    OK(hsa_amd_register_system_event_handler(on_fault, NULL));
}

static uint32_t *allocate(int agent, size_t size) {
    void *memory;
    OK(hsa_amd_memory_pool_allocate(pools[agent], size, 0, &memory));
    return memory;
}

// Host memory that every GPU may use.
static uint32_t *shared(size_t size) {
    uint32_t *memory = allocate(0, size);
    OK(hsa_amd_agents_allow_access(agent_count - 1, agents + 1, NULL, memory));
    return memset(memory, 0, size);
}

static hsa_signal_t new_signal(void) {
    hsa_signal_t signal;
    OK(hsa_signal_create(1, 0, NULL, &signal));
    return signal;
}

static void await(hsa_signal_t signal) {
    while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, -1, HSA_WAIT_STATE_BLOCKED)) {}
}

static void expect_pending(hsa_signal_t signal) {
    usleep(20000);
    EXPECT(hsa_signal_load_scacquire(signal) == 1);
}

static void copy(void *to, int to_agent, const void *from, int from_agent, size_t size) {
    hsa_signal_t done = new_signal();
    OK(hsa_amd_memory_async_copy(to, agents[to_agent], from, agents[from_agent], size, 0, NULL, done));
    await(done);
}

static hsa_queue_t *new_queue(int agent) {
    hsa_queue_t *queue;
    OK(hsa_queue_create(agents[agent], 64, HSA_QUEUE_TYPE_MULTI, on_error, NULL, -1, -1, &queue));
    return queue;
}

// Gives the packet a completion signal, which it returns.
static hsa_signal_t submit(hsa_queue_t *queue, const void *packet) {
    hsa_signal_t done = new_signal();
    uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    uint32_t *slot = (uint32_t *)queue->base_address + index % queue->size * 16, header;
    memcpy(&header, packet, 4);
    memcpy(slot + 1, (const char *)packet + 4, 52);
    memcpy(slot + 14, &done, 8);
    __atomic_store_n(slot, header, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, index);
    return done;
}

// A dispatch of 128 work-items.
static hsa_kernel_dispatch_packet_t dispatch(int agent, const char *name, void *data, uint32_t n) {
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    hsa_executable_symbol_t symbol;
    OK(hsa_code_object_reader_create_from_file(open(code_object, O_RDONLY), &reader));
    OK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, "", &executable));
    OK(hsa_executable_load_agent_code_object(executable, agents[agent], reader, "", NULL));
    OK(hsa_executable_freeze(executable, ""));
    OK(hsa_executable_get_symbol_by_name(executable, name, &agents[agent], &symbol));

    uint32_t *arguments = shared(4096);
    memcpy(arguments, &data, 8);
    arguments[2] = n;
    hsa_kernel_dispatch_packet_t packet = {
        .header = HSA_PACKET_TYPE_KERNEL_DISPATCH, .setup = 1, .kernarg_address = arguments,
        .workgroup_size_x = 64, .workgroup_size_y = 1, .workgroup_size_z = 1,
        .grid_size_x = 128, .grid_size_y = 1, .grid_size_z = 1,
    };
    OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &packet.kernel_object));
    OK(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &packet.private_segment_size));
    return packet;
}

static hsa_signal_t launch(int agent, const char *name, void *data, uint32_t n) {
    hsa_kernel_dispatch_packet_t packet = dispatch(agent, name, data, n);
    return submit(new_queue(agent), &packet);
}
