// Memory that is imported from file descriptors.
#include "check.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

__global__ void increment(int* values) { values[threadIdx.x]++; }

static hipError_t import_file(hipExternalMemory_t* memory, int file, size_t size) {
    hipExternalMemoryHandleDesc source = {};
    source.type = hipExternalMemoryHandleTypeOpaqueFd, source.handle.fd = file, source.size = size;
    return hipImportExternalMemory(memory, &source);
}

static int* mapped(hipExternalMemory_t memory, size_t offset, size_t size) {
    hipExternalMemoryBufferDesc part = {};
    part.offset = offset, part.size = size;
    void* pointer;
    return hipExternalMemoryGetMappedBuffer(&pointer, memory, &part) == hipSuccess ? (int*)pointer : nullptr;
}

// Each device can export memory of its own, as a driver of Vulkan would.
CASE(external_memory_is_shared_with_its_exporter) {
    hipMemAllocationProp kind = {};
    kind.type = hipMemAllocationTypePinned, kind.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
    kind.location = {hipMemLocationTypeDevice, 0};
    hipMemAccessDesc access = {kind.location, hipMemAccessFlagsProtReadWrite};
    hipMemGenericAllocationHandle_t exported;
    size_t size;
    int *own, file, value = 41;
    OK(hipMemGetAllocationGranularity(&size, &kind, hipMemAllocationGranularityMinimum));
    OK(hipMemCreate(&exported, size, &kind, 0));
    OK(hipMemAddressReserve((void**)&own, size, 0, nullptr, 0));
    OK(hipMemMap(own, size, 0, exported, 0));
    OK(hipMemSetAccess(own, size, &access, 1));
    OK(hipMemcpy(own + 5, &value, sizeof value, hipMemcpyHostToDevice));
    OK(hipMemExportToShareableHandle(&file, exported, hipMemHandleTypePosixFileDescriptor, 0));

    hipExternalMemory_t memory;
    GIVES(hipErrorInvalidValue, import_file(&memory, -1, size));
    OK(import_file(&memory, file, size));
    int *whole = mapped(memory, 0, size), *part = mapped(memory, 20, 4);
    EXPECT(whole && part && !mapped(memory, size - 2, 4));
    OK(hipDestroyExternalMemory(memory));
    GIVES(hipErrorInvalidHandle, hipDestroyExternalMemory(memory));
    increment<<<1, 1>>>(part), increment<<<1, 8>>>(whole);
    OK(hipFree(part));
    OK(hipFree(whole));
    OK(hipMemcpy(&value, own + 5, sizeof value, hipMemcpyDeviceToHost));
    EXPECT_EQ(value, 43);

    hipExternalSemaphore_t semaphore;
    hipExternalSemaphoreHandleDesc source = {};
    source.type = hipExternalSemaphoreHandleTypeOpaqueFd;
    GIVES(hipErrorNotSupported, hipImportExternalSemaphore(&semaphore, &source));
}

CASE(the_cpu_finds_lavapipes_memory_behind_its_header) {
    if (std::getenv("CLR_DEVICES") != std::string("cpu")) return void(std::fputs("skipping lavapipe: only the CPU maps plain files\n", stderr));
    size_t words[64] = {sizeof words, 256};
    int file = memfd_create("llvmpipe memory fd", 0), kept = dup(file);
    EXPECT(write(file, words, sizeof words) == sizeof words);
    hipExternalMemory_t memory;
    GIVES(hipErrorInvalidValue, import_file(&memory, file, 257));
    OK(import_file(&memory, file, 256));
    EXPECT(fcntl(file, F_GETFD) == -1);
    increment<<<1, 1>>>(mapped(memory, 8, 4));
    OK(hipDeviceSynchronize());
    EXPECT(pread(kept, words, sizeof words, 0) == sizeof words && words[33] == 1);
}
