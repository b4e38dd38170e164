//! What must hold for each parser on any input. `fuzz/` and `tests/seeded.rs` both run these.
//!
//! Each module has `seeds`, which gives valid inputs to start from, and `check`, which panics if a
//! rule is broken and otherwise says whether the parser made something of the input.

pub mod build_options;
pub mod cache_entry;
pub mod fat_binary;
pub mod hipify;
pub mod printf_format;
pub mod program_binary;
pub mod spirv;
