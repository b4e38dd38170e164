//! What an API asks of a queue.

mod boxed;

pub(crate) use boxed::Boxed;

use crate::backend::Work;
use crate::printf::PrintfBuffer;
use crate::{BufferUse, Event, Fill, Launch, Program, Replay, Result, Transfer};
use smallvec::SmallVec;
use std::any::Any;
use std::sync::Arc;

/// What a command does.
#[expect(
    clippy::large_enum_variant,
    reason = "launches are the usual kind, and a queue boxes the whole command"
)]
pub enum Operation {
    Launch(Launch),
    Copy(Transfer),
    Fill(Fill),
    /// Nothing beyond waiting and moving its buffers.
    Marker,
    /// Runs on the host after all earlier work. It may block; later work waits for it.
    Host(Box<dyn FnOnce() -> Result<()> + Send>),
    /// Comes from [`crate::Graph::replay`]. The command's buffers are the graph's to set.
    Graph(Replay),
}

impl Operation {
    /// The device's part in an operation that is no graph.
    pub(crate) fn work(&self) -> Work<'_> {
        match self {
            Self::Launch(launch) => Work::Launch(launch),
            Self::Copy(transfer) => Work::copy(transfer),
            Self::Fill(fill) => Work::fill(fill),
            Self::Marker | Self::Host(_) | Self::Graph(_) => Work::Marker,
        }
    }

    /// The place for its printf buffer, if it needs one.
    pub(crate) fn printf(&mut self) -> Option<&mut Option<Arc<PrintfBuffer>>> {
        match self {
            Self::Launch(launch) if launch.prints() => Some(&mut launch.printf),
            Self::Graph(replay) if replay.prints() => Some(&mut replay.printf),
            _ => None,
        }
    }
}

/// Values that must outlive some work. The last reference is never dropped under a queue's lock.
#[derive(Clone, Default)]
pub struct Keeps(Vec<Arc<dyn Any + Send + Sync>>);

impl Keeps {
    pub fn push(&mut self, value: Arc<dyn Any + Send + Sync>) {
        self.0.push(value);
    }
}

impl<T: Any + Send + Sync> Extend<Arc<T>> for Keeps {
    fn extend<I: IntoIterator<Item = Arc<T>>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.push(value));
    }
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
    pub keeps: Keeps,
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
            keeps: Keeps::default(),
            tracking: Tracking::None,
            order: Order::Free,
            blocking: false,
        }
    }

    /// Moves on from what has been started, and says whether the command has more to do.
    pub(crate) fn advance(&mut self) -> bool {
        match &mut self.operation {
            Operation::Graph(replay) => replay.advance(&mut self.buffers),
            _ => false,
        }
    }
}

/// What must outlive the work of a command that has been started. The usual ones leave little, which
/// keeps a deep queue within the processor's cache.
pub(crate) enum Remains {
    Nothing,
    Program(#[expect(dead_code, reason = "it holds a kernel's code")] Arc<Program>),
    Command(Boxed),
}

impl From<Boxed> for Remains {
    /// Frees nothing but the command itself, so this may happen under a queue's lock.
    #[inline]
    fn from(command: Boxed) -> Self {
        let is_bare =
            command.waits.is_empty() && command.buffers.is_empty() && command.keeps.0.is_empty();
        match &command.operation {
            Operation::Marker | Operation::Copy(_) | Operation::Fill(_) if is_bare => Self::Nothing,
            Operation::Launch(
                launch @ Launch {
                    printf: None,
                    heap: None,
                    team: None,
                    ..
                },
            ) if is_bare => Self::Program(launch.kernel.program.clone()),
            _ => Self::Command(command),
        }
    }
}
