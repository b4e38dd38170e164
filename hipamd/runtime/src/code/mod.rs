//! Device code: what executables register, and what the application loads.

pub mod module;
pub mod registry;
