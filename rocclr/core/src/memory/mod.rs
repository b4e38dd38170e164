//! Memory at a fixed address.

pub mod advice;
pub(crate) mod extents;
pub mod facilities;
mod peers;
pub mod shared;
mod sharing;
pub(crate) mod spares;

use crate::backend::Keeper;
use crate::{Device, Error, Result, check};
use sharing::Export;
use spares::Block;
use std::sync::Arc;

/// An address in the space that the host and all devices share.
pub type Address = u64;

/// Every allocation starts at a multiple of this.
pub const ALIGNMENT: usize = 256;

/// The size of the host's pages.
pub const PAGE: usize = 4096;

/// Where memory lies and who can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// On the device.
    Device,
    /// In pinned host memory that the device's kernels can reach.
    Host,
    /// Moves on demand between the host and the device.
    Managed,
}

/// Who gets an allocation's memory back.
enum Owner {
    Backend,
    Spares,
    /// What holds memory that the device did not allocate.
    Other(#[expect(dead_code, reason = "it is only dropped")] Keeper),
}

/// A block of memory, freed when dropped.
pub struct Allocation {
    device: &'static Device,
    address: Address,
    size: usize,
    kind: MemoryKind,
    owner: Owner,
    export: parking_lot::Mutex<Option<Box<Export>>>,
}

impl Allocation {
    pub fn new(device: &'static Device, size: usize, kind: MemoryKind) -> Result<Arc<Self>> {
        let address = Self::allocate(device, size, kind)?;
        extents::add(address, Some(address + size as Address));
        Ok(Self::describe(device, address, size, kind, Owner::Backend))
    }

    fn allocate(device: &Device, size: usize, kind: MemoryKind) -> Result<Address> {
        if size > isize::MAX as usize {
            return Err(Error::OutOfMemory);
        }
        device.with_room(|| device.backend.allocate(size.max(1), kind))
    }

    /// Memory whose address the application is not told.
    pub(crate) fn hidden(
        device: &'static Device,
        size: usize,
        kind: MemoryKind,
    ) -> Result<Arc<Self>> {
        let spare = device.spares.take(size.max(1), kind);
        let address = spare.map_or_else(|| Self::allocate(device, size, kind), Ok)?;
        extents::add(address, None);
        if check::is_on() {
            check::allocated(address, size as u64, check::Origin::Buffer);
        }
        Ok(Self::describe(device, address, size, kind, Owner::Spares))
    }

    /// Memory from elsewhere, which goes with `keeper`.
    ///
    /// # Safety
    /// The range is memory of that kind for as long as `keeper` lives.
    pub unsafe fn adopt(
        device: &'static Device,
        address: Address,
        size: usize,
        kind: MemoryKind,
        keeper: Keeper,
    ) -> Arc<Self> {
        Self::describe(device, address, size, kind, Owner::Other(keeper))
    }

    fn describe(
        device: &'static Device,
        address: Address,
        size: usize,
        kind: MemoryKind,
        owner: Owner,
    ) -> Arc<Self> {
        let allocation = Self {
            device,
            address,
            size,
            kind,
            owner,
            export: Default::default(),
        };
        allocation.forget_advice();
        Arc::new(allocation)
    }

    fn forget_advice(&self) {
        if self.kind == MemoryKind::Managed {
            advice::forget(self.address..self.address + self.size.max(1) as Address);
        }
    }

    /// Where the device's memory is the host's, gives its pages back until they are next used.
    ///
    /// # Safety
    /// Nothing needs the contents any more.
    pub unsafe fn discard(&self) {
        let start = (self.address as usize).next_multiple_of(PAGE);
        let end = (self.address as usize + self.size) / PAGE * PAGE;
        if self.device.info().shares_host_memory && start < end {
            // SAFETY: the pages lie within the allocation.
            unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) };
        }
    }

    pub fn device(&self) -> &'static Device {
        self.device
    }

    pub fn address(&self) -> Address {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn kind(&self) -> MemoryKind {
        self.kind
    }
}

impl std::fmt::Debug for Allocation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            device,
            address,
            size,
            kind,
            ..
        } = self;
        write!(
            f,
            "{size} bytes of {kind:?} memory at {address:#x} on {device:?}"
        )
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        *self.export.get_mut() = None;
        self.forget_advice();
        if let Owner::Other(_) = self.owner {
            return;
        }
        let (address, size, kind) = (self.address, self.size.max(1), self.kind);
        let backend = &*self.device.backend;
        extents::remove(address);
        // SAFETY: the values are those of `new`, and commands hold the allocations they use.
        unsafe {
            match self.owner {
                Owner::Spares => self.device.spares.put(
                    backend,
                    Block {
                        address,
                        size,
                        kind,
                    },
                ),
                _ => backend.free(address, size, kind),
            }
        }
    }
}
