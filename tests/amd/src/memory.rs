//! Allocations by their handles, and each GPU's page table.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clr_rdna3::Region;
use libc::EINVAL;
use parking_lot::{Mutex, RwLock};

use crate::abi::{Allocate, flags};
use crate::buffer::Buffer;
use crate::{PAGE, Result, SETTINGS, log, topology};

/// How many doorbells a GPU has, of 8 bytes each.
pub const DOORBELLS: usize = 1024;

/// The offset at which a device node maps an allocation.
pub fn offset_of(handle: u64) -> u64 {
    handle << 32
}

pub fn handle_at(offset: u64) -> u64 {
    offset >> 32
}

#[derive(Clone)]
struct Allocation {
    buffer: Arc<Buffer>,
    /// The GPU on whose behalf the handle was made.
    gpu: usize,
    /// Where GPUs see it once mapped, or 0 if it has no address of its own.
    address: u64,
}

struct Mapping {
    handle: u64,
    buffer: Arc<Buffer>,
    offset: u64,
    size: u64,
}

/// A GPU's mappings by their first address.
#[derive(Default)]
pub struct PageTable(BTreeMap<u64, Mapping>);

impl PageTable {
    pub fn region(&self, address: u64) -> Option<Region> {
        let (&start, mapping) = self.0.range(..=address).next_back()?;
        (address - start < mapping.size).then(|| Region {
            start,
            len: mapping.size,
            host: (mapping.buffer.host + mapping.offset) as *mut u8,
            writable: mapping.buffer.flags & flags::WRITABLE != 0,
        })
    }

    fn insert(&mut self, address: u64, mapping: Mapping) -> Result<()> {
        match self.0.range(..address + mapping.size).next_back() {
            Some((&start, old)) if start == address && old.handle == mapping.handle => {}
            Some((&start, old)) if start + old.size > address => return Err(EINVAL),
            _ => drop(self.0.insert(address, mapping)),
        }
        Ok(())
    }

    fn remove(&mut self, address: u64, handle: u64) -> Result<()> {
        let found = self.0.get(&address).filter(|old| old.handle == handle);
        found.ok_or(EINVAL)?;
        self.0.remove(&address);
        Ok(())
    }
}

pub struct Memory {
    allocations: Mutex<HashMap<u64, Allocation>>,
    last_handle: AtomicU64,
    pub tables: Vec<RwLock<PageTable>>,
    /// Each GPU's doorbells, with their handle.
    pub doorbells: Vec<(u64, Arc<Buffer>)>,
}

impl Memory {
    pub fn new() -> Result<Self> {
        let mut memory = Self {
            allocations: Default::default(),
            last_handle: AtomicU64::new(0),
            tables: (0..SETTINGS.gpus).map(|_| Default::default()).collect(),
            doorbells: Vec::new(),
        };
        for gpu in 0..SETTINGS.gpus {
            let page = Arc::new(Buffer::allocate(
                DOORBELLS as u64 * 8,
                gpu,
                flags::WRITABLE,
            )?);
            let handle = memory.adopt(page.clone(), gpu, 0);
            memory.doorbells.push((handle, page));
        }
        Ok(memory)
    }

    pub fn allocate(&self, request: &mut Allocate) -> Result<()> {
        let (address, kind) = (request.address, request.flags);
        let gpu = topology::gpu_index(request.gpu_id)?;
        let size = request.size.checked_next_multiple_of(PAGE);
        let size = size.filter(|&size| size != 0).ok_or(EINVAL)?;
        let visible = flags::VRAM | flags::PUBLIC;
        if SETTINGS.small_bar && kind & visible == visible {
            return Err(EINVAL);
        }
        let buffer = if kind & flags::DOORBELL != 0 {
            self.doorbells[gpu].1.clone()
        } else if kind & flags::USERPTR != 0 {
            Buffer::pin(request.offset, size, gpu, kind)?.into()
        } else {
            Buffer::allocate(size, gpu, kind)?.into()
        };
        request.handle = self.adopt(buffer, gpu, address);
        request.offset = offset_of(request.handle);
        log!("GPU {gpu}: allocate {size:#x} bytes at {address:#x}, flags {kind:#x}");
        Ok(())
    }

    /// Gives `buffer` a new handle.
    pub fn adopt(&self, buffer: impl Into<Arc<Buffer>>, gpu: usize, address: u64) -> u64 {
        let handle = self.last_handle.fetch_add(1, Relaxed) + 1;
        let allocation = Allocation {
            buffer: buffer.into(),
            gpu,
            address,
        };
        self.allocations.lock().insert(handle, allocation);
        handle
    }

    pub fn free(&self, handle: u64) -> Result<()> {
        let allocation = self.allocations.lock().remove(&handle).ok_or(EINVAL)?;
        for table in &self.tables {
            let _ = table.write().remove(allocation.address, handle);
        }
        Ok(())
    }

    fn allocation(&self, handle: u64) -> Result<Allocation> {
        self.allocations.lock().get(&handle).cloned().ok_or(EINVAL)
    }

    pub fn buffer(&self, handle: u64) -> Result<Arc<Buffer>> {
        Ok(self.allocation(handle)?.buffer)
    }

    /// Shows a whole allocation to `gpu`, at its own address.
    pub fn map(&self, handle: u64, gpu: usize) -> Result<()> {
        let Allocation {
            buffer, address, ..
        } = self.allocation(handle)?;
        let size = buffer.size;
        self.insert(
            gpu,
            address,
            Mapping {
                handle,
                buffer,
                offset: 0,
                size,
            },
        )
    }

    pub fn unmap(&self, handle: u64, gpu: usize) -> Result<()> {
        self.remove(gpu, self.allocation(handle)?.address, handle)
    }

    /// Shows part of an allocation to the GPU of its handle, at any address.
    pub fn map_part(&self, handle: u64, offset: u64, size: u64, address: u64) -> Result<()> {
        let Allocation { buffer, gpu, .. } = self.allocation(handle)?;
        let size = size.next_multiple_of(PAGE);
        if offset.saturating_add(size) > buffer.size {
            return Err(EINVAL);
        }
        self.insert(
            gpu,
            address,
            Mapping {
                handle,
                buffer,
                offset,
                size,
            },
        )
    }

    pub fn unmap_part(&self, handle: u64, address: u64) -> Result<()> {
        self.remove(self.allocation(handle)?.gpu, address, handle)
    }

    fn insert(&self, gpu: usize, address: u64, mapping: Mapping) -> Result<()> {
        let is_peer = mapping.buffer.flags & flags::VRAM != 0 && mapping.buffer.gpu != gpu;
        let aligned = (address | mapping.offset).is_multiple_of(PAGE);
        if address == 0 || !aligned || is_peer && SETTINGS.small_bar {
            return Err(EINVAL);
        }
        log!("GPU {gpu}: map {:#x} bytes at {address:#x}", mapping.size);
        self.tables[gpu].write().insert(address, mapping)
    }

    fn remove(&self, gpu: usize, address: u64, handle: u64) -> Result<()> {
        log!("GPU {gpu}: unmap {address:#x}");
        self.tables[gpu].write().remove(address, handle)
    }
}
