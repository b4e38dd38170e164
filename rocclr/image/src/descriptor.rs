//! What kernels know of images and samplers. `rocclr/builtins/image/descriptor.h` is the other side.

use crate::texel::{ALPHA, Encoding, Texel};
use rocclr_core::backend::{Channel, Keeper, Plane, Wrapping};
use rocclr_core::{Address, Allocation, Device, MemoryKind, Result, Transfer};
use std::sync::Arc;

/// One level of detail on a device.
pub struct Level {
    pub start: Address,
    /// In texels, and 1 along an axis that the image lacks.
    pub size: [usize; 3],
    /// The bytes from one texel to the next along the second and third axes.
    pub steps: [usize; 2],
}

/// What an image has if it brings its own sampler.
pub struct Texture {
    pub sampling: Sampling,
    /// The bits of four floats or integers.
    pub border: [u32; 4],
    /// Is added to each level of detail.
    pub bias: f32,
}

pub struct Descriptor {
    pub texel: Texel,
    /// The API's numbers for the order and type, which kernels may ask for.
    pub names: [u32; 2],
    pub levels: Vec<Level>,
    pub texture: Option<Texture>,
}

/// A descriptor on a device.
pub struct Uploaded {
    /// What kernels are given: the descriptor's address, with a tag in the low byte.
    pub handle: u64,
    pub memory: Arc<Allocation>,
    _unit: Option<Keeper>,
}

/// The tag of a texture that the hardware filters. Its format's tag is in the descriptor.
const HARDWARE_TAG: u64 = 7;

impl Descriptor {
    pub fn upload(&self, device: &'static Device) -> Result<Uploaded> {
        let unit = self.plane().and_then(|plane| device.bind_texture(&plane));
        let bytes = self.bytes(unit.as_ref().map_or(0, |unit| unit.0));
        let memory = Allocation::new(device, bytes.len(), MemoryKind::Device)?;
        let (from, to) = (bytes.as_ptr() as Address, memory.address());
        // SAFETY: both sides hold that many bytes.
        unsafe { device.copy(&Transfer::linear(from, to, bytes.len(), true)) }?;
        Ok(Uploaded {
            handle: to | unit.as_ref().map_or(self.tag(), |_| HARDWARE_TAG),
            memory,
            _unit: unit.map(|unit| unit.1),
        })
    }

    /// The texture, if it is of the kind that texture units can read from linear memory.
    fn plane(&self) -> Option<Plane> {
        let (Some(texture), [level]) = (&self.texture, &self.levels[..]) else {
            return None;
        };
        let (sampling, [width, height, depth]) = (&texture.sampling, level.size);
        let channel = match (self.texel.encoding, self.texel.width()) {
            (Encoding::Unorm, 8) => Channel::Unorm8,
            (Encoding::Unorm, 16) => Channel::Unorm16,
            (Encoding::Snorm, 8) => Channel::Snorm8,
            (Encoding::Snorm, 16) => Channel::Snorm16,
            (Encoding::Half, _) => Channel::Half,
            (Encoding::Float, _) => Channel::Float,
            _ => return None,
        };
        // The hardware would round a border's colour to the texels' format.
        let has_colour = texture.border != [0; 4] && !matches!(channel, Channel::Float);
        (sampling.blends_texels && height > 1 && depth == 1 && !has_colour).then(|| Plane {
            start: level.start,
            size: [width, height],
            pitch: level.steps[0],
            channel,
            channels: 8 * self.texel.size as u32 / self.texel.width(),
            wrapping: [0, 1].map(|axis| match sampling.addressing[axis] {
                Addressing::Unspecified | Addressing::Edge => Wrapping::Edge,
                Addressing::Border => Wrapping::Border,
                Addressing::Repeat => Wrapping::Repeat,
                Addressing::Mirror => Wrapping::Mirror,
            }),
            normalized: sampling.normalized,
            border: texture.border,
        })
    }

    /// Holds all that the code for a texel branches on, and is never zero.
    fn tag(&self) -> u64 {
        let texel = &self.texel;
        let conversion = match texel.encoding {
            Encoding::Signed if texel.width() < 32 => 6,
            Encoding::Signed | Encoding::Unsigned | Encoding::Float => 1,
            Encoding::Half => 2,
            Encoding::Unorm => 3,
            Encoding::Snorm => 4,
            Encoding::Srgb => 5,
        };
        let blends = self.texture.iter().any(|it| it.sampling.blends_texels);
        let flags = u64::from(texel.width() == 32) << 6 | u64::from(blends) << 7;
        u64::from(texel.size.ilog2()) | conversion << 3 | flags
    }

    fn bytes(&self, unit: u64) -> Vec<u8> {
        let (texel, [order, data_type]) = (&self.texel, self.names);
        let each = |value: &dyn Fn(usize) -> u32| [0, 1, 2, 3].map(value);
        let real = |value: fn(f32) -> f32| each(&|it| value(texel.one(it) as f32).to_bits());
        let halves = |[a, b]: [u64; 2]| [a, a >> 32, b, b >> 32].map(|word| word as u32);
        let is_opaque = texel.fields[ALPHA].width == 0;
        let mut rows = vec![
            texel.fields.map(|field| field.offset % 32),
            texel.fields.map(|field| field.mask()),
            [0, 0, 0, if is_opaque { texel.one(ALPHA) } else { 0 }],
            each(&|channel| texel.stored(channel).mask()),
            real(|one| one),
            real(f32::recip),
            real(|one| (one + 1.).recip()),
            [texel.sign(), order, data_type, self.levels.len() as u32],
        ];
        rows.extend(self.texture.as_ref().map_or([[0; 4]; 2], |it| {
            let sampler = [it.sampling.bits(), it.bias.to_bits().into()];
            [it.border, halves(sampler)]
        }));
        rows.push(halves([unit, self.tag()]));
        for level in &self.levels {
            let [width, height, depth] = level.size.map(|size| size as u32);
            let [row, slice] = level.steps.map(|step| step as u64);
            let size = [width, height, depth, 0];
            rows.extend([size, halves([level.start, row]), halves([slice, 0])]);
        }
        let words = rows.into_iter().flatten();
        words.flat_map(u32::to_le_bytes).collect()
    }
}

/// What a coordinate outside the image reads. The numbers are those of a literal sampler.
#[derive(Clone, Copy)]
pub enum Addressing {
    Unspecified = 0,
    Edge = 2,
    Border = 4,
    Repeat = 6,
    Mirror = 8,
}

pub struct Sampling {
    pub normalized: bool,
    /// For each axis. Only in a [`Texture`] may they differ.
    pub addressing: [Addressing; 3],
    pub blends_texels: bool,
    pub blends_levels: bool,
    /// The least and the greatest level of detail.
    pub detail: [f32; 2],
}

impl Sampling {
    /// The handle, which holds all of it.
    pub fn bits(&self) -> u64 {
        let [least, most] = self.detail.map(|lod| (lod.min(255.) * 65536.) as u64);
        let [x, y, z] = self.addressing.map(|mode| mode as u64);
        let filters = u64::from(self.blends_texels) << 5 | u64::from(self.blends_levels) << 6;
        u64::from(self.normalized) | x | y << 8 | z << 12 | filters | least << 16 | most << 40
    }
}
