//! Bindings to ROCr, AMD's HSA runtime. The script `generate` writes both modules.
//!
//! [`Hsa`] has the functions that every supported release has, and [`Newer`] those that may be absent.

#![allow(nonstandard_style, unsafe_op_in_unsafe_fn, unused_extern_crates)]
#![allow(clippy::all, clippy::undocumented_unsafe_blocks)]

mod base;
mod newer;

pub use base::*;
pub use newer::Newer;
