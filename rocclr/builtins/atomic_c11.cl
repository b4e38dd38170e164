/* The atomics of OpenCL C 2.0 and 3.0. Each call folds to one instruction once its order and scope
 * are known. Floating-point objects are accessed as the integer type `Bits` of the same size. */
#include "atomic_forms.h"

#define ARITHMETIC(T, Operand, space)                                         \
    UPDATE(atomic_fetch_add, __scoped_atomic_fetch_add, T, T, Operand, space) \
    UPDATE(atomic_fetch_sub, __scoped_atomic_fetch_sub, T, T, Operand, space) \
    UPDATE(atomic_fetch_min, __scoped_atomic_fetch_min, T, T, Operand, space) \
    UPDATE(atomic_fetch_max, __scoped_atomic_fetch_max, T, T, Operand, space) \
    UPDATE(atomic_fetch_and, __scoped_atomic_fetch_and, T, T, Operand, space) \
    UPDATE(atomic_fetch_or, __scoped_atomic_fetch_or, T, T, Operand, space)   \
    UPDATE(atomic_fetch_xor, __scoped_atomic_fetch_xor, T, T, Operand, space)

/* Returns what `*p` held. The order on failure may not be stronger than the order on success, so
 * the strongest that is allowed serves for all. */
#define SWAP(SCOPE, success, failure) \
    __scoped_atomic_compare_exchange_n(p, &expected, value, false, success, failure, SCOPE)
#define SWAP_IN_ORDER(SCOPE, order)                                                    \
    (order == memory_order_relaxed   ? SWAP(SCOPE, __ATOMIC_RELAXED, __ATOMIC_RELAXED) \
     : order == memory_order_acquire ? SWAP(SCOPE, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE) \
     : order == memory_order_release ? SWAP(SCOPE, __ATOMIC_RELEASE, __ATOMIC_RELAXED) \
     : order == memory_order_acq_rel ? SWAP(SCOPE, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) \
                                     : SWAP(SCOPE, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
#define COMPARE_AND_SWAP(Bits, space)                                                                  \
    static BUILTIN Bits compare_and_swap(space Bits *p, Bits expected, Bits value, memory_order order, \
                                         memory_scope scope) {                                         \
        WITH_SCOPE(SCOPE_IN_##space, SWAP_IN_ORDER, order);                                            \
        return expected;                                                                               \
    }

#define COMPARE_EXCHANGE(name, T, Bits, space, from)                                               \
    BUILTIN bool name##_explicit(volatile space atomic_##T *p, from T *expected, T value,          \
                                 memory_order success, memory_order failure, memory_scope scope) { \
        if (success == memory_order_release && failure != memory_order_relaxed)                    \
            success = memory_order_acq_rel;                                                        \
        Bits wanted = as_##Bits(*expected);                                                        \
        Bits found = compare_and_swap((space Bits *)p, wanted, as_##Bits(value), success, scope);  \
        if (found != wanted) *expected = as_##T(found);                                            \
        return found == wanted;                                                                    \
    }                                                                                              \
    BUILTIN bool name##_explicit(volatile space atomic_##T *p, from T *expected, T value,          \
                                 memory_order success, memory_order failure) {                     \
        return name##_explicit(p, expected, value, success, failure, memory_scope_device);         \
    }                                                                                              \
    BUILTIN bool name(volatile space atomic_##T *p, from T *expected, T value) {                   \
        return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);    \
    }

#define EXPECTED_IN(from, ...)                                          \
    COMPARE_EXCHANGE(atomic_compare_exchange_strong, __VA_ARGS__, from) \
    COMPARE_EXCHANGE(atomic_compare_exchange_weak, __VA_ARGS__, from)
#define EXPECTED_FOR_global(...) \
    EXPECTED_IN(global, __VA_ARGS__) EXPECTED_IN(local, __VA_ARGS__) EXPECTED_IN(private, __VA_ARGS__)
#define EXPECTED_FOR_local EXPECTED_FOR_global
#define EXPECTED_FOR_generic(...) EXPECTED_IN(generic, __VA_ARGS__)

#define STORE(SCOPE, ...) __scoped_atomic_store_n(__VA_ARGS__, SCOPE)

#define ACCESS(T, Bits, space)                                                                             \
    BUILTIN void atomic_init(volatile space atomic_##T *p, T value) { *(space T *)p = value; }             \
    BUILTIN T atomic_load_explicit(volatile space atomic_##T *p, memory_order order, memory_scope scope) { \
        WITH_SCOPE(SCOPE_IN_##space, RETURN, T, __scoped_atomic_load_n, (space Bits *)p, order);           \
    }                                                                                                      \
    SHORT_FORMS(T, atomic_load, (volatile space atomic_##T *p), (p))                                       \
    BUILTIN void atomic_store_explicit(volatile space atomic_##T *p, T value, memory_order order,          \
                                       memory_scope scope) {                                               \
        WITH_SCOPE(SCOPE_IN_##space, STORE, (space Bits *)p, as_##Bits(value), order);                     \
    }                                                                                                      \
    SHORT_FORMS(void, atomic_store, (volatile space atomic_##T *p, T value), (p, value))                   \
    UPDATE(atomic_exchange, __scoped_atomic_exchange_n, T, Bits, T, space)                                 \
    EXPECTED_FOR_##space(T, Bits, space)

#define FLAG(space)                                                                                   \
    BUILTIN bool atomic_flag_test_and_set_explicit(volatile space atomic_flag *p, memory_order order, \
                                                   memory_scope scope) {                              \
        return atomic_exchange_explicit(p, 1, order, scope);                                          \
    }                                                                                                 \
    SHORT_FORMS(bool, atomic_flag_test_and_set, (volatile space atomic_flag *p), (p))                 \
    BUILTIN void atomic_flag_clear_explicit(volatile space atomic_flag *p, memory_order order,        \
                                            memory_scope scope) {                                     \
        atomic_store_explicit(p, 0, order, scope);                                                    \
    }                                                                                                 \
    SHORT_FORMS(void, atomic_flag_clear, (volatile space atomic_flag *p), (p))

#define INTEGER(T, Bits, space) ACCESS(T, Bits, space) ARITHMETIC(T, T, space)

/* The mixed signs are those of `atomic_uintptr_t` with `ptrdiff_t`, and `atomic_intptr_t` with `uintptr_t`. */
#define IN_SPACE(space)            \
    COMPARE_AND_SWAP(uint, space)  \
    COMPARE_AND_SWAP(ulong, space) \
    INTEGER(int, uint, space)      \
    INTEGER(uint, uint, space)     \
    INTEGER(long, ulong, space)    \
    INTEGER(ulong, ulong, space)   \
    ARITHMETIC(ulong, long, space) \
    ARITHMETIC(long, ulong, space) \
    ACCESS(float, uint, space)     \
    ACCESS(double, ulong, space)   \
    FLAG(space)

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
