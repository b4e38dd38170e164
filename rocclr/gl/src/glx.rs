//! Joins a share group through GLX.
//!
//! Contexts can share only over one connection, so the application's display is used, but only to
//! make and to destroy our context.

use crate::calls::{Gl, Pointer, functions, is_loaded, library};
use crate::session::{Binding, Worker};
use crate::{Fault, Problem};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_ulong};
use std::sync::{Arc, Weak};

const GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY: i32 = 0x8256;
const GLX_LOSE_CONTEXT_ON_RESET: i32 = 0x8252;
const GLX_SCREEN: i32 = 0x800C;

/// Contexts that share must agree on what a reset does, and GLX cannot be asked for that.
const ATTEMPTS: [[i32; 3]; 2] = [
    [0; 3],
    [
        GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY,
        GLX_LOSE_CONTEXT_ON_RESET,
        0,
    ],
];

/// Xlib's handlers of errors and of closing both get the display and one more pointer.
type Handler = Option<extern "C" fn(Pointer, Pointer) -> i32>;

functions!(Xlib {
    XAddExtension(Pointer) -> *const i32;
    XESetCloseDisplay(Pointer, i32, Handler) -> Handler;
    XFree(Pointer) -> i32;
    XSetErrorHandler(Handler) -> Handler;
    XSync(Pointer, i32) -> i32;
});

functions!(Lookup {
    glXGetCurrentContext() -> Pointer;
    glXGetCurrentDisplay() -> Pointer;
    glXGetProcAddressARB(*const c_char) -> Pointer;
});

functions!(Glx {
    glXChooseFBConfig(Pointer, i32, *const i32, *mut i32) -> *mut Pointer;
    glXCreateContextAttribsARB(Pointer, Pointer, Pointer, i32, *const i32) -> Pointer;
    glXDestroyContext(Pointer, Pointer);
    glXGetCurrentContext() -> Pointer;
    glXMakeContextCurrent(Pointer, c_ulong, c_ulong, Pointer) -> i32;
    glXQueryContext(Pointer, Pointer, i32, *mut i32) -> i32;
});

/// The workers on each display that has been told to call [`closing`].
static WORKERS: Mutex<BTreeMap<usize, Vec<Weak<Worker>>>> = Mutex::new(BTreeMap::new());

fn xlib() -> Result<Xlib, Fault> {
    // SAFETY: the table has the library's own names.
    unsafe { Xlib::load(library("libX11.so.6")?) }
}

/// The calling thread's display and context.
pub fn current() -> Option<(Pointer, Pointer)> {
    let mut names = ["libGLX.so.0", "libGL.so.1"].into_iter();
    let find = library(names.find(|name| is_loaded(name))?).ok()?;
    // SAFETY: the table has the library's own names, and the functions have no preconditions.
    unsafe {
        let glx = Lookup::load(find).ok()?;
        Some(((glx.glXGetCurrentDisplay)(), (glx.glXGetCurrentContext)()))
    }
}

/// # Safety
/// The display is open until [`Binding::destroy`] has been called.
pub unsafe fn bind(display: Pointer, shared: Pointer) -> Result<Binding, Fault> {
    /// Xlib has one handler for the process, which by default ends it.
    static HANDLER: Mutex<()> = Mutex::new(());
    extern "C" fn ignore(_: Pointer, _: Pointer) -> i32 {
        0
    }
    let (x, _only) = (xlib()?, HANDLER.lock());
    // SAFETY: passed on from the caller.
    unsafe {
        (x.XSync)(display, 0);
        let handler = (x.XSetErrorHandler)(Some(ignore));
        let binding = join(&x, display, shared);
        (x.XSync)(display, 0);
        (x.XSetErrorHandler)(handler);
        binding
    }
}

/// # Safety
/// That of [`bind`].
unsafe fn join(x: &Xlib, display: Pointer, shared: Pointer) -> Result<Binding, Fault> {
    // SAFETY: GLX checks its contexts, the lists end with zero, and the results have room.
    unsafe {
        let lookup = Lookup::load(library("libGL.so.1")?)?;
        let find = |name: &CStr| (lookup.glXGetProcAddressARB)(name.as_ptr());
        let (glx, gl) = (Glx::load(find)?, Gl::load(find)?);
        let (mut screen, mut count) = (0, 0);
        if (glx.glXQueryContext)(display, shared, GLX_SCREEN, &mut screen) != 0 {
            let cause = "the X display has no such context";
            return Err(Fault::new(Problem::Context, cause));
        }
        let configs = (glx.glXChooseFBConfig)(display, screen, &0, &mut count);
        let config = configs.as_ref().copied();
        (x.XFree)(configs.cast());
        let create = glx.glXCreateContextAttribsARB;
        let context = ATTEMPTS
            .iter()
            .filter_map(|list| Some(create(display, config?, shared, 1, list.as_ptr())))
            .find(|context| !context.is_null());
        let destroy = move || {
            (glx.glXMakeContextCurrent)(display, 0, 0, std::ptr::null_mut());
            context.inspect(|&context| (glx.glXDestroyContext)(display, context));
        };
        if context.is_none_or(|context| (glx.glXMakeContextCurrent)(display, 0, 0, context) == 0) {
            destroy();
            let cause = "GLX made no direct context in that share group";
            return Err(Fault::new(Problem::Operation, cause));
        }
        Ok(Binding {
            gl,
            current: glx.glXGetCurrentContext,
            destroy: Box::new(destroy),
        })
    }
}

/// A session may outlive the display, because commands hold it or it is released late.
///
/// # Safety
/// The display is open.
pub unsafe fn stop_before_close(display: Pointer, worker: &Arc<Worker>) {
    let mut all = WORKERS.lock();
    let workers = all.entry(display.addr()).or_insert_with(|| {
        // SAFETY: the result starts with the new extension's number.
        unsafe {
            if let Ok(x) = xlib()
                && let Some(&extension) = (x.XAddExtension)(display).as_ref()
            {
                (x.XESetCloseDisplay)(display, extension, Some(closing));
            }
        }
        Vec::new()
    });
    workers.retain(|worker| worker.strong_count() > 0);
    workers.push(Arc::downgrade(worker));
}

extern "C" fn closing(display: Pointer, _: Pointer) -> i32 {
    let workers = WORKERS.lock().remove(&display.addr()).unwrap_or_default();
    for worker in workers.iter().filter_map(Weak::upgrade) {
        worker.stop();
    }
    0
}
