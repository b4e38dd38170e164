//! Reads, writes, copies and fills. Every copy becomes one [`Transfer`].

use super::layout::{self, Geometry, Layout};
use super::{Memory, Uses, span};
use crate::boundary::{Bytes, HostPointer, Ref};
use crate::device::BASE_ALIGNMENT;
use crate::enqueue::Events;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Access, Command, Fill, Operation, Place, Region, Transfer};
use std::sync::Arc;

/// Whether a copy reads a buffer or writes it.
type Direction = bool;
pub const READ: Direction = true;
pub const WRITE: Direction = false;

/// Adds one side of a copy to `uses`, and returns where it lies on the queue's device.
fn bind(
    queue: &Queue,
    uses: &mut Uses,
    buffer: &Memory,
    geometry: &Geometry,
    side: &Layout,
    direction: Direction,
) -> Result<Region> {
    queue.context.check_same(&buffer.context)?;
    let access = match direction {
        READ => Access::Read,
        WRITE if geometry.fills(side) => Access::Overwrite,
        WRITE => Access::ReadWrite,
    };
    side.at(buffer.bind(
        uses,
        side.span.clone(),
        Place::Device(queue.device.core),
        access,
    )?)
}

/// Copies between a buffer, which is the first side of `geometry`, and the host.
pub fn rect<const DIRECTION: Direction>(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    geometry: Geometry,
    host: HostPointer,
    events: Events,
) -> Result<()> {
    let mut buffers = Uses::new();
    let inside = bind(
        &queue,
        &mut buffers,
        &buffer,
        &geometry,
        &geometry.sides[0],
        DIRECTION,
    )?;
    let outside = geometry.sides[1].at(host.address().ok_or(INVALID_VALUE)?)?;
    let (source, target, allowed) = match DIRECTION {
        READ => (inside, outside, buffer.flags.host_reads()),
        WRITE => (outside, inside, buffer.flags.host_writes()),
    };
    ensure(allowed, CL_INVALID_OPERATION)?;
    let kind = match (DIRECTION, geometry.is_rect) {
        (READ, false) => CL_COMMAND_READ_BUFFER,
        (READ, true) => CL_COMMAND_READ_BUFFER_RECT,
        (WRITE, false) => CL_COMMAND_WRITE_BUFFER,
        (WRITE, true) => CL_COMMAND_WRITE_BUFFER_RECT,
    };
    // Applications may synchronise a `CL_MEM_USE_HOST_PTR` buffer by copying it onto its own memory.
    let operation = match source == target {
        true => Operation::Marker,
        false => Operation::Copy(Transfer {
            source,
            target,
            extent: geometry.extent,
            pageable: true,
        }),
    };
    let command = Command {
        buffers,
        blocking,
        ..Command::new(operation)
    };
    // SAFETY: the command holds the buffer, and the application vouches for the host's side.
    unsafe { queue.enqueue(kind, command, events) }
}

pub fn linear<const DIRECTION: Direction>(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    host: HostPointer,
    events: Events,
) -> Result<()> {
    let geometry = Geometry::linear([offset, 0], size)?;
    rect::<DIRECTION>(queue, buffer, blocking, geometry, host, events)
}

pub fn copy(
    queue: Ref<Queue>,
    from: Ref<Memory>,
    to: Ref<Memory>,
    geometry: Geometry,
    events: Events,
) -> Result<()> {
    let (mut buffers, extent) = (Uses::new(), geometry.extent);
    let source = bind(
        &queue,
        &mut buffers,
        &from,
        &geometry,
        &geometry.sides[0],
        READ,
    )?;
    let target = bind(
        &queue,
        &mut buffers,
        &to,
        &geometry,
        &geometry.sides[1],
        WRITE,
    )?;
    if from == to {
        geometry.check_pitches_agree()?;
    }
    let overlaps =
        Arc::ptr_eq(&from.storage, &to.storage) && layout::overlap(source, target, extent);
    ensure(!overlaps, CL_MEM_COPY_OVERLAP)?;
    let kind = if geometry.is_rect {
        CL_COMMAND_COPY_BUFFER_RECT
    } else {
        CL_COMMAND_COPY_BUFFER
    };
    let operation = Operation::Copy(Transfer {
        source,
        target,
        extent,
        pageable: false,
    });
    // SAFETY: the command holds both buffers, and both boxes lie within them.
    unsafe {
        queue.enqueue(
            kind,
            Command {
                buffers,
                ..Command::new(operation)
            },
            events,
        )
    }
}

pub fn fill(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    pattern: Bytes,
    offset: usize,
    size: usize,
    events: Events,
) -> Result<()> {
    queue.context.check_same(&buffer.context)?;
    let unit = pattern.size();
    let whole_units = offset.is_multiple_of(unit) && size.is_multiple_of(unit);
    ensure(
        unit.is_power_of_two() && unit <= BASE_ALIGNMENT && whole_units,
        CL_INVALID_VALUE,
    )?;
    let pattern = pattern.get().ok_or(INVALID_VALUE)?;
    let (mut buffers, place) = (Uses::new(), Place::Device(queue.device.core));
    let start = buffer.bind(&mut buffers, span(offset, size)?, place, Access::Overwrite)?;
    let operation = Operation::Fill(Fill::linear(start + offset as u64, size, pattern));
    let command = Command {
        buffers,
        ..Command::new(operation)
    };
    // SAFETY: the command holds the buffer, and the range lies within it.
    unsafe { queue.enqueue(CL_COMMAND_FILL_BUFFER, command, events) }
}
