//! Queues of commands. The calling thread submits; there is no thread for a queue.

mod followups;
mod scheduler;
#[cfg(test)]
mod tests;

pub(crate) use followups::Followups;
pub(crate) use scheduler::Scheduler;

use crate::{Command, Device, Error, Event, Result, Tracking};
use std::sync::Arc;

/// How urgent a queue's work is beside that of others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct QueueOptions {
    /// A command that waits does not hold up later ones; see [`crate::Order`].
    pub out_of_order: bool,
    pub priority: Priority,
}

/// A queue on one device. Dropping it does not wait: its commands still run.
pub struct Queue(Arc<Scheduler>);

impl Queue {
    pub fn new(device: &'static Device, options: QueueOptions) -> Result<Self> {
        Scheduler::new(device, options).map(Self)
    }

    pub fn device(&self) -> &'static Device {
        self.0.device
    }

    /// Adds a command, and returns its event if it is tracked. Only a blocking command waits.
    ///
    /// # Safety
    /// The memory that the operation names, a kernel's arguments included, is valid for it until
    /// it has ended.
    pub unsafe fn enqueue(&self, mut command: Command) -> Result<Option<Event>> {
        let (wanted, blocking) = (command.tracking != Tracking::None, command.blocking);
        if blocking {
            command.tracking = command.tracking.max(Tracking::Event);
        }
        let event = self.0.enqueue(command)?;
        if let (Some(event), true) = (&event, blocking) {
            event.wait()?;
        }
        Ok(event.filter(|_| wanted))
    }

    /// Returns when all commands enqueued so far have ended.
    pub fn finish(&self) {
        self.0.finish();
    }

    /// Whether all commands have ended, for which the device is asked.
    pub fn is_idle(&self) -> bool {
        self.0.is_idle()
    }

    /// Takes the first failure of a command since the last call. Commands that were skipped
    /// because of their wait list do not count.
    pub fn take_error(&self) -> Option<Error> {
        self.0.take_error()
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.0.close();
    }
}
