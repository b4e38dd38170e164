//! Queues of commands. The calling thread submits; there is no thread for a queue.

#[cfg(test)]
#[cfg_attr(feature = "model", allow(dead_code))]
pub(crate) mod fake;
mod followups;
mod scheduler;
#[cfg(all(test, not(feature = "model")))]
mod tests;

pub(crate) use followups::Followups;
pub(crate) use scheduler::Scheduler;

use crate::backend::DeviceQueue;
use crate::command::Boxed;
use crate::{Command, Device, Error, Event, Operation, Partition, Result, Tracking, trace};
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
        let hardware = device.backend.create_queue(options.priority)?;
        Ok(Self::over(device, hardware, options))
    }

    /// A queue whose work stays within `partition`.
    pub fn within(partition: &Partition, options: QueueOptions) -> Result<Self> {
        let hardware = partition.units.clone().create_queue(options.priority)?;
        Ok(Self::over(partition.device, hardware, options))
    }

    pub(crate) fn over(
        device: &'static Device,
        hardware: Arc<dyn DeviceQueue>,
        options: QueueOptions,
    ) -> Self {
        Self(Scheduler::new(
            device,
            trace::watch(device, hardware),
            options,
        ))
    }

    /// A queue that keeps to some compute units. `mask` has a bit for at least one, and for nothing else.
    pub fn masked(device: &'static Device, mask: &[u32], options: QueueOptions) -> Result<Self> {
        let hardware = device.backend.create_masked_queue(mask, options.priority)?;
        Ok(Self::over(device, hardware, options))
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
        if matches!(&command.operation, Operation::Graph(replay) if replay.device() != self.device())
        {
            return Err(Error::Unsupported("the graph is for another device".into()));
        }
        let (wanted, blocking) = (command.tracking != Tracking::None, command.blocking);
        if blocking {
            command.tracking = command.tracking.max(Tracking::Event);
        }
        let event = self.0.enqueue(Boxed::new(command))?;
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

    /// Makes the commands enqueued so far let go of their resources as soon as they end. Otherwise
    /// that happens when someone next waits or asks.
    pub fn retire_soon(&self) {
        self.0.retire_soon();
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
