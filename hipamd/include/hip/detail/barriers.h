/* Barriers of a block, and memory fences. */
#pragma once

#include <hip/detail/warp.h>

__CLR_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__CLR_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__CLR_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

/* Threads that have returned are not waited for, and not counted. */
__CLR_DEVICE void __syncthreads() { __clr_barrier(); }
__CLR_DEVICE void __named_sync() { __clr_barrier(); }

__CLR_DEVICE int __syncthreads_count(int predicate) {
    __shared__ int count;
    /* Slower threads may still be reading the previous call's count. */
    __syncthreads();
    /* No one thread can be chosen for this, as any may have returned. */
    count = 0;
    __syncthreads();
    unsigned long long votes = __ballot(predicate);
    if (predicate && (votes & __lanemask_lt()) == 0)
        __hip_atomic_fetch_add(&count, __builtin_popcountll(votes), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
    __syncthreads();
    return count;
}

__CLR_DEVICE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__CLR_DEVICE int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
