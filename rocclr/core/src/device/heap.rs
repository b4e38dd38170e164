//! The memory that kernels allocate from. The builtin library's `heap.cl` manages it.

use crate::{Allocation, Device, Error, MemoryKind, Result, Transfer};
use parking_lot::Mutex;
use std::sync::Arc;

/// Programs written for AMD's GPUs count on a heap that grows, so this is far above CUDA's.
const DEFAULT_SIZE: usize = 256 << 20;

/// As in `heap.cl`: the header starts with the number of granules, and a bit for each follows it.
const HEADER: usize = 32;
const GRANULE: usize = 16;

#[derive(Default)]
pub struct Heap(Mutex<State>);

#[derive(Default)]
struct State {
    size: Option<usize>,
    /// Made for the first launch that allocates.
    current: Option<Arc<Allocation>>,
    /// Those of earlier sizes, whose blocks may still be in use.
    former: Vec<Arc<Allocation>>,
}

impl Heap {
    pub fn reset(&self) {
        let state = std::mem::take(&mut *self.0.lock());
        drop(state);
    }
}

impl Device {
    /// The bytes that kernels can allocate, counting 16 more for each block.
    pub fn heap_size(&self) -> usize {
        self.heap.0.lock().size.unwrap_or(DEFAULT_SIZE)
    }

    /// Later launches get a heap of this size. Blocks from an earlier one stay valid.
    pub fn set_heap_size(&self, size: usize) -> Result<()> {
        if size as u64 > self.info().max_allocation {
            return Err(Error::OutOfMemory);
        }
        let state = &mut *self.heap.0.lock();
        if state.size.replace(size).unwrap_or(DEFAULT_SIZE) != size {
            state.former.extend(state.current.take());
        }
        Ok(())
    }

    pub(crate) fn heap(&'static self) -> Result<Arc<Allocation>> {
        let mut state = self.heap.0.lock();
        if let Some(heap) = &state.current {
            return Ok(heap.clone());
        }
        let granules = state
            .size
            .unwrap_or(DEFAULT_SIZE)
            .div_ceil(GRANULE)
            .next_multiple_of(128);
        let mut start = vec![0u8; HEADER + granules / 8];
        start[..8].copy_from_slice(&(granules as u64).to_le_bytes());
        let heap = Allocation::new(self, start.len() + granules * GRANULE, MemoryKind::Device)?;
        let copy = Transfer::linear(start.as_ptr() as u64, heap.address(), start.len(), true);
        // SAFETY: both sides have that many bytes.
        unsafe { self.copy(&copy) }?;
        Ok(state.current.insert(heap).clone())
    }
}
