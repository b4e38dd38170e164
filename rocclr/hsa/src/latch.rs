//! User events, as signals that the host lowers.
//!
//! No packet waits for one. It would stall every queue that shares the ring, and the packets behind
//! it could not be taken back if the event failed.

use crate::fault::is_forked;
use crate::signal::{Signal, nap_while};
use rocclr_core::backend::Latch;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

/// Signals that can wake a thread are few, and most are kept for commands.
const MOST_UNSET: usize = 512;

static UNSET: AtomicUsize = AtomicUsize::new(0);

struct UserSignal {
    signal: Signal,
    /// A forked child shares the signal's memory with its parent, so it uses only this.
    open: AtomicBool,
}

pub fn new() -> Option<Arc<dyn Latch>> {
    if is_forked() || UNSET.load(Ordering::Relaxed) >= MOST_UNSET {
        return None;
    }
    let signal = Signal::new().ok().filter(Signal::wakes)?;
    UNSET.fetch_add(1, Ordering::Relaxed);
    let open = AtomicBool::new(false);
    Some(Arc::new(UserSignal { signal, open }))
}

impl Latch for UserSignal {
    fn open(&self) {
        self.open.store(true, Ordering::Release);
        if !is_forked() {
            self.signal.complete();
        }
    }

    fn wait(&self) {
        match is_forked() {
            true => nap_while(|| !self.open.load(Ordering::Acquire)),
            false => self.signal.wait_while(1, Duration::from_secs(1)),
        }
    }
}

impl Drop for UserSignal {
    fn drop(&mut self) {
        UNSET.fetch_sub(1, Ordering::Relaxed);
    }
}
