/* Launches that record events around the kernel. hip_runtime_api.h declares the C functions. */
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus

template <typename... Parameters> __clr_parameters<Parameters...> __clr_parameters_of(void (*)(Parameters...));

/* The arguments choose among the instances of a template, or among overloads. */
template <typename... Arguments, typename Kernel = void (*)(Arguments...)>
inline void hipExtLaunchKernelGGL(Kernel kernel, dim3 grid, dim3 block, uint32_t shared, hipStream_t stream,
                                  hipEvent_t start, hipEvent_t stop, uint32_t flags, Arguments... arguments) {
    auto launch = [=](void** list) {
        return hipExtLaunchKernel((const void*)kernel, grid, block, list, shared, stream, start, stop, flags);
    };
    (void)decltype(__clr_parameters_of(kernel))::pass(launch, arguments...);
}

#endif
