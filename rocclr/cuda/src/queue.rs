//! A stream, and how far it has come.

use crate::context::{Context, Current};
use crate::cooperation::Barrier;
use crate::driver::CuStream;
use crate::event::{Event, Purpose};
use crate::graph::Executable;
use crate::module::Function;
use crate::patience::Patience;
use crate::repetition::{Fate, Repetition};
use crate::timing::Stopwatch;
use crate::{copy, fill, notifier};
use parking_lot::Mutex;
use rocclr_core::backend::{Batch, DeviceQueue, Report, Tick, Work};
use rocclr_core::{Error, Launch, Priority, Result, Tracking};
use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// A stream that never runs dry gets a mark after this many ticks, so that the core can retire them.
const MARK_INTERVAL: Tick = 64;

/// A copy of at most this many bytes is waited for with a receipt.
const SMALL_COPY: usize = 64 << 10;

type Notice = Box<dyn FnOnce() + Send>;

pub struct Queue {
    this: Weak<Self>,
    context: &'static Context,
    stream: CuStream,
    barrier: Barrier,
    /// Locked before `progress`. The launches that it holds have the ticks after those submitted.
    repetition: Mutex<Repetition>,
    /// The notifier knows of this queue's held launches.
    is_guarded: AtomicBool,
    last_small_copy: AtomicU64,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    submitted: Tick,
    completed: Tick,
    /// The ticks in flight that have an event, in order.
    marks: VecDeque<Mark>,
    reports: Vec<Report>,
    /// When the last timed tick ended.
    last_end: u64,
    notices: BTreeMap<Tick, Vec<Notice>>,
}

struct Mark {
    tick: Tick,
    event: Event,
    stopwatch: Option<Stopwatch>,
}

impl Progress {
    fn newest_mark(&self) -> Tick {
        self.marks.back().map_or(self.completed, |mark| mark.tick)
    }

    /// Records that the stream has passed `tick`.
    fn complete(&mut self, gpu: &Current, tick: Tick) {
        let passed = self.marks.partition_point(|mark| mark.tick <= tick);
        for mark in self.marks.drain(..passed) {
            if let Some(stopwatch) = mark.stopwatch {
                let outcome = stopwatch.read(gpu, &mark.event, self.last_end);
                self.last_end = outcome.as_ref().map_or(self.last_end, |span| span[1]);
                let tick = mark.tick;
                self.reports.push(Report { tick, outcome });
            }
        }
        self.completed = self.completed.max(tick);
    }

    /// Fails all that is in flight, since the driver does not say which tick was at fault.
    fn fail(&mut self, error: &Error) {
        let lost = self.completed + 1..=self.submitted;
        self.reports.extend(lost.map(|tick| Report {
            tick,
            outcome: Err(error.clone()),
        }));
        self.marks.clear();
        self.completed = self.submitted;
    }
}

/// Where a piece of work goes.
#[derive(Clone, Copy)]
pub struct Outlet<'a> {
    pub stream: CuStream,
    /// The stream's owner, unless the stream is being captured.
    pub queue: Option<&'a Weak<Queue>>,
    stopwatch: Option<&'a Stopwatch>,
}

impl Outlet<'_> {
    pub fn plain(stream: CuStream) -> Self {
        Self {
            stream,
            queue: None,
            stopwatch: None,
        }
    }

    /// Gives the stream once the work is prepared. On an idle GPU, what the host does from here on
    /// counts as the work's time.
    pub fn open(&self, gpu: &Current) -> Result<CuStream> {
        if let Some(stopwatch) = self.stopwatch {
            stopwatch.start(gpu, self.stream)?;
        }
        Ok(self.stream)
    }
}

pub fn foreign() -> Error {
    Error::System("the command belongs to another kind of device".into())
}

impl Queue {
    pub fn new(context: &'static Context, priority: Priority) -> Result<Arc<Self>> {
        let stream = context.enter()?.new_stream(priority)?;
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            context,
            stream,
            barrier: Barrier::default(),
            repetition: Mutex::default(),
            is_guarded: AtomicBool::new(false),
            last_small_copy: AtomicU64::new(0),
            progress: Mutex::default(),
        }))
    }

    /// Waits for all work, and gives its last failure. Only for a queue that the core does not have.
    pub fn finish(&self) -> Result<()> {
        let newest = self.progress.lock().submitted;
        self.wait(newest);
        let last = std::mem::take(&mut self.progress.lock().reports).pop();
        last.map_or(Ok(()), |last| last.outcome.map(drop))
    }

    /// Makes ticks of the held launches, which `start` puts on the stream.
    fn start_held(
        &self,
        repetition: &mut Repetition,
        start: unsafe fn(&mut Repetition, &Current, CuStream) -> Result<()>,
    ) {
        let count = repetition.held() as Tick;
        // SAFETY: their ticks are not complete, so their memory is valid.
        let started =
            (self.context.enter()).and_then(|gpu| unsafe { start(repetition, &gpu, self.stream) });
        repetition.abandon();
        let mut progress = self.progress.lock();
        progress.submitted += count;
        if let Err(error) = started {
            progress.fail(&error);
        }
    }

    fn release(&self, repetition: &mut Repetition) {
        if repetition.held() > 0 {
            self.start_held(repetition, Repetition::release);
        }
    }

    /// Sees to it that the stream has every tick.
    fn interrupt(&self) {
        let mut repetition = self.repetition.lock();
        repetition.interrupt();
        self.release(&mut repetition);
    }

    /// Starts a launch that needs no event, now or with its round.
    ///
    /// # Safety
    /// As for [`DeviceQueue::submit`].
    unsafe fn launch(&self, launch: &Launch) -> Result<Tick> {
        let mut repetition = self.repetition.lock();
        let fate = repetition.offer(launch);
        if fate == Fate::Left {
            self.release(&mut repetition);
            return self.tick(Tracking::None, |gpu, outlet| {
                // SAFETY: passed on from the caller.
                unsafe { self.start(gpu, outlet, Work::Launch(launch)) }?;
                repetition.note(gpu, launch);
                Ok(())
            });
        }
        let tick = self.progress.lock().submitted + repetition.held() as Tick;
        if fate == Fate::Last {
            self.start_held(&mut repetition, Repetition::replay);
        } else if !self.is_guarded.swap(true, Relaxed)
            && let Some(queue) = self.this.upgrade()
        {
            notifier::watch(queue);
        }
        Ok(tick)
    }

    /// Releases the held launches if no more are coming, and returns whether to look again.
    pub fn guard(&self) -> bool {
        if !self.is_guarded.load(Relaxed) {
            return false;
        }
        let Some(mut repetition) = self.repetition.try_lock() else {
            return true;
        };
        let is_stale = repetition.is_stale();
        if is_stale {
            self.release(&mut repetition);
            self.is_guarded.store(false, Relaxed);
        }
        !is_stale
    }

    /// Runs `step` unless `tick` is complete, and returns whether it is afterwards.
    fn pursue(
        &self,
        progress: &mut Progress,
        tick: Tick,
        step: impl FnOnce(&Current, &mut Progress) -> Result<()>,
    ) -> bool {
        if progress.completed < tick
            && let Err(error) = self.context.enter().and_then(|gpu| step(&gpu, progress))
        {
            progress.fail(&error);
        }
        progress.completed >= tick
    }

    /// Asks the GPU how far it has come towards `tick`.
    fn refresh(&self, gpu: &Current, progress: &mut Progress, tick: Tick) -> Result<()> {
        while progress.completed < tick {
            let reached = match progress.marks.front() {
                Some(mark) => mark.event.is_reached(gpu)?.then_some(mark.tick),
                None => {
                    // SAFETY: the stream is live.
                    let idle = gpu.is_ready(unsafe { (gpu.query_stream)(self.stream) })?;
                    idle.then_some(progress.submitted)
                }
            };
            match reached {
                Some(tick) => progress.complete(gpu, tick),
                None => break,
            }
        }
        Ok(())
    }

    /// Gives the newest tick an event, unless `tick` or a later one has one.
    fn mark(&self, gpu: &Current, progress: &mut Progress, tick: Tick) -> Result<()> {
        if progress.newest_mark() < tick {
            progress.marks.push_back(Mark {
                tick: progress.submitted,
                event: Event::record(gpu, self.stream, Purpose::Ordering)?,
                stopwatch: None,
            });
        }
        Ok(())
    }

    fn has_reached(&self, tick: Tick) -> bool {
        self.pursue(&mut self.progress.lock(), tick, |gpu, progress| {
            // With other threads adding work, the stream may never be seen idle.
            if progress.submitted > tick {
                self.mark(gpu, progress, tick)?;
            }
            self.refresh(gpu, progress, tick)
        })
    }

    /// Spins briefly for a receipt, if `tick` is the newest and nothing else tells of it.
    fn await_receipt(&self, tick: Tick, patience: &Patience) -> Option<()> {
        let (receipts, gpu) = (self.context.receipts.get()?, self.context.enter().ok()?);
        let progress = self.progress.lock();
        if progress.completed >= tick || progress.submitted != tick || !progress.marks.is_empty() {
            return None;
        }
        let receipt = receipts.request(&gpu, self.stream).ok()?;
        drop(progress);
        while !receipt.has_arrived(&gpu) {
            patience.is_greedy().then(std::hint::spin_loop)?;
        }
        self.progress.lock().complete(&gpu, tick);
        Some(())
    }

    /// Sleeps until the driver reports `tick`. It can only if nothing has been submitted since.
    fn sleep_until(&self, tick: Tick) -> Result<bool> {
        let gpu = self.context.enter()?;
        let progress = self.progress.lock();
        if progress.submitted != tick {
            return Ok(false);
        }
        let event = Event::record(&gpu, self.stream, Purpose::Sleeping)?;
        drop(progress);
        event.sleep(&gpu)?;
        self.progress.lock().complete(&gpu, tick);
        Ok(true)
    }

    /// Holds later work on `stream` until `tick` of this queue is complete.
    fn hold(&self, gpu: &Current, tick: Tick, stream: CuStream) -> Result<()> {
        self.interrupt();
        let mut progress = self.progress.lock();
        if progress.completed >= tick {
            return Ok(());
        }
        self.mark(gpu, &mut progress, tick)?;
        let index = progress.marks.partition_point(|mark| mark.tick < tick);
        progress.marks[index].event.hold(gpu, stream)
    }

    /// Calls the notices that are due, each after `on_each`, and returns whether any remain.
    pub fn deliver(&self, mut on_each: impl FnMut()) -> bool {
        let mut progress = self.progress.lock();
        let Some(&last) = progress.notices.keys().next_back() else {
            return false;
        };
        self.pursue(&mut progress, last, |gpu, progress| {
            self.refresh(gpu, progress, last)
        });
        let first_pending = progress.completed + 1;
        let pending = progress.notices.split_off(&first_pending);
        let due = std::mem::replace(&mut progress.notices, pending);
        let remain = !progress.notices.is_empty();
        drop(progress);
        for notice in due.into_values().flatten() {
            on_each();
            notice();
        }
        remain
    }

    /// # Safety
    /// As for [`DeviceQueue::submit`].
    unsafe fn start(&self, gpu: &Current, outlet: Outlet, work: Work<'_>) -> Result<()> {
        match work {
            Work::Launch(launch) => {
                let function = Function::of(launch)?;
                let barrier = match launch.cooperative {
                    true => self.barrier.address(gpu, outlet.stream)?,
                    false => 0,
                };
                // SAFETY: passed on from the caller.
                unsafe { function.launch(gpu, outlet, launch, barrier) }
            }
            // SAFETY: passed on from the caller.
            Work::Copy(transfer) => unsafe { copy::start(gpu, outlet.open(gpu)?, transfer) },
            // SAFETY: passed on from the caller.
            Work::Fill(request) => unsafe { fill::start(gpu, outlet.open(gpu)?, request) },
            Work::Marker => Ok(()),
            Work::Wait(other, tick) => {
                let other: &dyn Any = &**other;
                let other: &Self = other.downcast_ref().ok_or_else(foreign)?;
                other.hold(gpu, tick, outlet.open(gpu)?)
            }
        }
    }

    /// Makes a tick of what `start` puts on the stream.
    #[inline]
    fn tick(
        &self,
        tracking: Tracking,
        start: impl FnOnce(&Current, Outlet) -> Result<()>,
    ) -> Result<Tick> {
        let gpu = self.context.enter()?;
        let is_idle = || {
            let progress = self.progress.lock();
            progress.completed == progress.submitted
        };
        let (end, stopwatch) = match tracking {
            Tracking::None => (None, None),
            Tracking::Event => (Some(Event::new(&gpu, Purpose::Ordering)?), None),
            Tracking::Timed => (
                Some(Event::new(&gpu, Purpose::Timing)?),
                Some(Stopwatch::new(&gpu, is_idle())?),
            ),
        };
        let outlet = Outlet {
            stream: self.stream,
            queue: Some(&self.this),
            stopwatch: stopwatch.as_ref(),
        };
        start(&gpu, outlet)?;
        let mut progress = self.progress.lock();
        progress.submitted += 1;
        let tick = progress.submitted;
        if let Some(event) = end {
            match event.place(&gpu, self.stream) {
                Ok(()) => progress.marks.push_back(Mark {
                    tick,
                    event,
                    stopwatch,
                }),
                Err(error) => progress.fail(&error),
            }
        }
        Ok(tick)
    }
}

impl DeviceQueue for Queue {
    unsafe fn submit(&self, work: Work<'_>, tracking: Tracking) -> Result<Tick> {
        if let (Work::Launch(launch), Tracking::None) = (work, tracking) {
            // SAFETY: passed on from the caller.
            return unsafe { self.launch(launch) };
        }
        self.interrupt();
        // SAFETY: passed on from the caller.
        let start = |gpu: &Current, outlet: Outlet| unsafe { self.start(gpu, outlet, work) };
        let tick = self.tick(tracking, start)?;
        if matches!(work, Work::Copy(copy) if copy.extent.iter().product::<usize>() <= SMALL_COPY) {
            self.last_small_copy.store(tick, Relaxed);
        }
        Ok(tick)
    }

    unsafe fn submit_batch(&self, batch: Batch<'_>, tracking: Tracking) -> Option<Result<Tick>> {
        let graph = Executable::of(self.context, &batch, |gpu, stream, work| {
            // SAFETY: the stream is being captured, so nothing runs.
            unsafe { self.start(gpu, Outlet::plain(stream), work) }
        })?;
        self.interrupt();
        // SAFETY: passed on from the caller.
        let start = |gpu: &Current, outlet: Outlet| unsafe { graph.start(gpu, outlet.open(gpu)?) };
        Some(self.tick(tracking, start))
    }

    fn poll(&self, reports: &mut Vec<Report>) -> Tick {
        let mut progress = self.progress.lock();
        let newest = progress.submitted;
        self.pursue(&mut progress, newest, |gpu, progress| {
            self.refresh(gpu, progress, newest)?;
            self.mark(gpu, progress, newest.saturating_sub(MARK_INTERVAL))
        });
        reports.append(&mut progress.reports);
        progress.completed
    }

    fn wait(&self, tick: Tick) {
        self.interrupt();
        let patience = Patience::new();
        if self.last_small_copy.load(Relaxed) == tick
            && self.await_receipt(tick, &patience).is_some()
        {
            return;
        }
        while !self.has_reached(tick) {
            // A failure to sleep shows again at the next look.
            if !patience.spin() && self.sleep_until(tick) != Ok(true) {
                std::thread::sleep(patience.nap());
            }
        }
    }

    fn notify(&self, tick: Tick, done: Notice) {
        self.interrupt();
        let mut progress = self.progress.lock();
        let complete = self.pursue(&mut progress, tick, |gpu, progress| {
            self.refresh(gpu, progress, tick)?;
            self.mark(gpu, progress, tick)
        });
        if complete {
            drop(progress);
            return done();
        }
        let watched = !progress.notices.is_empty();
        progress.notices.entry(tick).or_default().push(done);
        drop(progress);
        if !watched && let Some(queue) = self.this.upgrade() {
            notifier::watch(queue);
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Ok(gpu) = self.context.enter() {
            // SAFETY: this is the handle's last use; the driver finishes what is in flight.
            unsafe { (gpu.destroy_stream)(self.stream) };
        }
    }
}
