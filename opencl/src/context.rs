//! Contexts: the devices that share objects, and where their errors are reported.

use crate::boundary::{Callback, Notify, Properties, Query, Ref, object};
use crate::device::{self, Device};
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::gl;
use crate::platform::Platform;
use opencl_sys::*;
use parking_lot::Mutex;
use std::ffi::{c_char, c_void};
use std::fmt::Display;
use std::io::Write;

type ErrorCallback =
    Callback<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;

pub struct Context {
    pub devices: Vec<Ref<Device>>,
    pub gl: Option<gl::Sharing>,
    properties: Properties,
    on_error: Option<ErrorCallback>,
    /// Each with the context's handle.
    destructors: Mutex<Vec<(Callback<Notify>, usize)>>,
}
object!(Context, CL_INVALID_CONTEXT);

/// What the properties of a context ask for.
pub struct Settings {
    pub user_sync: bool,
    /// The context of OpenGL, and then the displays of EGL, GLX, WGL and CGL. Zero is none.
    pub gl: [u64; 5],
}

impl Settings {
    pub fn new(properties: &Properties) -> Result<Self> {
        let names = [
            CL_CONTEXT_PLATFORM as u64,
            CL_CONTEXT_INTEROP_USER_SYNC as u64,
            CL_GL_CONTEXT_KHR as u64,
            CL_EGL_DISPLAY_KHR as u64,
            CL_GLX_DISPLAY_KHR as u64,
            CL_WGL_HDC_KHR as u64,
            CL_CGL_SHAREGROUP_KHR as u64,
        ];
        let [platform, user_sync, gl @ ..] = properties.values(names, CL_INVALID_PROPERTY)?;
        if let Some(platform) = platform {
            Ref::<Platform>::from_handle(platform as cl_platform_id)?;
        }
        ensure(user_sync <= Some(CL_TRUE.into()), CL_INVALID_PROPERTY)?;
        Ok(Self {
            user_sync: user_sync == Some(CL_TRUE.into()),
            gl: gl.map(Option::unwrap_or_default),
        })
    }
}

fn explain(on_error: Option<ErrorCallback>, cause: impl Display) {
    if let Some(callback) = on_error {
        let (text, data) = (format!("{cause}\0"), callback.data());
        // SAFETY: the application gave the function for this use.
        unsafe { (callback.function)(text.as_ptr().cast(), std::ptr::null(), 0, data) };
    }
}

impl Context {
    /// Gives the cause of an error to the application's callback, if it has one.
    pub fn explain(&self, cause: impl Display) {
        explain(self.on_error, cause);
    }

    /// Explains a failure of the core, and returns its code.
    pub fn report(&self, error: rocclr::Error) -> Error {
        use rocclr::Error::*;
        self.explain(&error);
        let code_tells_little = matches!(
            error,
            Build(_) | Assertion(_) | IllegalAddress(_) | Fault(_) | System(_)
        );
        if code_tells_little && self.on_error.is_none() {
            // There is nowhere left to report a failure to write.
            let _ = writeln!(std::io::stderr(), "clr-rs: {error}");
        }
        error.into()
    }
}

impl Ref<Context> {
    /// Objects of different contexts cannot be used together.
    pub fn check_same(&self, other: &Self) -> Result<()> {
        ensure(self == other, CL_INVALID_CONTEXT)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        for (callback, handle) in self.destructors.get_mut().drain(..).rev() {
            callback.notify(handle as cl_context);
        }
    }
}

pub fn create(
    properties: Properties,
    devices: Vec<Ref<Device>>,
    on_error: Option<ErrorCallback>,
) -> Result<Ref<Context>> {
    let settings = Settings::new(&properties)?;
    ensure(!devices.is_empty(), CL_INVALID_VALUE)?;
    rocclr::process::start().map_err(|error| {
        explain(on_error, error);
        Error(CL_OUT_OF_HOST_MEMORY)
    })?;
    let gl = gl::Sharing::open(&settings).map_err(|fault| {
        explain(on_error, &fault.1);
        gl::code(&fault)
    })?;
    Ok(Ref::new(Context {
        devices: device::distinct(&devices),
        gl,
        properties,
        on_error,
        destructors: Mutex::default(),
    }))
}

pub fn from_type(
    properties: Properties,
    kinds: cl_device_type,
    on_error: Option<ErrorCallback>,
) -> Result<Ref<Context>> {
    let devices = device::of_type(kinds)?;
    ensure(!devices.is_empty(), CL_DEVICE_NOT_FOUND)?;
    create(properties, devices, on_error)
}

pub fn info(context: Ref<Context>, name: cl_context_info, query: Query) -> Result<()> {
    match name {
        CL_CONTEXT_REFERENCE_COUNT => query.answer(context.retain_count()),
        CL_CONTEXT_NUM_DEVICES => query.answer(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => query.answer(&context.devices),
        CL_CONTEXT_PROPERTIES => query.answer(&context.properties.0),
        _ => Err(INVALID_VALUE),
    }
}

pub fn on_destruction(context: Ref<Context>, callback: Callback<Notify>) -> Result<()> {
    context
        .destructors
        .lock()
        .push((callback, context.handle() as usize));
    Ok(())
}
