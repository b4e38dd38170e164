//! Moves the contents of OpenGL's objects to host memory and back.

use crate::calls::*;
use crate::formats::Texels;
use crate::object::{self, Contents, Object, Store, Target};
use crate::{Fault, Problem};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    FromGl,
    ToGl,
}

/// # Safety
/// `host` is valid for the bytes of `contents`.
pub unsafe fn copy(
    gl: &Gl,
    object: Object,
    contents: &Contents,
    direction: Direction,
    host: Pointer,
) -> Result<(), Fault> {
    // OpenGL goes by the size that the object has now.
    if object.describe(gl)? != *contents {
        let predicate = "has been given new storage since it was shared";
        return Err(object.fault(Problem::Object, predicate));
    }
    let holder = match contents.store {
        Store::Buffer(name, _) => Object::Buffer(name),
        _ => object,
    };
    holder.bound(gl, || {
        match (&contents.store, contents.texels, object) {
            (&Store::Buffer(_, offset), ..) => buffer(gl, offset, contents.bytes, direction, host),
            (&Store::Renderbuffer(name), Some(texels), _) => {
                renderbuffer(gl, name, texels, contents.levels[0], direction, host)
            }
            (&Store::Levels(first), Some(texels), Object::Texture { target, .. }) => {
                let mut host = host;
                for (level, &size) in (first..).zip(&contents.levels) {
                    texture(gl, (target, level), texels, size, direction, host);
                    host = host.wrapping_byte_add(object::bytes(texels, size));
                }
            }
            _ => unreachable!("an image has texels"),
        }
        match gl!(gl.glGetError()) {
            0 => Ok(()),
            code => {
                let predicate = format!("could not be copied, as when mapped: error {code:#x}");
                Err(object.fault(Problem::Operation, &predicate))
            }
        }
    })
}

fn buffer(gl: &Gl, offset: usize, size: usize, direction: Direction, host: Pointer) {
    let (target, source) = (GL_COPY_WRITE_BUFFER, GL_COPY_READ_BUFFER);
    if direction == Direction::FromGl {
        return gl!(gl.glGetBufferSubData(target, offset, size, host));
    }
    gl!(gl.glBufferSubData(target, offset, size, host));
    // Immutable storage may take its contents only from another buffer.
    if gl!(gl.glGetError()) != 0 {
        let mut staging = 0;
        gl!(gl.glGenBuffers(1, &mut staging));
        gl!(gl.glBindBuffer(source, staging));
        gl!(gl.glBufferData(source, size, host, GL_STREAM_COPY));
        gl!(gl.glCopyBufferSubData(source, target, 0, offset, size));
        gl!(gl.glDeleteBuffers(1, &staging));
    }
}

fn texture(
    gl: &Gl,
    (target, level): (Target, i32),
    texels: Texels,
    [x, y, z]: [i32; 3],
    direction: Direction,
    host: Pointer,
) {
    let (code, layout, ty) = (target.code, texels.layout, texels.component);
    match (direction, target.axes()) {
        (Direction::FromGl, _) => gl!(gl.glGetTexImage(code, level, layout, ty, host)),
        (_, 1) => gl!(gl.glTexSubImage1D(code, level, 0, x, layout, ty, host)),
        (_, 2) => gl!(gl.glTexSubImage2D(code, level, 0, 0, x, y, layout, ty, host)),
        _ => gl!(gl.glTexSubImage3D(code, level, 0, 0, 0, x, y, z, layout, ty, host)),
    }
}

/// A renderbuffer is reached only as part of a framebuffer.
fn renderbuffer(
    gl: &Gl,
    name: u32,
    texels: Texels,
    [x, y, _]: [i32; 3],
    direction: Direction,
    host: Pointer,
) {
    let (read, draw, colour) = (
        GL_READ_FRAMEBUFFER,
        GL_DRAW_FRAMEBUFFER,
        GL_COLOR_ATTACHMENT0,
    );
    let (layout, ty) = (texels.layout, texels.component);
    let mut frames = [0; 2];
    gl!(gl.glGenFramebuffers(2, frames.as_mut_ptr()));
    gl!(gl.glBindFramebuffer(read, frames[0]));
    gl!(gl.glBindFramebuffer(draw, frames[1]));
    if direction == Direction::FromGl {
        gl!(gl.glFramebufferRenderbuffer(read, colour, GL_RENDERBUFFER, name));
        gl!(gl.glReadPixels(0, 0, x, y, layout, ty, host));
    } else {
        let (mut staging, flat) = (0, GL_TEXTURE_2D);
        gl!(gl.glGenTextures(1, &mut staging));
        gl!(gl.glBindTexture(flat, staging));
        gl!(gl.glTexImage2D(flat, 0, texels.internal, x, y, 0, layout, ty, host));
        gl!(gl.glFramebufferTexture2D(read, colour, flat, staging, 0));
        gl!(gl.glFramebufferRenderbuffer(draw, colour, GL_RENDERBUFFER, name));
        gl!(gl.glBlitFramebuffer(0, 0, x, y, 0, 0, x, y, GL_COLOR_BUFFER_BIT, GL_NEAREST));
        gl!(gl.glDeleteTextures(1, &staging));
    }
    gl!(gl.glDeleteFramebuffers(2, frames.as_ptr()));
}
