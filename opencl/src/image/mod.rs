//! Images and samplers. An image is linear memory, which the builtin library samples in software.

mod argument;
pub mod create;
mod format;
mod sampler;
mod shape;
pub mod transfer;

pub use argument::argument;
pub use format::Format;
pub use sampler::argument as sampler_argument;

use crate::area::{Area, V1, V3, answer};
use crate::boundary::{NameVersion, Query, Ref};
use crate::error::{Error, INVALID_VALUE, Result};
use crate::memory::transfer::{READ, WRITE};
use crate::memory::{Kind, Memory};
use opencl_sys::*;
use parking_lot::Mutex;
use rocclr::image::Texel;
use sampler::Sampler;
use shape::Shape;

/// Only the size of the argument block limits these, and every device has room for this many.
const MAX_ARGUMENTS: u32 = 128;

pub const AREA: Area = Area {
    offers: &[
        NameVersion("cl_khr_3d_image_writes", V1),
        NameVersion("cl_khr_depth_images", V1),
        NameVersion("cl_khr_image2d_from_buffer", V1),
        NameVersion("cl_khr_mipmap_image", V1),
        NameVersion("cl_khr_mipmap_image_writes", V1),
        NameVersion("cl_khr_srgb_image_writes", V1),
        NameVersion("__opencl_c_3d_image_writes", V3),
        NameVersion("__opencl_c_images", V3),
        NameVersion("__opencl_c_read_write_images", V3),
    ],
    device_info: |_, name| match name {
        CL_DEVICE_IMAGE_SUPPORT => answer(true),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS => answer(MAX_ARGUMENTS),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => answer(1u32),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => answer(shape::MAX_SIDE),
        CL_DEVICE_IMAGE3D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH => answer(shape::MAX_SIDE_3D),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => answer(shape::MAX_BUFFER_WIDTH),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => answer(shape::MAX_LAYERS),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clGetSupportedImageFormats(context, flags, kind, capacity & formats & count) => format::list;
    clCreateImage(context, flags, format, shape, host; error) => create::plain;
    clCreateImageWithProperties(context, properties, flags, format, shape, host; error) => create::with_properties;
    clCreateImage2D(context, flags, format, width & height & row, host; error) => create::sized;
    clCreateImage3D(context, flags, format, width & height & depth & row & slice, host; error) => create::sized;
    clGetImageInfo(image, name, size & value & needed) => info;
    clEnqueueReadImage(queue, image, blocking, origin & region, row & slice, host, count & waits & event)
        => transfer::with_host::<READ>;
    clEnqueueWriteImage(queue, image, blocking, origin & region, row & slice, host, count & waits & event)
        => transfer::with_host::<WRITE>;
    clEnqueueFillImage(queue, image, colour, origin & region, count & waits & event) => transfer::fill;
    clEnqueueCopyImage(queue, source, target, from, to, region, count & waits & event) => transfer::copy;
    clEnqueueCopyImageToBuffer(queue, image, buffer, origin & region, offset, count & waits & event)
        => transfer::to_buffer;
    clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin & region, count & waits & event)
        => transfer::from_buffer;
    clEnqueueMapImage(queue, image, blocking, flags, origin & region, row & slice, count & waits & event; error)
        => transfer::map;
    clCreateSampler(context, normalized, addressing, filter; error) => sampler::create;
    clCreateSamplerWithProperties(context, properties; error) => sampler::with_properties;
    clRetainSampler(sampler) => Ref::<Sampler>::retain;
    clReleaseSampler(sampler) => Ref::<Sampler>::release;
    clGetSamplerInfo(sampler, name, size & value & needed) => sampler::info;
}

/// What makes a memory object an image.
pub struct Image {
    pub format: Format,
    pub texel: Texel,
    pub shape: Shape,
    /// As the application gave it: an image with one level may have said 0 or 1.
    mip_levels: u32,
    /// What stands for it in the arguments of a kernel, on each device that has had it as one.
    handles: Mutex<Vec<(&'static rocclr::Device, u64)>>,
}

impl Image {
    fn new(format: Format, texel: Texel, shape: Shape, mip_levels: u32) -> Self {
        Self {
            format,
            texel,
            shape,
            mip_levels,
            handles: Mutex::default(),
        }
    }
}

impl Memory {
    pub fn image(&self) -> Result<&Image> {
        match &self.kind {
            Kind::Image(image) => Ok(image),
            _ => Err(Error(CL_INVALID_MEM_OBJECT)),
        }
    }
}

fn info(memory: Ref<Memory>, name: cl_image_info, query: Query) -> Result<()> {
    let image = memory.image()?;
    let (kind, level) = (image.shape.kind, &image.shape.levels[0]);
    let size = |axis: usize, is_there: bool| if is_there { level.size[axis] } else { 0 };
    match name {
        CL_IMAGE_FORMAT => query.answer([image.format.order, image.format.data_type]),
        CL_IMAGE_ELEMENT_SIZE => query.answer(image.texel.size),
        CL_IMAGE_ROW_PITCH => query.answer(level.pitches[0]),
        CL_IMAGE_SLICE_PITCH => query.answer(level.pitches[1]),
        CL_IMAGE_WIDTH => query.answer(level.size[0]),
        CL_IMAGE_HEIGHT => query.answer(size(1, kind.dimensions > 1)),
        CL_IMAGE_DEPTH => query.answer(size(2, kind.dimensions > 2)),
        CL_IMAGE_ARRAY_SIZE => query.answer(size(kind.dimensions, kind.is_array)),
        CL_IMAGE_BUFFER => query.answer(
            memory
                .parent
                .clone()
                .filter(|parent| parent.image().is_err()),
        ),
        CL_IMAGE_NUM_MIP_LEVELS => query.answer(image.mip_levels),
        CL_IMAGE_NUM_SAMPLES => query.answer(0u32),
        _ => Err(INVALID_VALUE),
    }
}
