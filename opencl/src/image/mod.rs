//! Images and samplers.

use crate::absent;
use crate::area::{Area, answer};
use crate::boundary::{Bytes, Ref};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::kernel::arguments::Argument;
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::Param;

pub const AREA: Area = Area {
    device_info: |_, name| match name {
        CL_DEVICE_IMAGE_SUPPORT => answer(false),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => answer(0u32),
        CL_DEVICE_IMAGE2D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => answer(0usize),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clGetSupportedImageFormats(context, flags, kind, capacity & formats & count) => absent::image_formats;
    clCreateImage(context | flags, format, shape, host; error) => absent::feature::<Context>;
    clCreateImageWithProperties(context | properties, flags, format, shape, host; error) => absent::feature::<Context>;
    clCreateImage2D(context | flags, format, width, height, row, host; error) => absent::feature::<Context>;
    clCreateImage3D(context | flags, format, width, height, depth, row, slice, host; error) => absent::feature::<Context>;
    clGetImageInfo(image | name, size, value, needed) => absent::memory_kind;
    clEnqueueReadImage(queue | image, blocking, origin, region, row, slice, host, count, waits, event)
        => absent::feature::<Queue>;
    clEnqueueWriteImage(queue | image, blocking, origin, region, row, slice, host, count, waits, event)
        => absent::feature::<Queue>;
    clEnqueueFillImage(queue | image, colour, origin, region, count, waits, event) => absent::feature::<Queue>;
    clEnqueueCopyImage(queue | source, target, from, to, region, count, waits, event) => absent::feature::<Queue>;
    clEnqueueCopyImageToBuffer(queue | image, buffer, origin, region, offset, count, waits, event)
        => absent::feature::<Queue>;
    clEnqueueCopyBufferToImage(queue | buffer, image, offset, origin, region, count, waits, event)
        => absent::feature::<Queue>;
    clEnqueueMapImage(queue | image, blocking, flags, origin, region, row, slice, count, waits, event; error)
        => absent::feature::<Queue>;
    clCreateSampler(context | normalized, addressing, filter; error) => absent::feature::<Context>;
    clCreateSamplerWithProperties(context | properties; error) => absent::feature::<Context>;
    clRetainSampler(sampler) => absent::sampler;
    clReleaseSampler(sampler) => absent::sampler;
    clGetSamplerInfo(sampler | name, size, value, needed) => absent::sampler;
}

/// `clSetKernelArg` for an image.
pub fn argument(_: &Ref<Context>, _: &Param, _: Bytes) -> Result<Argument> {
    Err(Error(CL_INVALID_MEM_OBJECT))
}

/// `clSetKernelArg` for a sampler.
pub fn sampler_argument(_: &Ref<Context>, _: &Param, _: Bytes) -> Result<Argument> {
    Err(Error(CL_INVALID_SAMPLER))
}
