//! Launching kernels, and asking about them.

mod arguments;
pub mod attributes;
mod extended;
pub mod function;
pub mod launch;
pub mod occupancy;
mod pushed;
