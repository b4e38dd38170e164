//! Virtual memory.

use crate::context::{Context, Current};
use crate::device::Gpu;
use crate::driver::optional_functions;
use crate::status::Status;
use rocclr_core::backend::{Keeper, Physical, VirtualMemory};
use rocclr_core::{Address, Protection, Result};
use std::ffi::{c_int, c_uint};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

const PINNED: c_uint = 1;
const ON_DEVICE: c_uint = 1;
const POSIX_DESCRIPTOR: c_uint = 1;
const MINIMUM_GRANULARITY: c_uint = 0;

/// `CUmemLocation`.
#[derive(Default, PartialEq)]
#[repr(C)]
struct Location(c_uint, c_int);

/// `CUmemAllocationProp`.
#[derive(Default)]
#[repr(C)]
struct Properties {
    kind: c_uint,
    handle_types: c_uint,
    location: Location,
    for_windows: usize,
    flags: [u8; 8],
}

/// `CUmemAccessDesc`.
#[repr(C)]
struct Grant(Location, c_uint);

optional_functions! {
    granularity = cuMemGetAllocationGranularity(*mut usize, *const Properties, c_uint);
    reserve = cuMemAddressReserve(*mut u64, usize, usize, u64, u64);
    unreserve = cuMemAddressFree(u64, usize);
    create = cuMemCreate(*mut u64, usize, *const Properties, u64);
    release = cuMemRelease(u64);
    describe = cuMemGetAllocationPropertiesFromHandle(*mut Properties, u64);
    map = cuMemMap(u64, usize, usize, u64, u64);
    unmap = cuMemUnmap(u64, usize);
    set_access = cuMemSetAccess(u64, usize, *const Grant, usize);
    export = cuMemExportToShareableHandle(*mut c_int, u64, c_uint, u64);
    import = cuMemImportFromShareableHandle(*mut u64, usize, c_uint);
}

struct Memory {
    context: &'static Context,
    handle: u64,
    size: Option<usize>,
    _keeper: Keeper,
}

impl Memory {
    /// Takes over a handle that the driver has just given.
    fn adopt(gpu: &Current, handle: u64, size: Option<usize>) -> Result<Box<dyn Physical>> {
        let release = release(gpu)?;
        // SAFETY: this is the handle's last use.
        let _keeper = gpu.on_drop(move || unsafe { release(handle) });
        Ok(Box::new(Self {
            context: gpu.context,
            handle,
            size,
            _keeper,
        }))
    }
}

impl Gpu {
    fn location(&self) -> Location {
        Location(ON_DEVICE, self.handle)
    }

    fn properties(&self, exportable: bool) -> Properties {
        Properties {
            kind: PINNED,
            handle_types: if exportable { POSIX_DESCRIPTOR } else { 0 },
            location: self.location(),
            ..Properties::default()
        }
    }
}

impl VirtualMemory for Gpu {
    fn granularity(&self) -> Result<usize> {
        let gpu = self.enter()?;
        let granularity = granularity(&gpu)?;
        // SAFETY: the pointers are to live values.
        gpu.get(|out| unsafe { granularity(out, &self.properties(false), MINIMUM_GRANULARITY) })
    }

    fn reserve(&self, size: usize, alignment: usize, wish: Address) -> Result<(Address, Keeper)> {
        let gpu = self.enter()?;
        let (reserve, unreserve) = (reserve(&gpu)?, unreserve(&gpu)?);
        let wish = if wish.is_multiple_of(alignment as u64) {
            wish
        } else {
            0
        };
        // SAFETY: the pointer is to a live value, and the keeper gives the range back once.
        unsafe {
            let address = gpu.get(|out| reserve(out, size, alignment, wish, 0))?;
            Ok((address, gpu.on_drop(move || unreserve(address, size))))
        }
    }

    fn create(&self, size: usize, exportable: bool) -> Result<Box<dyn Physical>> {
        let gpu = self.enter()?;
        let create = create(&gpu)?;
        // SAFETY: the pointers are to live values.
        let handle =
            gpu.get(|out| unsafe { create(out, size, &self.properties(exportable), 0) })?;
        Memory::adopt(&gpu, handle, Some(size))
    }

    fn import(&self, file: BorrowedFd<'_>) -> Result<Option<Box<dyn Physical>>> {
        let gpu = self.enter()?;
        let (import, describe) = (import(&gpu)?, describe(&gpu)?);
        let mut handle = 0;
        // SAFETY: the pointer is to a live value, and the driver checks the file.
        if unsafe { import(&mut handle, file.as_raw_fd() as usize, POSIX_DESCRIPTOR) }
            != Status::SUCCESS
        {
            return Ok(None);
        }
        let memory = Memory::adopt(&gpu, handle, None)?;
        // SAFETY: the pointer is to a live value, and so is the handle.
        let properties = gpu.get(|out| unsafe { describe(out, handle) })?;
        Ok((properties.location == self.location()).then_some(memory))
    }

    unsafe fn protect(&self, address: Address, size: usize, protection: Protection) -> Result<()> {
        let gpu = self.enter()?;
        let flags = match protection {
            Protection::None => 0,
            Protection::Read => 1,
            Protection::ReadWrite => 3,
        };
        // SAFETY: passed on from the caller.
        gpu.check(unsafe { set_access(&gpu)?(address, size, &Grant(self.location(), flags), 1) })
    }
}

impl Physical for Memory {
    fn size(&self) -> Option<usize> {
        self.size
    }

    unsafe fn map(&self, address: Address, size: usize, offset: usize) -> Result<Keeper> {
        let gpu = self.context.enter()?;
        let unmap = unmap(&gpu)?;
        // SAFETY: the caller vouches for the range, and the keeper unmaps it once.
        unsafe {
            gpu.check(map(&gpu)?(address, size, offset, self.handle, 0))?;
            Ok(gpu.on_drop(move || {
                crate::graph::note_unmapping();
                unmap(address, size)
            }))
        }
    }

    fn export(&self) -> Result<OwnedFd> {
        let gpu = self.context.enter()?;
        let export = export(&gpu)?;
        // SAFETY: the handle is live, and the driver gives a new descriptor.
        unsafe {
            let descriptor = gpu.get(|out| export(out, self.handle, POSIX_DESCRIPTOR, 0))?;
            Ok(OwnedFd::from_raw_fd(descriptor))
        }
    }
}
