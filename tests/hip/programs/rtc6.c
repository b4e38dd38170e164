/* What differs in libamdhip64.so.6, which also holds hipRTC. */
#include <assert.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

float __gnu_h2f_ieee(unsigned short bits);
unsigned short __gnu_f2h_ieee(float value);

int main(void) {
    hiprtcProgram program;
    const char* listing[] = {"-mllvm", "-print-after-all"};
    const char* source = "__device__ uint32_t word; __global__ void half_of(int64_t* x) { *x >>= 1; }";
    size_t size;
    assert(hipSetDevice(-5) == hipErrorInvalidDevice);
    assert(!hiprtcCreateProgram(&program, source, NULL, 0, NULL, NULL) && !hiprtcCompileProgram(program, 2, listing));
    assert(!hiprtcGetCodeSize(program, &size));
    char* code = malloc(size);
    assert(!hiprtcGetCode(program, code) && hipGetLastError() == hipErrorInvalidDevice);

    hipModule_t module;
    assert(!hipModuleLoadData(&module, code) && !hipModuleGetGlobal(NULL, &size, module, "word") && size == 4);
    assert(hipModuleGetGlobal(NULL, NULL, module, "word") == hipErrorInvalidValue);
    assert(!hipModuleUnload(module) && hipModuleUnload(module) == hipErrorNotFound);

    assert(__gnu_h2f_ieee(0xc100) == -2.5f && __gnu_f2h_ieee(2049) == 0x6800 && __gnu_f2h_ieee(1e6f) == 0x7c00);
}
