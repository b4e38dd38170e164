//! The AMD device, on the HSA runtime (ROCr).
//!
//! Locks are taken in this order: a GPU's cooperative launch, one ring, then any other.

mod agent;
mod cooperation;
mod device;
mod discovery;
mod fault;
mod hostcall;
mod latch;
mod launch;
mod memory;
mod metadata;
mod module;
mod queue;
mod ring;
mod runtime;
mod sharing;
mod signal;
mod timing;
mod transfer;
mod virtual_memory;

pub use discovery::discover;
