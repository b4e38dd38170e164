//! What `clr check`, the runtime and checked kernels agree on.

use crate::cpu::Context;
use serde::{Deserialize, Serialize};
use std::ffi::{OsString, c_char};

/// Turns checking on, and names the file that [`Record`]s are appended to as messages.
pub const VARIABLE: &str = "CLR_CHECK_LOG";

/// The application's innermost calls, each as a file and an address in it.
pub type Stack = Vec<(OsString, u64)>;

/// What a checked process tells `clr check`. A resource is known by its process and a number.
#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    /// The process has launched its first kernel.
    Launched,
    Finding(Finding),
    /// With the finding that it is if it is never released.
    Acquired([u64; 2], Finding),
    Released([u64; 2]),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    /// A heading, and its details.
    pub lines: Vec<String>,
    /// What the application did, and where.
    pub calls: Vec<(String, Stack)>,
}

/// Where in the source something happens, in words; null without line tables.
pub type Site = *const c_char;

/// What a pointer is derived from.
#[repr(C)]
pub struct Object {
    pub extent: Extent,
    /// Its place among the parameters, if it is one.
    pub place: u32,
    /// A phrase such as "the local variable `tile`".
    pub name: *const c_char,
}

/// Who knows the size of an [`Object`].
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Compiler,
    /// The launch, or else the allocation that it points into.
    Argument,
    LocalArgument,
    DynamicLocal,
}

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Bounds {
    pub start: u64,
    pub size: u64,
}

impl Bounds {
    #[inline]
    pub fn holds(self, address: u64, length: u64) -> bool {
        length <= self.size && address.wrapping_sub(self.start) <= self.size - length
    }
}

/// The bits that describe an access.
pub mod access {
    pub const WRITES: u32 = 1;
    pub const ATOMIC: u32 = 2;
    pub const VOLATILE: u32 = 4;
    /// The work-item may act on what another has written there.
    pub const ACQUIRES: u32 = 8;
}

/// What checked code calls. Addresses, lengths and sets of barriers are 64 bits.
#[repr(C)]
pub struct Hooks {
    /// The kernel's name as the source has it. Each work-item sets it.
    pub kernel: *const c_char,
    /// The bounds of what a pointer leads to, which may be empty. The object may be null.
    pub locate: unsafe extern "C" fn(&Context, *const Object, u64) -> Bounds,
    /// Judges an access outside its bounds, given as a start and a size before the address and the
    /// length. Gives the address to use.
    pub stray: unsafe extern "C" fn(&Context, Site, u32, *const Object, u64, u64, u64, u64) -> u64,
    /// Follows an access that may have been to local memory, or that has waited for something.
    pub touch: unsafe extern "C" fn(&Context, Site, u32, *const Object, u64, u64, u64),
    /// Precedes a barrier, with its number and the set that holds only it, or none.
    pub arrive: unsafe extern "C" fn(&Context, Site, u32, u64),
    /// Ends a work-item, with the set of barriers that it must not have skipped.
    pub leave: unsafe extern "C" fn(&Context, u64),
    /// Follow the heap's allocations and precede its frees. Each gives the address to go on with.
    pub allocated: unsafe extern "C" fn(&Context, Site, u64, u64) -> u64,
    pub freeing: unsafe extern "C" fn(&Context, Site, u64) -> u64,
}
