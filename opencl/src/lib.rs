//! The OpenCL driver. It validates and translates; ordering, migration and compilation are the core's.
//!
//! [`dispatch`] lists every entry point with its handler, and [`boundary`] turns the C arguments
//! into the types that the handler asks for.

mod absent;
mod area;
mod boundary;
mod command_buffer;
mod context;
mod device;
mod device_queue;
mod dispatch;
mod enqueue;
mod error;
mod event;
mod exports;
mod gl;
mod image;
mod kernel;
mod language;
mod memory;
mod native;
mod outstanding;
mod pipe;
mod platform;
mod program;
mod queue;
mod svm;

// For the tests of parsers.
pub use program::{binary, options};
