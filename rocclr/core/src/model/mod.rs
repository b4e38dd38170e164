//! Model-checks events and queues. With the feature `model`, the unit tests build that code on
//! shuttle's locks and threads, and `scenarios` runs it under many schedules.

mod device;
mod scenarios;
mod schedules;
pub mod sync;

/// Stands in for the pool of service threads, and promises no more than that does.
pub mod service {
    pub fn spawn(job: impl FnOnce() + Send + 'static) {
        shuttle::thread::spawn(job);
    }

    pub fn keep_one() -> crate::Result<()> {
        Ok(())
    }
}
