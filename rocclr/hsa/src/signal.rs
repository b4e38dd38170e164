//! Signals, which are reused since creating one takes a call of the driver.

use crate::runtime::{get, hsa};
use hsa_sys::*;
use parking_lot::Mutex;
use rocclr_core::Result;
use std::mem::offset_of;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// The driver can wake threads for about 4,000 signals. The rest are left to the runtime itself.
const MOST_WAKING: usize = 2048;

const LONGEST_NAP: Duration = Duration::from_millis(2);

static POOL: Mutex<Pool> = Mutex::new(Pool {
    idle: [Vec::new(), Vec::new()],
    made: 0,
});

struct Pool {
    /// Those that can wake a thread, and the others.
    idle: [Vec<&'static Slot>; 2],
    made: usize,
}

struct Slot {
    handle: hsa_signal_t,
    wakes: bool,
    users: AtomicUsize,
}

/// A value that starts as 1, and that a GPU lowers. Clones refer to the same one. Drop the last
/// only when no packet names it.
pub struct Signal(&'static Slot);

impl Signal {
    pub fn new() -> Result<Self> {
        let mut pool = POOL.lock();
        let wakes = !pool.idle[0].is_empty() || pool.made < MOST_WAKING;
        let signal = Self(match pool.idle[usize::from(!wakes)].pop() {
            Some(slot) => slot,
            None => {
                let kind = if wakes {
                    0
                } else {
                    HSA_AMD_SIGNAL_AMD_GPU_ONLY
                };
                // SAFETY: the pointer is to a live handle.
                let handle = get(|out| unsafe {
                    hsa().hsa_amd_signal_create(1, 0, std::ptr::null(), kind.into(), out)
                })?;
                pool.made += 1;
                Box::leak(Box::new(Slot {
                    handle,
                    wakes,
                    users: AtomicUsize::new(0),
                }))
            }
        });
        drop(pool);
        signal.0.users.store(1, Ordering::Relaxed);
        signal.value().store(1, Ordering::Relaxed);
        Ok(signal)
    }

    pub fn handle(&self) -> hsa_signal_t {
        self.0.handle
    }

    fn value(&self) -> &AtomicI64 {
        let address = self.0.handle.handle as usize + offset_of!(amd_signal_t, __bindgen_anon_1);
        // SAFETY: a handle is the address of an `amd_signal_t`, and none is ever destroyed.
        unsafe { AtomicI64::from_ptr(address as *mut i64) }
    }

    pub fn load(&self) -> i64 {
        self.value().load(Ordering::Acquire)
    }

    pub fn is_done(&self) -> bool {
        self.load() < 1
    }

    /// Lowers it from the host, and wakes the threads that wait.
    pub fn complete(&self) {
        // SAFETY: the handle is live.
        unsafe { hsa().hsa_signal_store_screlease(self.0.handle, 0) }
    }

    pub fn wakes(&self) -> bool {
        self.0.wakes
    }

    /// Waits for at most about `limit` while the value is `value`, and spins only briefly.
    pub fn wait_while(&self, value: i64, limit: Duration) {
        if self.0.wakes
            && let Ok(frequency) = crate::timing::frequency()
        {
            let ticks = (limit.as_secs_f64() * frequency as f64) as u64;
            let (condition, state) = (HSA_SIGNAL_CONDITION_NE, HSA_WAIT_STATE_BLOCKED);
            // SAFETY: the handle is live.
            unsafe {
                hsa().hsa_signal_wait_scacquire(self.0.handle, condition, value, ticks, state)
            };
        } else {
            let start = Instant::now();
            nap_while(|| self.load() == value && start.elapsed() < limit);
        }
    }
}

/// For what cannot wake a thread: each nap is a small part of the wait so far.
pub fn nap_while(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while condition() {
        std::thread::sleep((start.elapsed() / 8).min(LONGEST_NAP));
    }
}

impl Clone for Signal {
    fn clone(&self) -> Self {
        self.0.users.fetch_add(1, Ordering::Relaxed);
        Self(self.0)
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        if self.0.users.fetch_sub(1, Ordering::AcqRel) == 1 {
            POOL.lock().idle[usize::from(!self.0.wakes)].push(self.0);
        }
    }
}
