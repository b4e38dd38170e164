//! The `clEnqueueSVM*` calls.

use super::capabilities;
use super::heap::{self, Block};
use crate::boundary::{Bytes, Callback, FromC, HostPointer, Ref, array};
use crate::device::BASE_ALIGNMENT;
use crate::enqueue::Events;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Address, Command, Fill, Heading, Operation, Transfer};
use std::ffi::c_void;

/// The block that holds `size` bytes at `address`, or none if that is other memory of the host's.
fn locate(queue: &Queue, address: Address, size: usize) -> Result<Option<Block>> {
    let block = heap::find(&queue.context, address);
    let valid = match &block {
        Some(block) => block.holds(address, size),
        None => (address != 0 || size == 0) && address.checked_add(size as u64).is_some(),
    };
    ensure(valid, CL_INVALID_VALUE)?;
    Ok(block)
}

/// Like [`locate`], for memory that the queue's device must be able to reach.
fn locate_shared(queue: &Queue, address: Address, size: usize) -> Result<Option<Block>> {
    let block = locate(queue, address, size)?;
    let reaches_all = capabilities(queue.device.core.info()) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM != 0;
    ensure(
        block.is_some() || reaches_all && address != 0,
        CL_INVALID_VALUE,
    )?;
    Ok(block)
}

fn holding(operation: Operation, blocks: impl IntoIterator<Item = Block>) -> Command {
    let mut command = Command::new(operation);
    for block in blocks {
        command.keeps.push(block.allocation);
    }
    command
}

pub fn copy(
    queue: Ref<Queue>,
    blocking: bool,
    target: HostPointer,
    source: HostPointer,
    size: usize,
    events: Events,
) -> Result<()> {
    let [source, target] = [source, target].map(|pointer| pointer.address().unwrap_or(0));
    let blocks = [locate(&queue, source, size)?, locate(&queue, target, size)?];
    ensure(source.abs_diff(target) >= size as u64, CL_MEM_COPY_OVERLAP)?;
    let transfer = Transfer::linear(source, target, size, blocks.iter().any(Option::is_none));
    let transfer = transfer.heading(Heading::between(blocks.each_ref().map(Option::is_some)));
    let command = Command {
        blocking,
        ..holding(Operation::Copy(transfer), blocks.into_iter().flatten())
    };
    // SAFETY: the command holds the shared sides, and the application vouches for any other.
    unsafe { queue.enqueue(CL_COMMAND_SVM_MEMCPY, command, events) }
}

pub fn fill(
    queue: Ref<Queue>,
    target: HostPointer,
    pattern: Bytes,
    size: usize,
    events: Events,
) -> Result<()> {
    let (target, unit) = (target.address().unwrap_or(0), pattern.size());
    let whole_units = (target as usize | size).is_multiple_of(unit);
    ensure(
        unit.is_power_of_two() && unit <= BASE_ALIGNMENT && whole_units,
        CL_INVALID_VALUE,
    )?;
    let fill = Fill::linear(target, size, pattern.get().ok_or(INVALID_VALUE)?);
    let block = match size {
        0 => None,
        _ => locate_shared(&queue, target, size)?,
    };
    let operation = if block.is_some() || size == 0 || queue.device.core.info().shares_host_memory {
        Operation::Fill(fill)
    } else {
        // A GPU's driver fills only memory that it knows.
        Operation::Host(Box::new(move || {
            for place in (target..target + size as u64).step_by(unit) {
                // SAFETY: the application vouches for the range.
                unsafe { (place as *mut u8).copy_from(fill.pattern.as_ptr(), unit) };
            }
            Ok(())
        }))
    };
    // SAFETY: the command holds a shared block, and the application vouches for other memory.
    unsafe { queue.enqueue(CL_COMMAND_SVM_MEMFILL, holding(operation, block), events) }
}

/// Enqueues a command that has nothing to do, because the memory is coherent.
fn order(queue: &Ref<Queue>, kind: cl_command_type, blocking: bool, events: Events) -> Result<()> {
    let command = Command {
        blocking,
        ..Command::new(Operation::Marker)
    };
    // SAFETY: the command names no memory.
    unsafe { queue.enqueue(kind, command, events) }
}

pub fn map(
    queue: Ref<Queue>,
    blocking: bool,
    flags: cl_map_flags,
    pointer: HostPointer,
    size: usize,
    events: Events,
) -> Result<()> {
    let known =
        flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    ensure(known && size > 0, CL_INVALID_VALUE)?;
    locate_shared(&queue, pointer.address().unwrap_or(0), size)?;
    order(&queue, CL_COMMAND_SVM_MAP, blocking, events)
}

pub fn unmap(queue: Ref<Queue>, pointer: HostPointer, events: Events) -> Result<()> {
    locate_shared(&queue, pointer.address().unwrap_or(0), 0)?;
    order(&queue, CL_COMMAND_SVM_UNMAP, false, events)
}

/// Addresses, each with a size that is zero for the whole of its block.
pub struct Ranges(Vec<(Address, usize)>);

impl FromC<(cl_uint, *mut *const c_void, *const usize)> for Ranges {
    unsafe fn from_c(
        (count, pointers, sizes): (cl_uint, *mut *const c_void, *const usize),
    ) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let (pointers, sizes) = unsafe { (array(count, pointers)?, array(count, sizes)) };
        let sizes = sizes.unwrap_or_default().iter().copied();
        let addresses = pointers.iter().map(|&pointer| pointer as Address);
        Ok(Self(
            addresses.zip(sizes.chain(std::iter::repeat(0))).collect(),
        ))
    }
}

pub fn migrate(
    queue: Ref<Queue>,
    Ranges(ranges): Ranges,
    flags: cl_mem_migration_flags,
    events: Events,
) -> Result<()> {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure(!ranges.is_empty() && flags & !known == 0, CL_INVALID_VALUE)?;
    for (address, size) in ranges {
        locate_shared(&queue, address, size)?;
    }
    order(&queue, CL_COMMAND_SVM_MIGRATE_MEM, false, events)
}

pub struct Addresses(Vec<Address>);

impl FromC<(cl_uint, *mut *mut c_void)> for Addresses {
    unsafe fn from_c((count, pointers): (cl_uint, *mut *mut c_void)) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let addresses = unsafe { array(count, pointers.cast::<Address>()) }?;
        Ok(Self(addresses.into()))
    }
}

type Deallocator = unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void);

/// The application's own way to free. Its data is ignored if there is no function.
pub struct OwnFree(Option<Callback<Deallocator>>);

impl FromC<(Option<Deallocator>, *mut c_void)> for OwnFree {
    unsafe fn from_c(raw: (Option<Deallocator>, *mut c_void)) -> Result<Self> {
        // SAFETY: passed on from the caller.
        Ok(Self(unsafe { Callback::from_c(raw) }.ok()))
    }
}

pub fn free(
    queue: Ref<Queue>,
    Addresses(mut addresses): Addresses,
    OwnFree(callback): OwnFree,
    events: Events,
) -> Result<()> {
    let own = queue.clone();
    let free = move || {
        let (count, pointers) = (addresses.len() as cl_uint, addresses.as_mut_ptr().cast());
        match callback {
            // SAFETY: the application gave the function for this use.
            Some(callback) => unsafe {
                (callback.function)(own.handle(), count, pointers, callback.data())
            },
            None => heap::release(&own.context, &addresses),
        }
        Ok(())
    };
    let command = Command::new(Operation::Host(Box::new(free)));
    // SAFETY: the command names no memory.
    unsafe { queue.enqueue(CL_COMMAND_SVM_FREE, command, events) }
}
