//! Ends the commands that the device has finished.

use super::{Followups, Scheduler, Started, State};
use crate::backend::Tick;
use crate::command::Remains;
use crate::event::Phase;
use crate::{Error, Operation, Result, service};
use std::sync::Arc;

impl State {
    /// Sums up the reports as far as `tick`: the first failure, or else the time that they span.
    fn outcome(&mut self, tick: Tick) -> Result<Option<[u64; 2]>> {
        let mut outcome: Result<Option<[u64; 2]>> = Ok(None);
        while let Some(report) = self.reports.front().filter(|report| report.tick <= tick) {
            outcome = outcome.and_then(|span| {
                let [started, ended] = report.outcome.clone()?;
                Ok(Some([span.map_or(started, |span| span[0]), ended]))
            });
            self.reports.pop_front();
        }
        outcome
    }
}

impl Started {
    /// For a command that the device has run: whether something that it waited for there has
    /// failed. Without an answer, gives a queue that has yet to retire one of those things.
    fn dependency_failed(&self) -> Result<bool, (Arc<Scheduler>, Tick)> {
        let mut answer = Ok(false);
        let Remains::Command(command) = &self.remains else {
            return answer;
        };
        for event in &command.waits {
            match event.phase() {
                Phase::Ended(Err(_)) => return Ok(true),
                Phase::Submitted(queue, tick) => answer = Err((queue, tick)),
                Phase::Ended(Ok(())) | Phase::Queued => {}
            }
        }
        answer
    }
}

impl Scheduler {
    pub(super) fn collect(self: &Arc<Self>, state: &mut State, followups: &mut Followups) {
        if state.flight.is_empty() {
            return;
        }
        let mut reports = Vec::new();
        let complete = self.hardware.poll(&mut reports);
        state.reports.extend(reports);
        while let Some((tick, entry)) = state.flight.front().filter(|(tick, _)| *tick <= complete) {
            let dependency_failed = match entry.dependency_failed() {
                Ok(failed) => failed,
                // That queue's lock cannot be taken under this one.
                Err(other) => return followups.retirements.extend([(self.clone(), *tick), other]),
            };
            let Some((tick, mut entry)) = state.flight.pop_front() else {
                break;
            };
            let mut outcome = state.outcome(tick);
            if dependency_failed {
                outcome = outcome.and(Err(Error::DependencyFailed));
            }
            if let Remains::Command(command) = &mut entry.remains {
                if let Some(buffer) = command.operation.printf().and_then(Option::take) {
                    buffer.drain();
                }
                if let (Operation::Graph(replay), Ok(Some(span))) =
                    (&command.operation, &mut outcome)
                {
                    span[0] = replay.started.unwrap_or(span[0]);
                }
            }
            Self::conclude(state, entry, outcome, followups);
        }
    }

    /// Waits for `tick`, and retires as far as it can without another queue.
    pub(in crate::queue) fn retire_up_to(self: &Arc<Self>, tick: Tick, followups: &mut Followups) {
        self.hardware.wait(tick);
        self.collect(&mut self.state.lock(), followups);
    }

    pub fn retire(self: &Arc<Self>) {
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

    pub fn wait(self: &Arc<Self>, tick: Tick) {
        self.hardware.wait(tick);
        self.retire();
    }
}
