//! The optional parts of OpenCL C that need nothing from the API.

pub mod arithmetic;
pub mod cooperation;
