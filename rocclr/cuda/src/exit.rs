//! Keeps other threads out of the driver while `exit` tears it down.

use rocclr_core::{Error, Result};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// How long `exit` waits for calls in progress. Those that last longer are asleep in the kernel.
const GRACE: Duration = Duration::from_millis(250);

/// The thread that called `exit`, or zero.
static EXITING: AtomicUsize = AtomicUsize::new(0);
static VISITORS: AtomicUsize = AtomicUsize::new(0);

/// Call this after the driver has set up its own exit handlers, so that ours runs before them.
pub fn install() {
    // SAFETY: the handler's library is never unloaded.
    unsafe { libc::atexit(close) };
}

pub fn has_begun() -> bool {
    EXITING.load(SeqCst) != 0
}

extern "C" fn close() {
    EXITING.store(this_thread(), SeqCst);
    let start = Instant::now();
    while VISITORS.load(SeqCst) != 0 && start.elapsed() < GRACE {
        std::thread::sleep(Duration::from_micros(100));
    }
}

fn this_thread() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

/// Permission to call the driver.
pub struct Visit(());

impl Visit {
    /// The exiting thread is still let in: the application's destructors cannot race the driver's.
    pub fn begin() -> Result<Self> {
        VISITORS.fetch_add(1, SeqCst);
        let visit = Self(());
        match EXITING.load(SeqCst) {
            0 => Ok(visit),
            thread if thread == this_thread() => Ok(visit),
            _ => Err(Error::System("the process is exiting".into())),
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        VISITORS.fetch_sub(1, SeqCst);
    }
}
