/* Reductions and scans, of which all the named ones are cases. They are compiled once, apart from
 * their hundreds of callers, and shrink to one case when they are inlined in a kernel. */
#ifndef CLR_FOLD_H
#define CLR_FOLD_H

#include "wave.h"

typedef enum { ADD, MUL, MIN, MAX, AND, OR, XOR } Operation;

/* Whose values a work-item gets folded: everyone's, those up to its own, or those before its own. */
typedef enum { REDUCE, INCLUSIVE, EXCLUSIVE } Extent;

/* `identity` is the fold of no values. `__clr_fold_active` takes only the lanes that make the call,
 * in aligned runs of `cluster` lanes, which is a power of two. */
#define DECLARE_FOLDS(T)                                                                  \
    COLLECTIVE T __clr_fold_wave(T value, Operation, Extent, T identity);                 \
    COLLECTIVE T __clr_fold_active(T value, Operation, Extent, T identity, uint cluster); \
    COLLECTIVE T __clr_fold_group(T value, Operation, Extent, T identity);

#define EACH_FOLDED(M) M(int) M(uint) M(long) M(ulong) M(float) M(double)
EACH_FOLDED(DECLARE_FOLDS)

/* Calls M(name, operation, identity, T, Wide) for operations on T. */
#define ADD_MIN_MAX(T, Wide, least, greatest, M) \
    M(add, ADD, 0, T, Wide) M(min, MIN, greatest, T, Wide) M(max, MAX, least, T, Wide)
#define PRODUCT(T, Wide, least, greatest, M) M(mul, MUL, 1, T, Wide)
#define BITWISE(T, Wide, least, greatest, M) M(and, AND, -1, T, Wide) M(or, OR, 0, T, Wide) M(xor, XOR, 0, T, Wide)
/* Conversion to `bool` makes any operand 0 or 1. */
#define LOGICAL(M) M(logical_and, AND, 1, int, bool) M(logical_or, OR, 0, int, bool) M(logical_xor, XOR, 0, int, bool)

/* Defines the reduction and the two scans whose names start with `prefix`. */
#define FOLDS(prefix, fold, name, operation, identity, T, Wide, ...)               \
    COLLECTIVE T prefix##_reduce_##name(T value) {                                 \
        return fold(+(Wide)value, operation, REDUCE, +(Wide)identity __VA_ARGS__); \
    }                                                                              \
    COLLECTIVE T prefix##_scan_inclusive_##name(T value) {                         \
        return fold(+(Wide)value, operation, INCLUSIVE, +(Wide)identity __VA_ARGS__); \
    }                                                                              \
    COLLECTIVE T prefix##_scan_exclusive_##name(T value) {                         \
        return fold(+(Wide)value, operation, EXCLUSIVE, +(Wide)identity __VA_ARGS__); \
    }

#endif
