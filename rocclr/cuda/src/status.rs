//! The driver's result codes.

use crate::driver::Driver;
use rocclr_core::{Error, Result};
use std::ffi::{CStr, c_char, c_uint};

/// `CUresult`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(c_uint);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const INVALID_VALUE: Self = Self(1);
    pub const OUT_OF_MEMORY: Self = Self(2);
    pub const STUB_LIBRARY: Self = Self(34);
    pub const NO_DEVICE: Self = Self(100);
    pub const INVALID_PTX: Self = Self(218);
    pub const JIT_COMPILER_NOT_FOUND: Self = Self(221);
    pub const UNSUPPORTED_PTX_VERSION: Self = Self(222);
    pub const NOT_FOUND: Self = Self(500);
    pub const NOT_READY: Self = Self(600);
    pub const ILLEGAL_ADDRESS: Self = Self(700);
    pub const LAUNCH_OUT_OF_RESOURCES: Self = Self(701);
    pub const LAUNCH_TIMEOUT: Self = Self(702);
    pub const PEER_ACCESS_ALREADY_ENABLED: Self = Self(704);
    pub const PEER_ACCESS_NOT_ENABLED: Self = Self(705);
    pub const ASSERT: Self = Self(710);
    pub const HARDWARE_STACK_ERROR: Self = Self(714);
    pub const ILLEGAL_INSTRUCTION: Self = Self(715);
    pub const MISALIGNED_ADDRESS: Self = Self(716);
    pub const INVALID_ADDRESS_SPACE: Self = Self(717);
    pub const INVALID_PC: Self = Self(718);
    pub const LAUNCH_FAILED: Self = Self(719);
    pub const NOT_SUPPORTED: Self = Self(801);
    pub const SYSTEM_DRIVER_MISMATCH: Self = Self(803);
    pub const COMPAT_NOT_SUPPORTED: Self = Self(804);
}

impl Driver {
    pub fn check(&self, status: Status) -> Result<()> {
        match status {
            Status::SUCCESS => Ok(()),
            _ => Err(self.error(status)),
        }
    }

    /// The value that `call` writes if it succeeds.
    pub fn get<T: Default>(&self, call: impl FnOnce(*mut T) -> Status) -> Result<T> {
        let mut value = T::default();
        self.check(call(&mut value)).map(|()| value)
    }

    /// Reads the answer of a function that asks whether work is complete.
    pub fn is_ready(&self, status: Status) -> Result<bool> {
        match status {
            Status::NOT_READY => Ok(false),
            _ => self.check(status).map(|()| true),
        }
    }

    /// The driver's own words for `status`.
    pub fn describe(&self, status: Status) -> String {
        let text = |lookup: unsafe extern "C" fn(Status, *mut *const c_char) -> Status| {
            let mut text = std::ptr::null();
            // SAFETY: on success the driver has stored a static C string.
            unsafe {
                let known = lookup(status, &mut text) == Status::SUCCESS && !text.is_null();
                known.then(|| CStr::from_ptr(text).to_string_lossy())
            }
        };
        match (text(self.error_text), text(self.error_name)) {
            (Some(text), Some(name)) => format!("{text} ({name})"),
            _ => format!("CUDA error {}", status.0),
        }
    }

    #[cold]
    fn error(&self, status: Status) -> Error {
        let text = self.describe(status);
        // After any of these the driver answers every call on the context with the same code.
        let fatal = || format!("a kernel failed: {text}; this process can no longer use the GPU");
        match status {
            Status::OUT_OF_MEMORY => Error::OutOfMemory,
            Status::LAUNCH_OUT_OF_RESOURCES => Error::OutOfResources(text),
            Status::NOT_SUPPORTED => Error::Unsupported(text),
            Status::ASSERT => Error::Assertion(fatal()),
            Status::ILLEGAL_ADDRESS
            | Status::MISALIGNED_ADDRESS
            | Status::INVALID_ADDRESS_SPACE => Error::IllegalAddress(fatal()),
            Status::LAUNCH_TIMEOUT
            | Status::HARDWARE_STACK_ERROR
            | Status::ILLEGAL_INSTRUCTION
            | Status::INVALID_PC
            | Status::LAUNCH_FAILED => Error::Fault(fatal()),
            _ => Error::System(format!("the NVIDIA driver failed: {text}")),
        }
    }
}
