//! Bringing the application's own memory within reach of the devices.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory::allocation::{provider, wait_for_users};
use crate::memory::ranges::{self, Block, Owner};
use crate::{graph, thread};
use rocclr::backend::Pinning;
use rocclr::{Allocation, MemoryKind, PAGE};

entry_points! {
    hipHostRegister(pointer: Pointer, size: usize, flags: u32) => register(pointer, size, flags);
    hipHostUnregister(pointer: Pointer) => unregister(pointer);
}

const IO_MEMORY: u32 = 0x4;
/// AMD's coarse grain is the same bit, so it cannot forbid writing.
const READ_ONLY: u32 = 0x8;
const FLAGS: u32 = 0x8000_000f;

/// Fails unless the process has memory at every one of these addresses, and there are some.
pub fn check_mapped(pointer: Pointer, size: usize) -> Result<()> {
    let lead = pointer.0 as usize % PAGE;
    let (start, length) = (
        pointer.cast::<u8>().wrapping_sub(lead),
        size.saturating_add(lead),
    );
    let plausible = size > 0 && length <= isize::MAX as usize;
    // `msync` would do in one call, but valgrind takes that for a read of the whole pages.
    let mut states = [0; 4096];
    let step = states.len() * PAGE;
    let is_mapped = |offset: usize| {
        let (part, length) = (start.wrapping_add(offset), step.min(length - offset));
        // SAFETY: the call only writes a byte for each page.
        unsafe { libc::mincore(part.cast(), length, states.as_mut_ptr()) == 0 }
    };
    match plausible && (0..length).step_by(step).all(is_mapped) {
        true => Ok(()),
        false => Err(Code::InvalidValue.because(format_args!(
            "the process has no {size} bytes at {pointer:?}"
        ))),
    }
}

fn is_registered_at(block: &Block, pointer: Pointer) -> bool {
    matches!(block.owner, Owner::Registered(_)) && block.address == pointer.0
}

fn register(pointer: Pointer, size: usize, flags: u32) -> Result<()> {
    let context = Context::current()?;
    graph::check_unsafe()?;
    check_flags(flags, FLAGS)?;
    check_mapped(pointer, size)?;
    // HIP 6 lets a registration take the place of another.
    if thread::is_hip6()
        && ranges::find(pointer)?.is_some_and(|old| is_registered_at(&old, pointer))
    {
        unregister(pointer)?;
    }
    if let Some(other) = ranges::find_overlap(pointer, size)? {
        let code = match other.owner {
            Owner::Registered(_) => Code::HostMemoryAlreadyRegistered,
            _ => Code::InvalidValue,
        };
        return Err(code.because(format_args!(
            "the range overlaps HIP's memory at {:#x}",
            other.address
        )));
    }
    let pinning = Pinning {
        read_only: flags & READ_ONLY != 0,
        memory_mapped_io: flags & IO_MEMORY != 0,
    };
    let device = provider(context, MemoryKind::Host)?.device;
    // SAFETY: the application keeps the memory until it has unregistered it.
    let owner = Owner::Registered(unsafe { Allocation::pin(device, pointer.0, size, pinning) }?);
    ranges::insert(Block {
        address: pointer.0,
        size,
        context,
        flags,
        owner,
    });
    Ok(())
}

fn unregister(pointer: Pointer) -> Result<()> {
    if pointer.is_null() {
        return Err(Code::InvalidValue.because("the pointer is null"));
    }
    graph::check_unsafe()?;
    thread::check_may_wait()?;
    if !ranges::find(pointer)?.is_some_and(|block| is_registered_at(&block, pointer)) {
        return Err(Code::HostMemoryNotRegistered
            .because(format_args!("no registration starts at {pointer:?}")));
    }
    wait_for_users(&ranges::give_back(pointer, |block| is_registered_at(block, pointer))?.0)
}
