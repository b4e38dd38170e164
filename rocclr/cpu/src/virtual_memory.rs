//! Virtual memory: physical memory is a file, which is mapped into reserved pages.

use crate::Cpu;
use crate::memory::{self, Charge};
use rocclr_core::backend::{Keeper, Physical, VirtualMemory};
use rocclr_core::shared::{self, Piece, View, failure};
use rocclr_core::{Address, Error, PAGE, Protection, Result};
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

struct Reservation(usize, usize);

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the pages are from `reserve`, and outlive what is mapped into them.
        unsafe { libc::munmap(self.0 as *mut _, self.1) };
    }
}

enum Store {
    /// It needs no descriptor of its own.
    Private(Piece),
    Exportable(File),
}

struct Memory {
    store: Store,
    size: usize,
    _charge: Option<Charge>,
}

impl VirtualMemory for Cpu {
    fn granularity(&self) -> Result<usize> {
        Ok(PAGE)
    }

    fn reserve(&self, size: usize, alignment: usize, wish: Address) -> Result<(Address, Keeper)> {
        let start = memory::map(size, alignment, libc::PROT_NONE, wish as usize)?;
        Ok((start as Address, Box::new(Reservation(start, size))))
    }

    fn create(&self, size: usize, exportable: bool) -> Result<Box<dyn Physical>> {
        if size as u64 > self.info.max_allocation {
            return Err(Error::OutOfMemory);
        }
        let store = if exportable {
            let file = shared::anonymous_file(c"clr-rs-memory")?;
            shared::grow(&file, size as u64)?;
            Store::Exportable(file)
        } else {
            Store::Private(Piece::new(size)?)
        };
        Ok(Box::new(Memory {
            store,
            size,
            _charge: Some(Charge::new(size)),
        }))
    }

    fn import(&self, file: BorrowedFd<'_>) -> Result<Option<Box<dyn Physical>>> {
        // SAFETY: the call only asks about the file.
        let seals = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_GET_SEALS) };
        if seals < 0 || seals & libc::F_SEAL_SHRINK == 0 {
            return Ok(None);
        }
        let file = File::from(file.try_clone_to_owned().map_err(failure)?);
        let size = file.metadata().map_err(failure)?.len() as usize;
        let memory = Memory {
            store: Store::Exportable(file),
            size,
            _charge: None,
        };
        Ok((size > 0 && size.is_multiple_of(PAGE)).then(|| Box::new(memory) as _))
    }

    unsafe fn protect(&self, address: Address, size: usize, protection: Protection) -> Result<()> {
        // SAFETY: passed on from the caller.
        match unsafe { libc::mprotect(address as *mut _, size, shared::page_access(protection)) } {
            0 => Ok(()),
            _ => Err(failure(std::io::Error::last_os_error())),
        }
    }
}

impl Physical for Memory {
    fn size(&self) -> Option<usize> {
        Some(self.size)
    }

    unsafe fn map(&self, address: Address, size: usize, offset: usize) -> Result<Keeper> {
        let (file, start) = match &self.store {
            Store::Private(piece) => piece.place(),
            Store::Exportable(file) => (file.as_fd(), 0),
        };
        // SAFETY: the pages are reserved for as long as the view lives.
        let view =
            unsafe { View::over(file, start + offset as u64, size, address, Protection::None) }?;
        Ok(Box::new(view))
    }

    fn export(&self) -> Result<OwnedFd> {
        match &self.store {
            Store::Exportable(file) => Ok(file.try_clone().map_err(failure)?.into()),
            Store::Private(_) => Err(Error::Unsupported("the memory is not exportable".into())),
        }
    }
}
