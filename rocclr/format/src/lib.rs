//! What the runtime, the compiler process and kernels agree on.
//!
//! Nothing here is stored outside the kernel cache, so all of it may change between releases.

pub mod amdgpu;
pub mod check;
pub mod cpu;
pub mod extensions;
pub mod facts;
pub mod kernel;
pub mod layout;
pub mod nvptx;
pub mod protocol;
pub mod spirv;
pub mod target;
