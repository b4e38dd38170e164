//! The NVIDIA device, on the CUDA driver API. It needs the driver and no toolkit.

mod context;
mod copy;
mod device;
mod discovery;
mod driver;
mod event;
mod exit;
mod fill;
mod module;
mod notifier;
mod patience;
mod queue;
mod status;
mod timing;

pub use discovery::discover;
