//! Sharing with other APIs.

mod external;
mod mirror;
mod opengl;
mod storage;

pub use mirror::{after_enqueue, after_wait};

use crate::boundary::Object;
use crate::context::Context;

/// Ends all copying, before the drivers go.
pub fn before_exit() {
    if !crate::process::is_forked() {
        mirror::stop(|_| true);
    }
}

/// Ends what a device shares.
pub fn reset(context: &'static Context) {
    mirror::stop(|resource| resource.context == context);
    opengl::Resource::table().remove_where(|resource| resource.context == context);
    external::Memory::table().remove_where(|memory| memory.context == context);
}
