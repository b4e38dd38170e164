//! One suite for every device.

mod allocations;
mod arguments;
mod arrangements;
mod buffers;
mod callbacks;
mod execution;
mod faults;
mod graphs;
mod grids;
mod launches;
mod log;
mod memory;
mod ordering;
mod partitions;
mod peers;
mod process;
mod rings;
mod specialisation;
mod timing;
mod transfers;
mod variables;
