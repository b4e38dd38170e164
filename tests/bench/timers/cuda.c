/* Loaded by NVIDIA's driver through CUDA_INJECTION64_PATH. Appends a line to the file CLR_BENCH_TIMES
 * for each kernel that runs: its name, a tab and its nanoseconds on the GPU. */
#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *times;

static void lend(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(*size = 8 << 20);
    *most_records = 0;
}

static void drain(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    CUpti_Activity *record = NULL;
    while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
        CUpti_ActivityKernel9 *kernel = (CUpti_ActivityKernel9 *)record;
        fprintf(times, "%s\t%lu\n", kernel->name, kernel->end - kernel->start);
    }
    fflush(times);
    free(buffer);
}

static void flush(void) { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

int InitializeInjection(void) {
    times = fopen(getenv("CLR_BENCH_TIMES"), "a");
    atexit(flush);
    return times && cuptiActivityRegisterCallbacks(lend, drain) == CUPTI_SUCCESS &&
           cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS;
}
