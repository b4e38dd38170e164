/* Launches that record events around the kernel. hip_runtime_api.h declares the C functions. */
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus

template <typename... Parameters, typename... Arguments>
inline void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), dim3 grid, dim3 block, uint32_t shared, hipStream_t stream,
                                  hipEvent_t start, hipEvent_t stop, uint32_t flags, Arguments... arguments) {
    auto launch = [=](void** list) {
        return hipExtLaunchKernel((const void*)kernel, grid, block, list, shared, stream, start, stop, flags);
    };
    (void)__clr_parameters<Parameters...>::pass(launch, arguments...);
}

#endif
