//! The back end for NVIDIA GPUs.

use crate::llvm::Machine;
use crate::portable::{Part, Spaces};
use anyhow::{Result, bail};

pub const SPACES: Spaces = Spaces {
    global: 1,
    constant: 1,
    local: 3,
};

pub fn machine(sm: u32, _driver: u32) -> Result<Machine> {
    Machine::new("nvptx64-nvidia-cuda", &format!("sm_{sm}"), "")
}

pub fn lower(part: Part, _machine: &Machine) -> Result<Vec<u8>> {
    bail!("cannot lower {} for NVIDIA GPUs", part.name())
}
