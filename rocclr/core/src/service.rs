//! Threads for callbacks and host work. They exist only while there is some, and a job that blocks
//! holds up no other.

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
}

static JOBS: Mutex<Jobs> = Mutex::new(Jobs {
    waiting: VecDeque::new(),
    free: 0,
});
static ARRIVED: Condvar = Condvar::new();

/// Runs `job` on a thread that has nothing else to do.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let mut jobs = JOBS.lock();
    jobs.waiting.push_back(Box::new(job));
    staff(&mut jobs);
}

/// Sees to it that some thread will take the first waiting job.
fn staff(jobs: &mut Jobs) {
    if jobs.free > 0 {
        ARRIVED.notify_one();
        return;
    }
    // The application's callbacks expect the stack of an ordinary thread.
    match std::thread::Builder::new()
        .name("clr-service".into())
        .stack_size(8 << 20)
        .spawn(serve)
    {
        Ok(_) => jobs.free += 1,
        Err(error) => eprintln!("clr-rs: callbacks are delayed: cannot start a thread: {error}"),
    }
}

fn serve() {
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
        } else if ARRIVED.wait_for(&mut jobs, LINGER).timed_out() && jobs.waiting.is_empty() {
            jobs.free -= 1;
            return;
        }
    }
}
