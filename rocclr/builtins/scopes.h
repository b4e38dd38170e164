/* OpenCL's memory scopes as clang's `__scoped_atomic` builtins name them.
 *
 * clang keeps these scopes for the triple spirv64. For spir64 it widens them all to the system. */
#ifndef CLR_SCOPES_H
#define CLR_SCOPES_H

#include "overloads.h"

/* Runs the statement M(SCOPE, ...), where SCOPE is the constant that stands for `scope`. */
#define WITH_SCOPE(scope, M, ...)                                                          \
    if (scope == memory_scope_device) M(__MEMORY_SCOPE_DEVICE, __VA_ARGS__);               \
    else if (scope == memory_scope_all_svm_devices) M(__MEMORY_SCOPE_SYSTEM, __VA_ARGS__); \
    else M(__MEMORY_SCOPE_WRKGRP, __VA_ARGS__)

#endif
