//! Translates CUDA sources and their CMake files to HIP.
//!
//! A translator turns text into a [`Translation`]: edits to that text, and notes for a person.
//! Nothing outside an edit can change. Only [`command`] touches files.

pub mod cmake;
pub mod command;
pub mod cpp;
mod diff;
mod encoding;
pub mod names;
mod translation;

pub use translation::{Concern, Translation};
