//! Joins a share group through EGL.

use crate::calls::{Gl, Pointer, functions, is_loaded, library};
use crate::session::Binding;
use crate::{Fault, Problem};
use std::ffi::c_char;
use std::ptr::null_mut;

const EGL_CONFIG_ID: i32 = 0x3028;
const EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY: i32 = 0x31BD;
const EGL_LOSE_CONTEXT_ON_RESET: i32 = 0x31BF;
const EGL_NONE: i32 = 0x3038;
const EGL_OPENGL_API: u32 = 0x30A2;

/// Contexts that share must agree on what a reset does, and EGL cannot be asked for that.
const ATTEMPTS: [[i32; 3]; 2] = [
    [EGL_NONE; 3],
    [
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
        EGL_LOSE_CONTEXT_ON_RESET,
        EGL_NONE,
    ],
];

functions!(Egl {
    eglBindAPI(u32) -> u32;
    eglChooseConfig(Pointer, *const i32, *mut Pointer, i32, *mut i32) -> u32;
    eglCreateContext(Pointer, Pointer, Pointer, *const i32) -> Pointer;
    eglDestroyContext(Pointer, Pointer) -> u32;
    eglGetCurrentContext() -> Pointer;
    eglGetCurrentDisplay() -> Pointer;
    eglGetError() -> i32;
    eglGetProcAddress(*const c_char) -> Pointer;
    eglMakeCurrent(Pointer, Pointer, Pointer, Pointer) -> u32;
    eglQueryContext(Pointer, Pointer, i32, *mut i32) -> u32;
    eglReleaseThread() -> u32;
});

const LIBRARY: &str = "libEGL.so.1";

/// The calling thread's display and context.
pub fn current() -> Option<(Pointer, Pointer)> {
    let find = is_loaded(LIBRARY).then(|| library(LIBRARY))?.ok()?;
    // SAFETY: the table has the library's own names, and the functions have no preconditions.
    unsafe {
        let egl = Egl::load(find).ok()?;
        Some(((egl.eglGetCurrentDisplay)(), (egl.eglGetCurrentContext)()))
    }
}

/// Our context is always one of desktop OpenGL, because OpenGL ES cannot read textures back.
pub fn bind(display: Pointer, shared: Pointer) -> Result<Binding, Fault> {
    // SAFETY: EGL checks its handles, the lists end with `EGL_NONE`, and the results have room.
    unsafe {
        let egl = Egl::load(library(LIBRARY)?)?;
        let (mut id, mut config, mut count) = (0, null_mut(), 0);
        if (egl.eglQueryContext)(display, shared, EGL_CONFIG_ID, &mut id) == 0 {
            let cause = "the EGL display has no such context";
            return Err(Fault::new(Problem::Context, cause));
        }
        let gl = Gl::load(|name| (egl.eglGetProcAddress)(name.as_ptr()))?;
        let wanted = [EGL_CONFIG_ID, id, EGL_NONE];
        (egl.eglChooseConfig)(display, wanted.as_ptr(), &mut config, 1, &mut count);
        (egl.eglBindAPI)(EGL_OPENGL_API);
        let configs = [null_mut(), config].into_iter();
        let context = configs
            .flat_map(|config| ATTEMPTS.iter().map(move |list| (config, list)))
            .map(|(config, list)| (egl.eglCreateContext)(display, config, shared, list.as_ptr()))
            .find(|context| !context.is_null());
        let destroy = move || {
            (egl.eglReleaseThread)();
            context.map(|context| (egl.eglDestroyContext)(display, context));
        };
        let enter = |context| (egl.eglMakeCurrent)(display, null_mut(), null_mut(), context) != 0;
        if !context.is_some_and(enter) {
            let code = (egl.eglGetError)();
            destroy();
            let cause = format!("EGL made no OpenGL context in that share group: error {code:#x}");
            return Err(Fault::new(Problem::Operation, cause));
        }
        Ok(Binding {
            gl,
            current: egl.eglGetCurrentContext,
            destroy: Box::new(destroy),
        })
    }
}
