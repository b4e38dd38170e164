//! Sharing with OpenGL, by copying at each acquire and release.

mod handover;
mod memory;

use crate::area::{Area, V1};
use crate::boundary::{NameVersion, Properties, Query};
use crate::context::{Context, Settings};
use crate::device;
use crate::dispatch::TABLE;
use crate::error::{Error, INVALID_VALUE, Result};
use opencl_sys::*;
use parking_lot::Mutex;
use rocclr::gl::{Fault, Problem, Session, Source};
use std::sync::Arc;

pub const AREA: Area = Area {
    offers: &[
        NameVersion("cl_khr_gl_event", V1),
        NameVersion("cl_khr_gl_sharing", V1),
    ],
    function: |name| {
        macro_rules! by_name {
            ($($slot:ident)*) => {
                $(if name == stringify!($slot).as_bytes() {
                    return TABLE.$slot.map(|function| function as *mut _);
                })*
            };
        }
        by_name!(
            clCreateEventFromGLsyncKHR clCreateFromGLBuffer clCreateFromGLRenderbuffer
            clCreateFromGLTexture clCreateFromGLTexture2D clCreateFromGLTexture3D
            clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clGetGLContextInfoKHR
            clGetGLObjectInfo clGetGLTextureInfo
        );
        None
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clGetGLContextInfoKHR(properties, name, size & value & needed) => context_info;
    clCreateFromGLBuffer(context, flags, buffer; error) => memory::buffer;
    clCreateFromGLRenderbuffer(context, flags, buffer; error) => memory::renderbuffer;
    clCreateFromGLTexture(context, flags, target, level, texture; error) => memory::texture::<0>;
    clCreateFromGLTexture2D(context, flags, target, level, texture; error) => memory::texture::<2>;
    clCreateFromGLTexture3D(context, flags, target, level, texture; error) => memory::texture::<3>;
    clCreateEventFromGLsyncKHR(context, fence; error) => handover::event_of_fence;
    clGetGLObjectInfo(memory, kind, name) => memory::object_info;
    clGetGLTextureInfo(memory, name, size & value & needed) => memory::texture_info;
    clEnqueueAcquireGLObjects(queue, object_count & objects, count & waits & event) => handover::acquire;
    clEnqueueReleaseGLObjects(queue, object_count & objects, count & waits & event) => handover::release;
}

/// What a context that was made from one of OpenGL has.
pub struct Sharing {
    session: Arc<Session>,
    /// Whether we order the commands of the two APIs, and not the application.
    synchronises: bool,
    /// The user events that may not have been set.
    user_events: Mutex<Vec<rocclr::Event>>,
}

impl Sharing {
    /// `None` if the settings name no context of OpenGL.
    pub fn open(settings: &Settings) -> Result<Option<Self>, Fault> {
        let [context, egl, glx, wgl, cgl] = settings.gl.map(|value| value as usize);
        let source = match (egl, glx, wgl | cgl) {
            (_, _, 1..) | (1.., 1.., _) => {
                let cause = "sharing with OpenGL takes one display, of either EGL or GLX";
                return Err(Fault::new(Problem::Operation, cause));
            }
            _ if context == 0 => return Ok(None),
            (0, 0, _) => {
                let cause = "the OpenGL context comes without its display";
                return Err(Fault::new(Problem::Context, cause));
            }
            (_, 0, _) => Source::Egl(egl, context),
            _ => Source::Glx(glx, context),
        };
        Ok(Some(Self {
            // SAFETY: the specification binds the application to name an open display.
            session: Arc::new(unsafe { Session::open(source) }?),
            synchronises: !settings.user_sync,
            user_events: Mutex::default(),
        }))
    }

    pub fn note_user_event(&self, event: &rocclr::Event) {
        self.awaits_application();
        self.user_events.lock().push(event.clone());
    }

    /// Whether a command might not end until the application sets an event.
    fn awaits_application(&self) -> bool {
        use rocclr::Status::{Queued, Submitted};
        let mut events = self.user_events.lock();
        events.retain(|event| matches!(event.status(), Queued | Submitted));
        !events.is_empty()
    }
}

fn sharing(context: &Context) -> Result<&Sharing> {
    context.gl.as_ref().ok_or(Error(CL_INVALID_CONTEXT))
}

pub fn code(fault: &Fault) -> Error {
    Error(match fault.0 {
        Problem::Context => CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
        Problem::Object => CL_INVALID_GL_OBJECT,
        Problem::Level => CL_INVALID_MIP_LEVEL,
        Problem::Format => CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        Problem::Operation => CL_INVALID_OPERATION,
        Problem::Resources => CL_OUT_OF_HOST_MEMORY,
    })
}

fn explained(fault: Fault, context: &Context) -> Error {
    context.explain(&fault.1);
    code(&fault)
}

fn into_core(fault: Fault) -> rocclr::Error {
    rocclr::Error::System(fault.1)
}

fn context_info(properties: Properties, name: cl_gl_context_info, query: Query) -> Result<()> {
    let settings = Settings::new(&properties).map_err(|error| match error {
        Error(CL_INVALID_PROPERTY) => INVALID_VALUE,
        other => other,
    })?;
    let sharing = Sharing::open(&settings).map_err(|fault| code(&fault))?;
    let sharing = sharing.ok_or(Error(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR))?;
    let devices = device::of_type(CL_DEVICE_TYPE_ALL)?;
    match name {
        CL_DEVICES_FOR_GL_CONTEXT_KHR => query.answer(devices),
        CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR => {
            let names = devices.iter().map(|device| &*device.core.info().name);
            let renderer = sharing.session.renderer(names);
            let chosen = devices.get(renderer.map_err(|fault| code(&fault))?.unwrap_or(0));
            query.answer(chosen.into_iter().collect::<Vec<_>>())
        }
        _ => Err(INVALID_VALUE),
    }
}
