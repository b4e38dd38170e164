//! How a thread passes the time between two looks at the GPU.

use std::time::{Duration, Instant};

/// Waking from a sleep takes up to half a millisecond in a virtual machine, which must be a small
/// part of a wait.
const SPIN: Duration = Duration::from_millis(10);

/// After this a spinning thread offers its core to others.
const GREEDY_SPIN: Duration = Duration::from_micros(50);

const LONGEST_NAP: Duration = Duration::from_millis(10);

/// One wait.
pub struct Patience(Instant);

impl Patience {
    pub fn new() -> Self {
        Self(Instant::now())
    }

    pub fn is_greedy(&self) -> bool {
        self.0.elapsed() < GREEDY_SPIN
    }

    /// Pauses for a moment, or returns false when it is time to sleep.
    pub fn spin(&self) -> bool {
        let waited = self.0.elapsed();
        match waited < GREEDY_SPIN {
            true => std::hint::spin_loop(),
            false => std::thread::yield_now(),
        }
        waited < SPIN
    }

    /// How long to sleep where nothing will wake the thread: a small part of the wait so far.
    pub fn nap(&self) -> Duration {
        (self.0.elapsed() / 32).min(LONGEST_NAP)
    }
}
