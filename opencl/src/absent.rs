//! The answers that the specification prescribes for optional features that no device has.

use crate::boundary::{HostPointer, Listing, Object, Properties, Ref};
use crate::context::Context;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::memory::{Flags, Memory};
use opencl_sys::*;
use std::convert::Infallible;

type Refusal = Result<Infallible>;

pub fn feature<T: Object>(_: Ref<T>) -> Refusal {
    Err(Error(CL_INVALID_OPERATION))
}

/// For a call that picks from a list that is empty.
pub fn choice<T: Object>(_: Ref<T>) -> Refusal {
    Err(INVALID_VALUE)
}

/// For a call that needs an image or a pipe.
pub fn memory_kind(_: Ref<Memory>) -> Refusal {
    Err(Error(CL_INVALID_MEM_OBJECT))
}

pub fn sampler(_: HostPointer) -> Refusal {
    Err(Error(CL_INVALID_SAMPLER))
}

pub fn gl_context<T: Object>(_: Ref<T>) -> Refusal {
    Err(Error(CL_INVALID_CONTEXT))
}

pub fn gl_object(_: Ref<Memory>) -> Refusal {
    Err(Error(CL_INVALID_GL_OBJECT))
}

pub fn gl_share_group(_: Properties) -> Refusal {
    Err(Error(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR))
}

pub fn image_formats(
    _: Ref<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    formats: Listing<cl_image_format>,
) -> Result<()> {
    Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let is_image = (CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER).contains(&kind);
    ensure(is_image && formats.capacity() != Some(0), CL_INVALID_VALUE)?;
    formats.fill(std::iter::empty());
    Ok(())
}
