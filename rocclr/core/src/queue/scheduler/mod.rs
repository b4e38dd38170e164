//! Decides when each command of a queue goes to the device, and retires it afterwards.
//!
//! A command is held here until everything that it waits for is on its own device or has ended.
//! The device therefore never waits for the host, and one gate cannot stall other queues.

mod host;
mod retire;

use super::{Followups, QueueOptions};
use crate::backend::{DeviceQueue, Report, Tick, Work};
use crate::command::{Boxed, Remains};
use crate::event::{Phase, Watcher};
use crate::printf::PrintfBuffer;
use crate::sync::{Condvar, Mutex, MutexGuard};
use crate::{
    BufferUse, Command, Device, Error, Event, Operation, Order, Result, Stage, Tracking, clock,
};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// Enqueueing retires finished commands this often, so that a queue that nobody waits on does
/// not grow.
const RETIRE_INTERVAL: u64 = 128;

pub struct Scheduler {
    pub(super) device: &'static Device,
    hardware: Arc<dyn DeviceQueue>,
    out_of_order: bool,
    state: Mutex<State>,
    /// Signalled when commands leave `State::held`.
    released: Condvar,
}

#[derive(Default)]
struct State {
    /// The number of the next command.
    next: u64,
    /// Commands that the device does not have yet.
    held: BTreeMap<u64, Held>,
    /// The held commands that later ones must not pass, on an out-of-order queue.
    barriers: BTreeSet<u64>,
    flight: VecDeque<(Tick, Started)>,
    /// From the device, about the ticks of commands that are still in `flight`.
    reports: VecDeque<Report>,
    newest: Tick,
    error: Option<Error>,
    printf: Option<Arc<PrintfBuffer>>,
    closed: bool,
    /// Someone wants the held commands retired without being asked again.
    hurried: bool,
    /// The newest tick that `retire_soon` has asked the device to report.
    noticed: Tick,
    host_steps: host::Steps,
}

struct Entry {
    /// It is large, and would otherwise be copied a dozen times on its way.
    command: Boxed,
    event: Option<Event>,
    /// How many of the command's waits are known to be on the device or complete.
    waits_met: usize,
}

/// An entry that only has to end.
struct Started {
    remains: Remains,
    event: Option<Event>,
}

impl From<Entry> for Started {
    #[inline]
    fn from(entry: Entry) -> Self {
        Self {
            remains: entry.command.into(),
            event: entry.event,
        }
    }
}

enum Held {
    /// Behind an earlier command.
    Behind(Entry),
    /// An event resumes it.
    Watching(Entry),
    /// A thread has taken it, to start it or for its host step.
    Taken,
}

/// What became of an attempt to start a command.
enum Attempt {
    /// It is in flight or has ended.
    Gone,
    Watching(Entry),
    NeedsHost(Entry),
    Refused(Entry, Error),
}

impl Scheduler {
    pub(super) fn new(
        device: &'static Device,
        hardware: Arc<dyn DeviceQueue>,
        options: QueueOptions,
    ) -> Arc<Self> {
        Arc::new(Self {
            device,
            hardware,
            out_of_order: options.out_of_order,
            state: Mutex::default(),
            released: Condvar::new(),
        })
    }

    pub(super) fn enqueue(self: &Arc<Self>, command: Boxed) -> Result<Option<Event>> {
        let tracking = command.tracking;
        let event = (tracking != Tracking::None).then(|| Event::new(tracking == Tracking::Timed));
        let entry = Entry {
            command,
            event: event.clone(),
            waits_met: 0,
        };
        let mut followups = Followups::default();
        let mut state = self.state.lock();
        let number = state.next;
        state.next += 1;
        if number % RETIRE_INTERVAL == RETIRE_INTERVAL - 1 {
            self.collect(&mut state, &mut followups);
        }
        let mut outcome = Ok(event);
        let mut own_step = None;
        let order = entry.command.order;
        let held = if self.is_behind(&state, number, order) {
            Some(Held::Behind(entry))
        } else {
            match self.attempt(&mut state, number, entry, &mut followups) {
                Attempt::Gone => None,
                Attempt::Watching(entry) => Some(Held::Watching(entry)),
                Attempt::NeedsHost(entry) => {
                    // A caller that is going to wait anyway does the work itself.
                    match entry.command.blocking {
                        true => own_step = Some((entry, state.newest)),
                        false => self.schedule_host_step(&mut state, number, entry),
                    }
                    Some(Held::Taken)
                }
                Attempt::Refused(entry, error) => {
                    followups.release(entry.command.into());
                    outcome = Err(error);
                    None
                }
            }
        };
        if let Some(held) = held {
            state.held.insert(number, held);
            if self.out_of_order && matches!(order, Order::BeforeAll | Order::Barrier) {
                state.barriers.insert(number);
            }
        }
        drop(state);
        followups.run();
        if let Some((entry, after)) = own_step {
            self.host_step(number, entry, after, |_, _| {});
        }
        outcome
    }

    fn is_behind(&self, state: &State, number: u64, order: Order) -> bool {
        let first = match self.out_of_order && matches!(order, Order::Free | Order::BeforeAll) {
            true => state.barriers.first(),
            false => state.held.keys().next(),
        };
        first.is_some_and(|&first| first < number)
    }

    /// Starts a command that no earlier one holds up, if its wait list allows.
    fn attempt(
        self: &Arc<Self>,
        state: &mut State,
        number: u64,
        mut entry: Entry,
        followups: &mut Followups,
    ) -> Attempt {
        while let Some(event) = entry.command.waits.get(entry.waits_met) {
            let stage = match event.phase() {
                Phase::Ended(Err(_)) => {
                    Self::end(entry, Err(Error::DependencyFailed), None, followups);
                    return Attempt::Gone;
                }
                Phase::Submitted(queue, _) if queue.device != self.device => Stage::Ended,
                Phase::Queued => Stage::Submitted,
                Phase::Ended(Ok(())) | Phase::Submitted(..) => {
                    entry.waits_met += 1;
                    continue;
                }
            };
            if event
                .watch(stage, Watcher::Resume(self.clone(), number))
                .is_none()
            {
                return Attempt::Watching(entry);
            }
        }
        for event in &entry.command.waits {
            if let Phase::Submitted(queue, tick) = event.phase()
                && !Arc::ptr_eq(&queue, self)
            {
                // SAFETY: a wait names no memory.
                match unsafe {
                    self.hardware
                        .submit(Work::Wait(&queue.hardware, tick), Tracking::None)
                } {
                    Ok(tick) => state.newest = tick,
                    Err(error) => return Attempt::Refused(entry, error),
                }
            }
        }
        let command = &entry.command;
        if self.runs_on_host(&command.operation)
            || command.buffers.iter().any(BufferUse::needs_migration)
        {
            return Attempt::NeedsHost(entry);
        }
        self.submit(state, entry, followups)
    }

    fn submit(
        self: &Arc<Self>,
        state: &mut State,
        mut entry: Entry,
        followups: &mut Followups,
    ) -> Attempt {
        let command = &mut *entry.command;
        if let Some(printf) = command.operation.printf() {
            match PrintfBuffer::for_launch(&mut state.printf, self.device) {
                Ok(buffer) => *printf = Some(buffer),
                Err(error) => return Attempt::Refused(entry, error),
            }
        }
        let mut at = if command.tracking == Tracking::Timed {
            clock::now()
        } else {
            0
        };
        // SAFETY: the caller of `Queue::enqueue` vouches for the memory, and `flight` holds the rest.
        let submitted = unsafe {
            match &mut command.operation {
                Operation::Graph(replay) => {
                    at = replay.started.unwrap_or(at);
                    replay.submit(&*self.hardware, command.tracking)
                }
                operation => self.hardware.submit(operation.work(), command.tracking),
            }
        };
        let tick = match submitted {
            Ok(tick) => tick,
            Err(error) => return Attempt::Refused(entry, error),
        };
        command.buffers.iter().for_each(BufferUse::commit);
        if command.advance()
            && let Operation::Graph(replay) = &mut command.operation
        {
            // A stand-in collects the section's outcome, since other commands may come between.
            let event = Event::new(command.tracking == Tracking::Timed);
            replay.pending = Some(event.clone());
            let stand_in = Entry {
                command: Boxed::new(Command::new(Operation::Marker)),
                event: Some(event),
                waits_met: 0,
            };
            self.take_off(state, stand_in, tick, at, followups);
            return Attempt::NeedsHost(entry);
        }
        self.take_off(state, entry, tick, at, followups);
        Attempt::Gone
    }

    /// Records that the device has had `entry` as `tick` since the time `at`.
    #[inline]
    fn take_off(
        self: &Arc<Self>,
        state: &mut State,
        entry: Entry,
        tick: Tick,
        at: u64,
        followups: &mut Followups,
    ) {
        if let Some(event) = &entry.event {
            event.submitted(self, tick, at, followups);
        }
        state.newest = tick;
        state.flight.push_back((tick, entry.into()));
    }

    fn end(
        entry: impl Into<Started>,
        outcome: Result<()>,
        span: Option<[u64; 2]>,
        followups: &mut Followups,
    ) {
        let entry = entry.into();
        if let Some(event) = &entry.event {
            event.end(outcome, span, followups);
        }
        followups.release(entry.remains);
    }

    /// Ends a command that ran or should have, and remembers its failure.
    fn conclude(
        state: &mut State,
        entry: impl Into<Started>,
        outcome: Result<Option<[u64; 2]>>,
        followups: &mut Followups,
    ) {
        match outcome {
            Ok(span) => Self::end(entry, Ok(()), span, followups),
            Err(error) => {
                state.error.get_or_insert_with(|| error.clone());
                Self::end(entry, Err(error), None, followups);
            }
        }
    }

    /// Looks again at a command whose event has moved on.
    pub(super) fn resume(self: &Arc<Self>, number: u64, followups: &mut Followups) {
        let mut state = self.state.lock();
        if let Some(Held::Watching(entry)) = state.held.insert(number, Held::Taken) {
            let attempt = self.attempt(&mut state, number, entry, followups);
            self.settle(state, number, attempt, followups);
        }
    }

    /// Records an attempt on a held command, and starts the commands that it held up.
    fn settle(
        self: &Arc<Self>,
        mut state: MutexGuard<State>,
        number: u64,
        attempt: Attempt,
        followups: &mut Followups,
    ) {
        let mut candidates = VecDeque::new();
        self.record(&mut state, number, attempt, &mut candidates, followups);
        while let Some(number) = candidates.pop_front() {
            let Some(Held::Behind(entry)) = state.held.get(&number) else {
                continue;
            };
            if self.is_behind(&state, number, entry.command.order) {
                continue;
            }
            if let Some(Held::Behind(entry)) = state.held.insert(number, Held::Taken) {
                let attempt = self.attempt(&mut state, number, entry, followups);
                self.record(&mut state, number, attempt, &mut candidates, followups);
            }
        }
        if state.closed || state.hurried {
            self.hurry(&mut state);
        }
        self.released.notify_all();
    }

    fn record(
        self: &Arc<Self>,
        state: &mut State,
        number: u64,
        attempt: Attempt,
        candidates: &mut VecDeque<u64>,
        followups: &mut Followups,
    ) {
        match attempt {
            Attempt::Watching(entry) => {
                return drop(state.held.insert(number, Held::Watching(entry)));
            }
            Attempt::NeedsHost(entry) => {
                return self.schedule_host_step(state, number, entry);
            }
            Attempt::Refused(entry, error) => Self::conclude(state, entry, Err(error), followups),
            Attempt::Gone => {}
        }
        state.held.remove(&number);
        if state.barriers.remove(&number) {
            let end = state
                .barriers
                .first()
                .copied()
                .unwrap_or(u64::MAX)
                .max(number);
            candidates.extend(state.held.range(number..=end).map(|(&later, _)| later));
        }
        candidates.extend(state.held.keys().next());
    }

    pub(super) fn finish(self: &Arc<Self>) {
        let mut state = self.state.lock();
        let end = state.next;
        self.released
            .wait_while(&mut state, |state| state.held.range(..end).next().is_some());
        let newest = state.flight.back().map(|(tick, _)| *tick);
        drop(state);
        if let Some(tick) = newest {
            self.wait(tick);
        }
    }

    pub(super) fn is_idle(self: &Arc<Self>) -> bool {
        self.retire();
        let state = self.state.lock();
        state.held.is_empty() && state.flight.is_empty()
    }

    pub(super) fn take_error(&self) -> Option<Error> {
        self.state.lock().error.take()
    }

    pub(super) fn close(self: &Arc<Self>) {
        let mut state = self.state.lock();
        state.closed = true;
        self.hurry(&mut state);
    }

    pub(super) fn retire_soon(self: &Arc<Self>) {
        self.hurry(&mut self.state.lock());
    }

    /// Has the commands that are here now retired as soon as they are complete.
    fn hurry(self: &Arc<Self>, state: &mut State) {
        state.hurried = !state.held.is_empty();
        if !state.flight.is_empty() && state.noticed < state.newest {
            state.noticed = state.newest;
            self.retire_at(state.newest);
        }
    }
}
