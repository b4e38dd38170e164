//! The life of the runtime in a process: its start on first use, `fork` and exit.

use crate::context::Context;
use crate::error::{Code, Result};
use crate::{interop, memory, settings, thread};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

pub use rocclr::process::is_forked;

static CONTEXTS: OnceLock<Vec<Context>> = OnceLock::new();
static OPEN_WAITS: AtomicUsize = AtomicUsize::new(0);
static EXITING: AtomicBool = AtomicBool::new(false);

/// The context of each visible device. The first call finds the devices.
pub fn contexts() -> Result<&'static [Context]> {
    check_fork()?;
    if CONTEXTS.get().is_none() {
        rocclr::process::start()?;
    }
    let contexts = CONTEXTS.get_or_init(|| {
        let devices = settings::visible_devices();
        // SAFETY: this library is never unloaded. Registered after the drivers' handlers, it runs before them.
        unsafe { libc::atexit(at_exit) };
        (0..)
            .zip(devices)
            .map(|(ordinal, device)| Context::new(ordinal, device))
            .collect()
    });
    match contexts.is_empty() {
        true => Err(Code::NoDevice.because("HIP_VISIBLE_DEVICES or CLR_DEVICES leaves none")),
        false => Ok(contexts),
    }
}

/// The contexts, if any call has needed them.
pub fn started_contexts() -> &'static [Context] {
    CONTEXTS
        .get()
        .filter(|_| !is_forked())
        .map_or(&[], Vec::as_slice)
}

pub fn check_fork() -> Result<()> {
    if is_forked() {
        Err(Code::NotInitialized)
    } else {
        Ok(())
    }
}

pub fn is_exiting() -> bool {
    EXITING.load(Relaxed)
}

/// A stream's wait for something that may never happen, such as a value in memory.
pub struct OpenWait(());

impl OpenWait {
    pub fn begin() -> Self {
        OPEN_WAITS.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for OpenWait {
    fn drop(&mut self) {
        OPEN_WAITS.fetch_sub(1, Relaxed);
    }
}

/// Lets pending work finish while its memory and the drivers are there, and prints its output.
/// Work that may never end is left.
extern "C" fn at_exit() {
    EXITING.store(true, Relaxed);
    interop::before_exit();
    if thread::check_may_wait().is_ok() && OPEN_WAITS.load(Relaxed) == 0 {
        // The panic hook prints the message, and the exit goes on.
        let _ = std::panic::catch_unwind(|| {
            started_contexts()
                .iter()
                .try_for_each(Context::finish)
                .map(|()| memory::before_exit())
        });
    }
}
