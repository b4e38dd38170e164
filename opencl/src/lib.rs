//! The OpenCL driver. It validates and translates; ordering, migration and compilation are the core's.
//!
//! [`dispatch`] lists every entry point with its handler, and [`boundary`] turns the C arguments
//! into the types that the handler asks for.

mod absent;
mod boundary;
mod context;
mod device;
mod dispatch;
mod enqueue;
mod error;
mod event;
mod exports;
mod kernel;
mod memory;
mod platform;
mod program;
mod queue;
