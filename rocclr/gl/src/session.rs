//! A thread with an OpenGL context of our own in the application's share group.
//!
//! All our calls go through it. So they are serialised, may be asked for by any thread, and change
//! nothing in the application's contexts.

use crate::calls::*;
use crate::{Fault, Problem};
use crate::{egl, glx};
use parking_lot::{Mutex, RwLock};
use std::ffi::CStr;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Once};
use std::thread::JoinHandle;
use std::time::Duration;

/// How long the end of the process waits for a call that is under way.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

/// Is read for as long as OpenGL is in use, and set before the driver's own exit handlers run.
static EXITING: RwLock<bool> = RwLock::new(false);

/// The application's display and context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Egl(usize, usize),
    Glx(usize, usize),
}

impl Source {
    /// The calling thread's. It loads no library that the application has not.
    pub fn current() -> Option<Self> {
        let made = |found: Option<(Pointer, Pointer)>, kind: fn(usize, usize) -> Self| {
            let (display, context) = found.filter(|(_, context)| !context.is_null())?;
            Some(kind(display as usize, context as usize))
        };
        made(egl::current(), Self::Egl).or_else(|| made(glx::current(), Self::Glx))
    }
}

/// Our context, which is current on the thread that made it.
pub struct Binding {
    pub gl: Gl,
    /// Gives the calling thread's context of the same window system.
    pub current: unsafe extern "C" fn() -> Pointer,
    pub destroy: Box<dyn FnOnce()>,
}

type Job = Box<dyn FnOnce(&Gl) + Send>;

/// The thread, until it is stopped.
pub struct Worker(Mutex<Option<(Sender<Job>, JoinHandle<()>)>>);

impl Worker {
    /// Returns when our context is destroyed.
    pub fn stop(&self) {
        let (exiting, mut state) = (EXITING.read_recursive(), self.0.lock());
        match state.take() {
            Some((jobs, thread)) if !*exiting => {
                drop(jobs);
                // The panic hook has already printed any message.
                let _ = thread.join();
            }
            state => std::mem::forget(state),
        }
    }
}

pub struct Session {
    worker: Arc<Worker>,
    gl: Gl,
    current: unsafe extern "C" fn() -> Pointer,
}

impl Session {
    /// # Safety
    /// The display of a GLX source is open. All else is checked.
    pub unsafe fn open(source: Source) -> Result<Self, Fault> {
        let ((jobs, waiting), (report, started)) = (channel::<Job>(), channel());
        let serve = move || {
            let binding = match source {
                Source::Egl(display, context) => egl::bind(display as _, context as _),
                // SAFETY: passed on from the caller, which waits for the report.
                Source::Glx(display, context) => unsafe { glx::bind(display as _, context as _) },
            };
            let summary = binding.as_ref().map(|it| (it.gl, it.current));
            let _ = report.send(summary.map_err(Fault::clone));
            let Ok(Binding { gl, destroy, .. }) = binding else {
                return;
            };
            gl!(gl.glPixelStorei(GL_PACK_ALIGNMENT, 1));
            gl!(gl.glPixelStorei(GL_UNPACK_ALIGNMENT, 1));
            gl!(gl.glClampColor(GL_CLAMP_READ_COLOR, 0));
            gl!(gl.glDisable(GL_DITHER));
            for job in waiting {
                if let exiting = EXITING.read_recursive()
                    && !*exiting
                {
                    job(&gl);
                }
            }
            destroy();
        };
        let no_thread = || Fault::new(Problem::Resources, "cannot run a thread for OpenGL");
        let thread = std::thread::Builder::new()
            .name("clr-opengl".into())
            .stack_size(8 << 20);
        let thread = thread.spawn(serve).map_err(|_| no_thread())?;
        let summary = started.recv();
        let worker = Arc::new(Worker(Mutex::new(Some((jobs, thread)))));
        let summary = summary.unwrap_or_else(|_| Err(no_thread()));
        let (gl, current) = summary.inspect_err(|_| worker.stop())?;
        if let Source::Glx(display, _) = source {
            // SAFETY: passed on from the caller.
            unsafe { glx::stop_before_close(display as _, &worker) };
        }
        static AT_EXIT: Once = Once::new();
        // SAFETY: this library is never unloaded.
        AT_EXIT.call_once(|| _ = unsafe { libc::atexit(note_exit) });
        Ok(Self {
            worker,
            gl,
            current,
        })
    }

    /// Runs `job` in our context, and waits for it.
    pub fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Gl) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let (report, outcome) = channel();
        let job = Box::new(move |gl: &Gl| {
            // Forgets what an earlier job has left.
            gl!(gl.glGetError());
            let _ = report.send(job(gl));
        });
        match &*self.worker.0.lock() {
            Some((jobs, _)) => drop(jobs.send(job)),
            None => drop(job),
        }
        let closed = || Fault::new(Problem::Operation, "OpenGL's display has been closed");
        outcome.recv().unwrap_or_else(|_| Err(closed()))
    }

    /// The functions, if the calling thread has a context of the application's. Its state must
    /// stay as it is.
    pub fn in_caller(&self) -> Option<&Gl> {
        // SAFETY: the function has no preconditions.
        (!unsafe { (self.current)() }.is_null()).then_some(&self.gl)
    }

    /// Makes what the calling thread has done with OpenGL visible to our context.
    pub fn finish_caller(&self) {
        if let Some(gl) = self.in_caller() {
            gl.finish();
        }
    }

    /// Whether the calling thread's context is in our share group. Its address does not tell, since
    /// a later context may have that of a destroyed one.
    pub fn shares_with_caller(&self) -> bool {
        self.in_caller().is_some_and(|gl| {
            let fence = gl!(gl.glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)) as usize;
            gl.finish();
            let seen = self.run(move |gl| Ok(gl!(gl.glIsSync(fence as Pointer)) != 0));
            gl!(gl.glDeleteSync(fence as Pointer));
            seen.unwrap_or(false)
        })
    }

    /// The place among `names` of the device that renders.
    pub fn renderer<'a>(
        &self,
        mut names: impl Iterator<Item = &'a str>,
    ) -> Result<Option<usize>, Fault> {
        let renderer = self.run(|gl| {
            let name = gl!(gl.glGetString(GL_RENDERER));
            // SAFETY: it is null, or a string that lives as long as the context.
            Ok((!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_bytes().to_vec()))
        })?;
        Ok(renderer
            .and_then(|renderer| names.position(|name| renderer.starts_with(name.as_bytes()))))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.worker.stop();
    }
}

extern "C" fn note_exit() {
    if let Some(mut exiting) = EXITING.try_write_for(EXIT_PATIENCE) {
        *exiting = true;
    }
}
