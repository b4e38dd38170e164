//! Reads, writes, copies and fills. Every copy becomes one [`Transfer`].

use super::layout::{self, Geometry, Layout};
use super::{Memory, Uses};
use crate::boundary::{Bytes, HostPointer, Ref};
use crate::device::BASE_ALIGNMENT;
use crate::enqueue::Events;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Access, Command, Fill, Heading, Operation, Place, Region, Transfer};
use std::sync::Arc;

/// Whether a copy reads a memory object or writes it.
pub type Direction = bool;
pub const READ: Direction = true;
pub const WRITE: Direction = false;

/// Adds a box of `memory` to `uses`, and returns where it lies on the queue's device.
fn bind(
    queue: &Queue,
    uses: &mut Uses,
    memory: &Memory,
    side: &Layout,
    extent: [usize; 3],
    direction: Direction,
) -> Result<Region> {
    queue.context.check_same(&memory.context)?;
    let access = match direction {
        READ => Access::Read,
        WRITE if side.is_dense(extent) => Access::Overwrite,
        WRITE => Access::ReadWrite,
    };
    let place = Place::Device(queue.device.core);
    side.at(memory.bind(uses, side.span.clone(), place, access)?)
}

/// Copies between `memory`, which is the first side of `geometry`, and the host.
pub fn with_host<const DIRECTION: Direction>(
    kind: cl_command_type,
    queue: &Ref<Queue>,
    memory: &Memory,
    blocking: bool,
    geometry: Geometry,
    host: HostPointer,
    events: Events,
) -> Result<()> {
    let (mut buffers, Geometry { extent, sides, .. }) = (Uses::new(), geometry);
    let inside = bind(queue, &mut buffers, memory, &sides[0], extent, DIRECTION)?;
    let outside = sides[1].at(host.address().ok_or(INVALID_VALUE)?)?;
    let (source, target, allowed) = match DIRECTION {
        READ => (inside, outside, memory.flags.host_reads()),
        WRITE => (outside, inside, memory.flags.host_writes()),
    };
    ensure(allowed, CL_INVALID_OPERATION)?;
    // Applications may synchronise a `CL_MEM_USE_HOST_PTR` object by copying it onto its own memory.
    let operation = match source == target {
        true => Operation::Marker,
        false => Operation::Copy(Transfer {
            source,
            target,
            extent,
            pageable: true,
            heading: Heading::between([DIRECTION == READ, DIRECTION == WRITE]),
        }),
    };
    let command = Command {
        buffers,
        blocking,
        ..Command::new(operation)
    };
    // SAFETY: the command holds the object, and the application vouches for the host's side.
    unsafe { queue.enqueue(kind, command, events) }
}

/// Copies from the first of two objects to the second.
pub fn between(
    kind: cl_command_type,
    queue: &Ref<Queue>,
    [from, to]: [&Memory; 2],
    geometry: Geometry,
    events: Events,
) -> Result<()> {
    let (mut buffers, Geometry { extent, sides, .. }) = (Uses::new(), geometry);
    let source = bind(queue, &mut buffers, from, &sides[0], extent, READ)?;
    let target = bind(queue, &mut buffers, to, &sides[1], extent, WRITE)?;
    let overlaps =
        Arc::ptr_eq(&from.storage, &to.storage) && layout::overlap(source, target, extent);
    ensure(!overlaps, CL_MEM_COPY_OVERLAP)?;
    let operation = Operation::Copy(Transfer {
        source,
        target,
        extent,
        pageable: false,
        heading: Heading::OnDevices,
    });
    let command = Command {
        buffers,
        ..Command::new(operation)
    };
    // SAFETY: the command holds both objects, and both boxes lie within them.
    unsafe { queue.enqueue(kind, command, events) }
}

/// Repeats `pattern` in a box, given by its place and its extent.
pub fn fill_box(
    kind: cl_command_type,
    queue: &Ref<Queue>,
    memory: &Memory,
    (layout, extent): (Layout, [usize; 3]),
    pattern: &[u8],
    events: Events,
) -> Result<()> {
    let mut buffers = Uses::new();
    let operation = Operation::Fill(Fill {
        target: bind(queue, &mut buffers, memory, &layout, extent, WRITE)?,
        extent,
        pattern: pattern.into(),
    });
    let command = Command {
        buffers,
        ..Command::new(operation)
    };
    // SAFETY: the command holds the object, and the box lies within it.
    unsafe { queue.enqueue(kind, command, events) }
}

pub fn rect<const DIRECTION: Direction>(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    geometry: Geometry,
    host: HostPointer,
    events: Events,
) -> Result<()> {
    buffer.check_is_buffer()?;
    let kind = match (DIRECTION, geometry.is_rect) {
        (READ, false) => CL_COMMAND_READ_BUFFER,
        (READ, true) => CL_COMMAND_READ_BUFFER_RECT,
        (WRITE, false) => CL_COMMAND_WRITE_BUFFER,
        (WRITE, true) => CL_COMMAND_WRITE_BUFFER_RECT,
    };
    with_host::<DIRECTION>(kind, &queue, &buffer, blocking, geometry, host, events)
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
    from.check_is_buffer()?;
    to.check_is_buffer()?;
    if from == to {
        geometry.check_pitches_agree()?;
    }
    let kind = match geometry.is_rect {
        true => CL_COMMAND_COPY_BUFFER_RECT,
        false => CL_COMMAND_COPY_BUFFER,
    };
    between(kind, &queue, [&from, &to], geometry, events)
}

pub fn fill(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    pattern: Bytes,
    offset: usize,
    size: usize,
    events: Events,
) -> Result<()> {
    buffer.check_is_buffer()?;
    let unit = pattern.size();
    let whole_units = offset.is_multiple_of(unit) && size.is_multiple_of(unit);
    ensure(
        unit.is_power_of_two() && unit <= BASE_ALIGNMENT && whole_units,
        CL_INVALID_VALUE,
    )?;
    let pattern = pattern.get().ok_or(INVALID_VALUE)?;
    let part = (Layout::linear(offset, size)?, [size, 1, 1]);
    fill_box(
        CL_COMMAND_FILL_BUFFER,
        &queue,
        &buffer,
        part,
        pattern,
        events,
    )
}
