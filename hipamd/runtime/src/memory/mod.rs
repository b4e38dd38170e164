//! Memory that the application allocates.

pub mod allocation;
pub mod ordered_allocation;
mod peer;
mod pointer;
pub mod ranges;
