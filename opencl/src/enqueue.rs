//! What all `clEnqueue*` calls share: the wait list, the hand-over to the core and the new event.

use crate::boundary::{FromC, Out, Ref, array};
use crate::command_buffer::Slot;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Command, Order, Tracking};
use smallvec::SmallVec;

/// The last three arguments of an enqueue.
#[derive(Default)]
pub struct Events {
    pub waits: SmallVec<[Ref<Event>; 4]>,
    /// Where the application wants the command's event.
    pub out: Option<Out<cl_event>>,
    /// Where the command goes instead of the queue, if it is being recorded.
    pub slot: Option<Box<Slot>>,
}

impl FromC<(cl_uint, *const cl_event, *mut cl_event)> for Events {
    unsafe fn from_c(
        (count, waits, out): (cl_uint, *const cl_event, *mut cl_event),
    ) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let (waits, out) = unsafe { (array(count, waits), Out::new(out)) };
        let waits = waits.and_then(|waits| waits.iter().copied().map(Ref::from_handle).collect());
        Ok(Self {
            waits: waits.map_err(|_| Error(CL_INVALID_EVENT_WAIT_LIST))?,
            out: out.is_wanted().then_some(out),
            slot: None,
        })
    }
}

impl Ref<Queue> {
    /// # Safety
    /// That of [`rocclr::Queue::enqueue`].
    pub unsafe fn enqueue(
        &self,
        kind: cl_command_type,
        mut command: Command,
        events: Events,
    ) -> Result<()> {
        if let Some(slot) = events.slot {
            return slot.fill(command);
        }
        for event in &events.waits {
            self.context.check_same(event.context())?;
            command.waits.push(event.core.clone());
        }
        command.tracking = match events.out {
            None => Tracking::None,
            Some(_) if self.is_profiling() => Tracking::Timed,
            Some(_) => Tracking::Event,
        };
        if self.is_in_order() {
            command.order = Order::Barrier;
        }
        let blocking = command.blocking;
        // SAFETY: passed on from the caller.
        let outcome = unsafe { self.core.enqueue(command) };
        if blocking {
            // What an application reads after a kernel has failed must not pass for its result.
            self.check_health()?;
        }
        let event = outcome.map_err(|error| self.context.report(error))?;
        if let (Some(out), Some(event)) = (events.out, event) {
            out.set(Event::of_command(self.clone(), kind, event).into_handle());
        }
        Ok(())
    }
}
