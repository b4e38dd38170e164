//! Memory at a fixed address.

pub mod advice;
pub(crate) mod extents;
pub mod facilities;
mod peers;
pub mod shared;
mod sharing;

use crate::backend::Keeper;
use crate::{Device, Error, Result, check};
use sharing::Export;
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

/// A block of memory, freed when dropped.
pub struct Allocation {
    device: &'static Device,
    address: Address,
    size: usize,
    kind: MemoryKind,
    /// What holds memory that the device did not allocate.
    keeper: Option<Keeper>,
    export: parking_lot::Mutex<Option<Box<Export>>>,
}

impl Allocation {
    pub fn new(device: &'static Device, size: usize, kind: MemoryKind) -> Result<Arc<Self>> {
        if size > isize::MAX as usize {
            return Err(Error::OutOfMemory);
        }
        let address = device.backend.allocate(size.max(1), kind)?;
        extents::add(address, Some(address + size as Address));
        Ok(Self::describe(device, address, size, kind, None))
    }

    /// Memory whose address the application is not told.
    pub(crate) fn hidden(
        device: &'static Device,
        size: usize,
        kind: MemoryKind,
    ) -> Result<Arc<Self>> {
        let memory = Self::new(device, size, kind)?;
        extents::add(memory.address, None);
        if check::is_on() {
            check::allocated(memory.address, size as u64, check::Origin::Buffer);
        }
        Ok(memory)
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
        Self::describe(device, address, size, kind, Some(keeper))
    }

    fn describe(
        device: &'static Device,
        address: Address,
        size: usize,
        kind: MemoryKind,
        keeper: Option<Keeper>,
    ) -> Arc<Self> {
        let allocation = Self {
            device,
            address,
            size,
            kind,
            keeper,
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
        if self.keeper.is_some() {
            return;
        }
        extents::remove(self.address);
        // SAFETY: the values are those of `new`, and commands hold the allocations they use.
        unsafe {
            self.device
                .backend
                .free(self.address, self.size.max(1), self.kind)
        }
    }
}
