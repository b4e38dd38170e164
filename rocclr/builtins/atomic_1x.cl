/* The atomics of OpenCL 1.x, `atomic_*` and `atom_*`. They order nothing. */
#include "overloads.h"

#define UPDATE(name, operation, T, space, SCOPE)                        \
    BUILTIN T name(volatile space T *p, T value) {                      \
        return operation((space T *)p, value, __ATOMIC_RELAXED, SCOPE); \
    }

#define FAMILY(prefix, T, space, SCOPE)                                                             \
    UPDATE(prefix##_add, __scoped_atomic_fetch_add, T, space, SCOPE)                                \
    UPDATE(prefix##_sub, __scoped_atomic_fetch_sub, T, space, SCOPE)                                \
    UPDATE(prefix##_min, __scoped_atomic_fetch_min, T, space, SCOPE)                                \
    UPDATE(prefix##_max, __scoped_atomic_fetch_max, T, space, SCOPE)                                \
    UPDATE(prefix##_and, __scoped_atomic_fetch_and, T, space, SCOPE)                                \
    UPDATE(prefix##_or, __scoped_atomic_fetch_or, T, space, SCOPE)                                  \
    UPDATE(prefix##_xor, __scoped_atomic_fetch_xor, T, space, SCOPE)                                \
    UPDATE(prefix##_xchg, __scoped_atomic_exchange_n, T, space, SCOPE)                              \
    BUILTIN T prefix##_inc(volatile space T *p) { return prefix##_add(p, (T)1); }                   \
    BUILTIN T prefix##_dec(volatile space T *p) { return prefix##_sub(p, (T)1); }                   \
    BUILTIN T prefix##_cmpxchg(volatile space T *p, T expected, T value) {                          \
        __scoped_atomic_compare_exchange_n((space T *)p, &expected, value, false, __ATOMIC_RELAXED, \
                                           __ATOMIC_RELAXED, SCOPE);                                \
        return expected;                                                                            \
    }

#define IN_SPACE(space, SCOPE)                                                  \
    FAMILY(atomic, int, space, SCOPE)                                           \
    FAMILY(atomic, uint, space, SCOPE)                                          \
    FAMILY(atom, int, space, SCOPE)                                             \
    FAMILY(atom, uint, space, SCOPE)                                            \
    FAMILY(atom, long, space, SCOPE)                                            \
    FAMILY(atom, ulong, space, SCOPE)                                           \
    BUILTIN float atomic_xchg(volatile space float *p, float value) {           \
        return as_float(atomic_xchg((volatile space uint *)p, as_uint(value))); \
    }

IN_SPACE(global, __MEMORY_SCOPE_DEVICE)
IN_SPACE(local, __MEMORY_SCOPE_WRKGRP)
IN_SPACE(generic, __MEMORY_SCOPE_DEVICE)
