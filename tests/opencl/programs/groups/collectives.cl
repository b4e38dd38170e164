/* The work-group functions on the type T. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define FOLDS(operation)                                \
    *out++ = work_group_reduce_##operation(v);          \
    *out++ = work_group_scan_inclusive_##operation(v);  \
    *out++ = work_group_scan_exclusive_##operation(v);

kernel void k(global const double *in, global double *out) {
    T v = in[get_global_linear_id()];
    out += 12 * get_global_linear_id();
    FOLDS(add) FOLDS(min) FOLDS(max)
    *out++ = work_group_broadcast(v, get_local_size(0) - 1, get_local_size(1) - 1);
    *out++ = !!work_group_any(get_global_linear_id() == 100);
    *out++ = !!work_group_all(get_global_linear_id() - 100);
}
