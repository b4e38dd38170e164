//! Allocating and freeing device, pinned and managed memory.

use crate::boundary::{Out, Pointer};
use crate::context::Context;
use crate::copy::pitched::{Extent, PitchedPointer};
use crate::error::{Code, Result, check_flags};
use crate::memory::ranges::{self, Block, Owner};
use crate::memory::{peer, pool};
use crate::{graph, process, thread};
use rocclr::{ALIGNMENT, Allocation, MemoryKind};
use std::sync::Arc;

entry_points! {
    hipMalloc(pointer: Out<Pointer>, size: usize) => allocate(pointer, size, MemoryKind::Device, 0);
    hipExtMallocWithFlags(pointer: Out<Pointer>, size: usize, flags: u32) => allocate_flagged(pointer, size, flags);
    hipMemAllocPitch(pointer: Out<Pointer>, pitch: Out<usize>, width: usize, height: usize, element_size: u32) =>
        check_element_size(element_size).and_then(|()| allocate_pitched(pointer, pitch, width, height));
    hipMallocPitch(pointer: Out<Pointer>, pitch: Out<usize>, width: usize, height: usize) =>
        allocate_pitched(pointer, pitch, width, height);
    hipMalloc3D(pointer: Out<PitchedPointer>, extent: Extent) => pointer.set_with(|| allocate_box(extent));
    hipMallocManaged(pointer: Out<Pointer>, size: usize, flags: u32) => allocate_managed(pointer, size, flags);
    hipHostMalloc(pointer: Out<Pointer>, size: usize, flags: u32) => allocate_pinned(pointer, size, flags);
    hipHostAlloc(pointer: Out<Pointer>, size: usize, flags: u32) => allocate_pinned(pointer, size, flags);
    hipMallocHost(pointer: Out<Pointer>, size: usize) => allocate_pinned(pointer, size, 0);
    hipMemAllocHost(pointer: Out<Pointer>, size: usize) => allocate_pinned(pointer, size, 0);
    hipFree(pointer: Pointer) => free(pointer, None);
    hipHostFree(pointer: Pointer) => free(pointer, Some(MemoryKind::Host));
    hipFreeHost(pointer: Pointer) => free(pointer, Some(MemoryKind::Host));
    hipMemGetInfo(available: Out<u64>, total: Out<u64>) => get_info(available, total);
}

pub const ATTACH_GLOBAL: u32 = 0x1;
pub const ATTACH_HOST: u32 = 0x2;

/// The choices of `hipExtMallocWithFlags`, which are not bits.
pub const FINE_GRAINED: u32 = 1;
const SIGNAL: u32 = 2;
pub const UNCACHED: u32 = 3;
const CONTIGUOUS: u32 = 4;

/// Pinned memory is always portable, mapped and coherent, which satisfies each of these.
const PINNED_FLAGS: u32 = 0xf000_0007;
const COHERENT_AND_NOT: u32 = 0xc000_0000;
pub const NOT_COHERENT: u32 = 0x8000_0000;

/// On ROCm, pinned memory is new pages, and programs count on their zeros. Smaller blocks than this
/// may have been used before.
const FRESH_PAGES_FROM: usize = 2 << 20;

/// The device that provides memory for `context`. Pinned and managed memory must be within reach
/// of every device, so where there is a GPU, its driver provides them even for the CPU.
pub fn provider(context: &'static Context, kind: MemoryKind) -> Result<&'static Context> {
    let needs_driver = |context: &&Context| {
        kind != MemoryKind::Device && !context.device.info().shares_host_memory
    };
    let provider = [context]
        .into_iter()
        .chain(process::contexts()?)
        .find(needs_driver);
    Ok(provider.unwrap_or(context))
}

pub fn obtain(context: &'static Context, size: usize, kind: MemoryKind) -> Result<Arc<Allocation>> {
    let provider = provider(context, kind)?;
    with_room(provider, || Allocation::new(provider.device, size, kind))
}

/// Allocates, at the cost of what the device's pools hold unused if it must.
pub fn with_room<T>(
    context: &'static Context,
    allocate: impl Fn() -> rocclr::Result<T>,
) -> Result<T> {
    match allocate() {
        Err(rocclr::Error::OutOfMemory) if pool::reclaim(context) => Ok(allocate()?),
        result => Ok(result?),
    }
}

fn allocate(pointer: Out<Pointer>, size: usize, kind: MemoryKind, flags: u32) -> Result<()> {
    pointer.set(Pointer::NULL)?;
    pointer.set(allocate_new(size, kind, flags)?)
}

fn allocate_new(size: usize, kind: MemoryKind, flags: u32) -> Result<Pointer> {
    let context = Context::current()?;
    graph::check_unsafe()?;
    if size == 0 {
        return Ok(Pointer::NULL);
    }
    Ok(hand_out(context, obtain(context, size, kind)?, size, flags))
}

/// Gives the application the first `size` bytes of `allocation`.
pub fn hand_out(
    context: &'static Context,
    allocation: Arc<Allocation>,
    size: usize,
    flags: u32,
) -> Pointer {
    let address = allocation.address();
    ranges::insert(Block {
        address,
        size,
        context,
        flags,
        owner: Owner::Application(allocation),
    });
    Pointer(address)
}

fn allocate_flagged(pointer: Out<Pointer>, size: usize, flags: u32) -> Result<()> {
    match (flags, size) {
        // The host waits on a signal and sets it.
        (SIGNAL, 8) => allocate(pointer, size, MemoryKind::Host, flags),
        (SIGNAL, _) => Err(Code::InvalidValue.because("a signal has 8 bytes")),
        (..=CONTIGUOUS, _) => allocate(pointer, size, MemoryKind::Device, flags),
        _ => Err(Code::InvalidValue.because(format_args!("{flags} is no kind of device memory"))),
    }
}

fn check_element_size(size: u32) -> Result<()> {
    match size {
        4 | 8 | 16 => Ok(()),
        _ => Err(Code::InvalidValue.because("an element has 4, 8 or 16 bytes")),
    }
}

fn pitch_for(width: usize) -> Result<usize> {
    width
        .checked_next_multiple_of(ALIGNMENT)
        .ok_or(Code::OutOfMemory)
}

fn allocate_box(Extent([width, height, depth]): Extent) -> Result<PitchedPointer> {
    let pitch = pitch_for(width)?;
    let size = pitch.saturating_mul(height).saturating_mul(depth);
    let pointer = allocate_new(size, MemoryKind::Device, 0)?;
    Ok(PitchedPointer {
        pointer,
        pitch,
        width,
        height,
    })
}

fn allocate_pitched(
    pointer: Out<Pointer>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> Result<()> {
    let row = pitch_for(width)?;
    pitch.set(row)?;
    allocate(pointer, row.saturating_mul(height), MemoryKind::Device, 0)
}

fn allocate_managed(pointer: Out<Pointer>, size: usize, flags: u32) -> Result<()> {
    if size == 0 || !matches!(flags, ATTACH_GLOBAL | ATTACH_HOST) {
        return Err(Code::InvalidValue.because("managed memory needs a size and one attach flag"));
    }
    allocate(pointer, size, MemoryKind::Managed, flags)
}

fn allocate_pinned(pointer: Out<Pointer>, size: usize, flags: u32) -> Result<()> {
    check_flags(flags, PINNED_FLAGS)?;
    if flags & COHERENT_AND_NOT == COHERENT_AND_NOT {
        return Err(Code::InvalidValue.because("memory cannot be both coherent and not"));
    }
    pointer.set(Pointer::NULL)?;
    let block = allocate_new(size, MemoryKind::Host, flags)?;
    if (1..FRESH_PAGES_FROM).contains(&size) {
        // SAFETY: the block is host memory of this size, which the application does not have yet.
        unsafe { (block.0 as *mut u8).write_bytes(0, size) };
    }
    pointer.set(block)
}

/// Ends the application's use of an allocation, which must be of the `expected` kind if there is
/// one. Gives nothing if it has been imported more often than freed.
pub fn take_back(pointer: Pointer, expected: Option<MemoryKind>) -> Result<Option<Block>> {
    let (block, last) = ranges::give_back(pointer, |block| {
        matches!(block.owner, Owner::Application(_) | Owner::Pool(..))
            && expected.is_none_or(|kind| kind == block.kind())
    })?;
    Ok(last.then_some(block))
}

/// Waits for the work that may hold the address of a block.
pub fn wait_for_users(block: &Block) -> Result<()> {
    let reaches = |context: &&Context| {
        block.kind() != MemoryKind::Device || peer::reaches(context, block.context)
    };
    process::contexts()?
        .iter()
        .filter(reaches)
        .try_for_each(Context::finish)
}

fn free(pointer: Pointer, expected: Option<MemoryKind>) -> Result<()> {
    process::contexts()?;
    if pointer.is_null() {
        return Ok(());
    }
    graph::check_unsafe()?;
    thread::check_may_wait()?;
    let found = ranges::get(pointer)?;
    if matches!(found.owner, Owner::Lent(_)) && expected.is_none() {
        wait_for_users(&found)?;
        if graph::free(pointer, None)? {
            return Ok(());
        }
    }
    if let Some(block) = take_back(pointer, expected)? {
        wait_for_users(&block)?;
        pool::put_back(&block, None);
    }
    Ok(())
}

fn get_info(available: Out<u64>, total: Out<u64>) -> Result<()> {
    let device = Context::current()?.device;
    let size = device.info().memory_size;
    available
        .set_if_wanted(size.min(device.available_memory()? + pool::spare_bytes(device) as u64));
    total.set_if_wanted(size);
    Ok(())
}
