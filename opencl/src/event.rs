//! Events of commands and of the application.

use crate::boundary::{Callback, NULL, Query, Ref, object};
use crate::context::Context;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Stage, Status};
use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub struct Event {
    pub core: rocclr::Event,
    origin: Origin,
    /// For a kernel with children: when its own work-items ended, on [`rocclr::clock`].
    pub own_end: OnceLock<Arc<AtomicU64>>,
}
object!(Event, CL_INVALID_EVENT);

enum Origin {
    Command(Ref<Queue>, cl_command_type),
    User(Ref<Context>),
    GlFence(Ref<Context>),
}

impl Event {
    fn new(core: rocclr::Event, origin: Origin) -> Ref<Self> {
        Ref::new(Self {
            core,
            origin,
            own_end: OnceLock::new(),
        })
    }

    pub fn of_command(queue: Ref<Queue>, kind: cl_command_type, core: rocclr::Event) -> Ref<Self> {
        Self::new(core, Origin::Command(queue, kind))
    }

    pub fn of_gl_fence(context: Ref<Context>) -> Ref<Self> {
        Self::new(rocclr::Event::user(), Origin::GlFence(context))
    }

    pub fn context(&self) -> &Ref<Context> {
        match &self.origin {
            Origin::Command(queue, _) => &queue.context,
            Origin::User(context) | Origin::GlFence(context) => context,
        }
    }

    fn has_command(&self) -> bool {
        matches!(self.origin, Origin::Command(..))
    }

    /// No device says when a command starts, so it is never seen as `CL_RUNNING`.
    fn code(&self, status: Status) -> cl_int {
        match status {
            Status::Queued if self.has_command() => CL_QUEUED,
            Status::Queued | Status::Submitted => CL_SUBMITTED,
            Status::Complete => CL_COMPLETE,
            Status::Failed(error) => Error::from(error).0,
        }
    }
}

pub fn create_user(context: Ref<Context>) -> Result<Ref<Event>> {
    let core = rocclr::Event::user_on(context.devices.iter().map(|device| device.core));
    if let Some(gl) = &context.gl {
        gl.note_user_event(&core);
    }
    Ok(Event::new(core, Origin::User(context)))
}

pub fn set_user_status(event: Ref<Event>, status: cl_int) -> Result<()> {
    ensure(matches!(event.origin, Origin::User(_)), CL_INVALID_EVENT)?;
    let outcome = match status {
        CL_COMPLETE => Ok(()),
        ..CL_COMPLETE => Err(rocclr::Error::Cancelled(status)),
        _ => return Err(INVALID_VALUE),
    };
    ensure(event.core.set(outcome), CL_INVALID_OPERATION)
}

pub fn wait(events: Vec<Ref<Event>>) -> Result<()> {
    let context = events.first().ok_or(INVALID_VALUE)?.context();
    events
        .iter()
        .try_for_each(|event| context.check_same(event.context()))?;
    let mut outcome = Ok(());
    // The last is usually the newest, so that one wait serves for all.
    for event in events.iter().rev() {
        if event.core.wait().is_err() {
            outcome = Err(Error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
            if let Origin::Command(queue, _) = &event.origin {
                // Only for its message: this call has one code for all failures.
                let _ = queue.check_health();
            }
        }
    }
    outcome
}

pub fn on_status(
    event: Ref<Event>,
    awaited: cl_int,
    callback: Callback<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>,
) -> Result<()> {
    let stage = match awaited {
        CL_SUBMITTED => Stage::Submitted,
        CL_RUNNING | CL_COMPLETE => Stage::Ended,
        _ => return Err(INVALID_VALUE),
    };
    let own = event.clone();
    let notify = move |status| {
        let code = own.code(status);
        let code = if code < 0 { code } else { awaited };
        // SAFETY: the application gave the function for this use.
        unsafe { (callback.function)(own.handle(), code, callback.data()) }
    };
    if !event.has_command() && stage == Stage::Submitted {
        notify(event.core.status());
    } else {
        event.core.on(stage, Box::new(notify));
    }
    Ok(())
}

pub fn info(event: Ref<Event>, name: cl_event_info, query: Query) -> Result<()> {
    match (name, &event.origin) {
        (CL_EVENT_COMMAND_EXECUTION_STATUS, _) => query.answer(event.code(event.core.status())),
        (CL_EVENT_CONTEXT, _) => query.answer(event.context()),
        (CL_EVENT_REFERENCE_COUNT, _) => query.answer(event.retain_count()),
        (CL_EVENT_COMMAND_QUEUE, Origin::Command(queue, _)) => query.answer(queue),
        (CL_EVENT_COMMAND_QUEUE, _) => query.answer(NULL),
        (CL_EVENT_COMMAND_TYPE, Origin::Command(_, kind)) => query.answer(kind),
        (CL_EVENT_COMMAND_TYPE, Origin::User(_)) => query.answer(CL_COMMAND_USER),
        (CL_EVENT_COMMAND_TYPE, Origin::GlFence(_)) => {
            query.answer(CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR)
        }
        _ => Err(INVALID_VALUE),
    }
}

pub fn times(event: Ref<Event>, name: cl_profiling_info, query: Query) -> Result<()> {
    let times = event
        .core
        .times()
        .ok_or(Error(CL_PROFILING_INFO_NOT_AVAILABLE))?;
    query.answer(match name {
        CL_PROFILING_COMMAND_QUEUED => times.queued,
        CL_PROFILING_COMMAND_SUBMIT => times.submitted,
        CL_PROFILING_COMMAND_START => times.started,
        CL_PROFILING_COMMAND_END => event.own_end.get().map_or(times.ended, |end| {
            end.load(Relaxed).clamp(times.started, times.ended)
        }),
        CL_PROFILING_COMMAND_COMPLETE => times.ended,
        _ => return Err(INVALID_VALUE),
    })
}
