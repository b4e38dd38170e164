//! Memory at a fixed address.

use crate::{Device, Error, Result};
use std::sync::Arc;

/// An address in the space that the host and all devices share.
pub type Address = u64;

/// Every allocation starts at a multiple of this.
pub const ALIGNMENT: usize = 256;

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
#[derive(Debug)]
pub struct Allocation {
    device: &'static Device,
    address: Address,
    size: usize,
    kind: MemoryKind,
}

impl Allocation {
    pub fn new(device: &'static Device, size: usize, kind: MemoryKind) -> Result<Arc<Self>> {
        if size > isize::MAX as usize {
            return Err(Error::OutOfMemory);
        }
        let address = device.backend.allocate(size.max(1), kind)?;
        Ok(Arc::new(Self {
            device,
            address,
            size,
            kind,
        }))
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

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the values are those of `new`, and commands hold the allocations they use.
        unsafe {
            self.device
                .backend
                .free(self.address, self.size.max(1), self.kind)
        }
    }
}
