//! Reads and writes the objects of an application's OpenGL context, through host memory.

mod calls;
mod copy;
mod egl;
mod fault;
mod formats;
mod glx;
mod object;
mod session;

pub use calls::{GL_RENDERBUFFER, Gl};
pub use copy::{Direction, copy};
pub use fault::{Fault, Problem};
pub use formats::Texels;
pub use object::{Contents, Object, Target};
pub use session::{Session, Source};
