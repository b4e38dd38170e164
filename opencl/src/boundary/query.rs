//! The protocol of every `clGet*Info`: report the size, and write the value if there is room.

use super::{FromC, Object, Out, Ref};
use crate::error::{Result, ensure};
use opencl_sys::*;
use std::ffi::c_void;

/// A value in the form that a query returns it.
pub trait Answer {
    fn append_to(&self, bytes: &mut Vec<u8>);
}

macro_rules! numeric_answers {
    ($($type:ty),*) => {$(
        impl Answer for $type {
            fn append_to(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_ne_bytes());
            }
        }
    )*};
}
numeric_answers!(u8, i32, u32, u64, isize, usize);

impl Answer for bool {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        cl_bool::from(*self).append_to(bytes);
    }
}

impl Answer for str {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.bytes().chain([0]));
    }
}

impl Answer for String {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.as_str().append_to(bytes);
    }
}

impl<T: Answer> Answer for [T] {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|item| item.append_to(bytes));
    }
}

impl<T: Answer, const N: usize> Answer for [T; N] {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.as_slice().append_to(bytes);
    }
}

impl<T: Answer> Answer for Vec<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.as_slice().append_to(bytes);
    }
}

impl<T: Answer + ?Sized> Answer for &T {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        T::append_to(self, bytes);
    }
}

impl<T: Object> Answer for Ref<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.handle().addr().append_to(bytes);
    }
}

impl<T: Object> Answer for Option<Ref<T>> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        let address = self.as_ref().map_or(0, |object| object.handle().addr());
        address.append_to(bytes);
    }
}

/// A null handle or pointer.
pub const NULL: usize = 0;

/// An array without elements.
pub const EMPTY: [u8; 0] = [];

/// A `cl_name_version`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameVersion(pub &'static str, pub cl_version);

impl Answer for NameVersion {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.1.append_to(bytes);
        let padded = self.0.bytes().chain(std::iter::repeat(0));
        bytes.extend(padded.take(CL_NAME_VERSION_MAX_NAME_SIZE));
    }
}

/// The last three arguments of a query.
pub struct Query {
    capacity: usize,
    value: *mut c_void,
    size: Out<usize>,
}

impl FromC<(usize, *mut c_void, *mut usize)> for Query {
    unsafe fn from_c((capacity, value, size): (usize, *mut c_void, *mut usize)) -> Result<Self> {
        // SAFETY: the caller vouches for `size`.
        let size = unsafe { Out::new(size) };
        Ok(Self {
            capacity,
            value,
            size,
        })
    }
}

impl Query {
    pub fn answer(self, value: impl Answer) -> Result<()> {
        let mut bytes = Vec::new();
        value.append_to(&mut bytes);
        if self.wants(bytes.len())? {
            // SAFETY: the application gave room for `capacity` bytes, which `wants` compared.
            unsafe { self.value.copy_from(bytes.as_ptr().cast(), bytes.len()) };
        }
        Ok(())
    }

    /// Answers a query whose value is an array of pointers that the application has set: copies
    /// each of `blocks` to its pointer, unless that is null.
    pub fn answer_through_pointers(self, blocks: &[Vec<u8>]) -> Result<()> {
        if self.wants(blocks.len() * size_of::<*mut u8>())? {
            for (index, block) in blocks.iter().enumerate() {
                // SAFETY: the array has a pointer for each block, and the specification has the
                // application size each from the matching query for sizes.
                unsafe {
                    let to = self.value.cast::<*mut u8>().add(index).read_unaligned();
                    if !to.is_null() {
                        to.copy_from(block.as_ptr(), block.len());
                    }
                }
            }
        }
        Ok(())
    }

    /// The room that the application has given for the value, if it asked for one.
    pub fn capacity(&self) -> Option<usize> {
        (!self.value.is_null()).then_some(self.capacity)
    }

    /// Reports the answer's `size`, and says whether the value is to be written too.
    fn wants(&self, size: usize) -> Result<bool> {
        let room = self.capacity();
        ensure(room.is_none_or(|room| room >= size), CL_INVALID_VALUE)?;
        self.size.set(size);
        Ok(room.is_some())
    }
}
