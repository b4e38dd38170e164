/* Atomic updates of global and shared memory. Each returns the old value and orders nothing else.
 *
 * The plain names are atomic within the device, _block within a block, and _system with the host. */
#pragma once

#include <hip/detail/traits.h>

#define __CLR_UPDATE(T, name, operation, scope)                                   \
    __CLR_YIELDING __CLR_DEVICE T name(T* address, T value) {                     \
        return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, scope); \
    }

#define __CLR_NUMBER_ATOMICS(T, suffix, scope)                             \
    __CLR_UPDATE(T, atomicAdd##suffix, fetch_add, scope)                   \
    __CLR_UPDATE(T, atomicMin##suffix, fetch_min, scope)                   \
    __CLR_UPDATE(T, atomicMax##suffix, fetch_max, scope)                   \
    __CLR_UPDATE(T, atomicExch##suffix, exchange, scope)                   \
    /* GPUs have an instruction for adding, but not for subtracting. */    \
    __CLR_YIELDING __CLR_DEVICE T atomicSub##suffix(T* address, T value) { \
        return atomicAdd##suffix(address, __clr_negate(value));            \
    }                                                                      \
    __CLR_SWAP(T, suffix, scope)

#define __CLR_SWAP(T, suffix, scope)                                                                                \
    __CLR_YIELDING __CLR_DEVICE T atomicCAS##suffix(T* address, T expected, T value) {                              \
        __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
        return expected;                                                                                            \
    }

#define __CLR_INTEGER_ATOMICS(T, suffix, scope)          \
    __CLR_NUMBER_ATOMICS(T, suffix, scope)               \
    __CLR_UPDATE(T, atomicAnd##suffix, fetch_and, scope) \
    __CLR_UPDATE(T, atomicOr##suffix, fetch_or, scope)   \
    __CLR_UPDATE(T, atomicXor##suffix, fetch_xor, scope)

#define __CLR_ATOMICS(suffix, scope, scope_name)                                                \
    __CLR_INTEGER_ATOMICS(int, suffix, scope)                                                   \
    __CLR_INTEGER_ATOMICS(unsigned, suffix, scope)                                              \
    __CLR_INTEGER_ATOMICS(long, suffix, scope)                                                  \
    __CLR_INTEGER_ATOMICS(unsigned long, suffix, scope)                                         \
    __CLR_INTEGER_ATOMICS(long long, suffix, scope)                                             \
    __CLR_INTEGER_ATOMICS(unsigned long long, suffix, scope)                                    \
    __CLR_NUMBER_ATOMICS(float, suffix, scope)                                                  \
    __CLR_NUMBER_ATOMICS(double, suffix, scope)                                                 \
    __CLR_SWAP(unsigned short, suffix, scope)                                                   \
    /* These count round from 0 to `limit`. */                                                  \
    __CLR_YIELDING __CLR_DEVICE unsigned atomicInc##suffix(unsigned* address, unsigned limit) { \
        return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, scope_name);     \
    }                                                                                           \
    __CLR_YIELDING __CLR_DEVICE unsigned atomicDec##suffix(unsigned* address, unsigned limit) { \
        return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, scope_name);     \
    }

/* Integers are negated as unsigned, so that the least one wraps. */
template <typename T> __CLR_DEVICE T __clr_negate(T value) { return 0ull - value; }
__CLR_DEVICE float __clr_negate(float value) { return -value; }
__CLR_DEVICE double __clr_negate(double value) { return -value; }

__CLR_ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP, "workgroup")
__CLR_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT, "agent")
__CLR_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM, "")

/* AMD's GPUs give the choice between fast and safe updates of floats. Their back end knows the former by name. */
#define __CLR_EITHER(name, operation)                                                                \
    template <typename T> __CLR_DEVICE T name(T* address, __clr::given<T> value) {                   \
        return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
    }

__CLR_EITHER(safeAtomicAdd, fetch_add) __CLR_EITHER(safeAtomicMin, fetch_min) __CLR_EITHER(safeAtomicMax, fetch_max)
__CLR_EITHER(unsafeAtomicAdd, fetch_add) __CLR_EITHER(unsafeAtomicMin, fetch_min) __CLR_EITHER(unsafeAtomicMax, fetch_max)

__CLR_DEVICE void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }

/* Loads that give a hint about caching, which no device here takes. */
#define __CLR_LOAD(name) template <typename T> __CLR_DEVICE T name(const T* address) { return *address; }

__CLR_LOAD(__ldg) __CLR_LOAD(__ldca) __CLR_LOAD(__ldcs)

/* This one passes over caches that other blocks do not share. */
template <typename T> __CLR_DEVICE T __ldcg(const T* address) {
    constexpr unsigned width = alignof(T) < 8 ? alignof(T) : 8;
    typedef unsigned _BitInt(8 * width) __attribute__((may_alias)) Piece;
    Piece pieces[sizeof(T) / width];
    for (unsigned i = 0; i < sizeof(T) / width; ++i) pieces[i] = reinterpret_cast<const volatile Piece*>(address)[i];
    return __builtin_bit_cast(T, pieces);
}
