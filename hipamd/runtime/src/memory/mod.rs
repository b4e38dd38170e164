//! Memory that the application allocates, registers, maps or shares.
//!
//! The lock of the [`ranges`] is taken last.

pub mod allocation;
mod ipc;
pub mod location;
mod managed;
mod mapping;
pub mod peer;
mod pointer;
pub mod pool;
pub mod ranges;
mod registration;
pub mod reserved;
mod untyped;

pub use ipc::SharedEvent;
pub use pool::{Frees, Mark};

use crate::context::Context;
use crate::error::{Code, Result};
use crate::process;

/// Does what falls due once the host has waited for some work.
#[inline]
pub fn after_wait() {
    ipc::announce_records();
    pool::settle();
}

/// Tells other processes of the work that has ended.
pub fn before_exit() {
    if process::check_fork().is_ok() {
        ipc::announce_records();
    }
}

/// Frees all that the application has on a device whose work has ended.
pub fn reset(context: &'static Context) {
    mapping::reset(context);
    ranges::remove_where(|block| block.context == context && !block.survives_reset());
    pool::reset(context);
    peer::reset(context);
}

/// Most functions here report a stale handle or a wrong device as an invalid value.
fn as_value<T>(found: Result<T>) -> Result<T> {
    found.map_err(|code| match code {
        Code::InvalidHandle | Code::InvalidDevice => Code::InvalidValue,
        other => other,
    })
}
