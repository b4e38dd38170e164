//! Runs jobs one after another. The thread that finishes one starts the next.

use crate::job::{Job, Task};
use crate::pool::{self, Seat};
use parking_lot::{Condvar, Mutex, MutexGuard};
use rocclr_core::backend::{DeviceQueue, Report, Tick, Work};
use rocclr_core::{Priority, Result, Tracking, clock};
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

type Notice = Box<dyn FnOnce() + Send>;

pub struct CpuQueue {
    this: Weak<Self>,
    priority: Priority,
    state: Mutex<State>,
    /// Changed only under the lock.
    complete: AtomicU64,
    progress: Condvar,
}

#[derive(Default)]
struct State {
    /// The first has been started.
    jobs: VecDeque<Arc<Job>>,
    newest: Tick,
    reports: Vec<Report>,
    notices: BTreeMap<Tick, Vec<Notice>>,
    /// The earliest tick that a sleeping thread waits for.
    awaited: Option<Tick>,
}

thread_local! {
    /// Set while this thread completes a wait between queues: the further waits that that ends.
    /// A long chain of them would otherwise be a deep recursion.
    static ENDED_WAITS: std::cell::Cell<*mut Vec<(Arc<CpuQueue>, Arc<Job>)>> = const { std::cell::Cell::new(std::ptr::null_mut()) };
}

impl CpuQueue {
    pub fn new(priority: Priority) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            priority,
            state: Mutex::default(),
            complete: AtomicU64::new(0),
            progress: Condvar::new(),
        })
    }

    pub fn is_urgent(&self) -> bool {
        self.priority == Priority::High
    }

    fn complete(&self) -> Tick {
        self.complete.load(Ordering::Acquire)
    }

    /// Starts the job at the front, and those after it for as long as they end at once.
    fn start(self: &Arc<Self>, mut next: Option<Arc<Job>>) {
        while let Some(job) = next {
            if let Task::Wait(other, tick) = &job.task {
                let (queue, wait) = (self.clone(), job.clone());
                return other.notify(*tick, Box::new(move || queue.end_wait(wait)));
            }
            if !job.is_trivial() {
                return pool::post(self.clone(), job);
            }
            job.work();
            next = self.retire(&job);
        }
    }

    fn end_wait(self: Arc<Self>, wait: Arc<Job>) {
        // SAFETY: while it is set, it points to the list below, further up this thread's stack.
        if let Some(ended) = unsafe { ENDED_WAITS.get().as_mut() } {
            return ended.push((self, wait));
        }
        let mut ended = vec![(self, wait)];
        let list = &raw mut ended;
        ENDED_WAITS.set(list);
        // SAFETY: no other reference to the list lasts beyond one push.
        while let Some((queue, wait)) = unsafe { (*list).pop() } {
            queue.finish(&wait);
        }
        ENDED_WAITS.set(std::ptr::null_mut());
    }

    /// Ends the job at the front and starts the next.
    pub fn finish(self: &Arc<Self>, job: &Job) {
        self.start(self.retire(job));
    }

    /// Ends the job at the front, and gives the next.
    fn retire(&self, job: &Job) -> Option<Arc<Job>> {
        let span = job.timed.then(|| {
            let (started, ended) = (job.started.load(Ordering::Relaxed), clock::now());
            [if started == 0 { ended } else { started }, ended]
        });
        let outcome = job.error.get().cloned().map(Err).or(span.map(Ok));
        let mut state = self.state.lock();
        state.reports.extend(outcome.map(|outcome| Report {
            tick: job.tick,
            outcome,
        }));
        let ended = state.jobs.pop_front();
        let (next, notices) = (state.jobs.front().cloned(), state.notices.remove(&job.tick));
        self.complete.store(job.tick, Ordering::Release);
        // A sleeper is also woken to help with a job that has room for it.
        let has_room = || next.as_ref().is_some_and(|next| next.unclaimed() > 1) && Seat::is_free();
        if state
            .awaited
            .take_if(|awaited| *awaited <= job.tick || has_room())
            .is_some()
        {
            self.progress.notify_all();
        }
        drop((state, ended));
        notices.into_iter().flatten().for_each(|notice| notice());
        next
    }

    /// Works on the job at the front if there is something to do and a seat to do it in.
    fn help(self: &Arc<Self>, state: &mut MutexGuard<State>) -> bool {
        let open = state
            .jobs
            .front()
            .filter(|job| !job.is_trivial() && job.unclaimed() > 0);
        let Some((job, seat)) = open.and_then(|job| Some((job.clone(), Seat::take()?))) else {
            return false;
        };
        MutexGuard::unlocked(state, move || {
            if job.work() {
                self.finish(&job);
            }
            drop(seat);
        });
        true
    }

    fn this(&self) -> Arc<Self> {
        self.this.upgrade().expect("a queue lives in an Arc")
    }
}

impl DeviceQueue for CpuQueue {
    unsafe fn submit(&self, work: Work, tracking: Tracking) -> Result<Tick> {
        let mut job = Job::new(work, tracking == Tracking::Timed);
        let mut state = self.state.lock();
        state.newest += 1;
        job.tick = state.newest;
        let (tick, job) = (job.tick, Arc::new(job));
        let first = state.jobs.is_empty().then(|| job.clone());
        state.jobs.push_back(job);
        drop(state);
        if first.is_some() {
            self.this().start(first);
        }
        Ok(tick)
    }

    fn poll(&self, reports: &mut Vec<Report>) -> Tick {
        let mut state = self.state.lock();
        reports.append(&mut state.reports);
        self.complete()
    }

    /// Helps only with this queue's work up to `tick`: anything else might be waiting for the caller.
    fn wait(&self, tick: Tick) {
        if self.complete() >= tick {
            return;
        }
        let (this, mut state) = (self.this(), self.state.lock());
        while let seen = self.complete()
            && seen < tick
        {
            if this.help(&mut state)
                || MutexGuard::unlocked(&mut state, || pool::spin_until(|| self.complete() != seen))
            {
                continue;
            }
            if self.complete() == seen {
                state.awaited = Some(state.awaited.map_or(tick, |other| other.min(tick)));
                self.progress.wait(&mut state);
            }
        }
    }

    fn notify(&self, tick: Tick, done: Notice) {
        let mut state = self.state.lock();
        if self.complete() < tick {
            return state.notices.entry(tick).or_default().push(done);
        }
        drop(state);
        done();
    }
}
