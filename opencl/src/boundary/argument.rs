//! The types that handlers take, and how each is made from one or several C arguments.

use super::{Object, Ref};
use crate::error::{INVALID_VALUE, Result, ensure};
use opencl_sys::*;
use rocclr::Address;
use std::ffi::{CStr, c_char, c_void};

/// A handler's parameter that is made from the C arguments `C`.
pub trait FromC<C>: Sized {
    /// # Safety
    /// Pointers in `raw` are null, or valid for what the specification says of their parameter.
    /// A result that borrows from them does not outlive the call.
    unsafe fn from_c(raw: C) -> Result<Self>;
}

macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl FromC<$type> for $type {
            unsafe fn from_c(raw: Self) -> Result<Self> {
                Ok(raw)
            }
        }
    )*};
}
unchanged!(i32, u32, u64, usize);

impl FromC<cl_bool> for bool {
    unsafe fn from_c(raw: cl_bool) -> Result<Self> {
        Ok(raw != CL_FALSE)
    }
}

impl<T: Object> FromC<*mut c_void> for Ref<T> {
    unsafe fn from_c(handle: *mut c_void) -> Result<Self> {
        Ref::from_handle(handle)
    }
}

impl<T: Object> FromC<*mut c_void> for Option<Ref<T>> {
    unsafe fn from_c(handle: *mut c_void) -> Result<Self> {
        (!handle.is_null())
            .then(|| Ref::from_handle(handle))
            .transpose()
    }
}

/// An array that is null exactly when `count` is zero.
///
/// # Safety
/// `items` is null or points to `count` values that outlive the result.
pub unsafe fn array<'a, T>(count: cl_uint, items: *const T) -> Result<&'a [T]> {
    match (count, items.is_null()) {
        (0, true) => Ok(&[]),
        // SAFETY: passed on from the caller.
        (1.., false) => Ok(unsafe { std::slice::from_raw_parts(items, count as usize) }),
        _ => Err(INVALID_VALUE),
    }
}

impl<T: Object> FromC<(cl_uint, *const *mut c_void)> for Vec<Ref<T>> {
    unsafe fn from_c((count, handles): (cl_uint, *const *mut c_void)) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let handles = unsafe { array(count, handles) }?;
        handles.iter().copied().map(Ref::from_handle).collect()
    }
}

/// The bytes of a C string, unless it is null.
///
/// # Safety
/// `string` is null or a C string that outlives the result.
pub unsafe fn text<'a>(string: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: passed on from the caller.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_bytes())
}

impl FromC<*const c_char> for Option<&[u8]> {
    unsafe fn from_c(string: *const c_char) -> Result<Self> {
        // SAFETY: passed on from the caller.
        Ok(unsafe { text(string) })
    }
}

/// An origin or a region.
impl FromC<*const usize> for [usize; 3] {
    unsafe fn from_c(values: *const usize) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { values.cast::<Self>().as_ref() }
            .copied()
            .ok_or(INVALID_VALUE)
    }
}

/// Where the application wants a result, if anywhere.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `place` is null or writable for as long as the result lives.
    pub unsafe fn new(place: *mut T) -> Self {
        Self(place)
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn set(&self, value: T) {
        if self.is_wanted() {
            // SAFETY: `new` requires it.
            unsafe { self.0.write(value) };
        }
    }

    /// For an output that is not optional.
    pub fn required(self) -> Result<Self> {
        self.is_wanted().then_some(self).ok_or(INVALID_VALUE)
    }
}

impl<T> FromC<*mut T> for Out<T> {
    unsafe fn from_c(place: *mut T) -> Result<Self> {
        Ok(Self(place))
    }
}

/// An array to fill with as many results as fit, and a place for the number of all results.
pub struct Listing<T> {
    capacity: usize,
    items: *mut T,
    count: Out<cl_uint>,
}

impl<T> FromC<(cl_uint, *mut T, *mut cl_uint)> for Listing<T> {
    unsafe fn from_c((capacity, items, count): (cl_uint, *mut T, *mut cl_uint)) -> Result<Self> {
        Ok(Self {
            capacity: capacity as usize,
            items,
            count: Out(count),
        })
    }
}

impl<T> Listing<T> {
    /// The length of the array, if there is one.
    pub fn capacity(&self) -> Option<usize> {
        (!self.items.is_null()).then_some(self.capacity)
    }

    /// Fails unless it asks for some items or for their number.
    pub fn check_wanted(&self) -> Result<()> {
        let wanted = self
            .capacity()
            .map_or(self.count.is_wanted(), |room| room > 0);
        ensure(wanted, CL_INVALID_VALUE)
    }

    /// Takes from `items` only those that fit.
    pub fn fill(self, items: impl ExactSizeIterator<Item = T>) {
        self.count.set(items.len() as cl_uint);
        for (index, item) in items.take(self.capacity().unwrap_or(0)).enumerate() {
            // SAFETY: the index is below the capacity that the application gave.
            unsafe { self.items.add(index).write(item) };
        }
    }
}

/// A list of names and values as the application gave it, with the zero that ends it. It is empty
/// for a null pointer.
#[derive(Default)]
pub struct Properties(pub Vec<u64>);

impl<T> FromC<*const T> for Properties {
    unsafe fn from_c(list: *const T) -> Result<Self> {
        const { assert!(size_of::<T>() == size_of::<u64>()) };
        let mut words = Vec::new();
        while !list.is_null() && (words.len().is_multiple_of(2) || words.last() != Some(&0)) {
            // SAFETY: the list goes on until a name is zero.
            words.push(unsafe { list.cast::<u64>().add(words.len()).read() });
        }
        Ok(Self(words))
    }
}

impl Properties {
    /// The values of `names`. Any other name, or one that is repeated, gives the error `invalid`.
    pub fn values<const N: usize>(
        &self,
        names: [u64; N],
        invalid: cl_int,
    ) -> Result<[Option<u64>; N]> {
        let mut values = [None; N];
        for pair in self.0.chunks_exact(2) {
            let index = names.iter().position(|&name| name == pair[0]);
            ensure(
                index.is_some_and(|index| values[index].replace(pair[1]).is_none()),
                invalid,
            )?;
        }
        Ok(values)
    }
}

/// A function of the application, with the data that it wants passed back.
#[derive(Clone, Copy)]
pub struct Callback<F> {
    pub function: F,
    data: usize,
}

impl<F> Callback<F> {
    pub fn data(&self) -> *mut c_void {
        self.data as *mut c_void
    }
}

impl<F> FromC<(Option<F>, *mut c_void)> for Callback<F> {
    unsafe fn from_c((function, data): (Option<F>, *mut c_void)) -> Result<Self> {
        Ok(Self {
            function: function.ok_or(INVALID_VALUE)?,
            data: data as usize,
        })
    }
}

impl<F> FromC<(Option<F>, *mut c_void)> for Option<Callback<F>> {
    unsafe fn from_c(raw: (Option<F>, *mut c_void)) -> Result<Self> {
        let given = raw.0.is_some() || !raw.1.is_null();
        // SAFETY: passed on from the caller.
        given.then(|| unsafe { Callback::from_c(raw) }).transpose()
    }
}

/// The usual callback, which is told of one object.
pub type Notify = unsafe extern "C" fn(*mut c_void, *mut c_void);

impl Callback<Notify> {
    pub fn notify(self, handle: *mut c_void) {
        // SAFETY: the application gave the function for this use.
        unsafe { (self.function)(handle, self.data()) }
    }
}

/// Memory that the application vouches for, to the extent and for the time that the call implies.
#[derive(Clone, Copy)]
pub struct HostPointer(Address);

impl HostPointer {
    /// `None` for a null pointer.
    pub fn address(self) -> Option<Address> {
        (self.0 != 0).then_some(self.0)
    }
}

impl FromC<*const c_void> for HostPointer {
    unsafe fn from_c(pointer: *const c_void) -> Result<Self> {
        Ok(Self(pointer as Address))
    }
}

impl FromC<*mut c_void> for HostPointer {
    unsafe fn from_c(pointer: *mut c_void) -> Result<Self> {
        Ok(Self(pointer as Address))
    }
}

/// A size, and a pointer to that many bytes or null. Handlers check the size before they read.
pub struct Bytes {
    size: usize,
    start: *const u8,
}

impl FromC<(usize, *const c_void)> for Bytes {
    unsafe fn from_c((size, start): (usize, *const c_void)) -> Result<Self> {
        Ok(Self {
            size,
            start: start.cast(),
        })
    }
}

impl FromC<(*const c_void, usize)> for Bytes {
    unsafe fn from_c((start, size): (*const c_void, usize)) -> Result<Self> {
        Ok(Self {
            size,
            start: start.cast(),
        })
    }
}

impl Bytes {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_null(&self) -> bool {
        self.start.is_null()
    }

    pub fn get(&self) -> Option<&[u8]> {
        let readable = !self.is_null() && self.size <= isize::MAX as usize;
        // SAFETY: the caller of `from_c` vouched for the bytes.
        readable.then(|| unsafe { std::slice::from_raw_parts(self.start, self.size) })
    }
}
