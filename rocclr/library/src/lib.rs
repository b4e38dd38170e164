//! librocclr.so, the one copy of the runtime in a process.

extern crate clr_hip;
extern crate clr_opencl;

mod destructors;

#[global_allocator]
static ALLOCATOR: rocclr::reserve::Allocator = rocclr::reserve::Allocator;
