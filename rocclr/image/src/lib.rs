//! The host's side of the software sampler in `rocclr/builtins/image`.

mod descriptor;
mod texel;

pub use descriptor::{Addressing, Descriptor, Level, Sampling, Texture, Uploaded};
pub use texel::{Encoding, Field, Texel};
