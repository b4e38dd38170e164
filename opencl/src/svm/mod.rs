//! Shared virtual memory.

use crate::absent;
use crate::area::{Area, answer};
use crate::context::Context;
use crate::kernel::Kernel;
use crate::queue::Queue;
use opencl_sys::*;

pub const AREA: Area = Area {
    device_info: |_, name| match name {
        CL_DEVICE_SVM_CAPABILITIES => answer(0u64),
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => answer(0u32),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clSVMAlloc(context | flags, size, alignment) => absent::feature::<Context>;
    clSVMFree(context | pointer) => absent::feature::<Context>;
    clEnqueueSVMFree(queue | pointer_count, pointers, free, data, count, waits, event) => absent::feature::<Queue>;
    clEnqueueSVMMemcpy(queue | blocking, target, source, size, count, waits, event) => absent::feature::<Queue>;
    clEnqueueSVMMemFill(queue | target, pattern, pattern_size, size, count, waits, event) => absent::feature::<Queue>;
    clEnqueueSVMMap(queue | blocking, flags, pointer, size, count, waits, event) => absent::feature::<Queue>;
    clEnqueueSVMUnmap(queue | pointer, count, waits, event) => absent::feature::<Queue>;
    clEnqueueSVMMigrateMem(queue | pointer_count, pointers, sizes, flags, count, waits, event) => absent::feature::<Queue>;
    clSetKernelArgSVMPointer(kernel | index, pointer) => absent::feature::<Kernel>;
    clSetKernelExecInfo(kernel | name, size, value) => absent::feature::<Kernel>;
}
