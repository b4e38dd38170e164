//! Memory, queues, events and programs above the device traits.
//!
//! An API builds a [`Command`] and hands it to a [`Queue`]. The queue decides when it may run and
//! passes it to the device through the traits in [`backend`].
//!
//! Locks are taken in this order: queue, then event or buffer, then anything in a device. None of
//! them is held while waiting for the device or calling the application.

pub mod amount;
pub mod backend;
mod buffer;
pub mod cache;
pub mod check;
pub mod clock;
mod command;
pub mod compiler;
mod device;
mod error;
mod event;
mod graph;
mod kernel;
mod memory;
#[cfg(all(test, feature = "model"))]
mod model;
mod once_list;
mod partition;
mod printf;
pub mod process;
mod program;
mod queue;
pub mod reserve;
#[cfg(not(all(test, feature = "model")))]
pub mod service;
pub mod trace;
mod transfer;

// Events and queues take their locks and threads from here.
#[cfg(all(test, feature = "model"))]
pub use model::{service, sync};
#[cfg(not(all(test, feature = "model")))]
use parking_lot as sync;

pub use buffer::{Access, Buffer, BufferUse, Place};
pub use command::{Command, Keeps, Operation, Order, Tracking};
pub use device::{DEFAULT_STACK_SIZE, Device, DeviceInfo, DeviceKind, Unavailable};
pub use error::{Error, Result};
pub use event::{Event, Stage, Status, Times};
pub use graph::{BadEdges, Graph, Node, Replay, Step};
pub use kernel::{Grid, Kernel, KernelLimits, Launch, Specialise};
pub use memory::facilities::Protection;
pub use memory::{ALIGNMENT, Address, Allocation, MemoryKind, PAGE, advice, shared};
pub use partition::{Domain, Partition};
pub use printf::format as printf_format;
pub use program::Program;
pub use queue::{Priority, Queue, QueueOptions};
pub use rocclr_format::kernel::{
    KernelInfo, LOCAL_ALIGN, Param, ParamKind, ProgramInfo, VariableInfo, WAVE_SIZE,
};
pub use rocclr_format::protocol::Source;
pub use transfer::{Fill, Heading, Region, Transfer};
