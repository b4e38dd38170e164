//! Sharing with other APIs.

mod external;
mod opengl;
mod storage;

use crate::boundary::Object;
use crate::context::Context;

/// Ends what a device shares.
pub fn reset(context: &'static Context) {
    opengl::Resource::table().remove_where(|resource| resource.context == context);
    external::Memory::table().remove_where(|memory| memory.context == context);
}
