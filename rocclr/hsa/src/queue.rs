//! One of the core's queues, which has a share in a ring and uses its ticks.

use crate::ring::{Ring, Writer};
use crate::timing::{Anchor, Stopwatch};
use crate::{cooperation, launch, transfer};
use parking_lot::Mutex;
use rocclr_core::backend::{DeviceQueue, Report, Tick, Work};
use rocclr_core::{Error, Result, Tracking};
use std::any::Any;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

pub struct Queue {
    pub ring: &'static Ring,
    newest: AtomicU64,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    reported: Tick,
    timed: VecDeque<(Tick, Stopwatch)>,
    /// When the last timed tick ended.
    last_end: u64,
}

pub fn foreign() -> Error {
    Error::System("the command belongs to another kind of device".into())
}

impl Queue {
    pub fn new(ring: &'static Ring) -> Self {
        Self {
            ring,
            newest: AtomicU64::new(0),
            progress: Mutex::default(),
        }
    }

    /// Makes a tick of what `write` adds to the ring.
    #[inline]
    pub fn tick(
        &self,
        tracking: Tracking,
        write: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<Tick> {
        let mut writer = self
            .ring
            .writer(std::ptr::from_ref(self).addr(), tracking)?;
        if let Err(error) = write(&mut writer) {
            return Err(writer.abandon(error));
        }
        let (tick, stopwatch) = writer.finish()?;
        if let Some(stopwatch) = stopwatch {
            self.progress.lock().timed.push_back((tick, stopwatch));
        }
        self.newest.store(tick, Ordering::Release);
        Ok(tick)
    }

    /// Waits for all its work, whether or not that succeeds.
    pub fn drain(&self) {
        self.ring.wait(self.newest.load(Ordering::Acquire));
    }

    /// Waits for `tick`, and fails if the GPU did first.
    pub fn finish(&self, tick: Tick) -> Result<()> {
        self.ring.wait(tick);
        self.ring.poll(tick).1.map_or(Ok(()), Err)
    }
}

impl DeviceQueue for Queue {
    unsafe fn submit(&self, work: Work<'_>, tracking: Tracking) -> Result<Tick> {
        match work {
            Work::Launch(launch) if launch.cooperative => {
                cooperation::submit(self, launch, tracking)
            }
            Work::Launch(launch) => self.tick(tracking, |writer| launch::write(writer, launch, 0)),
            // SAFETY: passed on from the caller.
            Work::Copy(transfer) => unsafe { transfer::copy(self, transfer, tracking) },
            Work::Fill(fill) => transfer::fill(self, fill, tracking),
            Work::Marker => self.tick(tracking, |_| Ok(())),
            Work::Wait(other, tick) => {
                let other: &Self = (&**other as &dyn Any).downcast_ref().ok_or_else(foreign)?;
                let signal = match std::ptr::eq(self.ring, other.ring) {
                    true => None,
                    false => other.ring.signal_for(tick)?,
                };
                self.tick(tracking, |writer| {
                    signal.map_or(Ok(()), |it| writer.wait_for(it))
                })
            }
        }
    }

    fn poll(&self, reports: &mut Vec<Report>) -> Tick {
        let (progress, newest) = (
            &mut *self.progress.lock(),
            self.newest.load(Ordering::Acquire),
        );
        let (completed, failure) = self.ring.poll(newest);
        let (completed, mut anchor) = (completed.min(newest), None);
        let passed = progress
            .timed
            .partition_point(|(tick, _)| *tick <= completed);
        for (tick, stopwatch) in progress.timed.drain(..passed) {
            let anchor = anchor.get_or_insert_with(Anchor::now).clone();
            let outcome =
                anchor.and_then(|it| stopwatch.read(self.ring.gpu.agent, it, progress.last_end));
            progress.last_end = outcome.as_ref().map_or(progress.last_end, |span| span[1]);
            reports.push(Report { tick, outcome });
        }
        progress.reported = progress.reported.max(completed);
        // The runtime does not say which tick was at fault.
        if let Some(error) = failure {
            let lost = |tick| Report {
                tick,
                outcome: Err(error.clone()),
            };
            reports.extend((progress.reported + 1..=newest).map(lost));
            progress.timed.clear();
            progress.reported = newest;
        }
        progress.reported
    }

    fn wait(&self, tick: Tick) {
        self.ring.wait(tick);
    }

    fn notify(&self, tick: Tick, done: Box<dyn FnOnce() + Send>) {
        self.ring.notify(tick, done);
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.ring.users.fetch_sub(1, Ordering::Relaxed);
    }
}
