// Sharing memory, pools and events between processes. Each case forks before its first call.
#include "memory_checks.h"

#include <cstring>
#include <filesystem>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// One end of the connection between a parent and its child.
struct Line {
    int socket;
    pid_t child;

    Line() {
        int ends[2];
        EXPECT(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0 && (child = fork()) >= 0);
        socket = ends[!child];
        close(ends[!!child]);
    }
    ~Line() {
        int status;
        if (child) EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }

    template <typename T> void send(T value) { EXPECT(write(socket, &value, sizeof value) == sizeof value); }
    template <typename T> T receive() {
        T value;
        EXPECT(read(socket, &value, sizeof value) == sizeof value);
        return value;
    }
    // Returns when both have come this far.
    void meet() { send('.'), receive<char>(); }

    // Sends a descriptor or, without one, receives it.
    void* pass(int descriptor = -1) {
        char byte = 0;
        iovec data = {&byte, 1};
        struct {
            size_t length;
            int level, type, descriptor, padding;
        } rights = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS, descriptor, 0};
        msghdr message = {nullptr, 0, &data, 1, &rights, sizeof rights, 0};
        EXPECT((descriptor < 0 ? recvmsg(socket, &message, 0) : sendmsg(socket, &message, 0)) == 1);
        return (void*)intptr_t(rights.descriptor);
    }
};

static void* open_memory(hipIpcMemHandle_t handle) {
    void* block;
    OK(hipIpcOpenMemHandle(&block, handle, hipIpcMemLazyEnablePeerAccess));
    return block;
}

CASE(allocations) {
    Line line;
    for (size_t size : {size_t(40), size_t(50000), 5 * MiB}) {
        void *block, *other;
        hipIpcMemHandle_t handle;
        if (line.child) {
            Array<int> before(10, 8);
            OK(hipMalloc(&block, size));
            Array<int> after(10, 9);
            fill(block, size, 1);
            OK(hipIpcGetMemHandle(&handle, block));
            GIVES(hipErrorInvalidContext, hipIpcOpenMemHandle(&other, handle, 0));
            GIVES(hipErrorInvalidValue, hipIpcCloseMemHandle(block));
            add_to(block, size, 1);
            OK(hipDeviceSynchronize());
            line.send(handle);
            OK(hipIpcGetMemHandle(&handle, (char*)block + 8));
            line.send(handle), line.meet();
            EXPECT(holds(block, size, 5) && holds(before.data, 40, 8) && holds(after.data, 40, 9));
            OK(hipFree(block));
            line.meet();
        } else {
            block = open_memory(handle = line.receive<hipIpcMemHandle_t>());
            other = open_memory(line.receive<hipIpcMemHandle_t>());
            EXPECT(other == (char*)block + 8 && holds(block, size, 2));
            GIVES(hipErrorInvalidValue, hipMemset(block, 0, size + 1));
            GIVES(hipErrorInvalidValue, hipFree(block));
            OK(hipIpcCloseMemHandle(other));
            add_to(block, size, 3);
            OK(hipIpcCloseMemHandle(block));
            GIVES(hipErrorInvalidValue, hipIpcCloseMemHandle(block));
            line.meet(), line.meet();
            GIVES(hipErrorInvalidHandle, hipIpcOpenMemHandle(&block, handle, 0));
        }
    }
}

CASE(damaged_handles) {
    Line line;
    hipIpcMemHandle_t handle = {};
    void* block;
    GIVES(hipErrorInvalidValue, hipIpcOpenMemHandle(&block, handle, 0));
    if (line.child) {
        OK(hipMallocManaged(&block, 4));
        GIVES(hipErrorInvalidValue, hipIpcGetMemHandle(&handle, block));
        OK(hipMalloc(&block, 4));
        OK(hipIpcGetMemHandle(&handle, block));
        return line.send(handle), line.meet();
    }
    handle = line.receive<hipIpcMemHandle_t>();
    for (int byte : {0, 11, 15, 16, 24, 31, 32, 47}) {
        auto damaged = handle;
        damaged.reserved[byte] ^= 0x40;
        EXPECT(hipIpcOpenMemHandle(&block, damaged, 0) != hipSuccess);
    }
    hipEvent_t event;
    hipIpcEventHandle_t mistaken;
    std::memcpy(&mistaken, &handle, sizeof handle);
    GIVES(hipErrorInvalidValue, hipIpcOpenEventHandle(&event, mistaken));
    line.meet();
}

CASE(exports_take_no_descriptors) {
    if (!on_cpu() && std::getenv("CLR_EMULATOR_GPUS"))
        return void(std::fputs("skipping the count of descriptors: the emulated driver has one for each export\n", stderr));
    auto descriptors = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); };
    long first = 0;
    for (int i = 0; i < 200; ++i) {
        void* block;
        hipIpcMemHandle_t handle;
        OK(hipMalloc(&block, 100));
        OK(hipIpcGetMemHandle(&handle, block));
        if (i == 0) first = descriptors();
    }
    EXPECT_EQ(descriptors(), first);
}

CASE(an_export_loses_no_write_of_another_thread) {
    if (on_cpu() && syscall(SYS_userfaultfd, 1) < 0)
        return void(std::fputs("skipping writes during an export: there is no userfaultfd\n", stderr));
    for (size_t size : {size_t(4096), MiB, 16 * MiB}) {
        void* block;
        hipIpcMemHandle_t handle;
        OK(hipMalloc(&block, size));
        fill(block, size, 0);
        std::atomic<int> launches{0};
        std::atomic<bool> exported{false};
        std::thread writer([&] {
            for (; !exported; ++launches) {
                add_to(block, size, 1);
                if (launches % 4 == 0) OK(hipStreamSynchronize(0));
            }
        });
        while (launches < 3) std::this_thread::yield();
        OK(hipIpcGetMemHandle(&handle, block));
        exported = true;
        writer.join();
        EXPECT(holds(block, size, launches));
        OK(hipFree(block));
    }
}

static hipEvent_t share_event(Line& line, bool creates) {
    hipEvent_t event, own;
    hipIpcEventHandle_t handle;
    if (creates) {
        OK(hipEventCreate(&event));
        GIVES(hipErrorInvalidHandle, hipIpcGetEventHandle(&handle, event));
        OK(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
        OK(hipIpcGetEventHandle(&handle, event));
        GIVES(hipErrorInvalidContext, hipIpcOpenEventHandle(&own, handle));
        line.send(handle);
    } else {
        OK(hipIpcOpenEventHandle(&event, line.receive<hipIpcEventHandle_t>()));
    }
    OK(hipEventQuery(event));
    line.meet();
    return event;
}

// The two take turns to record the event behind their work, and to wait for it.
CASE(events) {
    Line line;
    hipEvent_t event = share_event(line, line.child);
    hipStream_t stream = new_stream();
    void* block;
    if (line.child) {
        hipIpcMemHandle_t handle;
        OK(hipMalloc(&block, 400));
        OK(hipIpcGetMemHandle(&handle, block));
        line.send(handle);
    } else {
        block = open_memory(line.receive<hipIpcMemHandle_t>());
    }
    add_to(block, 0, 0);
    OK(hipDeviceSynchronize());
    for (int turn = 0; turn < 4; ++turn) {
        if (turn % 2 == !line.child) {
            Gate gate(stream);
            fill(block, 400, 10 * turn, stream);
            OK(hipEventRecord(event, stream));
            line.meet(), line.meet();
            gate.open = true;
            OK(hipStreamSynchronize(stream));
        } else {
            line.meet();
            GIVES(hipErrorNotReady, hipEventQuery(event));
            OK(hipStreamWaitEvent(stream, event));
            add_to(block, 400, 1, stream);
            line.meet();
            OK(hipEventSynchronize(event));
            EXPECT(holds(block, 400, 10 * turn + 1, stream));
        }
        line.meet();
    }
    // What one process has waited for, the other finds complete.
    for (int turn = 0; turn < 600; ++turn) {
        if (line.child) {
            add_to(block, 400, 1, stream);
            OK(hipEventRecord(event, stream));
            OK(hipStreamSynchronize(stream));
        }
        line.meet();
        OK(hipEventQuery(event));
        line.meet();
    }
    OK(hipEventDestroy(event));
}

CASE(a_record_that_dies_with_its_process) {
    Line line;
    hipEvent_t event = share_event(line, !line.child);
    if (!line.child) {
        Gate gate(0);
        OK(hipEventRecord(event));
        line.meet();
        _exit(0);
    }
    line.meet();
    GIVES(hipErrorOperatingSystem, hipEventSynchronize(event));
}

CASE(pools) {
    Line line;
    const auto type = hipMemHandleTypePosixFileDescriptor;
    hipMemPool_t pool, imported;
    hipMemPoolPtrExportData data;
    void *block, *other;
    if (line.child) {
        int descriptor;
        GIVES(hipErrorInvalidValue, hipMemPoolExportToShareableHandle(&descriptor, new_pool(), type, 0));
        OK(hipMemPoolExportToShareableHandle(&descriptor, pool = new_pool(type), type, 0));
        line.pass(descriptor);
        OK(hipMallocFromPoolAsync(&other, 400, pool, 0));
        OK(hipMallocFromPoolAsync(&block, 4000, pool, 0));
        fill(other, 400, 9), fill(block, 4000, 1);
        OK(hipStreamSynchronize(0));
        OK(hipMemPoolExportPointer(&data, block));
        line.send(data), line.meet();
        EXPECT(holds(block, 4000, 3) && holds(other, 400, 9));

        // An import into the same process is freed like any other.
        OK(hipMemPoolImportFromShareableHandle(&imported, (void*)intptr_t(descriptor), type, 0));
        OK(hipMemPoolImportPointer(&other, imported, &data));
        OK(hipFree(other));
        EXPECT(holds(block, 4000, 3));
        OK(hipFree(block));
        GIVES(hipErrorInvalidValue, hipMemPoolImportPointer(&other, imported, &data));
    } else {
        GIVES(hipErrorInvalidValue, hipMemPoolImportFromShareableHandle(&pool, (void*)intptr_t(line.socket), type, 0));
        OK(hipMemPoolImportFromShareableHandle(&pool, line.pass(), type, 0));
        GIVES(hipErrorInvalidValue, hipMallocFromPoolAsync(&block, 4, pool, 0));
        data = line.receive<hipMemPoolPtrExportData>();
        GIVES(hipErrorInvalidValue, hipMemPoolImportPointer(&block, new_pool(type), &data));
        OK(hipMemPoolImportPointer(&block, pool, &data));
        GIVES(hipErrorInvalidValue, hipMemset(block, 0, 4001));
        add_to(block, 4000, 2);
        OK(hipFreeAsync(block, 0));
        OK(hipStreamSynchronize(0));
        OK(hipMemPoolDestroy(pool));
        line.meet();
    }
}

CASE(physical_memory) {
    Line line;
    const auto type = hipMemHandleTypePosixFileDescriptor;
    size_t size = 2 * granularity();
    hipMemGenericAllocationHandle_t memory;
    if (line.child) {
        int descriptor;
        auto properties = physical();
        OK(hipMemCreate(&memory, size, &properties, 0));
        GIVES(hipErrorInvalidValue, hipMemExportToShareableHandle(&descriptor, memory, type, 0));
        properties = physical(type);
        OK(hipMemCreate(&memory, size, &properties, 0));
        OK(hipMemExportToShareableHandle(&descriptor, memory, type, 0));
        line.pass(descriptor);
    } else {
        GIVES(hipErrorInvalidValue, hipMemImportFromShareableHandle(&memory, (void*)999, type));
        void* descriptor = line.pass();
        OK(hipMemImportFromShareableHandle(&memory, descriptor, type));
        EXPECT_EQ(close(intptr_t(descriptor)), 0);
    }
    void* base;
    OK(hipMemAddressReserve(&base, size, 0, nullptr, 0));
    OK(hipMemMap(base, size, 0, memory, 0));
    OK(hipMemRelease(memory));
    allow(base, size);
    if (line.child) fill(base, size, 4);
    OK(hipDeviceSynchronize());
    line.meet();
    if (!line.child) add_to(base, size, 1);
    OK(hipDeviceSynchronize());
    line.meet();
    EXPECT(holds(base, size, 5));
    OK(hipMemUnmap(base, size));
    OK(hipMemAddressFree(base, size));
}
