//! Virtual memory.

use crate::agent::Pool;
use crate::device::Gpu;
use crate::runtime::{check, get, newer, on_drop};
use hsa_sys::*;
use parking_lot::Mutex;
use rocclr_core::backend::{Keeper, Physical, VirtualMemory};
use rocclr_core::{Address, Protection, Result};
use std::collections::BTreeMap;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

/// The end of each reservation by its start. The runtime's pointer query does not know them.
static RESERVED: Mutex<BTreeMap<Address, Address>> = Mutex::new(BTreeMap::new());

pub fn is_reserved(address: Address) -> bool {
    let reserved = RESERVED.lock();
    (reserved.range(..=address).next_back()).is_some_and(|(_, &end)| address < end)
}

struct Handle {
    handle: hsa_amd_vmem_alloc_handle_t,
    size: Option<usize>,
    _keeper: Keeper,
}

impl Handle {
    /// Takes over a handle that the runtime has just given.
    fn adopt(
        handle: hsa_amd_vmem_alloc_handle_t,
        size: Option<usize>,
    ) -> Result<Box<dyn Physical>> {
        let hsa = newer()?;
        // SAFETY: this is the handle's last use.
        let _keeper = on_drop(move || unsafe { hsa.hsa_amd_vmem_handle_release(handle) });
        Ok(Box::new(Self {
            handle,
            size,
            _keeper,
        }))
    }
}

impl VirtualMemory for Gpu {
    fn granularity(&self) -> Result<usize> {
        let granule = HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE;
        Ok(self.memory.local.number(granule)? as usize)
    }

    fn reserve(&self, size: usize, alignment: usize, wish: Address) -> Result<(Address, Keeper)> {
        let (hsa, alignment) = (newer()?, alignment as u64);
        let wish = if wish.is_multiple_of(alignment) {
            wish
        } else {
            0
        };
        // SAFETY: the pointer is to a live value.
        let reserve =
            |out| unsafe { hsa.hsa_amd_vmem_address_reserve_align(out, size, wish, alignment, 0) };
        let address = get(reserve)? as Address;
        RESERVED.lock().insert(address, address + size as Address);
        let keeper = on_drop(move || {
            RESERVED.lock().remove(&address);
            // SAFETY: the range is given back once.
            unsafe { hsa.hsa_amd_vmem_address_free(address as _, size) }
        });
        Ok((address, keeper))
    }

    fn create(&self, size: usize, _exportable: bool) -> Result<Box<dyn Physical>> {
        self.check()?;
        if size as u64 > self.info.max_allocation {
            return Err(rocclr_core::Error::OutOfMemory);
        }
        let (hsa, pool) = (newer()?, self.memory.local.0);
        // SAFETY: the pointer is to a live value.
        let create =
            |out| unsafe { hsa.hsa_amd_vmem_handle_create(pool, size, MEMORY_TYPE_PINNED, 0, out) };
        Handle::adopt(get(create)?, Some(size))
    }

    fn import(&self, file: BorrowedFd<'_>) -> Result<Option<Box<dyn Physical>>> {
        let hsa = newer()?;
        // SAFETY: the pointer is to a live value, and the runtime checks the file.
        let import =
            |out| unsafe { hsa.hsa_amd_vmem_import_shareable_handle(file.as_raw_fd(), out) };
        let Ok(handle) = get(import) else {
            return Ok(None);
        };
        let memory = Handle::adopt(handle, None)?;
        // SAFETY: the pointers are to live values, and so is the handle.
        let pool = get(|out| unsafe {
            hsa.hsa_amd_vmem_get_alloc_properties_from_handle(handle, out, &mut 0)
        })?;
        Ok(self.agent.owns(Pool(pool))?.then_some(memory))
    }

    unsafe fn protect(&self, address: Address, size: usize, protection: Protection) -> Result<()> {
        let grant = hsa_amd_memory_access_desc_t {
            permissions: match protection {
                Protection::None => HSA_ACCESS_PERMISSION_NONE,
                Protection::Read => HSA_ACCESS_PERMISSION_RO,
                Protection::ReadWrite => HSA_ACCESS_PERMISSION_RW,
            },
            agent_handle: self.agent.0,
        };
        // SAFETY: passed on from the caller.
        check(unsafe { newer()?.hsa_amd_vmem_set_access(address as _, size, &grant, 1) })
    }
}

impl Physical for Handle {
    fn size(&self) -> Option<usize> {
        self.size
    }

    unsafe fn map(&self, address: Address, size: usize, offset: usize) -> Result<Keeper> {
        if offset != 0 {
            let rule = "an AMD GPU maps memory only from its start";
            return Err(rocclr_core::Error::Unsupported(rule.into()));
        }
        let hsa = newer()?;
        // SAFETY: the caller vouches for the range, and the keeper unmaps it once.
        unsafe {
            check(hsa.hsa_amd_vmem_map(address as _, size, 0, self.handle, 0))?;
            Ok(on_drop(move || hsa.hsa_amd_vmem_unmap(address as _, size)))
        }
    }

    fn export(&self) -> Result<OwnedFd> {
        let hsa = newer()?;
        // SAFETY: the handle is live, and the runtime gives a new descriptor.
        unsafe {
            let descriptor =
                get(|out| hsa.hsa_amd_vmem_export_shareable_handle(out, self.handle, 0))?;
            Ok(OwnedFd::from_raw_fd(descriptor))
        }
    }
}
