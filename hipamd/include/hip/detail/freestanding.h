/* What hipRTC's programs have in place of the system's headers and the runtime API. */
#pragma once

#include <hip/detail/libc.h>

typedef __SIZE_TYPE__ size_t;
typedef long clock_t;
#if defined(__HIPRTC_PTRDIFF_T_IS_LONG_LONG__) && __HIPRTC_PTRDIFF_T_IS_LONG_LONG__
typedef long long ptrdiff_t;
#else
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif

namespace std {
using ::clock_t;
using ::ptrdiff_t;
using ::size_t;
}

#include <hip/api/handles.h>

#ifndef NULL
#define NULL __null
#endif

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

#define __CLR_NEW(brackets)                                                                            \
    __device__ inline void* operator new brackets(size_t size) { return malloc(size ? size : 1); }     \
    __device__ inline void* operator new brackets(size_t, void* place) noexcept { return place; }      \
    __device__ inline void operator delete brackets(void* pointer) noexcept { free(pointer); }         \
    __device__ inline void operator delete brackets(void* pointer, size_t) noexcept { free(pointer); } \
    __device__ inline void operator delete brackets(void*, void*) noexcept {}

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"
__CLR_NEW()
__CLR_NEW([])
#pragma clang diagnostic pop

#undef __CLR_NEW
