//! The HIP runtime. It validates calls and translates them for the core.
//!
//! Each module declares its C functions with `entry_points!` and holds their handlers. The same
//! functions are listed in `hipamd/exports` and declared in `hipamd/include/hip/api`; a test
//! compares the three.

// `inventory` names a system that this compiler does not know.
#![cfg_attr(test, allow(unexpected_cfgs))]

#[macro_use]
mod boundary;

mod array;
mod code;
mod context;
mod copy;
mod device;
mod error;
mod graph;
mod interop;
mod kernel;
mod log;
mod memory;
mod process;
mod rtc;
mod settings;
mod stream;
mod texture;
mod thread;

// For the tests of parsers.
pub use {code::archive, rtc::options};
