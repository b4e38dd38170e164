/* How the sources spell out the overloads of an atomic function of OpenCL C 2.0. */
#ifndef CLR_ATOMIC_FORMS_H
#define CLR_ATOMIC_FORMS_H

#include "scopes.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

/* No other group can observe local memory. */
#define SCOPE_IN_local memory_scope_work_group
#define SCOPE_IN_global scope
#define SCOPE_IN_generic scope

/* The forms of `name` that leave out the scope, or the orders too. */
#define SHORT_FORMS(Result, name, parameters, arguments)                      \
    BUILTIN Result name##_explicit(SPREAD parameters, memory_order order) {   \
        return name##_explicit(SPREAD arguments, order, memory_scope_device); \
    }                                                                         \
    BUILTIN Result name parameters { return name##_explicit(SPREAD arguments, memory_order_seq_cst); }

#define RETURN(SCOPE, T, operation, ...) return as_##T(operation(__VA_ARGS__, SCOPE))

#define UPDATE(name, operation, T, Bits, Operand, space)                                              \
    BUILTIN T name##_explicit(volatile space atomic_##T *p, Operand value, memory_order order,        \
                              memory_scope scope) {                                                   \
        WITH_SCOPE(SCOPE_IN_##space, RETURN, T, operation, (space Bits *)p, as_##Bits(value), order); \
    }                                                                                                 \
    SHORT_FORMS(T, name, (volatile space atomic_##T *p, Operand value), (p, value))

#endif
