//! Threads for callbacks and host work. All but one exist only while there is some, and a job that
//! blocks holds up no other.

use crate::{Error, Result, process};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

/// How long a thread without work stays. Starting one costs tens of microseconds.
const LINGER: Duration = Duration::from_secs(5);

struct Jobs {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    has_kept_one: bool,
}

static JOBS: Mutex<Jobs> = Mutex::new(Jobs {
    waiting: VecDeque::new(),
    has_kept_one: false,
});
static ARRIVED: Condvar = Condvar::new();

/// Threads that are on their way to take a job. One counts itself before it waits for the lock, or
/// else a crowd at the lock would call for more threads. The count falls only under the lock.
static LOOKING: AtomicUsize = AtomicUsize::new(0);

/// Runs `job` on a thread that has nothing else to do.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let mut jobs = JOBS.lock();
    jobs.waiting.push_back(Box::new(job));
    staff(&mut jobs);
}

/// Starts the thread that stays, so that jobs are done even when no further one can start.
pub(crate) fn keep_one() -> Result<()> {
    let mut jobs = JOBS.lock();
    if !jobs.has_kept_one {
        hire(&mut jobs, true)
            .map_err(|error| Error::System(format!("cannot start a thread: {error}")))?;
        jobs.has_kept_one = true;
    }
    Ok(())
}

/// Sees to it that some thread will take the first waiting job.
fn staff(jobs: &mut Jobs) {
    if LOOKING.load(SeqCst) > 0 {
        return;
    }
    if ARRIVED.notify_one() {
        LOOKING.fetch_add(1, SeqCst);
    } else if let Err(error) = hire(jobs, false) {
        eprintln!("clr-rs: callbacks are delayed: cannot start a thread: {error}");
    }
}

fn hire(_locked: &mut Jobs, stays: bool) -> std::io::Result<()> {
    // The application's callbacks expect the stack of an ordinary thread.
    process::spawn("clr-service".into(), 8 << 20, move || serve(stays))?;
    LOOKING.fetch_add(1, SeqCst);
    Ok(())
}

fn serve(stays: bool) {
    let mut jobs = JOBS.lock();
    loop {
        LOOKING.fetch_sub(1, SeqCst);
        if let Some(job) = jobs.waiting.pop_front() {
            if !jobs.waiting.is_empty() {
                staff(&mut jobs);
            }
            MutexGuard::unlocked(&mut jobs, || {
                // The panic hook has already printed the message.
                drop(catch_unwind(AssertUnwindSafe(job)));
                LOOKING.fetch_add(1, SeqCst);
            });
        } else if stays {
            ARRIVED.wait(&mut jobs);
        } else if ARRIVED.wait_for(&mut jobs, LINGER).timed_out() {
            if jobs.waiting.is_empty() {
                return;
            }
            // Nobody has woken it, so nobody has counted it.
            LOOKING.fetch_add(1, SeqCst);
        }
    }
}
