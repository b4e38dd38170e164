//! The part of a command that a thread of the host does: migration, and work that a device cannot.

use super::{Attempt, Entry, Followups, Scheduler, State};
use crate::backend::{Tick, Work};
use crate::{
    BufferUse, Command, Device, Error, Operation, Result, Transfer, clock, service, trace,
};
use std::collections::VecDeque;
use std::sync::Arc;

/// A queue's host steps run one at a time, or an out-of-order queue would start a thread for each.
#[derive(Default)]
pub(super) struct Steps {
    busy: bool,
    waiting: VecDeque<(u64, Entry, Tick)>,
}

impl Device {
    /// Whether the device cannot make this copy without blocking the submitting thread.
    pub(crate) fn copies_on_host(&self, transfer: &Transfer) -> bool {
        transfer.pageable && !self.info().shares_host_memory
    }
}

impl Scheduler {
    pub(super) fn runs_on_host(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Host(_) => true,
            Operation::Copy(transfer) => self.device.copies_on_host(transfer),
            Operation::Graph(replay) => replay.runs_on_host(),
            _ => false,
        }
    }

    /// Has a service thread do a command's host step, after the queue's work so far.
    pub(super) fn schedule_host_step(
        self: &Arc<Self>,
        state: &mut State,
        number: u64,
        entry: Entry,
    ) {
        state
            .host_steps
            .waiting
            .push_back((number, entry, state.newest));
        if !state.host_steps.busy {
            self.start_next_host_step(state);
        }
    }

    fn start_next_host_step(self: &Arc<Self>, state: &mut State) {
        let next = state.host_steps.waiting.pop_front();
        state.host_steps.busy = next.is_some();
        if let Some((number, entry, after)) = next {
            let queue = self.clone();
            let step = move || queue.host_step(number, entry, after, Self::start_next_host_step);
            self.hardware
                .notify(after, Box::new(|| service::spawn(step)));
        }
    }

    /// Once `after` is complete, migrates a command's buffers and then runs or submits it.
    /// `then` runs before any callback, since those may block.
    pub(super) fn host_step(
        self: &Arc<Self>,
        number: u64,
        mut entry: Entry,
        after: Tick,
        then: fn(&Arc<Self>, &mut State),
    ) {
        self.wait(after);
        // The device has passed them all, but their outcomes may not have been collected.
        let waits_hold = entry.command.waits.iter().all(|event| event.wait().is_ok());
        let outcome = waits_hold.then(|| self.run_on_host(&mut entry.command));
        let mut followups = Followups::default();
        let mut state = self.state.lock();
        let attempt = match outcome {
            Some(Ok(None)) => self.submit(&mut state, entry, &mut followups),
            Some(outcome) => {
                Self::conclude(&mut state, entry, outcome, &mut followups);
                Attempt::Gone
            }
            None => {
                Self::end(entry, Err(Error::DependencyFailed), None, &mut followups);
                Attempt::Gone
            }
        };
        then(self, &mut state);
        self.settle(state, number, attempt, &mut followups);
        followups.run();
    }

    /// Returns when the command started and ended, or nothing if the device is to go on with it.
    fn run_on_host(&self, command: &mut Command) -> Result<Option<[u64; 2]>> {
        let mut started = clock::now();
        if let Operation::Graph(replay) = &mut command.operation {
            replay.catch_up()?;
            started = *replay.started.get_or_insert(started);
        }
        loop {
            command.buffers.iter().try_for_each(BufferUse::migrate)?;
            if !self.runs_on_host(&command.operation) {
                return Ok(None);
            }
            match &mut command.operation {
                // SAFETY: the caller of `Queue::enqueue` vouches for the memory.
                Operation::Graph(replay) => unsafe { replay.run_on_host() }?,
                Operation::Host(task) => trace::time(
                    trace::HOST_FUNCTION,
                    std::mem::replace(task, Box::new(|| Ok(()))),
                )?,
                operation => {
                    if let Work::Copy(transfer) = operation.work() {
                        // SAFETY: as above.
                        unsafe { self.device.copy(transfer) }?
                    }
                }
            }
            command.buffers.iter().for_each(BufferUse::commit);
            if !command.advance() {
                return Ok(Some([started, clock::now()]));
            }
        }
    }
}
