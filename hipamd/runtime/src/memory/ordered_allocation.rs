//! Allocating and freeing in the order of a stream.
//!
//! Memory is allocated at once, and a free is a marker that keeps it until the stream gets there.
//! Until then the same stream may take it again, so a host that runs ahead piles up no memory.

use crate::boundary::{Out, Pointer};
use crate::error::Result;
use crate::memory::allocation::{hand_out, obtain, take_back};
use crate::memory::ranges;
use crate::settings::Waits;
use crate::stream::{Stream, StreamId};
use parking_lot::Mutex;
use rocclr::{Allocation, Command, MemoryKind, Operation};
use std::sync::{Arc, Weak};

entry_points! {
    hipMallocAsync(pointer: Out<Pointer>, size: usize, stream: StreamId) =>
        pointer.set_with(|| allocate(size, &*stream.resolve()?));
    hipFreeAsync(pointer: Pointer, stream: StreamId) => free(pointer, &*stream.resolve()?);
}

/// The allocations whose free is pending on one stream, with their sizes.
#[derive(Default)]
pub struct Spares(Mutex<Vec<(usize, Weak<Allocation>)>>);

impl Spares {
    fn add(&self, allocation: &Arc<Allocation>) {
        let mut spares = self.0.lock();
        spares.retain(|(_, spare)| spare.strong_count() > 0);
        spares.push((allocation.size(), Arc::downgrade(allocation)));
    }

    /// The newest that holds `size` bytes and wastes at most as many.
    fn take(&self, size: usize) -> Option<Arc<Allocation>> {
        let mut spares = self.0.lock();
        let fits = size..=size.saturating_mul(2);
        let index = spares.iter().rposition(|(room, _)| fits.contains(room))?;
        spares.remove(index).1.upgrade()
    }
}

fn allocate(size: usize, stream: &Stream) -> Result<Pointer> {
    if size == 0 {
        return Ok(Pointer::NULL);
    }
    let allocation = match stream.spares.take(size) {
        Some(spare) => spare,
        None => obtain(stream.context, size, MemoryKind::Device)?,
    };
    Ok(hand_out(stream.context, allocation, size, 0))
}

fn free(pointer: Pointer, stream: &Stream) -> Result<()> {
    if pointer.is_null() {
        return Ok(());
    }
    let block = take_back(pointer, Some(MemoryKind::Device))?;
    let mut marker = Command::new(Operation::Marker);
    marker.keeps.extend(block.allocation().cloned());
    // SAFETY: a marker names no memory.
    let enqueued = unsafe { stream.enqueue(marker, Waits::default()) };
    enqueued.inspect_err(|_| ranges::insert(block.clone()))?;
    if let Some(allocation) = block
        .allocation()
        .filter(|_| block.context == stream.context)
    {
        stream.spares.add(allocation);
    }
    Ok(())
}
