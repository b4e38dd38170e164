//! Parameters whose meaning depends on another one.

use crate::boundary::Pointer;
use crate::error::{Code, Result, check_flags};
use std::fs::File;
use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd};

/// `hipMemHandleTypePosixFileDescriptor`, the one way to export on Linux.
pub const DESCRIPTOR: u32 = 1;

/// A `void*` from a C caller, who vouches for the type that the call gives it.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Untyped(Pointer);

impl Untyped {
    pub fn required(self) -> Result<Self> {
        match self.0.is_null() {
            true => Err(Code::InvalidValue.because("a pointer to a value is null")),
            false => Ok(self),
        }
    }

    pub fn get<T: Copy>(self) -> Result<T> {
        // SAFETY: the caller of the API passed a `T`.
        Ok(unsafe { self.required()?.0.cast::<T>().read_unaligned() })
    }

    pub fn set<T>(self, value: T) -> Result<()> {
        self.set_element(0, value)
    }

    pub fn set_element<T>(self, index: usize, value: T) -> Result<()> {
        // SAFETY: the caller of the API passed room for that many.
        unsafe {
            self.required()?
                .0
                .cast::<T>()
                .add(index)
                .write_unaligned(value)
        };
        Ok(())
    }

    /// Hands the application a new descriptor.
    pub fn set_descriptor(self, make: impl FnOnce() -> Result<OwnedFd>) -> Result<()> {
        self.required()?.set(make()?.into_raw_fd())
    }

    /// The number of the descriptor that was cast to this pointer.
    pub fn number(self) -> u64 {
        self.0.0
    }
}

/// A copy of the application's descriptor, which stays open.
pub fn duplicate(descriptor: i32) -> Result<File> {
    // SAFETY: the kernel checks the number, and the result is a new descriptor.
    unsafe {
        match (descriptor > 0).then(|| libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0)) {
            Some(copy @ 0..) => Ok(File::from_raw_fd(copy)),
            _ => {
                Err(Code::InvalidValue
                    .because(format_args!("{descriptor} is not an open descriptor")))
            }
        }
    }
}

/// Checks the handle type and the flags of an export or an import.
pub fn check_descriptor_type(handle_type: u32, flags: u64) -> Result<()> {
    check_no_flags(flags)?;
    match handle_type {
        DESCRIPTOR => Ok(()),
        _ => Err(Code::InvalidValue.because("the only type of handle is a file descriptor")),
    }
}

pub fn check_no_flags(flags: u64) -> Result<()> {
    check_flags(flags as u32 | (flags >> 32) as u32, 0)
}
