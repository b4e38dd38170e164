/* The handles and small types that all parts of the API use, and the macros that declare it. */
#pragma once

/* Programs for hipRTC define the sized integers themselves. */
#ifndef __HIPCC_RTC__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#include <hip/detail/errors.h>
#include <hip/hip_common.h>

typedef int hipDevice_t;
typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;
typedef struct ihipModule_t* hipModule_t;
typedef struct ihipModuleSymbol_t* hipFunction_t;
typedef struct ihipCtx_t* hipCtx_t;
typedef struct ihipGraph* hipGraph_t;
typedef struct hipGraphNode* hipGraphNode_t;
typedef struct hipGraphExec* hipGraphExec_t;
typedef struct ihipMemPoolHandle_t* hipMemPool_t;

typedef void (*hipHostFn_t)(void* data);

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __host__ __device__ constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
#endif
} dim3;

#define hipCpuDeviceId ((int)-1)
#define hipInvalidDeviceId ((int)-2)

/* With -fgpu-default-stream=per-thread, a function marked __CLR_SPT binds to its twin that takes
 * the null stream for hipStreamPerThread. */
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define __CLR_SPT(name) __asm__(#name "_spt")
#else
#define __CLR_SPT(name)
#endif

#ifdef __cplusplus
#define __CLR_OR(value) = value
#define __CLR_BEGIN_API extern "C" { _Pragma("GCC visibility push(default)")
#define __CLR_END_API _Pragma("GCC visibility pop") }
#else
#define __CLR_OR(value)
#define __CLR_BEGIN_API _Pragma("GCC visibility push(default)")
#define __CLR_END_API _Pragma("GCC visibility pop")
#endif
