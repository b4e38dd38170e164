//! What an API asks of a queue.

use crate::{Allocation, BufferUse, Event, Fill, Launch, Result, Transfer};
use smallvec::SmallVec;
use std::sync::Arc;

/// What a command does.
pub enum Operation {
    Launch(Launch),
    Copy(Transfer),
    Fill(Fill),
    /// Nothing beyond waiting and moving its buffers.
    Marker,
    /// Runs on the host after all earlier work. It may block; later work waits for it.
    Host(Box<dyn FnOnce() -> Result<()> + Send>),
}

/// How closely a command is followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tracking {
    /// Only through its queue, which is cheapest.
    #[default]
    None,
    /// With an event.
    Event,
    /// With an event that has times.
    Timed,
}

/// A command's order on an out-of-order queue. On other queues every command is a barrier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// After its wait list and any earlier barrier.
    #[default]
    Free,
    /// After all earlier commands.
    AfterAll,
    /// Like `Free`, and all later commands come after it.
    BeforeAll,
    /// After all earlier commands and before all later ones.
    Barrier,
}

/// An operation with its conditions. The queue holds all of it until the operation is complete.
pub struct Command {
    pub operation: Operation,
    /// If one of these fails, so does the command, without running.
    pub waits: SmallVec<[Event; 2]>,
    pub buffers: SmallVec<[BufferUse; 4]>,
    /// Memory to keep alive.
    pub keeps: Vec<Arc<Allocation>>,
    pub tracking: Tracking,
    pub order: Order,
    /// [`crate::Queue::enqueue`] returns when the command is complete, with its error.
    pub blocking: bool,
}

impl Command {
    pub fn new(operation: Operation) -> Self {
        Self {
            operation,
            waits: SmallVec::new(),
            buffers: SmallVec::new(),
            keeps: Vec::new(),
            tracking: Tracking::None,
            order: Order::Free,
            blocking: false,
        }
    }
}
