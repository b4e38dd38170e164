/* The parts of the C library and the C++ ABI that device code may call. */
#pragma once

#include <hip/detail/primitives.h>

extern "C" {

/* Clang itself expands calls of this. */
__device__ int printf(const char* format, ...);

/* What the C library's `assert` calls. */
__device__ inline __attribute__((noreturn, always_inline)) void __assert_fail(const char* expression, const char* file,
                                                                              unsigned line, const char* function) {
    __clr_assert_fail(expression, file, line, function);
}

__device__ inline void* malloc(__SIZE_TYPE__ size) { return (void*)__clr_allocate(size); }
__device__ inline void free(void* pointer) { __clr_free((unsigned long)pointer); }

__device__ __attribute__((weak, noreturn)) void __cxa_pure_virtual() { __builtin_trap(); }
__device__ __attribute__((weak, noreturn)) void __cxa_deleted_virtual() { __builtin_trap(); }
}

__CLR_DEVICE void abort() { __builtin_trap(); }
__CLR_DEVICE void __trap() { __builtin_trap(); }

#ifdef NDEBUG
#define __hip_assert(condition)
#else
#define __hip_assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

__CLR_DEVICE void* memcpy(void* to, const void* from, __SIZE_TYPE__ size) { return __builtin_memcpy(to, from, size); }
__CLR_DEVICE void* memset(void* to, int value, __SIZE_TYPE__ size) { return __builtin_memset(to, value, size); }
