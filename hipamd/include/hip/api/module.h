/* Device code: its symbols, and loading it. */
#pragma once

#include <hip/api/handles.h>
#include <hip/driver_types.h>
#include <hip/linker_types.h>

typedef struct ihipLibrary_t* hipLibrary_t;
typedef struct ihipKernel_t* hipKernel_t;
typedef struct ihipLinkState_t* hipLinkState_t;

__CLR_BEGIN_API

/* What the program itself holds, by its address on the host */
hipError_t hipGetSymbolAddress(void** pointer, const void* symbol);
hipError_t hipGetSymbolSize(size_t* size, const void* symbol);
hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* kernel);
const char* hipKernelNameRefByPtr(const void* kernel, hipStream_t stream);

/* Modules, as `hipcc --genco` and hipRTC write them, on the current device */
hipError_t hipModuleLoad(hipModule_t* module, const char* path);
hipError_t hipModuleLoadData(hipModule_t* module, const void* image);
hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned option_count, hipJitOption* options,
                               void** values);
hipError_t hipModuleLoadFatBinary(hipModule_t* module, const void* image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name);
hipError_t hipModuleGetFunctionCount(unsigned* count, hipModule_t module);
hipError_t hipModuleGetGlobal(hipDeviceptr_t* pointer, size_t* size, hipModule_t module, const char* name);
const char* hipKernelNameRef(const hipFunction_t function);

/* Libraries: the same code for all devices. A hipKernel_t may be cast to a hipFunction_t. */
hipError_t hipLibraryLoadData(hipLibrary_t* library, const void* image, hipJitOption* jit_options, void** jit_values,
                              unsigned jit_count, hipLibraryOption* options, void** values, unsigned option_count);
hipError_t hipLibraryLoadFromFile(hipLibrary_t* library, const char* path, hipJitOption* jit_options, void** jit_values,
                                  unsigned jit_count, hipLibraryOption* options, void** values, unsigned option_count);
hipError_t hipLibraryUnload(hipLibrary_t library);
hipError_t hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library, const char* name);
hipError_t hipLibraryGetKernelCount(unsigned* count, hipLibrary_t library);
hipError_t hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned room, hipLibrary_t library);
hipError_t hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel);
hipError_t hipKernelGetName(const char** name, hipKernel_t kernel);

/* Linking. The code lasts until its link is destroyed. */
hipError_t hipLinkCreate(unsigned option_count, hipJitOption* options, void** values, hipLinkState_t* link);
hipError_t hipLinkAddData(hipLinkState_t link, hipJitInputType kind, void* data, size_t size, const char* name,
                          unsigned option_count, hipJitOption* options, void** values);
hipError_t hipLinkAddFile(hipLinkState_t link, hipJitInputType kind, const char* path, unsigned option_count,
                          hipJitOption* options, void** values);
hipError_t hipLinkComplete(hipLinkState_t link, void** code, size_t* size);
hipError_t hipLinkDestroy(hipLinkState_t link);

/* hipRTC's built-in headers, as clang has precompiled them */
void __hipGetPCH(const char** header, unsigned* size);

__CLR_END_API

#ifdef __cplusplus
extern "C++" {

template <typename T> inline hipError_t hipGetSymbolAddress(void** pointer, const T& symbol) {
    return hipGetSymbolAddress(pointer, (const void*)&symbol);
}

template <typename T> inline hipError_t hipGetSymbolSize(size_t* size, const T& symbol) {
    return hipGetSymbolSize(size, (const void*)&symbol);
}

}
#endif
