//! `hipError_t`: its values and texts, and how the core's errors map to it.

use crate::boundary::{Out, Text};
use crate::{log, thread};
use std::ffi::CStr;
use std::fmt;

entry_points! {
    hipGetLastError() -> Code => Ok(thread::take_last_error());
    hipPeekAtLastError() -> Code => Ok(thread::last_error());
    hipExtGetLastError() -> Code => Ok(thread::take_last_result());
    hipGetErrorName(code: Code) -> Text => Ok(code.texts().unwrap_or(UNKNOWN)[0].into());
    hipGetErrorString(code: Code) -> Text => Ok(code.texts().unwrap_or(UNKNOWN)[1].into());
    hipDrvGetErrorName(code: Code, name: Out<Text>) =>
        name.set(code.texts().ok_or(Code::InvalidValue)?[0].into());
    hipDrvGetErrorString(code: Code, text: Out<Text>) =>
        text.set(code.texts().ok_or(Code::InvalidValue)?[1].into());
}

pub type Result<T, E = Code> = std::result::Result<T, E>;

/// A `hipError_t`. The default is success.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Code(i32);

const UNKNOWN: [&CStr; 2] = [c"hipErrorUnknown", c"unknown error"];

macro_rules! codes {
    ($($name:ident = $value:literal, $text:literal;)*) => {
        #[allow(non_upper_case_globals)]
        impl Code {
            $(pub const $name: Self = Self($value);)*

            /// The code's name and description.
            fn texts(self) -> Option<[&'static CStr; 2]> {
                match self {
                    Self::SUCCESS => Some([c"hipSuccess", c"no error"]),
                    Self::InvalidChannelDescriptor | Self::InvalidTexture if thread::is_hip6() => None,
                    $(Self::$name => {
                        Some([const { terminated(concat!("hipError", stringify!($name), "\0")) }, $text])
                    })*
                    _ => None,
                }
            }
        }
    };
}

const fn terminated(text: &str) -> &CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("the text ends in its only NUL"),
    }
}

codes! {
    InvalidValue = 1, c"invalid argument";
    OutOfMemory = 2, c"out of memory";
    NotInitialized = 3, c"initialization error";
    Deinitialized = 4, c"the runtime is shutting down";
    ProfilerDisabled = 5, c"the profiler is disabled";
    ProfilerNotInitialized = 6, c"the profiler is not initialized";
    ProfilerAlreadyStarted = 7, c"the profiler has already started";
    ProfilerAlreadyStopped = 8, c"the profiler has already stopped";
    InvalidConfiguration = 9, c"invalid configuration argument";
    InvalidPitchValue = 12, c"invalid pitch argument";
    InvalidSymbol = 13, c"invalid device symbol";
    InvalidDevicePointer = 17, c"invalid device pointer";
    InvalidMemcpyDirection = 21, c"invalid copy direction";
    InsufficientDriver = 35, c"the driver is too old for this runtime";
    MissingConfiguration = 52, c"the launch has no configuration";
    PriorLaunchFailure = 53, c"an earlier launch failed";
    InvalidDeviceFunction = 98, c"invalid device function";
    NoDevice = 100, c"no device is available";
    InvalidDevice = 101, c"invalid device ordinal";
    InvalidImage = 200, c"the device code is invalid";
    InvalidContext = 201, c"invalid device context";
    ContextAlreadyCurrent = 202, c"the context is already current";
    MapFailed = 205, c"mapping the resource failed";
    UnmapFailed = 206, c"unmapping the resource failed";
    ArrayIsMapped = 207, c"the array is mapped";
    AlreadyMapped = 208, c"the resource is already mapped";
    NoBinaryForGpu = 209, c"the program has no code for this device";
    AlreadyAcquired = 210, c"the resource is already acquired";
    NotMapped = 211, c"the resource is not mapped";
    NotMappedAsArray = 212, c"the resource is not mapped as an array";
    NotMappedAsPointer = 213, c"the resource is not mapped as a pointer";
    ECCNotCorrectable = 214, c"uncorrectable memory error";
    UnsupportedLimit = 215, c"the device has no such limit";
    ContextAlreadyInUse = 216, c"another thread is using the context";
    PeerAccessUnsupported = 217, c"these devices cannot access each other's memory";
    InvalidKernelFile = 218, c"the kernel could not be compiled for this device";
    InvalidGraphicsContext = 219, c"invalid graphics context";
    InvalidSource = 300, c"invalid kernel source";
    FileNotFound = 301, c"file not found";
    SharedObjectSymbolNotFound = 302, c"a symbol of the shared object is missing";
    SharedObjectInitFailed = 303, c"the shared object failed to initialize";
    OperatingSystem = 304, c"a call to the driver or the operating system failed";
    InvalidHandle = 400, c"invalid resource handle";
    IllegalState = 401, c"the operation is not possible in this state";
    NotFound = 500, c"named symbol not found";
    NotReady = 600, c"device not ready";
    IllegalAddress = 700, c"a kernel accessed an illegal address";
    LaunchOutOfResources = 701, c"the launch needs more resources than the device has";
    LaunchTimeOut = 702, c"the launch timed out";
    PeerAccessAlreadyEnabled = 704, c"peer access is already enabled";
    PeerAccessNotEnabled = 705, c"peer access is not enabled";
    SetOnActiveProcess = 708, c"this cannot be set while the device is in use";
    ContextIsDestroyed = 709, c"the context has been destroyed";
    Assert = 710, c"an assertion in a kernel failed";
    HostMemoryAlreadyRegistered = 712, c"the memory is already registered";
    HostMemoryNotRegistered = 713, c"the memory is not registered";
    LaunchFailure = 719, c"a kernel failed";
    CooperativeLaunchTooLarge = 720, c"the cooperative launch has too many blocks";
    NotSupported = 801, c"operation not supported";
    StreamCaptureUnsupported = 900, c"the operation is not allowed during stream capture";
    StreamCaptureInvalidated = 901, c"an earlier error invalidated the capture";
    StreamCaptureMerge = 902, c"the operation would merge two captures";
    StreamCaptureUnmatched = 903, c"the capture began in another stream";
    StreamCaptureUnjoined = 904, c"the capture has a fork that was not joined";
    StreamCaptureIsolation = 905, c"the dependency would cross the capture's boundary";
    StreamCaptureImplicit = 906, c"the null stream would depend on a capturing stream";
    CapturedEvent = 907, c"the event was last recorded in a capture";
    StreamCaptureWrongThread = 908, c"the capture began in another thread";
    GraphExecUpdateFailure = 910, c"the graph cannot be updated in this way";
    InvalidChannelDescriptor = 911, c"invalid channel descriptor";
    InvalidTexture = 912, c"invalid texture";
    Unknown = 999, c"unknown error";
    RuntimeMemory = 1052, c"a memory call inside the runtime failed";
    RuntimeOther = 1053, c"a call inside the runtime failed";
    Tbd = 1054, c"unassigned error";
}

impl Code {
    pub const SUCCESS: Self = Self(0);

    /// Gives the cause of a mistake that the code already suggests, for `AMD_LOG_LEVEL` to show.
    #[cold]
    pub fn because(self, cause: impl fmt::Display) -> Self {
        log::error(format_args!("{self:?}: {cause}"));
        self
    }

    /// Prints a cause that the user could not work out from the code.
    #[cold]
    pub fn explained(self, cause: impl fmt::Display) -> Self {
        log::notice(format!("{self:?}: {cause}"));
        self
    }
}

/// Fails with [`Code::InvalidValue`] if `flags` has a bit outside `known`.
pub fn check_flags(flags: u32, known: u32) -> Result<()> {
    match flags & !known {
        0 => Ok(()),
        unknown => Err(Code::InvalidValue.because(format_args!("unknown flags {unknown:#x}"))),
    }
}

impl From<Result<()>> for Code {
    fn from(result: Result<()>) -> Self {
        result.err().unwrap_or(Self::SUCCESS)
    }
}

impl From<rocclr::Error> for Code {
    fn from(error: rocclr::Error) -> Self {
        use rocclr::Error::*;
        match error {
            OutOfMemory => Self::OutOfMemory,
            InvalidGroup(_) | InvalidGrid(_) => Self::InvalidConfiguration.because(error),
            NoSuchSymbol(_) => Self::NotFound.because(error),
            DependencyFailed | Cancelled(_) => Self::PriorLaunchFailure.because(error),
            OutOfResources(_) => Self::LaunchOutOfResources.explained(error),
            Build(_) => Self::InvalidKernelFile.explained(error),
            // The device has printed it.
            Assertion(_) => Self::Assert.because(error),
            IllegalAddress(_) => Self::IllegalAddress.explained(error),
            Fault(_) => Self::LaunchFailure.explained(error),
            Unsupported(_) => Self::NotSupported.explained(error),
            System(_) => Self::OperatingSystem.explained(error),
        }
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.texts() {
            Some([name, _]) => f.write_str(&name.to_string_lossy()),
            None => self.0.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_has_the_same_codes() {
        let header = include_str!("../../include/hip/detail/errors.h");
        for code in (0..2000).map(Code) {
            let name = code
                .texts()
                .map(|_| format!("{code:?}"))
                .unwrap_or_default();
            let entry = format!("{name} = {}", code.0);
            let listed = header
                .lines()
                .any(|line| line.trim_end_matches(',').ends_with(&entry));
            assert_eq!(listed, !name.is_empty(), "{entry}");
        }
    }
}
