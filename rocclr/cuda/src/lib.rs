//! The NVIDIA device, on the CUDA driver API. It needs the driver and no toolkit.

mod context;
mod cooperation;
mod copy;
mod device;
mod discovery;
mod driver;
mod event;
mod exit;
mod fill;
mod graph;
mod migration;
mod module;
mod notifier;
mod patience;
mod peers;
mod queue;
mod receipts;
mod repetition;
mod sharing;
mod solo;
mod staging;
mod status;
mod textures;
mod timing;
mod virtual_memory;

pub use discovery::discover;
