//! Stands between the scheduler and a device's queue while tracing is on, and times all its work.
//!
//! It takes no batches, so the nodes of a graph are submitted and timed one by one.

use super::{Record, Subject, Submission, file};
use crate::backend::{DeviceQueue, Report, Tick, Work};
use crate::{Device, Result, Tracking, clock};
use parking_lot::Mutex;
use std::any::Any;
use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

struct Watched {
    hardware: Arc<dyn DeviceQueue>,
    number: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    pending: VecDeque<Pending>,
    /// What the scheduler has yet to get.
    reports: Vec<Report>,
}

struct Pending {
    tick: Tick,
    name: Cow<'static, str>,
    subject: Subject,
    thread: u32,
    submitted: u64,
}

static QUEUES: Mutex<BTreeMap<u32, Weak<Watched>>> = Mutex::new(BTreeMap::new());

/// The process that has the queues. A forked child must leave them alone.
static OWNER: OnceLock<u32> = OnceLock::new();

/// The queue for the scheduler to use, which is `hardware` itself unless tracing is on.
pub fn watch(device: &Device, hardware: Arc<dyn DeviceQueue>) -> Arc<dyn DeviceQueue> {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    // The queues of one process wait for each other, so all are watched if one has been.
    if !super::is_on() && OWNER.get().is_none() {
        return hardware;
    }
    OWNER.get_or_init(|| {
        // SAFETY: this library is never unloaded. The handler runs before those of the drivers.
        unsafe { libc::atexit(at_exit) };
        std::process::id()
    });
    let number = COUNT.fetch_add(1, Relaxed) + 1;
    let name = &device.info().name;
    file::append(&Record::new(name, Subject::Queue(number), [0; 2]));
    let queue = Arc::new(Watched {
        hardware,
        number,
        state: Mutex::default(),
    });
    QUEUES.lock().insert(number, Arc::downgrade(&queue));
    queue
}

/// Records the work that has ended without anyone asking.
extern "C" fn at_exit() {
    if OWNER.get() == Some(&std::process::id()) {
        let queues = Vec::from_iter(QUEUES.lock().values().filter_map(Weak::upgrade));
        for queue in queues {
            // This thread itself may have been stopped inside the queue, by a signal.
            if let Some(mut state) = queue.state.try_lock() {
                queue.collect(&mut state);
            }
        }
    }
}

impl Watched {
    fn collect(&self, state: &mut State) -> Tick {
        let known = state.reports.len();
        let complete = self.hardware.poll(&mut state.reports);
        for report in &state.reports[known..] {
            while let Some(work) = state.pending.pop_front_if(|work| work.tick <= report.tick) {
                let span = report.outcome.as_ref().ok().copied();
                let times = span.unwrap_or_else(|| [clock::now(); 2]);
                file::append(&Record {
                    thread: work.thread,
                    failed: span.is_none(),
                    submission: Some(Submission {
                        queue: self.number,
                        time: work.submitted,
                    }),
                    ..Record::new(&work.name, work.subject, times)
                });
            }
        }
        complete
    }
}

impl DeviceQueue for Watched {
    unsafe fn submit(&self, mut work: Work<'_>, tracking: Tracking) -> Result<Tick> {
        let fixed = |(name, subject): (&'static str, _)| Some((name.into(), subject));
        let description = match work {
            Work::Launch(launch) => {
                let (groups, group_size) = (launch.grid.group_count, launch.grid.group_size);
                let name = launch.kernel.info().name.clone();
                Some((name.into(), Subject::Kernel { groups, group_size }))
            }
            Work::Copy(transfer) => fixed(super::copy(transfer)),
            Work::Fill(fill) => fixed(("fill", super::bytes(fill.extent))),
            Work::Marker => None,
            Work::Wait(other, tick) => {
                if let Some(other) = (&**other as &dyn Any).downcast_ref::<Self>() {
                    work = Work::Wait(&other.hardware, tick);
                }
                None
            }
        };
        let Some((name, subject)) = description else {
            // SAFETY: passed on from the caller.
            return unsafe { self.hardware.submit(work, tracking) };
        };
        let (mut state, submitted) = (self.state.lock(), clock::now());
        // SAFETY: passed on from the caller.
        let tick = unsafe { self.hardware.submit(work, Tracking::Timed) }?;
        state.pending.push_back(Pending {
            tick,
            name,
            subject,
            thread: super::this_thread(),
            submitted,
        });
        Ok(tick)
    }

    fn poll(&self, reports: &mut Vec<Report>) -> Tick {
        let mut state = self.state.lock();
        let complete = self.collect(&mut state);
        reports.append(&mut state.reports);
        complete
    }

    fn wait(&self, tick: Tick) {
        self.hardware.wait(tick);
    }

    fn notify(&self, tick: Tick, done: Box<dyn FnOnce() + Send>) {
        self.hardware.notify(tick, done);
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        QUEUES.lock().remove(&self.number);
    }
}
