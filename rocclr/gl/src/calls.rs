//! The part of OpenGL that is used, and how foreign functions are looked up.

use crate::{Fault, Problem};
use libloading::Library;
use std::ffi::{CStr, c_void};

pub type Pointer = *mut c_void;

/// Loads a library for good, since drivers do not bear being unloaded. The result finds its symbols.
pub fn library(name: &str) -> Result<impl Fn(&CStr) -> Pointer + use<>, Fault> {
    // SAFETY: it is a system library that the application uses too.
    let library = unsafe { Library::new(name) };
    let library = library.map_err(|error| Fault::new(Problem::Operation, error.to_string()))?;
    let library = std::mem::ManuallyDrop::new(library);
    Ok(move |symbol: &CStr| {
        // SAFETY: only the address is taken.
        let found = unsafe { library.get::<Pointer>(symbol.to_bytes_with_nul()) };
        found.map_or(std::ptr::null_mut(), |address| *address)
    })
}

/// Whether the application has loaded a library.
pub fn is_loaded(name: &str) -> bool {
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD;
    // SAFETY: nothing new is loaded, so no code runs.
    unsafe { libloading::os::unix::Library::open(Some(name), flags) }.is_ok()
}

/// Declares a table of C functions, whose fields have their names.
macro_rules! functions {
    ($table:ident { $($name:ident($($parameter:ty),*) $(-> $result:ty)?;)* }) => {
        #[derive(Clone, Copy)]
        #[allow(non_snake_case)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl $table {
            /// # Safety
            /// `find` gives null or the function of that name.
            pub unsafe fn load(find: impl Fn(&std::ffi::CStr) -> Pointer) -> Result<Self, Fault> {
                let find = |name: &str| {
                    let address = std::ffi::CString::new(name).ok().map(|name| find(&name));
                    address.filter(|address| !address.is_null()).ok_or_else(|| {
                        Fault::new(Problem::Operation, format!("{name} is missing"))
                    })
                };
                // SAFETY: passed on from the caller.
                Ok(unsafe {
                    Self {$(
                        $name: std::mem::transmute::<
                            Pointer,
                            unsafe extern "C" fn($($parameter),*) $(-> $result)?,
                        >(find(stringify!($name))?),
                    )*}
                })
            }
        }
    };
}
pub(crate) use functions;

functions!(Gl {
    glBindBuffer(u32, u32);
    glBindFramebuffer(u32, u32);
    glBindRenderbuffer(u32, u32);
    glBindTexture(u32, u32);
    glBlitFramebuffer(i32, i32, i32, i32, i32, i32, i32, i32, u32, u32);
    glBufferData(u32, usize, Pointer, u32);
    glBufferSubData(u32, usize, usize, Pointer);
    glClampColor(u32, u32);
    glCopyBufferSubData(u32, u32, usize, usize, usize);
    glDeleteBuffers(i32, *const u32);
    glDeleteFramebuffers(i32, *const u32);
    glDeleteSync(Pointer);
    glDeleteTextures(i32, *const u32);
    glDisable(u32);
    glFenceSync(u32, u32) -> Pointer;
    glFinish();
    glFlush();
    glFramebufferRenderbuffer(u32, u32, u32, u32);
    glFramebufferTexture2D(u32, u32, u32, u32, i32);
    glGenBuffers(i32, *mut u32);
    glGenFramebuffers(i32, *mut u32);
    glGenTextures(i32, *mut u32);
    glGetBufferParameteri64v(u32, u32, *mut i64);
    glGetBufferSubData(u32, usize, usize, Pointer);
    glGetError() -> u32;
    glGetRenderbufferParameteriv(u32, u32, *mut i32);
    glGetString(u32) -> *const std::ffi::c_char;
    glGetTexImage(u32, i32, u32, u32, Pointer);
    glGetTexLevelParameteriv(u32, i32, u32, *mut i32);
    glGetTexParameteriv(u32, u32, *mut i32);
    glIsBuffer(u32) -> u8;
    glIsRenderbuffer(u32) -> u8;
    glIsSync(Pointer) -> u8;
    glIsTexture(u32) -> u8;
    glPixelStorei(u32, i32);
    glReadPixels(i32, i32, i32, i32, u32, u32, Pointer);
    glTexImage2D(u32, i32, u32, i32, i32, i32, u32, u32, Pointer);
    glTexSubImage1D(u32, i32, i32, i32, u32, u32, Pointer);
    glTexSubImage2D(u32, i32, i32, i32, i32, i32, u32, u32, Pointer);
    glTexSubImage3D(u32, i32, i32, i32, i32, i32, i32, i32, u32, u32, Pointer);
    glWaitSync(Pointer, u32, u64);
});

/// Calls OpenGL with arguments that are numbers, or pointers to as much as the call uses.
macro_rules! gl {
    ($gl:ident.$name:ident($($argument:expr),*)) => {{
        // SAFETY: a `Gl` is lent out only on a thread that has a context of its share group.
        unsafe { ($gl.$name)($($argument),*) }
    }};
}
pub(crate) use gl;

impl Gl {
    /// Waits for the commands of the calling thread's context.
    pub fn finish(&self) {
        gl!(self.glFinish());
    }

    pub fn flush(&self) {
        gl!(self.glFlush());
    }

    /// Makes the context's later commands wait for a fence.
    pub fn wait_for(&self, fence: usize) -> Result<(), Fault> {
        if gl!(self.glIsSync(fence as Pointer)) == 0 {
            return Err(Fault::new(Problem::Object, "OpenGL has no such fence"));
        }
        gl!(self.glWaitSync(fence as Pointer, 0, GL_TIMEOUT_IGNORED));
        Ok(())
    }
}

pub const GL_BUFFER_SIZE: u32 = 0x8764;
pub const GL_CLAMP_READ_COLOR: u32 = 0x891C;
pub const GL_COLOR_ATTACHMENT0: u32 = 0x8CE0;
pub const GL_COLOR_BUFFER_BIT: u32 = 0x4000;
pub const GL_COPY_READ_BUFFER: u32 = 0x8F36;
pub const GL_COPY_WRITE_BUFFER: u32 = 0x8F37;
pub const GL_DITHER: u32 = 0xBD0;
pub const GL_DRAW_FRAMEBUFFER: u32 = 0x8CA9;
pub const GL_NEAREST: u32 = 0x2600;
pub const GL_PACK_ALIGNMENT: u32 = 0xD05;
pub const GL_READ_FRAMEBUFFER: u32 = 0x8CA8;
pub const GL_RENDERBUFFER: u32 = 0x8D41;
pub const GL_RENDERBUFFER_HEIGHT: u32 = 0x8D43;
pub const GL_RENDERBUFFER_INTERNAL_FORMAT: u32 = 0x8D44;
pub const GL_RENDERBUFFER_RED_SIZE: u32 = 0x8D50;
pub const GL_RENDERBUFFER_SAMPLES: u32 = 0x8CAB;
pub const GL_RENDERBUFFER_WIDTH: u32 = 0x8D42;
pub const GL_RENDERER: u32 = 0x1F01;
pub const GL_STREAM_COPY: u32 = 0x88E2;
pub const GL_SYNC_GPU_COMMANDS_COMPLETE: u32 = 0x9117;
pub const GL_TEXTURE_1D: u32 = 0xDE0;
pub const GL_TEXTURE_1D_ARRAY: u32 = 0x8C18;
pub const GL_TEXTURE_2D: u32 = 0xDE1;
pub const GL_TEXTURE_2D_ARRAY: u32 = 0x8C1A;
pub const GL_TEXTURE_3D: u32 = 0x806F;
pub const GL_TEXTURE_BASE_LEVEL: u32 = 0x813C;
pub const GL_TEXTURE_BORDER: u32 = 0x1005;
pub const GL_TEXTURE_BUFFER: u32 = 0x8C2A;
pub const GL_TEXTURE_BUFFER_DATA_STORE_BINDING: u32 = 0x8C2D;
pub const GL_TEXTURE_BUFFER_OFFSET: u32 = 0x919D;
pub const GL_TEXTURE_CUBE_MAP: u32 = 0x8513;
pub const GL_TEXTURE_CUBE_MAP_NEGATIVE_Z: u32 = 0x851A;
pub const GL_TEXTURE_CUBE_MAP_POSITIVE_X: u32 = 0x8515;
pub const GL_TEXTURE_DEPTH: u32 = 0x8071;
pub const GL_TEXTURE_HEIGHT: u32 = 0x1001;
pub const GL_TEXTURE_INTERNAL_FORMAT: u32 = 0x1003;
pub const GL_TEXTURE_MAX_LEVEL: u32 = 0x813D;
pub const GL_TEXTURE_RECTANGLE: u32 = 0x84F5;
pub const GL_TEXTURE_RED_SIZE: u32 = 0x805C;
pub const GL_TEXTURE_WIDTH: u32 = 0x1000;
pub const GL_TIMEOUT_IGNORED: u64 = u64::MAX;
pub const GL_UNPACK_ALIGNMENT: u32 = 0xCF5;
