//! What kernels know of images and samplers. `rocclr/builtins/image/descriptor.h` is the other side.

use super::shape::Level;
use super::texel::{ALPHA, Encoding, Texel};
use rocclr::Address;

/// The low byte of an image's handle, whose other bits are the address of its descriptor. It holds
/// all that the code for a texel branches on, and is never zero.
pub fn tag(texel: &Texel) -> u64 {
    let conversion = match texel.encoding {
        Encoding::Signed if texel.width() < 32 => 6,
        Encoding::Signed | Encoding::Unsigned | Encoding::Float => 1,
        Encoding::Half => 2,
        Encoding::Unorm => 3,
        Encoding::Snorm => 4,
        Encoding::Srgb => 5,
    };
    u64::from(texel.size.ilog2()) | conversion << 3 | u64::from(texel.width() == 32) << 6
}

/// The descriptor of an image at `start`. `names` are the API's numbers for its order and type.
pub fn image(texel: &Texel, names: [u32; 2], levels: &[Level], start: Address) -> Vec<u8> {
    let each = |value: &dyn Fn(usize) -> u32| [0, 1, 2, 3].map(value);
    let is_opaque = texel.fields[ALPHA].width == 0;
    let header = [
        texel.fields.map(|field| field.offset % 32),
        texel.fields.map(|field| field.mask()),
        [0, 0, 0, if is_opaque { texel.one(ALPHA) } else { 0 }],
        each(&|channel| texel.stored(channel).mask()),
        each(&|channel| (texel.one(channel) as f32).to_bits()),
        each(&|channel| (texel.one(channel) as f32).recip().to_bits()),
        [texel.sign(), names[0], names[1], levels.len() as u32],
    ];
    let mut bytes: Vec<_> = header
        .into_iter()
        .flatten()
        .flat_map(u32::to_le_bytes)
        .collect();
    for level in levels {
        let [width, height, depth] = level.size.map(|size| size as u32);
        bytes.extend(
            [width, height, depth, 0]
                .into_iter()
                .flat_map(u32::to_le_bytes),
        );
        let [row, slice] = level.steps.map(|step| step as u64);
        let words = [start + level.offset as Address, row, slice, 0];
        bytes.extend(words.into_iter().flat_map(u64::to_le_bytes));
    }
    bytes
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
    pub addressing: Addressing,
    pub blends_texels: bool,
    pub blends_levels: bool,
    /// The least and the greatest level of detail.
    pub detail: [f32; 2],
}

impl Sampling {
    /// The handle, which holds all of it.
    pub fn bits(&self) -> u64 {
        let [least, most] = self.detail.map(|lod| (lod.min(255.) * 65536.) as u64);
        let filters = u64::from(self.blends_texels) << 5 | u64::from(self.blends_levels) << 6;
        u64::from(self.normalized) | self.addressing as u64 | filters | least << 16 | most << 40
    }
}
