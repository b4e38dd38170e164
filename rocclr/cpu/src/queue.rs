//! Runs jobs one after another. The thread that finishes one starts the next.

use crate::batch::{Cursor, Spares};
use crate::job::{Job, Task};
use crate::share::{Seat, Share};
use crate::tuning::SPRINT;
use crate::{pool, x86};
use parking_lot::{Condvar, Mutex, MutexGuard};
use rocclr_core::backend::{Batch, DeviceQueue, Report, Tick, Work};
use rocclr_core::{Priority, Result, Tracking, clock};
use smallvec::SmallVec;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

type Notice = Box<dyn FnOnce() + Send>;

pub struct CpuQueue {
    this: Weak<Self>,
    pub share: Arc<Share>,
    priority: Priority,
    state: Mutex<State>,
    front: Progress,
    /// Whether `State::batches` has any, which spares other work the lock.
    has_batches: AtomicBool,
    progress: Condvar,
}

/// What the running thread shares with those that wait, away from what the enqueueing one writes.
#[derive(Default)]
#[repr(align(128))]
struct Progress {
    /// Changed only by the thread that ends the job at the front.
    complete: AtomicU64,
    /// Whether a thread may sleep or a notice be due. It is changed under the lock, and set before
    /// `complete` is read, so that a sprint either sees it or is seen.
    is_watched: AtomicBool,
}

#[derive(Default)]
struct State {
    /// The first has been started.
    jobs: VecDeque<Arc<Job>>,
    /// Each has one job in `jobs`, and further nodes.
    batches: VecDeque<Cursor>,
    spares: Spares,
    /// Jobs from sprints, whose memory saves a call that would wait for the other thread's heap.
    vacant: Vec<Arc<Job>>,
    newest: Tick,
    reports: Vec<Report>,
    notices: BTreeMap<Tick, Vec<Notice>>,
    /// The earliest tick that a sleeping thread waits for.
    awaited: Option<Tick>,
}

impl State {
    /// The batch that goes on after `job`.
    fn batch_of(&mut self, job: &Job) -> Option<&mut Cursor> {
        let oldest = self.batches.front_mut();
        oldest.filter(|batch| batch.first <= job.tick)
    }
}

thread_local! {
    /// Set while this thread completes a wait between queues: the further waits that that ends.
    /// A long chain of them would otherwise be a deep recursion.
    static ENDED_WAITS: std::cell::Cell<*mut Vec<(Arc<CpuQueue>, Arc<Job>)>> = const { std::cell::Cell::new(std::ptr::null_mut()) };
}

impl CpuQueue {
    pub fn new(share: Arc<Share>, priority: Priority) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            share,
            priority,
            state: Mutex::default(),
            front: Progress::default(),
            has_batches: AtomicBool::new(false),
            progress: Condvar::new(),
        })
    }

    pub fn is_urgent(&self) -> bool {
        self.priority == Priority::High
    }

    fn complete(&self) -> Tick {
        self.front.complete.load(Ordering::SeqCst)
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

    /// [`Job::work`] for a thread with a seat, which goes on with a batch if it finishes the job.
    fn work_on(&self, job: &Job) -> bool {
        let finished = job.work();
        if finished && self.has_batches.load(Ordering::Relaxed) {
            let mut state = self.state.lock();
            if let Some(mut batch) = state.batch_of(job).copied() {
                MutexGuard::unlocked(&mut state, || batch.run_short_nodes(job));
                state.batches[0] = batch;
            }
        }
        finished
    }

    /// Works on `job`. If this thread finishes it, and while it `may_stay`, it also runs the next
    /// launches that have no work for another.
    pub fn work_from(self: &Arc<Self>, mut job: Arc<Job>, seat: Seat, may_stay: impl Fn() -> bool) {
        while self.work_on(&job) {
            if may_stay() {
                job = self.sprint(job, &may_stay);
            }
            match self.retire(&job) {
                Some(next) if next.is_narrow() && may_stay() => job = next,
                next => {
                    drop(seat);
                    return self.start(next);
                }
            }
        }
    }

    /// Runs the narrow launches behind `finished` without taking the lock for each, until one has
    /// something to report. Gives the last, which is then at the front and has yet to be retired.
    fn sprint(&self, finished: Arc<Job>, may_stay: &impl Fn() -> bool) -> Arc<Job> {
        let is_quiet = |job: &Job| !job.timed && job.error.get().is_none();
        if !finished.is_narrow() || !is_quiet(&finished) || self.has_batches.load(Ordering::Relaxed)
        {
            return finished;
        }
        let mut state = self.state.lock();
        // A checked launch holds on to memory, so it must not become vacant.
        if !state.batches.is_empty() || rocclr_core::check::is_on() {
            return finished;
        }
        let behind = state.jobs.iter().skip(1).take(SPRINT).map(Arc::as_ptr);
        let behind: SmallVec<[_; SPRINT]> = behind.collect();
        let (mut last, mut count) = (&*finished, 0);
        MutexGuard::unlocked(&mut state, || {
            // SAFETY: a job stays in the queue until this thread has ended those before it.
            for next in behind.iter().map(|&job| unsafe { &*job }) {
                if !next.is_narrow() || !is_quiet(last) || !may_stay() {
                    break;
                }
                self.front.complete.store(last.tick, Ordering::SeqCst);
                if self.front.is_watched.load(Ordering::SeqCst) {
                    break;
                }
                next.work();
                (last, count) = (next, count + 1);
            }
        });
        let State { jobs, vacant, .. } = &mut *state;
        vacant.extend(jobs.drain(..count));
        vacant.truncate(4 * SPRINT);
        jobs[0].clone()
    }

    /// Ends the job at the front and starts the next.
    fn finish(self: &Arc<Self>, job: &Job) {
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
        if let Some(batch) = state.batch_of(job) {
            let next = batch.take();
            if batch.remaining() == 0 {
                state.batches.pop_front();
                self.has_batches
                    .store(!state.batches.is_empty(), Ordering::Relaxed);
            }
            let next = state.spares.hold(next);
            state.jobs.push_front(next);
        }
        let (next, notices) = (state.jobs.front().cloned(), state.notices.remove(&job.tick));
        self.front.complete.store(job.tick, Ordering::Release);
        // A sleeper is also woken to help with a job that has room for it.
        let has_room = || {
            next.as_ref().is_some_and(|next| next.unclaimed() > 1)
                && self.takes_help()
                && self.share.has_free_seat()
        };
        if state
            .awaited
            .take_if(|awaited| *awaited <= job.tick || has_room())
            .is_some()
        {
            self.progress.notify_all();
        }
        if state.awaited.is_none() && state.notices.is_empty() {
            self.front.is_watched.store(false, Ordering::Relaxed);
        }
        drop((state, ended));
        notices.into_iter().flatten().for_each(|notice| notice());
        next
    }

    /// The application's threads are never moved to a share's processors.
    fn takes_help(&self) -> bool {
        self.share.affinity.is_none()
    }

    /// Works on the job at the front if there is something to do and a seat to do it in.
    fn help(self: &Arc<Self>, state: &mut MutexGuard<State>) -> bool {
        let open = state
            .jobs
            .front()
            .filter(|job| !job.is_trivial() && job.unclaimed() > 0 && self.takes_help());
        let Some((job, seat)) = open.and_then(|job| Some((job.clone(), self.share.take_seat()?)))
        else {
            return false;
        };
        MutexGuard::unlocked(state, move || {
            if self.work_on(&job) {
                self.finish(&job);
            }
            drop(seat);
        });
        true
    }

    /// Adds a job after all others.
    fn append(&self, mut state: MutexGuard<State>, job: Job) {
        let mut vacant = state.vacant.pop();
        let job = match vacant.as_mut().and_then(Arc::get_mut) {
            Some(place) => {
                *place = job;
                vacant.expect("the place is in it")
            }
            None => Arc::new(job),
        };
        state
            .vacant
            .last()
            .inspect(|next| x86::prefetch_to_write(&***next));
        let first = state.jobs.is_empty().then(|| job.clone());
        state.jobs.push_back(job);
        drop(state);
        if first.is_some() {
            self.this().start(first);
        }
    }

    fn this(&self) -> Arc<Self> {
        self.this.upgrade().expect("a queue lives in an Arc")
    }
}

impl DeviceQueue for CpuQueue {
    unsafe fn submit(&self, work: Work, tracking: Tracking) -> Result<Tick> {
        let mut job = Job::new(work, tracking == Tracking::Timed);
        if !job.is_trivial() {
            pool::start()?;
        }
        let mut state = self.state.lock();
        state.newest += 1;
        let tick = state.newest;
        job.tick = tick;
        self.append(state, job);
        Ok(tick)
    }

    unsafe fn submit_batch(&self, batch: Batch, tracking: Tracking) -> Option<Result<Tick>> {
        if let Err(error) = pool::start() {
            return Some(Err(error));
        }
        let mut state = self.state.lock();
        // SAFETY: the caller keeps the batch until its last tick is complete.
        let mut cursor =
            unsafe { Cursor::new(batch, state.newest + 1, tracking == Tracking::Timed) };
        state.newest += batch.nodes.len() as Tick;
        let (job, last) = (cursor.take(), state.newest);
        if cursor.remaining() > 0 {
            state.batches.push_back(cursor);
            self.has_batches.store(true, Ordering::Relaxed);
        }
        self.append(state, job);
        Some(Ok(last))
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
            self.front.is_watched.store(true, Ordering::SeqCst);
            if self.complete() == seen {
                state.awaited = Some(state.awaited.map_or(tick, |other| other.min(tick)));
                self.progress.wait(&mut state);
            }
        }
    }

    fn notify(&self, tick: Tick, done: Notice) {
        let mut state = self.state.lock();
        self.front.is_watched.store(true, Ordering::SeqCst);
        if self.complete() < tick {
            return state.notices.entry(tick).or_default().push(done);
        }
        drop(state);
        done();
    }
}
