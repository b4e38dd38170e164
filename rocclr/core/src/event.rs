//! The progress of one command, or a gate that the application opens.

use crate::backend::{Latch, Tick};
use crate::queue::{Followups, Scheduler};
use crate::sync::{Condvar, Mutex};
use crate::{Device, Error, Result, clock};
use std::sync::Arc;

/// How far an event has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It waits in the core, or is a user event that has not been set.
    Queued,
    /// The device has it.
    Submitted,
    Complete,
    Failed(Error),
}

/// A point that an event passes. One that ends has passed both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Submitted,
    Ended,
}

/// When a command passed each point, on [`clock`]. They never decrease.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    pub queued: u64,
    pub submitted: u64,
    pub started: u64,
    pub ended: u64,
}

#[derive(Clone)]
pub(crate) enum Phase {
    Queued,
    Submitted(Arc<Scheduler>, Tick),
    Ended(Result<()>),
}

/// What happens when an event passes a stage.
pub(crate) enum Watcher {
    /// A queue looks again at the held command with this number.
    Resume(Arc<Scheduler>, u64),
    Callback(Box<dyn FnOnce(Status) + Send>),
}

struct State {
    phase: Phase,
    times: Option<Times>,
    watchers: Vec<(Stage, Watcher)>,
    latch: Option<Arc<dyn Latch>>,
}

/// A handle to an event. Clones refer to the same one.
#[derive(Clone)]
pub struct Event(Arc<(Mutex<State>, Condvar)>);

impl Phase {
    fn status(&self) -> Status {
        match self {
            Self::Queued => Status::Queued,
            Self::Submitted(..) => Status::Submitted,
            Self::Ended(Ok(())) => Status::Complete,
            Self::Ended(Err(error)) => Status::Failed(error.clone()),
        }
    }

    fn has_passed(&self, stage: Stage) -> bool {
        match self {
            Self::Queued => false,
            Self::Submitted(..) => stage == Stage::Submitted,
            Self::Ended(_) => true,
        }
    }
}

impl Event {
    pub(crate) fn new(timed: bool) -> Self {
        let times = timed.then(|| Times {
            queued: clock::now(),
            ..Times::default()
        });
        let state = State {
            phase: Phase::Queued,
            times,
            watchers: Vec::new(),
            latch: None,
        };
        Self(Arc::new((Mutex::new(state), Condvar::new())))
    }

    /// An event that ends when [`Event::set`] is called.
    pub fn user() -> Self {
        Self::new(false)
    }

    /// A user event that the first of `devices` with a latch of its own backs.
    pub fn user_on(devices: impl IntoIterator<Item = &'static Device>) -> Self {
        Self::user_with(devices.into_iter().find_map(|it| it.backend.latch()))
    }

    pub(crate) fn user_with(latch: Option<Arc<dyn Latch>>) -> Self {
        let event = Self::user();
        event.0.0.lock().latch = latch;
        event
    }

    /// Ends a user event and submits what waited for it. Returns false if it had ended already.
    pub fn set(&self, outcome: Result<()>) -> bool {
        let mut followups = Followups::default();
        let changed = self.end(outcome, None, &mut followups);
        followups.run();
        changed
    }

    /// The present status, for which the device is asked.
    pub fn status(&self) -> Status {
        match self.phase() {
            Phase::Submitted(queue, _) => {
                queue.retire();
                self.phase().status()
            }
            phase => phase.status(),
        }
    }

    /// Returns when the event has ended.
    pub fn wait(&self) -> Result<()> {
        loop {
            let mut state = self.0.0.lock();
            if let Some(latch) = state.latch.clone() {
                drop(state);
                latch.wait();
                continue;
            }
            self.0
                .1
                .wait_while(&mut state, |state| matches!(state.phase, Phase::Queued));
            let phase = state.phase.clone();
            drop(state);
            match phase {
                Phase::Ended(outcome) => return outcome,
                Phase::Submitted(queue, tick) => queue.wait(tick),
                Phase::Queued => {}
            }
        }
    }

    /// The times of a timed command that is complete.
    pub fn times(&self) -> Option<Times> {
        (self.status() == Status::Complete).then(|| self.0.0.lock().times)?
    }

    /// Calls `callback` once the event has passed `stage`: at once if it has, and otherwise on
    /// another thread.
    pub fn on(&self, stage: Stage, callback: Box<dyn FnOnce(Status) + Send>) {
        if let Some(Watcher::Callback(callback)) = self.watch(stage, Watcher::Callback(callback)) {
            callback(self.phase().status());
        }
    }

    pub(crate) fn phase(&self) -> Phase {
        self.0.0.lock().phase.clone()
    }

    /// Adds a watcher, or gives it back if the stage has been passed.
    pub(crate) fn watch(&self, stage: Stage, watcher: Watcher) -> Option<Watcher> {
        let mut state = self.0.0.lock();
        if state.phase.has_passed(stage) {
            return Some(watcher);
        }
        if let (Phase::Submitted(queue, tick), true) = (&state.phase, state.watchers.is_empty()) {
            queue.retire_at(*tick);
        }
        state.watchers.push((stage, watcher));
        None
    }

    pub(crate) fn submitted(
        &self,
        queue: &Arc<Scheduler>,
        tick: Tick,
        at: u64,
        followups: &mut Followups,
    ) {
        let mut state = self.0.0.lock();
        if let Some(times) = &mut state.times {
            times.submitted = at;
        }
        self.enter(&mut state, Phase::Submitted(queue.clone(), tick), followups);
        if !state.watchers.is_empty() {
            queue.retire_at(tick);
        }
    }

    pub(crate) fn end(
        &self,
        outcome: Result<()>,
        span: Option<[u64; 2]>,
        followups: &mut Followups,
    ) -> bool {
        let mut state = self.0.0.lock();
        if state.phase.has_passed(Stage::Ended) {
            return false;
        }
        if let (Some(times), Some([started, ended])) = (&mut state.times, span) {
            // A device's clock is only roughly aligned with the host's: shift, and keep the length.
            times.submitted = times.submitted.max(times.queued);
            times.started = started.max(times.submitted);
            times.ended = times.started + ended.saturating_sub(started);
        }
        self.enter(&mut state, Phase::Ended(outcome), followups);
        if let Some(latch) = state.latch.take() {
            drop(state);
            latch.open();
        }
        true
    }

    fn enter(&self, state: &mut State, phase: Phase, followups: &mut Followups) {
        for (_, watcher) in state
            .watchers
            .extract_if(.., |(stage, _)| phase.has_passed(*stage))
        {
            followups.wake(watcher, phase.status());
        }
        state.phase = phase;
        self.0.1.notify_all();
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
