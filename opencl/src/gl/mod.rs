//! Sharing with OpenGL.

use crate::absent;
use crate::area::Area;
use crate::context::Context;
use crate::queue::Queue;

pub const AREA: Area = Area::EMPTY;

crate::dispatch::entry_points! {
    clGetGLContextInfoKHR(properties | name, size, value, needed) => absent::gl_share_group;
    clCreateFromGLBuffer(context | flags, buffer; error) => absent::gl_context::<Context>;
    clCreateFromGLRenderbuffer(context | flags, buffer; error) => absent::gl_context::<Context>;
    clCreateFromGLTexture(context | flags, target, level, texture; error) => absent::gl_context::<Context>;
    clCreateFromGLTexture2D(context | flags, target, level, texture; error) => absent::gl_context::<Context>;
    clCreateFromGLTexture3D(context | flags, target, level, texture; error) => absent::gl_context::<Context>;
    clCreateEventFromGLsyncKHR(context | sync; error) => absent::gl_context::<Context>;
    clGetGLObjectInfo(memory | kind, name) => absent::gl_object;
    clGetGLTextureInfo(memory | name, size, value, needed) => absent::gl_object;
    clEnqueueAcquireGLObjects(queue | object_count, objects, count, waits, event) => absent::gl_context::<Queue>;
    clEnqueueReleaseGLObjects(queue | object_count, objects, count, waits, event) => absent::gl_context::<Queue>;
}
