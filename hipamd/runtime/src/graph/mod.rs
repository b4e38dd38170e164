//! Graphs, stream capture and user objects.
//!
//! A `Graph` is the application's to edit. Instantiating flattens it into an `Outline`, from which
//! a `Plan` of the core's graphs is made for launching.
//!
//! Locks are taken in this order: the captures or an executable, a graph, its child graphs, and
//! then the memory of allocation nodes.

mod allocation;
mod capture;
mod dot;
mod edges;
mod executable;
mod kernel_node;
mod launch;
mod list;
mod nodes;
mod outline;
mod parameters;
mod plan;
mod structure;
mod task;
mod topology;
mod update;
mod usage;
mod user_object;

pub use allocation::{allocate_async, free};
pub use capture::{
    capture, check_blocking, check_device_wait, check_enqueue, check_event, check_unsafe,
    check_wait, record_event, wait_event,
};
pub use launch::Lanes;
pub use task::Task;

use crate::boundary::Object;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::stream::Stream;

/// Destroys the executable graphs that use a device, and frees what graphs have allocated on it.
pub fn reset(context: &'static Context) {
    executable::Executable::table().remove_where(|executable| executable.uses(context));
    usage::reset(context);
}

/// Lets go of a stream that is being destroyed.
pub fn abandon(stream: &Stream) {
    capture::abandon(stream);
    stream.lanes.destroy();
}

/// The graph functions report a stale handle as an invalid value.
fn live<T>(found: Result<T>) -> Result<T> {
    found.map_err(|code| match code {
        Code::InvalidHandle => Code::InvalidValue,
        other => other,
    })
}
