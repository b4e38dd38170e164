//! hipRTC. Its functions have result codes of their own, and leave HIP's last error alone.

/// Declares C functions as `entry_points!` does. A handler gives a `Result<(), Status>`.
macro_rules! rtc_entry_points {
    ($($name:ident $parameters:tt => $body:expr;)*) => {
        entry_points! {
            $($name $parameters -> $crate::rtc::Status => Ok($crate::rtc::Status::of(|| $body));)*
        }
    };
}

mod link;
pub mod options;
mod program;

use crate::boundary::{Out, Text};
use crate::error::{Code, Result};
use std::ffi::CStr;
use std::fmt;

rtc_entry_points! {
    hiprtcVersion(major: Out<i32>, minor: Out<i32>) => Ok(major.set(VERSION[0]).and(minor.set(VERSION[1]))?);
}

entry_points! {
    hiprtcGetErrorString(status: Status) -> Text => Ok(status.name().into());
}

/// What AMD's hipRTC reports in HIP 6 and 7.
const VERSION: [i32; 2] = [9, 0];

/// A `hiprtcResult`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
struct Status(i32);

macro_rules! statuses {
    ($($name:ident = $value:literal,)*) => {
        #[allow(dead_code)]
        impl Status {
            $(const $name: Self = Self($value);)*

            fn name(self) -> &'static CStr {
                let name = match self {
                    Self(0) => "HIPRTC_SUCCESS\0",
                    $(Self::$name => concat!("HIPRTC_ERROR_", stringify!($name), "\0"),)*
                    _ => "Invalid HIPRTC error code\0",
                };
                CStr::from_bytes_with_nul(name.as_bytes()).unwrap_or_default()
            }
        }
    };
}

statuses! {
    OUT_OF_MEMORY = 1,
    PROGRAM_CREATION_FAILURE = 2,
    INVALID_INPUT = 3,
    INVALID_PROGRAM = 4,
    INVALID_OPTION = 5,
    COMPILATION = 6,
    BUILTIN_OPERATION_FAILURE = 7,
    NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8,
    NO_LOWERED_NAMES_BEFORE_COMPILATION = 9,
    NAME_EXPRESSION_NOT_VALID = 10,
    INTERNAL_ERROR = 11,
    LINKING = 100,
}

impl Status {
    fn of(handler: impl FnOnce() -> Result<(), Self>) -> Self {
        handler().err().unwrap_or(Self(0))
    }
}

/// For the mistakes that any function can meet in its arguments.
impl From<Code> for Status {
    fn from(code: Code) -> Self {
        match code {
            Code::InvalidValue => Self::INVALID_INPUT,
            Code::InvalidHandle => Self::INVALID_PROGRAM,
            Code::OutOfMemory => Self::OUT_OF_MEMORY,
            _ => Self::INTERNAL_ERROR,
        }
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name().to_string_lossy())
    }
}

/// What a function gives if its handler panics.
impl Default for Status {
    fn default() -> Self {
        Self::INTERNAL_ERROR
    }
}
