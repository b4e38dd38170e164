//! Keeps threads out of the driver while `exit` tears it down.
//!
//! Exit handlers run newest first, so each of ours is registered just after the driver's own.

use libloading::os::unix::Library;
use parking_lot::Once;
use rocclr_core::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// Guards every call. Those that outlast the grace are asleep in the kernel.
pub static DRIVER: Gate = Gate::new(Duration::from_millis(250));

/// Guards the assembler of PTX, which the driver loads when it first needs it.
pub static ASSEMBLER: Gate = Gate::new(Duration::from_secs(10));

const ASSEMBLER_LIBRARY: &str = "libnvidia-ptxjitcompiler.so.1";

/// Call this once the driver is initialised.
pub fn guard_driver() {
    extern "C" fn close() {
        DRIVER.close();
    }
    DRIVER.close_at_exit(close);
}

/// Call this whenever the driver may have loaded its assembler.
pub fn guard_assembler() {
    extern "C" fn close() {
        ASSEMBLER.close();
    }
    let only_if_loaded = libc::RTLD_LAZY | libc::RTLD_NOLOAD;
    // SAFETY: nothing is loaded, so no initialiser runs.
    let is_loaded = || unsafe { Library::open(Some(ASSEMBLER_LIBRARY), only_if_loaded) }.is_ok();
    if !ASSEMBLER.registered.state().done() && is_loaded() {
        ASSEMBLER.close_at_exit(close);
    }
}

pub struct Gate {
    registered: Once,
    closed: AtomicBool,
    visitors: AtomicUsize,
    /// How long `exit` waits for the visitors to leave.
    grace: Duration,
}

impl Gate {
    const fn new(grace: Duration) -> Self {
        Self {
            registered: Once::new(),
            closed: AtomicBool::new(false),
            visitors: AtomicUsize::new(0),
            grace,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(SeqCst)
    }

    pub fn enter(&'static self) -> Result<Visit> {
        self.visitors.fetch_add(1, SeqCst);
        let visit = Visit(self);
        match self.is_closed() {
            true => Err(Error::System(
                "the process is exiting, and the NVIDIA driver has shut down".into(),
            )),
            false => Ok(visit),
        }
    }

    fn close_at_exit(&self, close: extern "C" fn()) {
        // SAFETY: the handler's library is never unloaded.
        let register = || _ = unsafe { libc::atexit(close) };
        self.registered.call_once(register);
    }

    fn close(&self) {
        self.closed.store(true, SeqCst);
        let start = Instant::now();
        while self.visitors.load(SeqCst) != 0 && start.elapsed() < self.grace {
            std::thread::sleep(Duration::from_micros(100));
        }
    }
}

/// Permission to call what a [`Gate`] guards.
pub struct Visit(&'static Gate);

impl Drop for Visit {
    fn drop(&mut self) {
        self.0.visitors.fetch_sub(1, SeqCst);
    }
}
