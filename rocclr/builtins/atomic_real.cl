/* The atomic arithmetic of cl_ext_float_atomics, on `float` and `double`. */
#include "atomic_forms.h"

/* NVIDIA's addition of `float` flushes subnormal numbers in global memory. With an operand of at
 * least this size the sum is not subnormal, and a subnormal in memory is rounded away. */
#define FLUSH_IS_HARMLESS_FROM 0x1p-100f

#define SUM(T, space, may_flush)                                                                              \
    BUILTIN T atomic_fetch_add_explicit(volatile space atomic_##T *p, T value, memory_order order,            \
                                        memory_scope scope) {                                                 \
        if (may_flush && UNLIKELY(__builtin_elementwise_abs(value) < FLUSH_IS_HARMLESS_FROM)) {               \
            T seen = atomic_load_explicit(p, memory_order_relaxed, scope);                                    \
            /* Adding zero is common, and should not contend. */                                              \
            if (order == memory_order_relaxed && value == 0 && (seen != 0 || !signbit(seen))) return seen;    \
            while (!atomic_compare_exchange_weak_explicit(p, &seen, seen + value, order, memory_order_relaxed, \
                                                          scope));                                            \
            return seen;                                                                                      \
        }                                                                                                     \
        WITH_SCOPE(SCOPE_IN_##space, RETURN, T, __scoped_atomic_fetch_add, (space T *)p, value, order);       \
    }                                                                                                         \
    BUILTIN T atomic_fetch_sub_explicit(volatile space atomic_##T *p, T value, memory_order order,            \
                                        memory_scope scope) {                                                 \
        return atomic_fetch_add_explicit(p, -value, order, scope);                                            \
    }

#define ARITHMETIC(T, space, may_flush)                                                   \
    SUM(T, space, may_flush)                                                              \
    SHORT_FORMS(T, atomic_fetch_add, (volatile space atomic_##T *p, T value), (p, value)) \
    SHORT_FORMS(T, atomic_fetch_sub, (volatile space atomic_##T *p, T value), (p, value)) \
    UPDATE(atomic_fetch_min, __scoped_atomic_fetch_min, T, T, T, space)                   \
    UPDATE(atomic_fetch_max, __scoped_atomic_fetch_max, T, T, T, space)

ARITHMETIC(float, global, true)
ARITHMETIC(float, local, false)
ARITHMETIC(float, generic, true)
ARITHMETIC(double, global, false)
ARITHMETIC(double, local, false)
ARITHMETIC(double, generic, false)
