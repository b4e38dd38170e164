//! Allocations that the host, another process or another API has a share in.

use super::Owner;
use super::shared::{Name, Piece};
use crate::backend::{Keeper, Pinning, Sharing, Token};
use crate::{Address, Allocation, Device, Error, MemoryKind, Result};
use std::os::fd::OwnedFd;
use std::sync::Arc;

/// Starts the record of an export, and gives its version. A size, the kind of device and its
/// token follow. The record vanishes with the allocation, so that a stale name opens nothing.
const RECORD_TAG: u64 = u64::from_ne_bytes(*b"clr-mem1");
const RECORD_WORDS: usize = 3 + size_of::<Token>() / 8;

pub struct Export {
    record: Piece,
    _keeper: Keeper,
}

impl Device {
    fn sharing(&self) -> Result<&dyn Sharing> {
        let unable = || Error::Unsupported(format!("{self:?} cannot share memory"));
        self.backend.sharing().ok_or_else(unable)
    }

    /// Whole pages of this device's memory as a dma-buf.
    pub fn dma_buf(&self, address: Address, size: usize, through_pcie: bool) -> Result<OwnedFd> {
        self.sharing()?.dma_buf(address, size, through_pcie)
    }
}

impl Allocation {
    /// Makes host memory that the application owns count as [`MemoryKind::Host`].
    ///
    /// # Safety
    /// The range stays mapped for as long as work uses the result.
    pub unsafe fn pin(
        device: &'static Device,
        address: Address,
        size: usize,
        pinning: Pinning,
    ) -> Result<Arc<Self>> {
        // SAFETY: passed on from the caller.
        let keeper = unsafe { device.sharing()?.pin(address, size, pinning) }?;
        Ok(Self::describe(
            device,
            address,
            size,
            MemoryKind::Host,
            Owner::Other(keeper),
        ))
    }

    /// Maps the first `size` bytes of memory that another API has exported.
    pub fn import(
        device: &'static Device,
        file: OwnedFd,
        size: usize,
        dedicated: bool,
    ) -> Result<Arc<Self>> {
        let (address, keeper) = device.sharing()?.import(file, size, dedicated)?;
        Ok(Self::describe(
            device,
            address,
            size,
            MemoryKind::Device,
            Owner::Other(keeper),
        ))
    }

    /// Whether it is device memory from [`Allocation::new`].
    pub fn is_exportable(&self) -> bool {
        self.kind == MemoryKind::Device && matches!(self.owner, Owner::Backend)
    }

    /// Its name, if it has been exported.
    pub fn name(&self) -> Option<Name> {
        self.export
            .lock()
            .as_ref()
            .map(|export| export.record.name())
    }

    /// The name by which other processes can open it until it is freed.
    ///
    /// # Safety
    /// If the device shares the host's memory, nothing writes to it during the first call.
    pub unsafe fn export(&self) -> Result<Name> {
        if !self.is_exportable() {
            return Err(Error::Unsupported(
                "only a device's own memory can be exported".into(),
            ));
        }
        let mut export = self.export.lock();
        if let Some(export) = &*export {
            return Ok(export.record.name());
        }
        // Ending an export may lose the contents, so what can fail comes before it.
        let record = Piece::new(RECORD_WORDS * 8)?;
        record.write(0, &[0; RECORD_WORDS * 8])?;
        // SAFETY: `drop` ends the export before it frees, and the caller vouches for the rest.
        let (token, _keeper) = unsafe {
            self.device
                .sharing()?
                .export(self.address, self.size.max(1))
        }?;
        let record = &export.insert(Box::new(Export { record, _keeper })).record;
        let head = [RECORD_TAG, self.size as u64, self.device.info().kind as u64];
        let bytes = head.into_iter().chain(token).flat_map(u64::to_ne_bytes);
        record.write(0, &bytes.collect::<Vec<_>>())?;
        Ok(record.name())
    }

    /// Opens what another process has exported from a device of the same kind. Gives nothing if
    /// the name is damaged or stale.
    pub fn open(device: &'static Device, name: Name) -> Result<Option<Arc<Self>>> {
        let Some(bytes) = name.read::<{ RECORD_WORDS * 8 }>() else {
            return Ok(None);
        };
        let [tag, size, kind, token @ ..]: [u64; RECORD_WORDS] =
            std::array::from_fn(|index| u64::from_ne_bytes(bytes.as_chunks().0[index]));
        if tag != RECORD_TAG {
            return Ok(None);
        }
        if kind != device.info().kind as u64 {
            return Err(Error::Unsupported(format!(
                "the memory is on another kind of device than {device:?}"
            )));
        }
        let (address, keeper) = device.sharing()?.open(&token)?;
        Ok(Some(Self::describe(
            device,
            address,
            size as usize,
            MemoryKind::Device,
            Owner::Other(keeper),
        )))
    }
}
