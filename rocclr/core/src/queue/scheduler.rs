//! Decides when each command of a queue goes to the device, and retires it afterwards.
//!
//! A command is held here until everything that it waits for is on its own device or has ended.
//! The device therefore never waits for the host, and one gate cannot stall other queues.

use super::{Followups, QueueOptions};
use crate::backend::{DeviceQueue, Report, Tick, Work};
use crate::event::{Phase, Watcher};
use crate::printf::PrintfBuffer;
use crate::{
    BufferUse, Command, Device, Error, Event, Operation, Order, Result, Stage, Tracking, clock,
    service,
};
use parking_lot::{Condvar, Mutex, MutexGuard};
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
    flight: VecDeque<(Tick, Entry)>,
    newest: Tick,
    error: Option<Error>,
    printf: Option<Arc<PrintfBuffer>>,
    closed: bool,
}

struct Entry {
    command: Command,
    event: Option<Event>,
    /// How many of the command's waits are known to be on the device or complete.
    waits_met: usize,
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
    pub(super) fn new(device: &'static Device, options: QueueOptions) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            device,
            hardware: device.backend.create_queue(options.priority)?,
            out_of_order: options.out_of_order,
            state: Mutex::default(),
            released: Condvar::new(),
        }))
    }

    pub(super) fn enqueue(self: &Arc<Self>, command: Command) -> Result<Option<Event>> {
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
                        false => self.schedule_host_step(number, entry, state.newest),
                    }
                    Some(Held::Taken)
                }
                Attempt::Refused(entry, error) => {
                    followups.spent.push(entry.command);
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
            self.host_step(number, entry, after);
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

    /// Whether the device cannot do this by itself without blocking the submitting thread.
    fn runs_on_host(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Host(_) => true,
            Operation::Copy(transfer) => {
                transfer.pageable && !self.device.info().shares_host_memory
            }
            _ => false,
        }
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
        let command = &mut entry.command;
        if let Operation::Launch(launch) = &mut command.operation
            && launch.prints()
        {
            match PrintfBuffer::for_launch(&mut state.printf, self.device) {
                Ok(buffer) => launch.printf = Some(buffer),
                Err(error) => return Attempt::Refused(entry, error),
            }
        }
        let work = match &command.operation {
            Operation::Launch(launch) => Work::Launch(launch),
            Operation::Copy(transfer) if !transfer.extent.contains(&0) => Work::Copy(transfer),
            Operation::Fill(fill) if !fill.extent.contains(&0) => Work::Fill(fill),
            _ => Work::Marker,
        };
        let at = if command.tracking == Tracking::Timed {
            clock::now()
        } else {
            0
        };
        // SAFETY: the caller of `Queue::enqueue` vouches for the memory, and `flight` holds the rest.
        let tick = match unsafe { self.hardware.submit(work, command.tracking) } {
            Ok(tick) => tick,
            Err(error) => return Attempt::Refused(entry, error),
        };
        command.buffers.iter().for_each(BufferUse::commit);
        if let Some(event) = &entry.event {
            event.submitted(self, tick, at, followups);
        }
        state.newest = tick;
        state.flight.push_back((tick, entry));
        Attempt::Gone
    }

    fn end(entry: Entry, outcome: Result<()>, span: Option<[u64; 2]>, followups: &mut Followups) {
        if let Some(event) = &entry.event {
            event.end(outcome, span, followups);
        }
        followups.spent.push(entry.command);
    }

    /// Ends a command that ran or should have, and remembers its failure.
    fn conclude(
        state: &mut State,
        entry: Entry,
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
        if state.closed {
            self.retire_at(state.newest);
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
                return self.schedule_host_step(number, entry, state.newest);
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

    fn schedule_host_step(self: &Arc<Self>, number: u64, entry: Entry, after: Tick) {
        let queue = self.clone();
        let step = move || queue.host_step(number, entry, after);
        self.hardware
            .notify(after, Box::new(|| service::spawn(step)));
    }

    /// Once `after` is complete, migrates a command's buffers and then runs or submits it.
    fn host_step(self: &Arc<Self>, number: u64, mut entry: Entry, after: Tick) {
        self.wait(after);
        let started = clock::now();
        let on_host = self.runs_on_host(&entry.command.operation);
        let outcome = self.run_on_host(&mut entry.command, on_host);
        let span = [started, clock::now()];
        let mut followups = Followups::default();
        let mut state = self.state.lock();
        let attempt = match outcome {
            Ok(()) if !on_host => self.submit(&mut state, entry, &mut followups),
            outcome => {
                Self::conclude(
                    &mut state,
                    entry,
                    outcome.map(|()| Some(span)),
                    &mut followups,
                );
                Attempt::Gone
            }
        };
        self.settle(state, number, attempt, &mut followups);
        followups.run();
    }

    fn run_on_host(&self, command: &mut Command, with_operation: bool) -> Result<()> {
        command.buffers.iter().try_for_each(BufferUse::migrate)?;
        if !with_operation {
            return Ok(());
        }
        match std::mem::replace(&mut command.operation, Operation::Marker) {
            Operation::Host(task) => task()?,
            Operation::Copy(transfer) if !transfer.extent.contains(&0) => {
                // SAFETY: the caller of `Queue::enqueue` vouches for the memory.
                unsafe { self.device.copy(&transfer) }?
            }
            _ => {}
        }
        command.buffers.iter().for_each(BufferUse::commit);
        Ok(())
    }

    /// Ends the commands that the device has finished.
    fn collect(&self, state: &mut State, followups: &mut Followups) {
        if state.flight.is_empty() {
            return;
        }
        let mut reports = Vec::new();
        let complete = self.hardware.poll(&mut reports);
        let mut reports = reports.into_iter().peekable();
        while state
            .flight
            .front()
            .is_some_and(|(tick, _)| *tick <= complete)
        {
            let Some((tick, mut entry)) = state.flight.pop_front() else {
                break;
            };
            let mut outcome = Ok(None);
            while let Some(Report {
                outcome: reported, ..
            }) = reports.next_if(|report| report.tick <= tick)
            {
                outcome = outcome.and(reported.map(Some));
            }
            if let Operation::Launch(launch) = &mut entry.command.operation
                && let Some(buffer) = launch.printf.take()
            {
                buffer.drain();
            }
            // The device ran it although something that it waited for there went wrong.
            if entry
                .command
                .waits
                .iter()
                .any(|event| matches!(event.phase(), Phase::Ended(Err(_))))
            {
                outcome = outcome.and(Err(Error::DependencyFailed));
            }
            Self::conclude(state, entry, outcome, followups);
        }
    }

    pub fn retire(&self) {
        let mut followups = Followups::default();
        self.collect(&mut self.state.lock(), &mut followups);
        followups.run();
    }

    /// Has `tick` retired as soon as it is complete, though nobody waits for it.
    pub fn retire_at(self: &Arc<Self>, tick: Tick) {
        let queue = self.clone();
        self.hardware.notify(
            tick,
            Box::new(move || service::spawn(move || queue.wait(tick))),
        );
    }

    pub fn wait(&self, tick: Tick) {
        self.hardware.wait(tick);
        self.retire();
    }

    pub(super) fn finish(&self) {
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

    pub(super) fn is_idle(&self) -> bool {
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
        if !state.flight.is_empty() {
            self.retire_at(state.newest);
        }
    }
}
