//! One run of a graph, which its queue takes through a section at a time.

use super::{Batch, Graph, Section, Step};
use crate::backend::{DeviceQueue, Tick, Work};
use crate::printf::PrintfBuffer;
use crate::{BufferUse, Device, Error, Event, Launch, Result, Tracking, trace};
use smallvec::SmallVec;
use std::sync::Arc;

/// The operation of [`Graph::replay`].
pub struct Replay {
    graph: Arc<Graph>,
    section: usize,
    pub(crate) printf: Option<Arc<PrintfBuffer>>,
    /// Ends with the section that the device has, if the replay does not.
    pub(crate) pending: Option<Event>,
    /// Why the device took only a part of that section.
    refusal: Option<Error>,
    /// When the first section started, once that is known.
    pub(crate) started: Option<u64>,
}

impl Replay {
    pub(super) fn new(graph: Arc<Graph>) -> Self {
        Self {
            graph,
            section: 0,
            printf: None,
            pending: None,
            refusal: None,
            started: None,
        }
    }

    fn section(&self) -> &Section {
        &self.graph.sections()[self.section]
    }

    pub(crate) fn device(&self) -> &'static Device {
        self.graph.device
    }

    /// Those of the present section.
    pub(super) fn buffers(&self) -> SmallVec<[BufferUse; 4]> {
        self.section().buffers.clone()
    }

    pub(crate) fn runs_on_host(&self) -> bool {
        self.section().on_host
    }

    pub(crate) fn prints(&self) -> bool {
        self.section().prints
    }

    fn is_last(&self) -> bool {
        self.section + 1 == self.graph.sections().len()
    }

    /// Moves on from a section that has been started, and says whether the replay goes on.
    pub(crate) fn advance(&mut self, buffers: &mut SmallVec<[BufferUse; 4]>) -> bool {
        if self.is_last() {
            return self.refusal.is_some();
        }
        self.section += 1;
        *buffers = self.buffers();
        true
    }

    /// Gives the present section to a device queue, and returns its last tick.
    ///
    /// # Safety
    /// That of [`DeviceQueue::submit`].
    pub(crate) unsafe fn submit(
        &mut self,
        queue: &dyn DeviceQueue,
        mut tracking: Tracking,
    ) -> Result<Tick> {
        if !self.is_last() {
            tracking = tracking.max(Tracking::Event);
        }
        let section = self.section();
        let batch = Batch {
            nodes: &self.graph.nodes[section.nodes.clone()],
            memo: &section.memo,
            first: section.nodes.start,
            order: &self.graph.order,
        };
        let Some(last) = batch.nodes.len().checked_sub(1) else {
            // SAFETY: a marker names no memory.
            return unsafe { queue.submit(Work::Marker, tracking) };
        };
        if !section.prints
            // SAFETY: passed on from the caller.
            && let Some(outcome) = unsafe { queue.submit_batch(batch, tracking) }
        {
            return outcome;
        }
        let mut newest = 0;
        for (index, node) in batch.nodes.iter().enumerate() {
            let printing;
            let work = match &node.step {
                Step::Launch(launch) if section.prints && launch.prints() => {
                    printing = Launch {
                        printf: self.printf.clone(),
                        ..launch.clone()
                    };
                    Work::Launch(&printing)
                }
                _ => node.work(),
            };
            let tracked = index == last || index == 0 && tracking == Tracking::Timed;
            let tracking = if tracked { tracking } else { Tracking::None };
            // SAFETY: passed on from the caller.
            match unsafe { queue.submit(work, tracking) } {
                Ok(tick) => newest = tick,
                Err(error) if index == 0 => return Err(error),
                // The nodes that are running still need their memory.
                Err(error) => {
                    self.refusal = Some(error);
                    break;
                }
            }
        }
        Ok(newest)
    }

    /// Takes the outcome of the section that the device had, which is complete.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        let Some(pending) = self.pending.take() else {
            return Ok(());
        };
        let outcome = pending.wait();
        if let Some(buffer) = self.printf.take() {
            buffer.drain();
        }
        let started = pending.times().map(|times| times.started);
        self.started = self.started.or(started);
        outcome.and(self.refusal.take().map_or(Ok(()), Err))
    }

    /// Runs the present section, which is the host's.
    ///
    /// # Safety
    /// The memory that it names is valid.
    pub(crate) unsafe fn run_on_host(&self) -> Result<()> {
        let node = &self.graph.nodes[self.section().nodes.start];
        match (&node.step, node.work()) {
            (Step::Host(task), _) => trace::time(trace::HOST_FUNCTION, &**task),
            // SAFETY: passed on from the caller.
            (_, Work::Copy(transfer)) => unsafe { self.device().copy(transfer) },
            _ => Ok(()),
        }
    }
}
