//! Queues that kernels enqueue on.

use crate::absent;
use crate::area::{Area, answer};
use crate::boundary::{Bytes, Ref};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::kernel::arguments::Argument;
use opencl_sys::*;
use rocclr::Param;

pub const AREA: Area = Area {
    device_info: |_, name| match name {
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => {
            answer(0u64)
        }
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS => answer(0u32),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clSetDefaultDeviceCommandQueue(context | device, queue) => absent::feature::<Context>;
}

/// `clSetKernelArg` for a queue.
pub fn argument(_: &Ref<Context>, _: &Param, _: Bytes) -> Result<Argument> {
    Err(Error(CL_INVALID_DEVICE_QUEUE))
}
