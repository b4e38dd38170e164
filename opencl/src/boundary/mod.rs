//! The C boundary: raw pointers become checked types here, and results and panics become codes.

mod admission;
mod argument;
mod handle;
mod query;
mod trace;

pub use argument::{
    Bytes, Callback, FromC, HostPointer, Listing, Notify, Out, Properties, array, text,
};
pub(crate) use handle::object;
pub use handle::{Object, Ref, Slab, Weak};
pub use query::{Answer, EMPTY, NULL, NameVersion, Query};

use crate::error::{Error, Result};
use opencl_sys::*;
use rocclr::trace::{Subject, Timer};
use std::convert::Infallible;
use std::ffi::c_void;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What a C function returns.
pub trait Return: Debug {
    fn failure(code: cl_int) -> Self;
}

impl Return for cl_int {
    fn failure(code: cl_int) -> Self {
        code
    }
}

impl Return for *mut c_void {
    fn failure(_: cl_int) -> Self {
        std::ptr::null_mut()
    }
}

impl Return for () {
    fn failure(_: cl_int) {}
}

/// What a handler returns, as the C function's value and status.
pub trait IntoC<R> {
    fn into_c(self) -> (R, cl_int);
}

impl IntoC<cl_int> for () {
    fn into_c(self) -> (cl_int, cl_int) {
        (CL_SUCCESS, CL_SUCCESS)
    }
}

impl IntoC<*mut c_void> for *mut c_void {
    fn into_c(self) -> (Self, cl_int) {
        (self, CL_SUCCESS)
    }
}

impl<T: Object> IntoC<*mut c_void> for Ref<T> {
    fn into_c(self) -> (*mut c_void, cl_int) {
        (self.into_handle(), CL_SUCCESS)
    }
}

/// A handle that the application gets even if there was an error.
impl IntoC<*mut c_void> for (*mut c_void, Result<()>) {
    fn into_c(self) -> (*mut c_void, cl_int) {
        let status = self.1.map_or_else(|Error(code)| code, |()| CL_SUCCESS);
        (self.0, status)
    }
}

impl<R> IntoC<R> for Infallible {
    fn into_c(self) -> (R, cl_int) {
        match self {}
    }
}

/// Runs the body of an entry point, and returns its value and status.
#[inline]
pub fn call<R: Return, T: IntoC<R>>(
    name: &str,
    arguments: &[(&str, &dyn Debug)],
    body: impl FnOnce() -> Result<T>,
) -> (R, cl_int) {
    if let Some(code) = admission::refusal(name) {
        return (R::failure(code), code);
    }
    let timer = Timer::start();
    // The panic hook has already printed the message.
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Error(CL_OUT_OF_HOST_MEMORY)));
    let (value, status) = outcome.map_or_else(|Error(code)| (R::failure(code), code), T::into_c);
    timer.end(name, Subject::Call, status != CL_SUCCESS);
    if trace::wants(status) {
        trace::call(name, arguments, &value, status);
    }
    (value, status)
}

/// The C function for one declaration of [`crate::dispatch`]. Its parameter types are inferred from
/// the slot that it fills, and their conversions from the handler's.
macro_rules! entry_point {
    ($name:ident($($($part:ident)&+),* $(| $($unused:ident),+)? $(; $error:ident)?) => $handler:expr) => {{
        $crate::boundary::c_function!($($($part)+)* $($($unused)+)? $($error)?);
        c_function(|$($($part,)+)* $($($unused,)+)? $($error)?| {
            let arguments: &[(&str, &dyn std::fmt::Debug)] =
                &[$($((stringify!($part), &$part),)+)* $($((stringify!($unused), &$unused),)+)?];
            let (value, _status) = $crate::boundary::call(stringify!($name), arguments, || {
                // SAFETY: the specification binds the application to pass valid pointers.
                $handler($(unsafe { $crate::boundary::FromC::from_c(($($part),+)) }?),*)
            });
            // SAFETY: as above.
            $(unsafe { $crate::boundary::Out::new($error) }.set(_status);)?
            value
        })
    }};
}
pub(crate) use entry_point;

/// Defines `c_function`, which turns a closure with these parameters into a C function. Each
/// parameter's name also serves as the name of its type.
macro_rules! c_function {
    ($($parameter:ident)*) => {
        #[allow(non_camel_case_types)]
        const fn c_function<F, R, $($parameter),*>(_: F) -> Option<unsafe extern "C" fn($($parameter),*) -> R>
        where
            F: Fn($($parameter),*) -> R + Copy,
        {
            unsafe extern "C" fn run<F, R, $($parameter),*>($($parameter: $parameter),*) -> R
            where
                F: Fn($($parameter),*) -> R + Copy,
            {
                const { assert!(size_of::<F>() == 0) };
                // SAFETY: `F` has no bytes, and is `Copy` with a value known to exist.
                let closure: F = unsafe { std::mem::zeroed() };
                closure($($parameter),*)
            }
            Some(run::<F, R, $($parameter),*>)
        }
    };
}
pub(crate) use c_function;
