/* Ranges for enqueue_kernel. A group size of zero leaves the choice open. */
#include "overloads.h"

INLINE ndrange_t range_of(uint dimensions, const size_t *offset, const size_t *range, const size_t *group) {
    ndrange_t all = {dimensions};
#pragma unroll
    for (uint d = 0; d < 3; d++) {
        all.globalWorkOffset[d] = d < dimensions && offset ? offset[d] : 0;
        all.globalWorkSize[d] = d < dimensions ? range[d] : 1;
        all.localWorkSize[d] = !group ? 0 : d < dimensions ? group[d] : 1;
    }
    return all;
}

BUILTIN ndrange_t ndrange_1D(size_t range) { return range_of(1, NULL, &range, NULL); }
BUILTIN ndrange_t ndrange_1D(size_t range, size_t group) { return range_of(1, NULL, &range, &group); }
BUILTIN ndrange_t ndrange_1D(size_t offset, size_t range, size_t group) { return range_of(1, &offset, &range, &group); }

#define SIZES const private size_t *
#define FROM_ARRAYS(N)                                                                                       \
    BUILTIN ndrange_t ndrange_##N##D(SIZES range) { return range_of(N, NULL, range, NULL); }                 \
    BUILTIN ndrange_t ndrange_##N##D(SIZES range, SIZES group) { return range_of(N, NULL, range, group); }   \
    BUILTIN ndrange_t ndrange_##N##D(SIZES offset, SIZES range, SIZES group) {                               \
        return range_of(N, offset, range, group);                                                            \
    }
FROM_ARRAYS(2)
FROM_ARRAYS(3)
