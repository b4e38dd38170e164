//! The image formats, which are the same for every device and every kind of access.

#![expect(
    non_upper_case_globals,
    reason = "the specification spells the orders so"
)]

use super::shape::ImageKind;
use crate::boundary::{FromC, Listing, Ref};
use crate::context::Context;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use opencl_sys::*;
use rocclr::image::{Encoding, Field, Texel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub order: cl_channel_order,
    pub data_type: cl_channel_type,
}

impl FromC<*const cl_image_format> for Format {
    unsafe fn from_c(format: *const cl_image_format) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let format = unsafe { format.as_ref() }.ok_or(Error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR))?;
        Ok(Self {
            order: format.image_channel_order,
            data_type: format.image_channel_data_type,
        })
    }
}

/// The encoding and the bits of a type whose channels are all alike.
fn plain(data_type: cl_channel_type) -> Option<(Encoding, u32)> {
    Some(match data_type {
        CL_SNORM_INT8 => (Encoding::Snorm, 8),
        CL_SNORM_INT16 => (Encoding::Snorm, 16),
        CL_UNORM_INT8 => (Encoding::Unorm, 8),
        CL_UNORM_INT16 => (Encoding::Unorm, 16),
        CL_SIGNED_INT8 => (Encoding::Signed, 8),
        CL_SIGNED_INT16 => (Encoding::Signed, 16),
        CL_SIGNED_INT32 => (Encoding::Signed, 32),
        CL_UNSIGNED_INT8 => (Encoding::Unsigned, 8),
        CL_UNSIGNED_INT16 => (Encoding::Unsigned, 16),
        CL_UNSIGNED_INT32 => (Encoding::Unsigned, 32),
        CL_HALF_FLOAT => (Encoding::Half, 16),
        CL_FLOAT => (Encoding::Float, 32),
        _ => return None,
    })
}

impl Format {
    /// The format whose channels are all alike. A type must exist for them.
    pub fn of(order: cl_channel_order, encoding: Encoding, bits: u32) -> Self {
        let mut types = CL_SNORM_INT8..=CL_FLOAT;
        let data_type = types.find(|&it| plain(it) == Some((encoding, bits)));
        Self {
            order,
            data_type: data_type.expect("OpenCL has the type"),
        }
    }

    /// The texel of this format in an image of `kind`.
    pub fn texel(self, kind: ImageKind) -> Result<Texel> {
        let texel = self.plain_texel().or_else(|| self.packed_texel());
        let is_legal = texel.is_some() || self.is_padded_or_three_bytes();
        ensure(is_legal, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        let texel = texel.filter(|_| self.is_offered(kind));
        texel.ok_or(Error(CL_IMAGE_FORMAT_NOT_SUPPORTED))
    }

    /// Leaves out the combinations that applications do not use.
    fn is_offered(self, kind: ImageKind) -> bool {
        let usual_reals = [CL_UNORM_INT8, CL_UNORM_INT16, CL_HALF_FLOAT, CL_FLOAT];
        match self.order {
            CL_A | CL_INTENSITY | CL_LUMINANCE => usual_reals.contains(&self.data_type),
            CL_BGRA | CL_ARGB => matches!(self.data_type, CL_UNORM_INT8 | CL_UNSIGNED_INT8),
            CL_RA | CL_ABGR => self.data_type == CL_UNORM_INT8,
            CL_DEPTH => kind.dimensions == 2,
            _ => true,
        }
    }

    fn plain_texel(self) -> Option<Texel> {
        let (mut encoding, width) = plain(self.data_type)?;
        let is_real = !matches!(encoding, Encoding::Signed | Encoding::Unsigned);
        // The place in the texel of red, green, blue and alpha, from 1.
        let places = match (self.order, self.data_type) {
            (CL_R, _) | (CL_DEPTH, CL_UNORM_INT16 | CL_FLOAT) => [1, 0, 0, 0],
            (CL_A, _) => [0, 0, 0, 1],
            (CL_RG, _) => [1, 2, 0, 0],
            (CL_RA, _) => [1, 0, 0, 2],
            (CL_RGBA, _) | (CL_sRGBA, CL_UNORM_INT8) => [1, 2, 3, 4],
            (CL_BGRA, _) | (CL_sBGRA, CL_UNORM_INT8) if width == 8 => [3, 2, 1, 4],
            (CL_ARGB, _) if width == 8 => [2, 3, 4, 1],
            (CL_ABGR, _) if width == 8 => [4, 3, 2, 1],
            (CL_INTENSITY, _) if is_real => [1, 1, 1, 1],
            (CL_LUMINANCE, _) if is_real => [1, 1, 1, 0],
            _ => return None,
        };
        if matches!(self.order, CL_sRGBA | CL_sBGRA) {
            encoding = Encoding::Srgb;
        }
        let field = |place| match place {
            0 => Field::default(),
            _ => Field {
                offset: (place - 1) * width,
                width,
            },
        };
        Some(Texel {
            size: (places.into_iter().max()? * width / 8) as usize,
            encoding,
            fields: places.map(field),
        })
    }

    fn packed_texel(self) -> Option<Texel> {
        let (size, fields) = match (self.order, self.data_type) {
            (CL_RGB, CL_UNORM_SHORT_565) => (2, [(11, 5), (5, 6), (0, 5), (0, 0)]),
            (CL_RGB, CL_UNORM_SHORT_555) => (2, [(10, 5), (5, 5), (0, 5), (0, 0)]),
            (CL_RGB, CL_UNORM_INT_101010) => (4, [(20, 10), (10, 10), (0, 10), (0, 0)]),
            (CL_RGBA, CL_UNORM_INT_101010_2) => (4, [(22, 10), (12, 10), (2, 10), (0, 2)]),
            _ => return None,
        };
        Some(Texel {
            size,
            encoding: Encoding::Unorm,
            fields: fields.map(|(offset, width)| Field { offset, width }),
        })
    }

    fn is_padded_or_three_bytes(self) -> bool {
        match self.order {
            CL_Rx | CL_RGx => plain(self.data_type).is_some(),
            CL_RGBx => (CL_UNORM_SHORT_565..=CL_UNORM_INT_101010).contains(&self.data_type),
            CL_sRGB | CL_sRGBx => self.data_type == CL_UNORM_INT8,
            _ => false,
        }
    }

    /// Whether an image of this format may be made from one of `other`.
    pub fn can_view(self, other: Self) -> bool {
        let family = |order| match order {
            CL_sRGBA => CL_RGBA,
            CL_sBGRA => CL_BGRA,
            CL_DEPTH => CL_R,
            _ => order,
        };
        self.data_type == other.data_type && family(self.order) == family(other.order)
    }
}

pub fn list(
    _: Ref<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    out: Listing<cl_image_format>,
) -> Result<()> {
    crate::memory::Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let kind = ImageKind::new(kind).ok_or(INVALID_VALUE)?;
    ensure(out.capacity() != Some(0), CL_INVALID_VALUE)?;
    let mut formats = Vec::new();
    for order in CL_R..=CL_ABGR {
        for data_type in CL_SNORM_INT8..=CL_UNORM_INT_101010_2 {
            if (Format { order, data_type }).texel(kind).is_ok() {
                formats.push(cl_image_format {
                    image_channel_order: order,
                    image_channel_data_type: data_type,
                });
            }
        }
    }
    out.fill(formats.into_iter());
    Ok(())
}
