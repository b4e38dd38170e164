//! What portable code is lowered for.

use crate::kernel::{KernelInfo, Sharing};
use serde::{Deserialize, Serialize};

/// A processor to generate code for. It is part of the cache key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// A shared object for the host's CPU, with the interface in [`crate::cpu`].
    Cpu {
        /// Differs between CPUs that need different code.
        fingerprint: String,
        path: CpuPath,
    },
    /// PTX text.
    Nvptx {
        /// The compute capability: 90 for 9.0.
        sm: u32,
        /// The newest CUDA version that the driver supports: 13000 for 13.0.
        driver: u32,
    },
}

impl Target {
    /// Whether `kernel` is lowered in [`Unit::Shared`] and not by itself.
    pub fn shares(&self, kernel: &KernelInfo) -> bool {
        match self {
            Self::Cpu { .. } => kernel.sharing == Sharing::Code,
            Self::Nvptx { .. } => kernel.sharing != Sharing::Nothing,
        }
    }
}

/// How the CPU runs the work-items of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CpuPath {
    /// In SIMD lanes, where the kernel allows it; otherwise as `Fibers`.
    Vector,
    /// One after another in loops between barriers, where the kernel allows it.
    Loops,
    /// Each on its own stack.
    Fibers,
}

/// The part of a program that is lowered in one go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// One kernel for which [`Target::shares`] is false.
    Kernel { name: String, variant: Variant },
    /// The program's variables and all other kernels.
    Shared,
}

/// What the code of a kernel may assume about its launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    /// The group has this size and the global offset is zero.
    /// With `partial`, this is also the size that was asked for.
    pub group: Option<[u32; 3]>,
    /// The last group in each dimension may be smaller than the others.
    pub partial: bool,
}
