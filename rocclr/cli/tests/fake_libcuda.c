/* A driver that answers only questions about devices and kernels, as the FAKE_ variables tell it to.
 * The test appends every other function, as one that does nothing. */
#include <stdlib.h>
#include <string.h>

static int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? atoi(text) : otherwise;
}

static int answer(int *out, int value) {
    *out = value;
    return 0;
}

int cuInit(unsigned flags) { return setting("FAKE_INIT", 0); }
int cuDriverGetVersion(int *out) { return answer(out, setting("FAKE_VERSION", 12040)); }
int cuDeviceGetCount(int *out) { return answer(out, setting("FAKE_COUNT", 1)); }
int cuDeviceGet(int *out, int ordinal) { return answer(out, ordinal); }
int cuDeviceGetUuid(char *uuid, int device) { return 0; }

int cuDeviceGetName(char *name, int size, int device) {
    strncpy(name, device ? "Second Fake" : "First Fake", size);
    return 0;
}

int cuDeviceTotalMem_v2(size_t *size, int device) {
    *size = 1 << 30;
    return 0;
}

int cuMemHostAlloc(void **out, size_t size, unsigned flags) {
    *out = malloc(size);
    return 0;
}

int cuDeviceGetAttribute(int *out, int attribute, int device) {
    enum { MAJOR = 75, MINOR = 76 };
    if (attribute == MAJOR) return answer(out, device ? 8 : setting("FAKE_FIRST_MAJOR", 8));
    return answer(out, attribute == MINOR ? 1 : 1024);
}

int cuFuncGetAttribute(int *out, int attribute, void *function) {
    enum { MAX_THREADS = 0 };
    static int kernels;
    if (attribute != MAX_THREADS) return answer(out, 0);
    return answer(out, kernels++ ? 1024 : setting("FAKE_FIRST_LIMIT", 1024));
}
