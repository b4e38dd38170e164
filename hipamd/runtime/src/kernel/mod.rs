//! Launching kernels, and asking about them.

pub mod function;
pub mod launch;
pub mod occupancy;
