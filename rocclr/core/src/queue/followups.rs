//! Work that a change under a queue's lock gives rise to, done after the lock is released.

use super::Scheduler;
use crate::backend::Tick;
use crate::command::Remains;
use crate::event::Watcher;
use crate::{Status, service};
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::Arc;

/// It is a work list, so that a long chain of dependent commands does not become a deep recursion.
#[derive(Default)]
pub struct Followups {
    resumes: VecDeque<(Arc<Scheduler>, u64)>,
    /// Queues with a complete tick to retire, the last first.
    pub(super) retirements: Vec<(Arc<Scheduler>, Tick)>,
    /// Dropping a command can free memory and call the application.
    spent: SmallVec<[Remains; 4]>,
}

impl Followups {
    pub fn wake(&mut self, watcher: Watcher, status: Status) {
        match watcher {
            Watcher::Resume(queue, number) => self.resumes.push_back((queue, number)),
            // Never on this thread, where the application may hold a lock that the callback takes.
            Watcher::Callback(callback) => service::spawn(move || callback(status)),
        }
    }

    pub(super) fn release(&mut self, remains: Remains) {
        if !matches!(remains, Remains::Nothing) {
            self.spent.push(remains);
        }
    }

    #[inline]
    pub fn run(mut self) {
        loop {
            if let Some((queue, number)) = self.resumes.pop_front() {
                queue.resume(number, &mut self);
            } else if let Some((queue, tick)) = self.retirements.pop() {
                queue.retire_up_to(tick, &mut self);
            } else {
                return;
            }
        }
    }
}
