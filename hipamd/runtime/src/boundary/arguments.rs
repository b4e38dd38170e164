//! The types of parameters. Each has the layout of its C type, and is made only by a C caller, who
//! vouches for what it points to.

use crate::error::{Code, Result};
use rocclr::Address;
use std::ffi::{CStr, c_char};
use std::fmt;

/// Where a result goes.
#[derive(Debug)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Out<T> {}

impl<T> Out<T> {
    pub fn required(self) -> Result<Self> {
        match self.0.is_null() {
            true => Err(Code::InvalidValue.because("a pointer for a result is null")),
            false => Ok(self),
        }
    }

    /// For a result whose type another argument decides.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    pub fn set(self, value: T) -> Result<()> {
        self.set_with(|| Ok(value))
    }

    /// Makes the value only if there is a place for it.
    pub fn set_with(self, make: impl FnOnce() -> Result<T>) -> Result<()> {
        self.required()?.set_if_wanted(make()?);
        Ok(())
    }

    pub fn set_if_wanted(self, value: T) {
        if !self.0.is_null() {
            // SAFETY: the caller of the API passed room for a `T`.
            unsafe { self.0.write_unaligned(value) }
        }
    }
}

impl Out<c_char> {
    /// Writes as much of `text` as fits into `size` bytes with a NUL, and returns whether all did.
    pub fn set_text(self, size: i32, text: &str) -> Result<bool> {
        let size = usize::try_from(size).ok().filter(|&size| size > 0);
        let size = size.ok_or_else(|| Code::InvalidValue.because("the buffer has no room"))?;
        let bytes = text.bytes().take(size - 1).chain([0]);
        for (index, byte) in bytes.enumerate() {
            Self(self.required()?.0.wrapping_add(index)).set(byte as c_char)?;
        }
        Ok(text.len() < size)
    }
}

/// An address on the host or on a device.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Pointer(pub Address);

impl Pointer {
    pub const NULL: Self = Self(0);

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    pub fn cast<T>(self) -> *mut T {
        self.0 as *mut T
    }
}

impl fmt::Debug for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// The application's array of `count` elements, which may be null if it is empty.
///
/// # Safety
/// If `start` is not null, it has that many for as long as the result is used.
pub unsafe fn slice<'a, T>(start: Pointer, count: usize) -> Result<&'a [T]> {
    match (count, start.is_null() || !start.cast::<T>().is_aligned()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(Code::InvalidValue.because("an array is null or misaligned")),
        // SAFETY: passed on from the caller.
        (_, false) => Ok(unsafe { std::slice::from_raw_parts(start.cast(), count) }),
    }
}

/// A C string.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Text(Pointer);

impl Text {
    /// The string, which lasts through the call. Those that clang registers last until their
    /// bundle is unregistered.
    pub fn get(&self) -> Result<&CStr> {
        if self.0.is_null() {
            return Err(Code::InvalidValue.because("a string is null"));
        }
        // SAFETY: the caller of the API passed a terminated string.
        Ok(unsafe { CStr::from_ptr(self.0.cast()) })
    }
}

impl From<&'static CStr> for Text {
    fn from(text: &'static CStr) -> Self {
        Self(Pointer(text.as_ptr() as Address))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.is_null() {
            true => self.0.fmt(f),
            false => self.get().unwrap_or_default().fmt(f),
        }
    }
}

/// `dim3`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Dim3(pub [u32; 3]);
