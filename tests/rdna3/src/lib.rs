//! An interpreter for the compute instructions of RDNA3 (gfx1100), in wave32 and wave64.
//!
//! An [`Execution`] runs one [`Dispatch`] in slices, on the caller's thread. It reaches memory only
//! through a [`Machine`], and ends with a [`Fault`] at whatever it cannot do.

mod dispatch;
mod fault;
mod machine;

pub use dispatch::{Dispatch, Execution, Progress, Scratch};
pub use fault::{Access, Cause, Fault};
pub use machine::{LDS_APERTURE, Machine, Region, SCRATCH_APERTURE};
