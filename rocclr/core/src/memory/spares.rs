//! Keeps the memory of dropped buffers for the next of the same size.
//!
//! Libraries make a temporary buffer for each call, and a GPU's driver waits for all work in flight
//! before it frees one.

use super::{Address, MemoryKind};
use crate::backend::Backend;
use parking_lot::Mutex;
use std::collections::VecDeque;

const MOST_BLOCKS: usize = 1024;

/// The bytes that are kept: at most this many, and this share of the device's memory.
const MOST_BYTES: u64 = 256 << 20;
const SHARE: u64 = 64;

/// Memory from [`Backend::allocate`] that nothing uses.
#[derive(Clone, Copy)]
pub struct Block {
    pub address: Address,
    pub size: usize,
    pub kind: MemoryKind,
}

#[derive(Default)]
pub struct Spares(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    /// The oldest is first.
    blocks: VecDeque<Block>,
    bytes: u64,
}

impl Spares {
    pub fn take(&self, size: usize, kind: MemoryKind) -> Option<Address> {
        let mut shelf = self.0.lock();
        let fits = |block: &Block| block.size == size && block.kind == kind;
        let place = shelf.blocks.iter().rposition(fits)?;
        shelf.bytes -= size as u64;
        Some(shelf.blocks.remove(place)?.address)
    }

    /// Keeps the block or frees it, and frees the oldest if there are too many.
    ///
    /// # Safety
    /// The block is the backend's, and its owner gives it up.
    pub unsafe fn put(&self, backend: &dyn Backend, block: Block) {
        let info = backend.info();
        let room = MOST_BYTES.min(info.memory_size / SHARE);
        if info.shares_host_memory || block.size as u64 > room {
            // SAFETY: passed on from the caller.
            return unsafe { backend.free(block.address, block.size, block.kind) };
        }
        let mut shelf = self.0.lock();
        shelf.blocks.push_back(block);
        shelf.bytes += block.size as u64;
        drop(shelf);
        self.free_while(backend, |shelf| {
            shelf.bytes > room || shelf.blocks.len() > MOST_BLOCKS
        });
    }

    /// Frees all blocks, and returns whether there were any.
    pub fn release(&self, backend: &dyn Backend) -> bool {
        self.free_while(backend, |_| true)
    }

    /// The bytes of device memory that are kept.
    pub fn on_device(&self) -> u64 {
        let shelf = self.0.lock();
        let blocks = (shelf.blocks.iter()).filter(|block| block.kind == MemoryKind::Device);
        blocks.map(|block| block.size as u64).sum()
    }

    fn free_while(&self, backend: &dyn Backend, has_excess: impl Fn(&Shelf) -> bool) -> bool {
        let oldest = || {
            let mut shelf = self.0.lock();
            let block = has_excess(&shelf).then(|| shelf.blocks.pop_front())??;
            shelf.bytes -= block.size as u64;
            Some(block)
        };
        // SAFETY: a block on the shelf has no other owner.
        let free = |block: Block| unsafe { backend.free(block.address, block.size, block.kind) };
        std::iter::from_fn(oldest).map(free).count() > 0
    }
}

#[cfg(all(test, not(feature = "model")))]
mod tests {
    use super::*;
    use crate::Allocation;
    use crate::queue::fake::{Bench, MEMORY_SIZE};
    use MemoryKind::{Device, Host};

    #[test]
    fn a_block_serves_one_buffer_of_its_size_and_kind_at_a_time() {
        let device = Bench::new().device;
        let buffer = |size, kind| Allocation::hidden(device, size, kind).unwrap();
        let dropped = buffer(100, Device).address();
        let later = [(101, Device), (100, Host), (100, Device), (100, Device)];
        let later = later.map(|(size, kind)| buffer(size, kind));
        let reused = later.each_ref().map(|it| it.address() == dropped);
        assert_eq!(reused, [false, false, true, false]);
    }

    #[test]
    fn what_is_kept_is_limited_in_count_and_in_bytes() {
        let bench = Bench::new();
        let drop_buffers = |count, size| {
            let buffer = |_| Allocation::hidden(bench.device, size, Device).unwrap();
            drop(Vec::from_iter((0..count).map(buffer)));
            *bench.allocated.lock()
        };
        let room = MEMORY_SIZE / SHARE as usize;
        assert_eq!(drop_buffers(2 * MOST_BLOCKS, 1), MOST_BLOCKS);
        assert_eq!(drop_buffers(1, room + 1), MOST_BLOCKS);
        assert_eq!(drop_buffers(5, room / 2), room);
    }

    #[test]
    fn what_is_kept_counts_as_free_and_is_given_up_for_a_large_allocation() {
        let device = Bench::new().device;
        drop(Allocation::hidden(device, 100, Device).unwrap());
        assert_eq!(device.available_memory(), Ok(MEMORY_SIZE as u64));
        let _all = Allocation::new(device, MEMORY_SIZE, Device).unwrap();
        assert_eq!(device.available_memory(), Ok(0));
    }
}
