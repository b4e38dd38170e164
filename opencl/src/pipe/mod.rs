//! Pipes. To the driver one is a buffer; the builtin library's `pipe/pipe.cl` does the rest.

use crate::area::{Area, V3, answer};
use crate::boundary::{Bytes, EMPTY, NameVersion, Properties, Query, Ref, Weak};
use crate::context::Context;
use crate::device::Device;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::kernel::arguments::{Argument, Late, handle_in};
use crate::memory::{Flags, Kind, Memory, core_devices};
use opencl_sys::*;
use rocclr::{Access, Buffer, Command, Param, Place};
use std::sync::Arc;

/// The bytes before the packets. They start as the packet size, the capacity and zeros.
const HEADER_SIZE: usize = 384;

/// A work-item copies a packet by itself, and usually from private memory.
const MAX_PACKET_SIZE: cl_uint = 64 << 10;

/// Reservations take no room, so that only a pipe's capacity limits them. This is a usable figure
/// for programs that allocate by it.
const RESERVATIONS: cl_uint = 1024;

pub const AREA: Area = Area {
    offers: &[NameVersion("__opencl_c_pipes", V3)],
    device_info: |_, name| match name {
        CL_DEVICE_PIPE_SUPPORT => answer(true),
        CL_DEVICE_MAX_PIPE_ARGS => answer(16u32),
        CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS => answer(RESERVATIONS),
        CL_DEVICE_PIPE_MAX_PACKET_SIZE => answer(MAX_PACKET_SIZE),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clCreatePipe(context, flags, packet_size, packets, properties; error) => create;
    clGetPipeInfo(pipe, name, size & value & needed) => info;
}

fn create(
    context: Ref<Context>,
    flags: cl_mem_flags,
    packet_size: cl_uint,
    packets: cl_uint,
    properties: Properties,
) -> Result<Ref<Memory>> {
    const FLAGS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    ensure(
        flags & !FLAGS == 0 && properties.0.is_empty(),
        CL_INVALID_VALUE,
    )?;
    ensure(
        (1..=MAX_PACKET_SIZE).contains(&packet_size) && packets > 0,
        CL_INVALID_PIPE_SIZE,
    )?;
    let mut header = [packet_size, packets].map(u32::to_ne_bytes).concat();
    header.resize(HEADER_SIZE, 0);
    let size = HEADER_SIZE + packet_size as usize * packets as usize;
    let storage = Buffer::starting_with(&header, size, &core_devices(&context));
    let storage = storage.map_err(|error| context.report(error))?;
    let flags = Flags::new(if flags == 0 { FLAGS } else { flags })?;
    let kind = Kind::Pipe {
        packet_size,
        capacity: packets,
    };
    Ok(Memory::new(kind, context, flags, properties, storage))
}

fn info(pipe: Ref<Memory>, name: cl_pipe_info, query: Query) -> Result<()> {
    let Kind::Pipe {
        packet_size,
        capacity,
    } = pipe.kind
    else {
        return Err(Error(CL_INVALID_MEM_OBJECT));
    };
    match name {
        CL_PIPE_PACKET_SIZE => query.answer(packet_size),
        CL_PIPE_MAX_PACKETS => query.answer(capacity),
        CL_PIPE_PROPERTIES => query.answer(EMPTY),
        _ => Err(INVALID_VALUE),
    }
}

struct PipeArgument(Weak<Memory>);

impl Late for PipeArgument {
    /// Reading changes a pipe too.
    fn bind(&self, device: &Ref<Device>, command: &mut Command) -> Result<u64> {
        let pipe = self.0.upgrade().ok_or(Error(CL_INVALID_KERNEL_ARGS))?;
        let place = Place::Device(device.core);
        pipe.bind(&mut command.buffers, pipe.whole(), place, Access::ReadWrite)
    }

    fn memory(&self) -> Option<Ref<Memory>> {
        self.0.upgrade()
    }
}

/// `clSetKernelArg` for a pipe.
pub fn argument(context: &Ref<Context>, _: &Param, value: Bytes) -> Result<Argument> {
    let handle = handle_in(&value)?.ok_or(Error(CL_INVALID_ARG_VALUE))?;
    let pipe = Ref::<Memory>::from_handle(handle)?;
    ensure(
        matches!(pipe.kind, Kind::Pipe { .. }) && pipe.context == *context,
        CL_INVALID_MEM_OBJECT,
    )?;
    Ok(Argument::Late(Arc::new(PipeArgument(pipe.downgrade()))))
}
