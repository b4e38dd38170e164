//! Maps and migrations: commands that only ask for contents to be at some place.

use super::{Memory, Uses};
use crate::boundary::{HostPointer, Ref};
use crate::enqueue::Events;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Access, Address, Command, Operation, Place};
use std::ffi::c_void;
use std::ops::Range;

/// A range that the application has mapped. It lies in the buffer's replica on the host.
pub struct Mapping {
    address: Address,
    /// What the application may have written: the range, or nothing.
    writable: Range<usize>,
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
    const READ_WRITE: cl_map_flags = CL_MAP_READ | CL_MAP_WRITE;
    queue.context.check_same(&buffer.context)?;
    let (reads, writes) = (buffer.flags.host_reads(), buffer.flags.host_writes());
    let (access, allowed) = match flags {
        CL_MAP_READ => (Access::Read, reads),
        CL_MAP_WRITE => (Access::ReadWrite, writes),
        READ_WRITE | 0 => (Access::ReadWrite, reads && writes),
        CL_MAP_WRITE_INVALIDATE_REGION => (Access::Overwrite, writes),
        _ => return Err(INVALID_VALUE),
    };
    ensure(!range.is_empty(), CL_INVALID_VALUE)?;
    ensure(allowed, CL_INVALID_OPERATION)?;
    let mut uses = Uses::new();
    let address =
        buffer.bind(&mut uses, range.clone(), Place::Host, access)? + range.start as Address;
    enqueue(&queue, CL_COMMAND_MAP_BUFFER, uses, blocking, events)?;
    let writable = if access == Access::Read { 0..0 } else { range };
    buffer.mappings.lock().push(Mapping { address, writable });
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
    memory
        .bind(
            &mut uses,
            mapping.writable.clone(),
            Place::Host,
            Access::Overwrite,
        )
        .and_then(|_| enqueue(&queue, CL_COMMAND_UNMAP_MEM_OBJECT, uses, false, events))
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
