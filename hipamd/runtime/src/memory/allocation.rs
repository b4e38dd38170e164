//! Allocating and freeing device, pinned and managed memory.

use crate::boundary::{Out, Pointer};
use crate::context::Context;
use crate::copy::pitched::{Extent, PitchedPointer};
use crate::error::{Code, Result, check_flags};
use crate::memory::ranges::{self, Block, Owner};
use crate::{process, thread};
use rocclr::{ALIGNMENT, Allocation, MemoryKind};
use std::sync::Arc;

entry_points! {
    hipMalloc(pointer: Out<Pointer>, size: usize) => allocate(pointer, size, MemoryKind::Device, 0);
    hipMallocPitch(pointer: Out<Pointer>, pitch: Out<usize>, width: usize, height: usize) =>
        allocate_pitched(pointer, pitch, width, height);
    hipMalloc3D(pointer: Out<PitchedPointer>, extent: Extent) => pointer.set_with(|| allocate_box(extent));
    hipMallocManaged(pointer: Out<Pointer>, size: usize, flags: u32) => allocate_managed(pointer, size, flags);
    hipHostMalloc(pointer: Out<Pointer>, size: usize, flags: u32) => allocate_pinned(pointer, size, flags);
    hipHostAlloc(pointer: Out<Pointer>, size: usize, flags: u32) => allocate_pinned(pointer, size, flags);
    hipMallocHost(pointer: Out<Pointer>, size: usize) => allocate_pinned(pointer, size, 0);
    hipFree(pointer: Pointer) => free(pointer, None);
    hipHostFree(pointer: Pointer) => free(pointer, Some(MemoryKind::Host));
    hipFreeHost(pointer: Pointer) => free(pointer, Some(MemoryKind::Host));
    hipMemGetInfo(available: Out<u64>, total: Out<u64>) => get_info(available, total);
}

pub const ATTACH_GLOBAL: u32 = 0x1;
const ATTACH_HOST: u32 = 0x2;

/// Pinned memory is always portable, mapped and coherent, which satisfies each of these.
const PINNED_FLAGS: u32 = 0xf000_0007;
const COHERENT_AND_NOT: u32 = 0xc000_0000;

/// Memory for `context`. Pinned and managed memory must be within reach of every device, so where
/// there is a GPU, its driver allocates them even for the CPU.
pub fn obtain(context: &'static Context, size: usize, kind: MemoryKind) -> Result<Arc<Allocation>> {
    let needs_driver = |context: &&Context| {
        kind != MemoryKind::Device && !context.device.info().shares_host_memory
    };
    let provider = [context]
        .into_iter()
        .chain(process::contexts()?)
        .find(needs_driver);
    Ok(Allocation::new(
        provider.unwrap_or(context).device,
        size,
        kind,
    )?)
}

fn allocate(pointer: Out<Pointer>, size: usize, kind: MemoryKind, flags: u32) -> Result<()> {
    pointer.set(Pointer::NULL)?;
    pointer.set(allocate_new(size, kind, flags)?)
}

fn allocate_new(size: usize, kind: MemoryKind, flags: u32) -> Result<Pointer> {
    let context = Context::current()?;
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
    allocate(pointer, size, MemoryKind::Host, flags)
}

/// Ends the application's use of an allocation, which must be of the `expected` kind if there is one.
pub fn take_back(pointer: Pointer, expected: Option<MemoryKind>) -> Result<Block> {
    let block = ranges::get(pointer)?;
    let allocated = matches!(block.owner, Owner::Application(_)) && block.address == pointer.0;
    if !allocated || expected.is_some_and(|kind| kind != block.kind()) {
        return Err(Code::InvalidValue.because(format_args!(
            "{pointer:?} is not from the matching allocator"
        )));
    }
    // Of two threads that free it at once, one fails here.
    ranges::remove(pointer).ok_or_else(|| ranges::unknown(pointer))
}

fn free(pointer: Pointer, expected: Option<MemoryKind>) -> Result<()> {
    let contexts = process::contexts()?;
    if pointer.is_null() {
        return Ok(());
    }
    thread::check_may_wait()?;
    let block = take_back(pointer, expected)?;
    // Any kernel may hold the address, so `block` keeps the memory until they have all ended.
    match block.kind() {
        MemoryKind::Device => block.context.finish(),
        MemoryKind::Host | MemoryKind::Managed => contexts.iter().try_for_each(Context::finish),
    }
}

fn get_info(available: Out<u64>, total: Out<u64>) -> Result<()> {
    let device = Context::current()?.device;
    available.set_if_wanted(device.available_memory()?);
    total.set_if_wanted(device.info().memory_size);
    Ok(())
}
