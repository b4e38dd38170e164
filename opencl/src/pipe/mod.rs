//! Pipes.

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
        CL_DEVICE_PIPE_SUPPORT => answer(false),
        CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE => answer(0u32),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clCreatePipe(context | flags, packet_size, packets, properties; error) => absent::feature::<Context>;
    clGetPipeInfo(pipe | name, size, value, needed) => absent::memory_kind;
}

/// `clSetKernelArg` for a pipe.
pub fn argument(_: &Ref<Context>, _: &Param, _: Bytes) -> Result<Argument> {
    Err(Error(CL_INVALID_MEM_OBJECT))
}
