//! The HIP runtime. It validates calls and translates them for the core.
//!
//! Each module declares its C functions with `entry_points!` and holds their handlers. To add a
//! function, declare it there, in `hipamd/exports.txt` and in `hip_runtime_api.h`; a test compares
//! the three.

#[macro_use]
mod boundary;

mod allocation;
mod context;
mod copy;
mod device;
mod error;
mod event;
mod fill;
mod function;
mod launch;
mod log;
mod module;
mod occupancy;
mod ordered_allocation;
mod peer;
mod pitched;
mod pointer;
mod process;
mod properties;
mod ranges;
mod registry;
mod settings;
mod stream;
mod thread;
