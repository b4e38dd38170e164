//! An interpreter for the compute instructions of RDNA3 (gfx1100), in wave32 and wave64.
//!
//! An [`Execution`] runs one [`Dispatch`] in slices, on the caller's thread. It reaches memory only
//! through a [`Machine`], and ends with a [`Fault`] at whatever it cannot do. The host needs AVX2.
//!
//! `decode` turns an instruction into a few ops, each a call that works on 32 lanes: one for the
//! operation itself, and one for each scalar operand, modifier or conversion. A wave64 instruction
//! gets the ops twice. `program` keeps the ops and runs them, `group` and `execution` take turns
//! among waves, and `scalar`, `control`, `vector` and `memory` hold what the ops do.
//!
//! Where it differs from the hardware:
//! - Every instruction completes at once and memory has no caches, so a missing wait or cache
//!   invalidation goes unnoticed.
//! - Approximate instructions, such as `v_rcp_f64` and `v_sin_f32`, are accurate to the last place.
//! - Reaching past the registers, local memory or scratch that a kernel asked for is a fault.
//! - It lacks images, typed buffers, GDS, graphics, and floating-point exception flags.

mod control;
mod decode;
mod descriptor;
mod dispatch;
mod execution;
mod fault;
mod group;
mod machine;
mod memory;
mod op;
mod program;
mod scalar;
mod vector;
mod wave;

pub use decode::{Description, describe};
pub use dispatch::{Dispatch, Scratch};
pub use execution::{Execution, Progress};
pub use fault::{Access, Cause, Fault};
pub use machine::{LDS_APERTURE, Machine, Region, SCRATCH_APERTURE};
