//! The calls that create images.

use super::Image;
use super::format::Format;
use super::shape::{ImageKind, Shape};
use crate::boundary::{FromC, HostPointer, Properties, Ref};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::memory::{self, Flags, Kind, Memory};
use opencl_sys::*;

const INVALID: Error = Error(CL_INVALID_IMAGE_DESCRIPTOR);

/// A `cl_image_desc`, less the fields that its kind of image ignores.
pub struct Request {
    kind: ImageKind,
    size: [usize; 3],
    pitches: [usize; 2],
    mip_levels: u32,
    parent: Option<Ref<Memory>>,
}

impl Request {
    /// A packed image with one level. `size` has the layers of an array after its dimensions.
    pub fn new(kind: cl_mem_object_type, size: [usize; 3]) -> Result<Self> {
        let kind = ImageKind::new(kind).ok_or(INVALID)?;
        Ok(Self {
            kind,
            size: [0, 1, 2].map(|axis| if axis < kind.axes() { size[axis] } else { 1 }),
            pitches: [0; 2],
            mip_levels: 0,
            parent: None,
        })
    }

    fn shape(&self, texel_size: usize) -> Result<Shape> {
        Shape::new(
            self.kind,
            texel_size,
            self.size,
            self.pitches,
            self.mip_levels,
        )
    }
}

impl FromC<*const cl_image_desc> for Request {
    unsafe fn from_c(raw: *const cl_image_desc) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let raw = unsafe { raw.as_ref() }.ok_or(INVALID)?;
        ensure(raw.num_samples == 0, INVALID.0)?;
        let size = match raw.image_type {
            CL_MEM_OBJECT_IMAGE1D_ARRAY => [raw.image_width, raw.image_array_size, 1],
            CL_MEM_OBJECT_IMAGE2D_ARRAY => {
                [raw.image_width, raw.image_height, raw.image_array_size]
            }
            _ => [raw.image_width, raw.image_height, raw.image_depth],
        };
        let request = Self::new(raw.image_type, size)?;
        let row = if raw.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER {
            0
        } else {
            raw.image_row_pitch
        };
        let slice = if request.kind.has_slices() {
            raw.image_slice_pitch
        } else {
            0
        };
        let parent = (!raw.buffer.is_null()).then(|| Ref::from_handle(raw.buffer));
        Ok(Self {
            pitches: [row, slice],
            mip_levels: raw.num_mip_levels,
            parent: parent.transpose().map_err(|_| INVALID)?,
            ..request
        })
    }
}

/// An image with storage of its own, or over the parent that `request` names.
pub fn image(
    context: Ref<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    format: Format,
    mut request: Request,
    host: Option<HostPointer>,
) -> Result<Ref<Memory>> {
    properties.values([], CL_INVALID_PROPERTY)?;
    let bits = flags & !CL_MEM_KERNEL_READ_AND_WRITE;
    let flags = Flags::new(bits)?;
    let texel = format.texel(request.kind)?;
    let has_host = host.and_then(HostPointer::address).is_some();
    let is_buffer = request.kind.code == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if is_buffer && request.mip_levels != 0 {
        return Err(if has_host {
            INVALID
        } else {
            Error(CL_INVALID_MIP_LEVEL)
        });
    }
    let is_given = has_host || request.parent.is_some();
    ensure(request.mip_levels <= 1 || !is_given, INVALID.0)?;
    let mip_levels = request.mip_levels;
    let kind = |shape| Kind::Image(Box::new(Image::new(format, texel, shape, mip_levels)));

    if let Some(parent) = request.parent.take() {
        ensure(parent.context == context, INVALID.0)?;
        let flags = parent.flags.narrowed(bits)?;
        ensure(!has_host, CL_INVALID_HOST_PTR)?;
        let shape = shape_over(&parent, format, texel.size, &request)?;
        let range = 0..shape.bytes;
        return Memory::view(kind(shape), parent, flags, properties, range);
    }
    let needs_host = flags.has_any(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    ensure(has_host == needs_host, CL_INVALID_HOST_PTR)?;
    ensure(
        !is_buffer && (has_host || request.pitches == [0; 2]),
        INVALID.0,
    )?;
    let shape = request.shape(texel.size)?;
    if !memory::fits(&context, shape.bytes) {
        let bytes = shape.bytes;
        context.explain(format_args!(
            "no device can allocate an image of {bytes} bytes"
        ));
        return Err(Error(CL_MEM_OBJECT_ALLOCATION_FAILURE));
    }
    let storage = memory::allocate(&context, flags, shape.bytes, host)?;
    Ok(Memory::new(
        kind(shape),
        context,
        flags,
        properties,
        storage,
    ))
}

/// The shape of an image that shares the contents of `parent`.
fn shape_over(
    parent: &Memory,
    format: Format,
    texel_size: usize,
    request: &Request,
) -> Result<Shape> {
    match (&parent.kind, request.kind.code) {
        (Kind::Buffer, CL_MEM_OBJECT_IMAGE1D_BUFFER | CL_MEM_OBJECT_IMAGE2D) => {
            let aligned = request.pitches[0].is_multiple_of(texel_size);
            ensure(aligned, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
            let shape = request.shape(texel_size)?;
            ensure(shape.bytes <= parent.whole().end, CL_INVALID_IMAGE_SIZE)?;
            Ok(shape)
        }
        (Kind::Image(other), CL_MEM_OBJECT_IMAGE2D) => {
            let [level] = &other.shape.levels[..] else {
                return Err(INVALID);
            };
            let same = other.shape.kind == request.kind
                && level.size == request.size
                && [0, level.pitches[0]].contains(&request.pitches[0]);
            ensure(same, INVALID.0)?;
            ensure(
                format.can_view(other.format),
                CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            )?;
            Ok(other.shape.clone())
        }
        _ => Err(INVALID),
    }
}

pub fn with_properties(
    context: Ref<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    format: Format,
    request: Request,
    host: HostPointer,
) -> Result<Ref<Memory>> {
    image(context, properties, flags, format, request, Some(host))
}

pub fn plain(
    context: Ref<Context>,
    flags: cl_mem_flags,
    format: Format,
    request: Request,
    host: HostPointer,
) -> Result<Ref<Memory>> {
    with_properties(context, Properties::default(), flags, format, request, host)
}

/// The width, height and row pitch of `clCreateImage2D`.
impl FromC<(usize, usize, usize)> for Request {
    unsafe fn from_c((width, height, row): (usize, usize, usize)) -> Result<Self> {
        Ok(Self {
            pitches: [row, 0],
            ..Self::new(CL_MEM_OBJECT_IMAGE2D, [width, height, 1])?
        })
    }
}

/// The three sizes and two pitches of `clCreateImage3D`.
impl FromC<(usize, usize, usize, usize, usize)> for Request {
    unsafe fn from_c(raw: (usize, usize, usize, usize, usize)) -> Result<Self> {
        ensure(raw.2 > 1, CL_INVALID_IMAGE_SIZE)?;
        Ok(Self {
            pitches: [raw.3, raw.4],
            ..Self::new(CL_MEM_OBJECT_IMAGE3D, [raw.0, raw.1, raw.2])?
        })
    }
}

/// The calls of OpenCL 1.1, which have one code for every fault in the shape.
pub fn sized(
    context: Ref<Context>,
    flags: cl_mem_flags,
    format: Format,
    request: Request,
    host: HostPointer,
) -> Result<Ref<Memory>> {
    plain(context, flags, format, request, host).map_err(|error| match error {
        INVALID => Error(CL_INVALID_IMAGE_SIZE),
        other => other,
    })
}
