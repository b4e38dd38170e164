//! What portable code is lowered for.

use crate::amdgpu::TargetId;
use crate::facts::Facts;
use crate::kernel::{KernelInfo, ParamKind, Sharing, WAVE_SIZE};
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
    /// A code object, with the interface in [`crate::amdgpu`].
    Amdgpu { id: TargetId, wave_size: u32 },
}

impl Target {
    pub fn wave_size(&self) -> u32 {
        match self {
            Self::Amdgpu { wave_size, .. } => *wave_size,
            _ => WAVE_SIZE,
        }
    }

    /// Whether `kernel` is lowered in [`Unit::Shared`] and not by itself.
    pub fn shares(&self, kernel: &KernelInfo) -> bool {
        match self {
            Self::Cpu { .. } | Self::Amdgpu { .. } => kernel.sharing == Sharing::Code,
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
    /// As `Fibers`, with the checks of `clr check`.
    Checked,
}

impl CpuPath {
    /// Whether it runs whole groups where it can.
    pub fn has_packets(self) -> bool {
        matches!(self, Self::Vector | Self::Loops)
    }
}

/// The part of a program that is lowered in one go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// One kernel for which [`Target::shares`] is false.
    Kernel {
        name: String,
        variant: Variant,
        facts: Option<Facts>,
    },
    /// The program's variables and all other kernels.
    Shared,
}

impl Unit {
    pub fn facts(&self) -> Option<&Facts> {
        match self {
            Self::Kernel { facts, .. } => facts.as_ref(),
            Self::Shared => None,
        }
    }
}

/// What the code of a kernel may assume about its launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    /// The group has this size and the global offset is zero.
    /// With `partial`, this is also the size that was asked for.
    pub group: Option<[u32; 3]>,
    /// The last group in each dimension may be smaller than the others.
    pub partial: bool,
    pub images: ImageTags,
}

/// The low bytes of a kernel's image arguments, which say what code their formats need. Zero means
/// unknown. The last stands for all further images too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageTags([u8; ImageTags::COUNT]);

impl ImageTags {
    const COUNT: usize = 16;

    /// The place of each image among the parameters, and that of its tag.
    fn places(kernel: &KernelInfo) -> impl Iterator<Item = (usize, usize)> {
        let is_image = |&index: &usize| kernel.params[index].kind == ParamKind::Image;
        let slots = (0..).map(|slot| slot.min(Self::COUNT - 1));
        (0..kernel.params.len()).filter(is_image).zip(slots)
    }

    /// The tags in an argument block.
    pub fn of(kernel: &KernelInfo, args: &[u8]) -> Self {
        let (mut tags, mut previous) = (Self::default(), None);
        for (index, slot) in Self::places(kernel) {
            let tag = args[kernel.params[index].offset as usize];
            let differs = previous.replace(slot) == Some(slot) && tags.0[slot] != tag;
            tags.0[slot] = if differs { 0 } else { tag };
        }
        tags
    }

    /// The place among the parameters of each image whose tag is known, and that tag.
    pub fn known(self, kernel: &KernelInfo) -> impl Iterator<Item = (usize, u8)> {
        let tags = Self::places(kernel).map(move |(index, slot)| (index, self.0[slot]));
        tags.filter(|&(_, tag)| tag != 0)
    }
}
