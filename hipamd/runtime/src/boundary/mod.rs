//! The C boundary: the one wrapper that every call passes through.

mod arguments;
#[cfg(test)]
pub mod exports;
#[macro_use]
mod handle;

pub use arguments::{Dim3, Out, Pointer, Text, slice};
pub use handle::{Handle, Object, Table};

use crate::error::{Code, Result};
use crate::settings::SETTINGS;
use crate::{log, process, thread};
use rocclr::trace::{Subject, Timer};
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Declares C functions as `NAME(PARAMETERS) => HANDLER;`.
///
/// The handler gives a `Result<()>`, which the function returns as a `hipError_t`. With `-> TYPE`
/// it gives a `Result<TYPE>`, and the function returns the type's default for an error.
/// `NAME | TWIN` adds a twin in which the null stream is the thread's own.
///
/// libamdhip64.so.6 enters each function through a second symbol, which tells the handler so.
macro_rules! entry_points {
    (@function $name:ident ($($argument:ident: $type:ty),* $(,)?) -> $reply:ty => $body:expr) => {
        entry_points!(@symbols $name ($($argument: $type),*) $reply, $body, std::result::Result::unwrap_or_default);
    };
    (@function $name:ident ($($argument:ident: $type:ty),* $(,)?) => $body:expr) => {
        entry_points!(@symbols $name ($($argument: $type),*) $crate::error::Code, $body, Into::into);
    };
    (@symbols $name:ident ($($argument:ident: $type:ty),*) $reply:ty, $body:expr, $finish:expr) => {
        const _: () = {
            #[unsafe(export_name = concat!("clr_hip_", stringify!($name)))]
            #[inline(never)]
            unsafe extern "C" fn hip7_entry($($argument: $type),*) -> $reply {
                let arguments: &[&dyn std::fmt::Debug] = &[$(&$argument),*];
                $finish($crate::boundary::call(stringify!($name), arguments, || $body))
            }

            #[unsafe(export_name = concat!("clr_hip6_", stringify!($name)))]
            unsafe extern "C" fn hip6_entry($($argument: $type),*) -> $reply {
                // SAFETY: both symbols ask the same of their caller.
                $crate::thread::as_hip6(|| unsafe { hip7_entry($($argument),*) })
            }

            #[cfg(test)]
            inventory::submit!($crate::boundary::exports::Declared {
                name: stringify!($name),
                arity: <[&str]>::len(&[$(stringify!($argument)),*]),
            });
        };
    };
    ($($name:ident $(| $twin:ident)? ($($parameters:tt)*) $(-> $reply:ty)? => $body:expr;)*) => {
        entry_points!(@all $($name [$($twin)?] ($($parameters)*) [$($reply)?] $body;)*);
    };
    (@all $($name:ident [$($twin:ident)?] $parameters:tt [$($reply:ty)?] $body:expr;)*) => {
        $(
            entry_points!(@function $name $parameters $(-> $reply)? => $body);
            $(entry_points!(@function $twin $parameters => $crate::thread::with_own_stream(|| $body));)?
        )*
    };
}

/// The calls that let an application wind down and give memory back, and those that clang emits.
const NEEDED: &[&str] = &[
    "Destroy",
    "Error",
    "Free",
    "Query",
    "Release",
    "Reset",
    "Synchronize",
    "Trim",
    "Unload",
    "Unmap",
    "Unregister",
    "__hip",
    "etDevice",
];

/// Runs a handler. It contains panics, records the thread's last error and logs and times the call.
#[inline]
pub fn call<T: Debug>(
    name: &str,
    arguments: &[&dyn Debug],
    handler: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let handler = || match size_of::<T>() == 0 && rocclr::reserve::refuses(name, NEEDED) {
        true => Err(Code::OutOfMemory),
        false => handler(),
    };
    let timer = Timer::start();
    // The panic hook has printed the message.
    let result = catch_unwind(AssertUnwindSafe(handler)).unwrap_or(Err(Code::Unknown));
    timer.end(
        name,
        Subject::Call,
        matches!(result, Err(code) if code != Code::NotReady),
    );
    match result {
        Err(code) => thread::record(code),
        // A call that gives a value, such as the last error itself, is no success to record.
        Ok(_) if size_of::<T>() == 0 => thread::record(Code::SUCCESS),
        Ok(_) => {}
    }
    // In a forked child, another thread may have held the lock of the standard error stream.
    if SETTINGS.traced != 0 && !process::is_forked() {
        log::call(
            name,
            arguments,
            result.as_ref().map(|value| value as &dyn Debug),
        );
    }
    result
}
