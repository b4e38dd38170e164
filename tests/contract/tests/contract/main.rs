//! One suite for every device.

mod arguments;
mod buffers;
mod callbacks;
mod execution;
mod faults;
mod grids;
mod log;
mod memory;
mod ordering;
mod process;
mod timing;
mod transfers;
mod variables;
