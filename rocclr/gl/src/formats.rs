//! The channels of each internal format of OpenGL.

use rocclr_image::Encoding::{self, *};

const GL_RED: u32 = 0x1903;
const GL_RG: u32 = 0x8227;
const GL_RGBA: u32 = 0x1908;
const GL_BGRA: u32 = 0x80E1;
const GL_SRGB8_ALPHA8: u32 = 0x8C43;
const GL_UNSIGNED_BYTE: u32 = 0x1401;

/// The numbers of channels, each with its pixel format for normalised or floating-point values and
/// that for integers.
const ORDERS: [(u32, [u32; 2]); 3] = [
    (1, [GL_RED, 0x8D94]),
    (2, [GL_RG, 0x8228]),
    (4, [GL_RGBA, 0x8D99]),
];

/// A kind of channel with its bits, its pixel type, and its internal format in each of [`ORDERS`].
const TYPES: [(Encoding, u32, u32, [u32; 3]); 12] = [
    (Unorm, 8, GL_UNSIGNED_BYTE, [0x8229, 0x822B, 0x8058]),
    (Unorm, 16, 0x1403, [0x822A, 0x822C, 0x805B]),
    (Snorm, 8, 0x1400, [0x8F94, 0x8F95, 0x8F97]),
    (Snorm, 16, 0x1402, [0x8F98, 0x8F99, 0x8F9B]),
    (Half, 16, 0x140B, [0x822D, 0x822F, 0x881A]),
    (Float, 32, 0x1406, [0x822E, 0x8230, 0x8814]),
    (Signed, 8, 0x1400, [0x8231, 0x8237, 0x8D8E]),
    (Signed, 16, 0x1402, [0x8233, 0x8239, 0x8D88]),
    (Signed, 32, 0x1404, [0x8235, 0x823B, 0x8D82]),
    (Unsigned, 8, 0x1401, [0x8232, 0x8238, 0x8D7C]),
    (Unsigned, 16, 0x1403, [0x8234, 0x823A, 0x8D76]),
    (Unsigned, 32, 0x1405, [0x8236, 0x823C, 0x8D70]),
];

/// How texels cross between the APIs unchanged.
#[derive(Clone, Copy, PartialEq)]
pub struct Texels {
    pub encoding: Encoding,
    /// Of one channel.
    pub bits: u32,
    pub channels: u32,
    /// The sized internal format.
    pub(crate) internal: u32,
    /// The `format` and `type` of pixel transfers.
    pub(crate) layout: u32,
    pub(crate) component: u32,
}

impl Texels {
    /// In bytes.
    pub fn size(self) -> usize {
        (self.bits / 8 * self.channels) as usize
    }
}

/// `red_bits` tells what OpenGL chose for a format that has no size.
pub fn texels(internal: u32, red_bits: i32) -> Option<Texels> {
    let (bytes, is_srgb) = (TYPES[0].3, internal == GL_SRGB8_ALPHA8);
    let sized = match (internal, red_bits) {
        (GL_RED, 8) => bytes[0],
        (GL_RG, 8) => bytes[1],
        // 4 is the oldest way to ask for four components.
        (GL_RGBA | GL_BGRA | 4, 8) | (GL_SRGB8_ALPHA8, _) => bytes[2],
        _ => internal,
    };
    TYPES
        .into_iter()
        .find_map(|(encoding, bits, component, formats)| {
            let (channels, layouts) = ORDERS[formats.iter().position(|&it| it == sized)?];
            Some(Texels {
                encoding: if is_srgb { Srgb } else { encoding },
                bits,
                channels,
                internal: if is_srgb { internal } else { sized },
                layout: layouts[usize::from(matches!(encoding, Signed | Unsigned))],
                component,
            })
        })
}
