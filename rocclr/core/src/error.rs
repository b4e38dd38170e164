//! The ways in which the core and the devices fail.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Each API maps these to its own codes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    OutOfMemory,
    /// The work-group is empty, too large, or not of the size that the kernel requires.
    InvalidGroup(String),
    /// The device cannot run that many work-groups.
    InvalidGrid(String),
    /// The launch needs more local memory, registers or stack than the device has.
    OutOfResources(String),
    /// Compiling, linking or lowering failed, with this log.
    Build(String),
    /// The program has no kernel or variable of this name.
    NoSuchSymbol(String),
    /// An event that the command waited for failed, so the command did not run.
    DependencyFailed,
    /// The application failed a user event with this status.
    Cancelled(i32),
    /// A kernel's assertion failed.
    Assertion(String),
    /// A kernel accessed memory that it may not.
    IllegalAddress(String),
    /// A kernel trapped or broke a rule of the execution model.
    Fault(String),
    Unsupported(String),
    /// The driver or the operating system failed.
    System(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::NoSuchSymbol(name) => write!(f, "the program has no symbol {name}"),
            Self::DependencyFailed => f.write_str("an event in the wait list failed"),
            Self::Cancelled(status) => write!(f, "a user event was set to {status}"),
            Self::InvalidGroup(text)
            | Self::InvalidGrid(text)
            | Self::OutOfResources(text)
            | Self::Build(text)
            | Self::Assertion(text)
            | Self::IllegalAddress(text)
            | Self::Fault(text)
            | Self::Unsupported(text)
            | Self::System(text) => f.write_str(text),
        }
    }
}

impl std::error::Error for Error {}
