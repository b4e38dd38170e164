/* Launches that record events around the kernel. hip_runtime_api.h declares the C functions. */
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus

/* Converts the arguments to the kernel's parameters, as a call does. */
template <typename... Parameters> struct __clr_parameters {
    static void launch(const void* kernel, dim3 grid, dim3 block, uint32_t shared, hipStream_t stream, hipEvent_t start,
                       hipEvent_t stop, uint32_t flags, Parameters... values) {
        void* list[] = {(void*)__builtin_addressof(values)..., nullptr};
        (void)hipExtLaunchKernel(kernel, grid, block, list, shared, stream, start, stop, flags);
    }
};

template <typename... Parameters, typename... Arguments>
inline void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), dim3 grid, dim3 block, uint32_t shared, hipStream_t stream,
                                  hipEvent_t start, hipEvent_t stop, uint32_t flags, Arguments... arguments) {
    __clr_parameters<Parameters...>::launch((const void*)kernel, grid, block, shared, stream, start, stop, flags, arguments...);
}

#endif
