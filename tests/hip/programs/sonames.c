/* Opens both libraries, and checks where HIP 6 and HIP 7 differ. */
#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, ...) ((__typeof__(&name))dlsym(library, #name))(__VA_ARGS__)

int main(int count, char** arguments) {
    for (int i = 2; i < count; i++) {
        void* library = dlopen(arguments[i], RTLD_NOW | RTLD_LOCAL);
        if (!library) return puts(dlerror()), 1;
        hipModule_t module;
        hipFunction_t function;
        if (CALL(hipModuleLoad, &module, arguments[1])) return 1;
        if (CALL(hipModuleGetFunction, &function, module, "nothing")) return 1;
        printf("large block %d, ", CALL(hipLaunchKernel, function, (dim3){1, 1, 1}, (dim3){4096, 1, 1}, NULL, 0, NULL));
        if (CALL(hipSetDevice, 0)) return 1;
        printf("last error %d, ", CALL(hipGetLastError));
        printf("null free %d, ", CALL(hipFreeAsync, NULL, NULL));
        printf("hipRTC %d\n", dlvsym(library, "hiprtcVersion", "hip_4.2") != NULL);
        __typeof__(&hipSetDevice) kept = dlsym(library, "hipSetDevice");
        if (dlclose(library) || kept(0)) return 1;
    }
}
