//! The image format for each internal format of OpenGL.

use crate::image::Format;
use opencl_sys::*;

const GL_RED: u32 = 0x1903;
const GL_RG: u32 = 0x8227;
const GL_RGBA: u32 = 0x1908;
const GL_BGRA: u32 = 0x80E1;
const GL_SRGB8_ALPHA8: u32 = 0x8C43;
const GL_UNSIGNED_BYTE: u32 = 0x1401;

/// The orders with one, two and four channels, each with its pixel format for normalised or
/// floating-point values and that for integers.
const ORDERS: [(cl_channel_order, usize, [u32; 2]); 3] = [
    (CL_R, 1, [GL_RED, 0x8D94]),
    (CL_RG, 2, [GL_RG, 0x8228]),
    (CL_RGBA, 4, [GL_RGBA, 0x8D99]),
];

/// A channel type with its size, its pixel type, and its internal format in each of [`ORDERS`].
const TYPES: [(cl_channel_type, usize, u32, [u32; 3]); 12] = [
    (CL_UNORM_INT8, 1, GL_UNSIGNED_BYTE, [0x8229, 0x822B, 0x8058]),
    (CL_UNORM_INT16, 2, 0x1403, [0x822A, 0x822C, 0x805B]),
    (CL_SNORM_INT8, 1, 0x1400, [0x8F94, 0x8F95, 0x8F97]),
    (CL_SNORM_INT16, 2, 0x1402, [0x8F98, 0x8F99, 0x8F9B]),
    (CL_HALF_FLOAT, 2, 0x140B, [0x822D, 0x822F, 0x881A]),
    (CL_FLOAT, 4, 0x1406, [0x822E, 0x8230, 0x8814]),
    (CL_SIGNED_INT8, 1, 0x1400, [0x8231, 0x8237, 0x8D8E]),
    (CL_SIGNED_INT16, 2, 0x1402, [0x8233, 0x8239, 0x8D88]),
    (CL_SIGNED_INT32, 4, 0x1404, [0x8235, 0x823B, 0x8D82]),
    (CL_UNSIGNED_INT8, 1, 0x1401, [0x8232, 0x8238, 0x8D7C]),
    (CL_UNSIGNED_INT16, 2, 0x1403, [0x8234, 0x823A, 0x8D76]),
    (CL_UNSIGNED_INT32, 4, 0x1405, [0x8236, 0x823C, 0x8D70]),
];

/// How texels cross between the APIs unchanged.
#[derive(Clone, Copy, PartialEq)]
pub struct Texels {
    pub format: Format,
    pub size: usize,
    /// The sized internal format.
    pub internal: u32,
    /// The `format` and `type` of pixel transfers.
    pub layout: u32,
    pub component: u32,
}

/// `red_bits` tells what OpenGL chose for a format that has no size.
pub fn texels(internal: u32, red_bits: i32) -> Option<Texels> {
    let bytes = TYPES[0].3;
    let (sized, special_order) = match (internal, red_bits) {
        (GL_RED, 8) => (bytes[0], None),
        (GL_RG, 8) => (bytes[1], None),
        // The oldest way to ask for four components.
        (GL_RGBA | GL_BGRA | 4, 8) => (bytes[2], None),
        (GL_SRGB8_ALPHA8, _) => (bytes[2], Some(CL_sRGBA)),
        _ => (internal, None),
    };
    TYPES
        .into_iter()
        .find_map(|(data_type, size, component, formats)| {
            let (order, count, layouts) = ORDERS[formats.iter().position(|&it| it == sized)?];
            let is_integer = (CL_SIGNED_INT8..=CL_UNSIGNED_INT32).contains(&data_type);
            Some(Texels {
                format: Format {
                    order: special_order.unwrap_or(order),
                    data_type,
                },
                size: size * count,
                internal: special_order.map_or(sized, |_| internal),
                layout: layouts[usize::from(is_integer)],
                component,
            })
        })
}
