//! Native kernels: host functions that run as commands.

use crate::absent;
use crate::area::{Area, answer};
use crate::queue::Queue;
use opencl_sys::*;

pub const AREA: Area = Area {
    device_info: |_, name| match name {
        CL_DEVICE_EXECUTION_CAPABILITIES => answer(CL_EXEC_KERNEL),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clEnqueueNativeKernel(queue | function, args, size, buffer_count, buffers, places, count, waits, event)
        => absent::feature::<Queue>;
}
