//! The driver's events, which are reused since creating one costs about as much as a launch.

use crate::context::{Context, Current};
use crate::driver::{CuEvent, CuStream, EVENT_BLOCKING_SYNC, EVENT_DISABLE_TIMING};
use parking_lot::Mutex;
use rocclr_core::Result;

/// The most idle events kept of each purpose.
const POOL_SIZE: usize = 1024;

/// What an event can do beyond being polled and waited for by streams. Each makes it slower.
#[derive(Clone, Copy)]
pub enum Purpose {
    Ordering,
    Timing,
    Sleeping,
}

#[derive(Default)]
pub struct EventPool([Mutex<Vec<CuEvent>>; 3]);

/// A point in a stream.
pub struct Event {
    context: &'static Context,
    handle: CuEvent,
    purpose: Purpose,
}

impl Event {
    /// The point after all that `stream` has been given.
    pub fn record(gpu: &Current, stream: CuStream, purpose: Purpose) -> Result<Self> {
        let event = Self::new(gpu, purpose)?;
        event.place(gpu, stream).map(|()| event)
    }

    /// An event that has yet to be placed.
    pub fn new(gpu: &Current, purpose: Purpose) -> Result<Self> {
        let flags = match purpose {
            Purpose::Ordering => EVENT_DISABLE_TIMING,
            Purpose::Timing => 0,
            Purpose::Sleeping => EVENT_DISABLE_TIMING | EVENT_BLOCKING_SYNC,
        };
        let idle = gpu.context.events.0[purpose as usize].lock().pop();
        let handle = match idle {
            Some(handle) => handle,
            // SAFETY: the pointer is to a live handle.
            None => gpu.get(|out| unsafe { (gpu.create_event)(out, flags) })?,
        };
        Ok(Self {
            context: gpu.context,
            handle,
            purpose,
        })
    }

    pub fn place(&self, gpu: &Current, stream: CuStream) -> Result<()> {
        // SAFETY: both handles are live.
        gpu.check(unsafe { (gpu.record_event)(self.handle, stream) })
    }

    pub fn is_reached(&self, gpu: &Current) -> Result<bool> {
        // SAFETY: the handle is live.
        gpu.is_ready(unsafe { (gpu.query_event)(self.handle) })
    }

    /// Returns when the point is reached. Only [`Purpose::Sleeping`] frees the core meanwhile.
    pub fn sleep(&self, gpu: &Current) -> Result<()> {
        // SAFETY: the handle is live.
        gpu.check(unsafe { (gpu.synchronize_event)(self.handle) })
    }

    /// Holds what `stream` is given next until the point is reached, even if the event is dropped.
    pub fn hold(&self, gpu: &Current, stream: CuStream) -> Result<()> {
        // SAFETY: both handles are live.
        gpu.check(unsafe { (gpu.wait_event)(stream, self.handle, 0) })
    }

    /// Nanoseconds between two timing events that have been reached.
    pub fn since(&self, gpu: &Current, earlier: &Self) -> Result<i64> {
        // SAFETY: both handles are live.
        let ms = gpu.get(|out| unsafe { (gpu.elapsed)(out, earlier.handle, self.handle) })?;
        Ok((f64::from(ms) * 1e6).round() as i64)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let mut idle = self.context.events.0[self.purpose as usize].lock();
        if idle.len() < POOL_SIZE {
            return idle.push(self.handle);
        }
        drop(idle);
        if let Ok(gpu) = self.context.enter() {
            // SAFETY: this is the handle's last use.
            unsafe { (gpu.destroy_event)(self.handle) };
        }
    }
}
