//! A GPU's primary context, which the application's own CUDA code may be using too.

use crate::driver::{CAPTURE_MODE_RELAXED, CuContext, CuStream, Driver, STREAM_NON_BLOCKING};
use crate::event::EventPool;
use crate::exit::{self, Visit};
use crate::fill::FillKernel;
use crate::receipts::Receipts;
use crate::status::Status;
use crate::timing::Clock;
use rocclr_core::backend::Keeper;
use rocclr_core::{Priority, Result};
use std::ffi::{c_int, c_uint};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::OnceLock;

/// What all queues of a GPU share. It lives as long as the process.
pub struct Context {
    pub driver: &'static Driver,
    pub driver_version: u32,
    pub handle: CuContext,
    /// The most shared memory that a block can have.
    pub shared_memory_size: u32,
    pub events: EventPool,
    pub clock: Clock,
    pub fill: FillKernel,
    pub receipts: OnceLock<Receipts>,
}

impl Context {
    pub fn open(
        driver: &'static Driver,
        device: c_int,
        shared_memory_size: u32,
    ) -> Result<&'static Self> {
        let _visit = exit::DRIVER.enter()?;
        // SAFETY: the driver checks the device, and the pointer is to a live handle.
        let handle = driver.get(|out| unsafe { (driver.retain_primary)(out, device) })?;
        // SAFETY: the pointer is to a live value.
        let driver_version = driver.get(|out| unsafe { (driver.version)(out) })? as u32;
        Ok(Box::leak(Box::new(Self {
            driver,
            driver_version,
            handle,
            shared_memory_size,
            events: EventPool::default(),
            clock: Clock::default(),
            fill: FillKernel::default(),
            receipts: OnceLock::new(),
        })))
    }

    /// Makes the context current on this thread until the result is dropped.
    pub fn enter(&'static self) -> Result<Current> {
        let (visit, driver) = (exit::DRIVER.enter()?, self.driver);
        let mut capture_mode = CAPTURE_MODE_RELAXED;
        // SAFETY: the pointers are to live values, and the context is never released.
        let pushed = unsafe {
            let pushed = driver.get(|out| (driver.current_context)(out))? != self.handle;
            if pushed {
                driver.check((driver.push_context)(self.handle))?;
            }
            // Otherwise our calls would ruin a graph that the application is capturing.
            (driver.exchange_capture_mode)(&mut capture_mode);
            pushed
        };
        Ok(Current {
            context: self,
            pushed,
            capture_mode,
            _visit: visit,
            _on_this_thread: PhantomData,
        })
    }
}

/// Proof that a context is current. Dropping it leaves the thread as the application had it.
pub struct Current {
    pub context: &'static Context,
    pushed: bool,
    capture_mode: c_uint,
    _visit: Visit,
    _on_this_thread: PhantomData<*const ()>,
}

impl Current {
    /// A stream that has no order with the application's default stream.
    pub fn new_stream(&self, priority: Priority) -> Result<CuStream> {
        let (mut least, mut greatest) = (0, 0);
        // SAFETY: the pointers are to live values.
        unsafe {
            self.check((self.priority_range)(&mut least, &mut greatest))?;
            let level = match priority {
                Priority::Low => least,
                // CUDA's own default is its least, which would leave nothing below.
                Priority::Normal => (least - 1).max(greatest),
                Priority::High => greatest,
            };
            self.get(|out| (self.create_stream)(out, STREAM_NON_BLOCKING, level))
        }
    }

    /// Has `undo` called in this context when the result is dropped.
    pub fn on_drop(&self, undo: impl Fn() -> Status + Send + Sync + 'static) -> Keeper {
        struct Undo<F: Fn() -> Status>(&'static Context, F);

        impl<F: Fn() -> Status> Drop for Undo<F> {
            fn drop(&mut self) {
                if let Ok(_current) = self.0.enter() {
                    self.1();
                }
            }
        }

        Box::new(Undo(self.context, undo))
    }
}

impl Deref for Current {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        self.context.driver
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: this undoes `enter`, on the same thread.
        unsafe {
            (self.exchange_capture_mode)(&mut self.capture_mode);
            if self.pushed {
                (self.pop_context)(&mut CuContext::default());
            }
        }
    }
}
