//! Threads for callbacks and host work. All but one exist only while there is some, and a job that
//! blocks holds up no other.

use crate::{Error, Result, process};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// How long a thread without work stays. Starting one costs tens of microseconds.
const LINGER: Duration = Duration::from_secs(5);

struct Jobs {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    /// Threads that are starting or looking for a job.
    free: usize,
    has_kept_one: bool,
}

static JOBS: Mutex<Jobs> = Mutex::new(Jobs {
    waiting: VecDeque::new(),
    free: 0,
    has_kept_one: false,
});
static ARRIVED: Condvar = Condvar::new();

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
    if jobs.free > 0 {
        ARRIVED.notify_one();
    } else if let Err(error) = hire(jobs, false) {
        eprintln!("clr-rs: callbacks are delayed: cannot start a thread: {error}");
    }
}

fn hire(jobs: &mut Jobs, stays: bool) -> std::io::Result<()> {
    // The application's callbacks expect the stack of an ordinary thread.
    process::spawn("clr-service".into(), 8 << 20, move || serve(stays))?;
    jobs.free += 1;
    Ok(())
}

fn serve(stays: bool) {
    let mut jobs = JOBS.lock();
    loop {
        if let Some(job) = jobs.waiting.pop_front() {
            jobs.free -= 1;
            if !jobs.waiting.is_empty() {
                staff(&mut jobs);
            }
            // The panic hook has already printed the message.
            MutexGuard::unlocked(&mut jobs, || drop(catch_unwind(AssertUnwindSafe(job))));
            jobs.free += 1;
        } else if stays {
            ARRIVED.wait(&mut jobs);
        } else if ARRIVED.wait_for(&mut jobs, LINGER).timed_out() && jobs.waiting.is_empty() {
            jobs.free -= 1;
            return;
        }
    }
}
