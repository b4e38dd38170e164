//! Device code: what executables register, and what the application loads and links.

pub mod archive;
mod binary;
mod function;
mod half_calls;
mod image;
mod jit;
mod library;
pub mod link;
mod managed;
pub mod module;
pub mod registry;
