//! A device's queue with a thread of its own, which the model checker schedules like any other.

use super::sync::{Condvar, Mutex};
use crate::backend::{DeviceQueue, Latch, Report, Tick, Work};
use crate::queue::fake::REFUSED;
use crate::{Address, Error, Result, Tracking};
use std::collections::VecDeque;
use std::sync::Arc;

/// A fill of this address fails when it runs.
pub const FAULTS: Address = 13;

/// The targets of the fills of all queues, in the order in which they ran.
pub type Log = Arc<parking_lot::Mutex<Vec<Address>>>;

/// Its thread ends when it is dropped. So a queue that the core leaks shows as a deadlock.
pub struct Hardware(Arc<(Mutex<State>, Condvar)>);

enum Job {
    Fill(Address),
    Wait(Arc<dyn DeviceQueue>, Tick),
    Nothing,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    submitted: Tick,
    complete: Tick,
    reports: Vec<Report>,
    notices: Vec<(Tick, Box<dyn FnOnce() + Send>)>,
    dropped: bool,
}

impl Hardware {
    pub fn start(log: Log) -> Arc<Self> {
        let shared = Arc::<(Mutex<State>, Condvar)>::default();
        let this = Arc::new(Self(shared.clone()));
        shuttle::thread::spawn(move || while run_one(&shared.0, &shared.1, &log).is_some() {});
        this
    }
}

fn run_one(state: &Mutex<State>, changed: &Condvar, log: &Log) -> Option<()> {
    let mut locked = state.lock();
    changed.wait_while(&mut locked, |it| it.jobs.is_empty() && !it.dropped);
    let job = locked.jobs.pop_front()?;
    drop(locked);
    match job {
        Job::Fill(target) => log.lock().push(target),
        Job::Wait(ref other, tick) => other.wait(tick),
        Job::Nothing => {}
    }
    let mut locked = state.lock();
    locked.complete += 1;
    let tick = locked.complete;
    if matches!(job, Job::Fill(FAULTS)) {
        let outcome = Err(Error::OutOfMemory);
        locked.reports.push(Report { tick, outcome });
    }
    let due = Vec::from_iter(locked.notices.extract_if(.., |(at, _)| *at == tick));
    changed.notify_all();
    drop(locked);
    due.into_iter().for_each(|(_, done)| done());
    Some(())
}

impl DeviceQueue for Hardware {
    unsafe fn submit(&self, work: Work, _: Tracking) -> Result<Tick> {
        let mut state = self.0.0.lock();
        state.jobs.push_back(match work {
            Work::Fill(fill) if fill.target.address == REFUSED => return Err(Error::OutOfMemory),
            Work::Fill(fill) => Job::Fill(fill.target.address),
            Work::Wait(other, tick) => Job::Wait(other.clone(), tick),
            _ => Job::Nothing,
        });
        state.submitted += 1;
        self.0.1.notify_all();
        Ok(state.submitted)
    }

    fn poll(&self, reports: &mut Vec<Report>) -> Tick {
        let mut state = self.0.0.lock();
        reports.append(&mut state.reports);
        state.complete
    }

    fn wait(&self, tick: Tick) {
        let (state, changed) = &*self.0;
        changed.wait_while(&mut state.lock(), |state| state.complete < tick);
    }

    fn notify(&self, tick: Tick, done: Box<dyn FnOnce() + Send>) {
        let mut state = self.0.0.lock();
        if state.complete < tick {
            return state.notices.push((tick, done));
        }
        drop(state);
        done();
    }
}

impl Drop for Hardware {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.0.0.lock().dropped = true;
            self.0.1.notify_all();
        }
    }
}

/// A flag that threads can sleep on.
#[derive(Default)]
pub struct Flag(Mutex<bool>, Condvar);

impl Latch for Flag {
    fn open(&self) {
        *self.0.lock() = true;
        self.1.notify_all();
    }

    fn wait(&self) {
        self.1.wait_while(&mut self.0.lock(), |is_open| !*is_open);
    }
}
