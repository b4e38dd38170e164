/* A work-item's position in the launch. */
#include "overloads.h"

#define IN_DIMENSION(primitive, beyond) \
    (dim == 0 ? primitive##_x() : dim == 1 ? primitive##_y() : dim == 2 ? primitive##_z() : beyond)

BUILTIN uint get_work_dim(void) { return __clr_work_dim(); }
BUILTIN size_t get_local_id(uint dim) { return IN_DIMENSION(__clr_local_id, 0); }
BUILTIN size_t get_local_size(uint dim) { return IN_DIMENSION(__clr_local_size, 1); }
BUILTIN size_t get_group_id(uint dim) { return IN_DIMENSION(__clr_group_id, 0); }
BUILTIN size_t get_num_groups(uint dim) { return IN_DIMENSION(__clr_group_count, 1); }
BUILTIN size_t get_global_offset(uint dim) { return IN_DIMENSION(__clr_global_offset, 0); }

BUILTIN size_t get_enqueued_local_size(uint dim) {
    return __clr_partial_groups() ? IN_DIMENSION(__clr_whole_group, 1) : get_local_size(dim);
}

BUILTIN size_t get_global_size(uint dim) {
    size_t whole = get_enqueued_local_size(dim);
    size_t lack = __clr_partial_groups() ? whole - IN_DIMENSION(__clr_last_group, 1) : 0;
    return get_num_groups(dim) * whole - lack;
}

INLINE size_t group_start(uint dim) { return get_group_id(dim) * get_enqueued_local_size(dim); }
INLINE size_t id_without_offset(uint dim) { return group_start(dim) + get_local_id(dim); }

BUILTIN size_t get_global_id(uint dim) { return get_global_offset(dim) + group_start(dim) + get_local_id(dim); }

BUILTIN size_t get_global_linear_id(void) {
    return (id_without_offset(2) * get_global_size(1) + id_without_offset(1)) * get_global_size(0) +
           id_without_offset(0);
}

BUILTIN size_t get_local_linear_id(void) {
    return (__clr_local_id_z() * __clr_local_size_y() + __clr_local_id_y()) * __clr_local_size_x() +
           __clr_local_id_x();
}
