//! The nodes of a graph as consecutive ticks of a queue. A node becomes a job only when its turn comes.

use crate::job::Job;
use rocclr_core::Node;
use rocclr_core::backend::{Batch, Tick};
use std::sync::Arc;

/// How far a queue has come in a batch.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// The core's to keep alive, like a launch's code.
    nodes: *const [Arc<Node>],
    next: usize,
    pub first: Tick,
    timed: bool,
}

// SAFETY: the nodes are only read.
unsafe impl Send for Cursor {}

impl Cursor {
    /// # Safety
    /// The batch stays valid until its last job has been made.
    pub unsafe fn new(batch: Batch, first: Tick, timed: bool) -> Self {
        Self {
            nodes: batch.nodes,
            next: 0,
            first,
            timed,
        }
    }

    pub fn remaining(&self) -> usize {
        self.nodes.len() - self.next
    }

    /// The job for the next node, of which there is one.
    pub fn take(&mut self) -> Job {
        let timed = self.timed && (self.next == 0 || self.remaining() == 1);
        // SAFETY: `new` requires it.
        let mut job = Job::new(unsafe { &*self.nodes }[self.next].work(), timed);
        job.tick = self.first + self.next as Tick;
        self.next += 1;
        job
    }

    /// Runs the next nodes for as long as they have no work for a second thread, as a part of
    /// `finished`. The last node is left, since it is the one that others ask about.
    pub fn run_short_nodes(&mut self, finished: &Job) {
        while self.remaining() > 1 {
            let mut ahead = *self;
            let job = ahead.take();
            if job.unclaimed() > 1 {
                return;
            }
            job.work();
            if let Some(error) = job.error.get() {
                finished.error.get_or_init(|| error.clone());
            }
            *self = ahead;
        }
    }
}

/// Allocations for jobs. One is used again when no thread is left in it.
#[derive(Default)]
pub struct Spares(Vec<Arc<Job>>);

impl Spares {
    pub fn hold(&mut self, job: Job) -> Arc<Job> {
        for spare in &mut self.0 {
            if let Some(place) = Arc::get_mut(spare) {
                *place = job;
                return spare.clone();
            }
        }
        let job = Arc::new(job);
        self.0.push(job.clone());
        job
    }
}
