//! The runtime as a guest in the application's process.

use crate::{Result, reserve, service};
use std::io;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static FORKED: AtomicBool = AtomicBool::new(false);

/// An API calls this before it makes a context. It obtains what could not be done without later.
pub fn start() -> Result<()> {
    extern "C" fn in_child() {
        FORKED.store(true, Relaxed);
    }
    static WATCHING: Once = Once::new();
    // SAFETY: the handler only sets a flag, and this library is never unloaded.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
    reserve::fill()?;
    service::keep_one()
}

/// Whether this is a copy of a process that had started, whose threads and drivers it lacks.
#[inline]
pub fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

/// Starts a thread only if there is memory to spare beyond its stack. Otherwise the C library would
/// end the process when the thread first needs some.
pub fn spawn(name: String, stack: usize, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    const SPARE: usize = 4 << 20;
    let (access, kind) = (libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: this maps fresh memory and unmaps it again.
    unsafe {
        match libc::mmap(std::ptr::null_mut(), stack + SPARE, access, kind, -1, 0) {
            libc::MAP_FAILED => return Err(io::Error::last_os_error()),
            room => libc::munmap(room, stack + SPARE),
        };
    }
    let thread = std::thread::Builder::new().name(name).stack_size(stack);
    thread.spawn(body).map(drop)
}

/// Whether a file may grow to this size. A write past the limit would end the process.
pub fn may_write(size: u64) -> bool {
    let mut limit = libc::rlimit {
        rlim_cur: libc::RLIM_INFINITY,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    size <= limit.rlim_cur
}
