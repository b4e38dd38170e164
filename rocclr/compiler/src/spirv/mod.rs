//! SPIR-V input.
