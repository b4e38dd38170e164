/* The names of the reductions and scans in a sub-group. */
#include "fold.h"

#define UNIFORM(...) FOLDS(sub_group, __clr_fold_wave, __VA_ARGS__, )
EACH_SCALAR(ADD_MIN_MAX, UNIFORM)

#define NON_UNIFORM(name, operation, identity, T, Wide)                                                      \
    FOLDS(sub_group_non_uniform, __clr_fold_active, name, operation, identity, T, Wide, , __clr_wave_size()) \
    COLLECTIVE T sub_group_clustered_reduce_##name(T value, uint cluster) {                                  \
        return __clr_fold_active(+(Wide)value, operation, REDUCE, +(Wide)identity, cluster);                 \
    }
EACH_SCALAR(ADD_MIN_MAX, NON_UNIFORM)
EACH_SCALAR(PRODUCT, NON_UNIFORM)
EACH_INTEGER(BITWISE, NON_UNIFORM)
LOGICAL(NON_UNIFORM)
