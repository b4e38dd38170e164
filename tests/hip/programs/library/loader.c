/* Calls a part that is linked in, and one in the shared library that the argument names. */
#include <dlfcn.h>
#include <hip/hip_runtime.h>

void linked(int* value);

int main(int count, char** arguments) {
    int* value;
    assert(hipHostMalloc((void**)&value, sizeof *value, 0) == hipSuccess);
    *value = 0;
    for (int round = 0; round < 2; ++round) {
        void* library = dlopen(arguments[count - 1], RTLD_NOW);
        assert(library);
        ((void (*)(int*))dlsym(library, "loaded"))(value);
        assert(dlclose(library) == 0 && !dlopen(arguments[count - 1], RTLD_NOW | RTLD_NOLOAD));
        linked(value);
    }
    hipError_t launched = hipGetLastError();
    assert(hipStreamSynchronize(hipStreamPerThread) == hipSuccess && hipDeviceSynchronize() == hipSuccess);
    printf("%s %d\n", hipGetErrorName(launched), *value);
}
