//! Memory objects that stand for objects of OpenGL. Each has storage of its own.

use crate::boundary::{FromC, Out, Properties, Query, Ref};
use crate::context::Context;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::image::{self, Format, create::Request};
use crate::memory::{self, Flags, Kind, Memory};
use opencl_sys::*;
use rocclr::gl::{Contents, Object, Target, Texels};
use rocclr::image::Encoding;

#[derive(Clone)]
pub struct Shared {
    pub object: Object,
    /// As when the memory object was made.
    pub contents: Contents,
}

impl Shared {
    pub fn of(memory: &Memory) -> Result<&Self> {
        let found = memory.foreign.get().and_then(|it| it.downcast_ref());
        found.ok_or(Error(CL_INVALID_GL_OBJECT))
    }
}

/// The types of the image and of the object.
fn types(target: Target) -> (cl_mem_object_type, cl_gl_object_type) {
    match (target.dimensions, target.is_array) {
        _ if target.is_buffer() => (CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_GL_OBJECT_TEXTURE_BUFFER),
        (1, false) => (CL_MEM_OBJECT_IMAGE1D, CL_GL_OBJECT_TEXTURE1D),
        (1, true) => (CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY),
        (2, false) => (CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D),
        (2, true) => (CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY),
        _ => (CL_MEM_OBJECT_IMAGE3D, CL_GL_OBJECT_TEXTURE3D),
    }
}

fn format(texels: Texels) -> Format {
    let (order, encoding) = match (texels.channels, texels.encoding) {
        (_, Encoding::Srgb) => (CL_sRGBA, Encoding::Unorm),
        (1, encoding) => (CL_R, encoding),
        (2, encoding) => (CL_RG, encoding),
        (_, encoding) => (CL_RGBA, encoding),
    };
    Format::of(order, encoding, texels.bits)
}

fn share(context: Ref<Context>, flags: cl_mem_flags, object: Object) -> Result<Ref<Memory>> {
    let session = &super::sharing(&context)?.session;
    let accesses = [0, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE];
    ensure(accesses.contains(&flags), CL_INVALID_VALUE)?;
    session.finish_caller();
    let contents = session.run(move |gl| object.describe(gl));
    let contents = contents.map_err(|fault| super::explained(fault, &context))?;
    let kind = match object {
        Object::Texture { target, .. } => types(target).0,
        _ => CL_MEM_OBJECT_IMAGE2D,
    };
    let memory = match contents.texels {
        Some(texels) => new_image(context, flags, kind, format(texels), &contents),
        None => new_buffer(context, flags, contents.bytes),
    }?;
    assert_eq!(memory.whole().len(), contents.bytes);
    let _ = memory.foreign.set(Box::new(Shared { object, contents }));
    Ok(memory)
}

fn new_buffer(context: Ref<Context>, flags: cl_mem_flags, size: usize) -> Result<Ref<Memory>> {
    ensure(memory::fits(&context, size), CL_OUT_OF_RESOURCES)?;
    let (flags, none) = (Flags::new(flags)?, Properties::default());
    let storage = memory::allocate(&context, flags, size, None)?;
    Ok(Memory::new(Kind::Buffer, context, flags, none, storage))
}

fn new_image(
    context: Ref<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    format: Format,
    contents: &Contents,
) -> Result<Ref<Memory>> {
    let parent = (kind == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        .then(|| new_buffer(context.clone(), flags, contents.bytes))
        .transpose()?;
    let [x, y, z] = contents.levels[0].map(|side| side as usize);
    let description = cl_image_desc {
        image_type: kind,
        image_width: x,
        image_height: y,
        image_depth: z,
        image_array_size: if kind == CL_MEM_OBJECT_IMAGE1D_ARRAY {
            y
        } else {
            z
        },
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: match contents.levels.len() {
            1 => 0,
            count => count as cl_uint,
        },
        num_samples: 0,
        buffer: parent.as_ref().map_or(std::ptr::null_mut(), Ref::handle),
    };
    // SAFETY: the pointer is to a description.
    let request = unsafe { Request::from_c(&raw const description) }?;
    image::create::image(context, Properties::default(), flags, format, request, None)
}

pub fn buffer(context: Ref<Context>, flags: cl_mem_flags, name: u32) -> Result<Ref<Memory>> {
    share(context, flags, Object::Buffer(name))
}

pub fn renderbuffer(context: Ref<Context>, flags: cl_mem_flags, name: u32) -> Result<Ref<Memory>> {
    share(context, flags, Object::Renderbuffer(name))
}

/// The calls of OpenCL 1.1 take only the targets with `AXES` dimensions, and the later one has zero.
pub fn texture<const AXES: usize>(
    context: Ref<Context>,
    flags: cl_mem_flags,
    target: u32,
    level: i32,
    name: u32,
) -> Result<Ref<Memory>> {
    super::sharing(&context)?;
    let target = Target::new(target).filter(|target| match AXES {
        0 => true,
        _ => target.dimensions == AXES && !target.is_array,
    });
    let target = target.ok_or(INVALID_VALUE)?;
    share(
        context,
        flags,
        Object::Texture {
            name,
            target,
            level,
        },
    )
}

pub fn object_info(
    memory: Ref<Memory>,
    kind: Out<cl_gl_object_type>,
    name: Out<u32>,
) -> Result<()> {
    let object = Shared::of(&memory)?.object;
    kind.set(match object {
        Object::Buffer(_) => CL_GL_OBJECT_BUFFER,
        Object::Renderbuffer(_) => CL_GL_OBJECT_RENDERBUFFER,
        Object::Texture { target, .. } => types(target).1,
    });
    name.set(object.name());
    Ok(())
}

pub fn texture_info(memory: Ref<Memory>, name: cl_gl_texture_info, query: Query) -> Result<()> {
    let Object::Texture { target, level, .. } = Shared::of(&memory)?.object else {
        return Err(Error(CL_INVALID_GL_OBJECT));
    };
    match name {
        CL_GL_TEXTURE_TARGET => query.answer(target.code),
        CL_GL_MIPMAP_LEVEL => query.answer(level),
        _ => Err(INVALID_VALUE),
    }
}
