//! Maps and migrations: commands that only ask for contents to be at some place.

use super::layout::Layout;
use super::{Memory, Uses};
use crate::boundary::{HostPointer, Ref};
use crate::enqueue::Events;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Access, Address, Command, Operation, Place};
use std::ffi::c_void;
use std::ops::Range;

/// A box that the application has mapped. It lies in the object's replica on the host.
pub struct Mapping {
    address: Address,
    /// What the application may have written: the box's rows, or one empty range.
    writable: Vec<Range<usize>>,
}

fn enqueue(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    buffers: Uses,
    blocking: bool,
    events: Events,
) -> Result<()> {
    let command = Command {
        buffers,
        blocking,
        ..Command::new(Operation::Marker)
    };
    // SAFETY: the operation names no memory.
    unsafe { queue.enqueue(kind, command, events) }
}

pub fn map(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    range: Range<usize>,
    events: Events,
) -> Result<*mut c_void> {
    buffer.check_is_buffer()?;
    let part = (
        Layout::linear(range.start, range.len())?,
        [range.len(), 1, 1],
    );
    map_box(
        CL_COMMAND_MAP_BUFFER,
        &queue,
        &buffer,
        blocking,
        flags,
        part,
        events,
    )
}

/// Maps a box, given by its place and its extent.
pub fn map_box(
    kind: cl_command_type,
    queue: &Ref<Queue>,
    memory: &Memory,
    blocking: bool,
    flags: cl_map_flags,
    (layout, extent): (Layout, [usize; 3]),
    events: Events,
) -> Result<*mut c_void> {
    const READ_WRITE: cl_map_flags = CL_MAP_READ | CL_MAP_WRITE;
    queue.context.check_same(&memory.context)?;
    let (reads, writes) = (memory.flags.host_reads(), memory.flags.host_writes());
    let (access, allowed) = match flags {
        CL_MAP_READ => (Access::Read, reads),
        CL_MAP_WRITE_INVALIDATE_REGION if layout.is_dense(extent) => (Access::Overwrite, writes),
        CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION => (Access::ReadWrite, writes),
        READ_WRITE | 0 => (Access::ReadWrite, reads && writes),
        _ => return Err(INVALID_VALUE),
    };
    ensure(!layout.span.is_empty(), CL_INVALID_VALUE)?;
    ensure(allowed, CL_INVALID_OPERATION)?;
    let mut uses = Uses::new();
    let start = memory.bind(&mut uses, layout.span.clone(), Place::Host, access)?;
    let address = layout.at(start)?.address;
    enqueue(queue, kind, uses, blocking, events)?;
    let writable = match access {
        Access::Read => vec![Range::default()],
        _ => layout.pieces(extent),
    };
    memory.mappings.lock().push(Mapping { address, writable });
    Ok(address as *mut c_void)
}

pub fn unmap(
    queue: Ref<Queue>,
    memory: Ref<Memory>,
    pointer: HostPointer,
    events: Events,
) -> Result<()> {
    queue.context.check_same(&memory.context)?;
    let mapping = {
        let mut mappings = memory.mappings.lock();
        let index = mappings
            .iter()
            .rposition(|mapping| Some(mapping.address) == pointer.address());
        mappings.remove(index.ok_or(INVALID_VALUE)?)
    };
    let mut uses = Uses::new();
    let bind = |range| {
        memory
            .bind(&mut uses, range, Place::Host, Access::Overwrite)
            .map(drop)
    };
    let bound = mapping.writable.iter().cloned().try_for_each(bind);
    bound
        .and_then(|()| enqueue(&queue, CL_COMMAND_UNMAP_MEM_OBJECT, uses, false, events))
        .inspect_err(|_| memory.mappings.lock().push(mapping))
}

pub fn migrate(
    queue: Ref<Queue>,
    objects: Vec<Ref<Memory>>,
    flags: cl_mem_migration_flags,
    events: Events,
) -> Result<()> {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure(!objects.is_empty() && flags & !known == 0, CL_INVALID_VALUE)?;
    let place = match flags & CL_MIGRATE_MEM_OBJECT_HOST {
        0 => Place::Device(queue.device.core),
        _ => Place::Host,
    };
    let access = match flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED {
        0 => Access::Read,
        _ => Access::Overwrite,
    };
    let mut uses = Uses::new();
    for object in &objects {
        queue.context.check_same(&object.context)?;
        object.bind(&mut uses, object.whole(), place, access)?;
    }
    enqueue(&queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, uses, false, events)
}
