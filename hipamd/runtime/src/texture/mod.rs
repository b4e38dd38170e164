//! Textures and surfaces.
//!
//! To a kernel, each is the handle of a [`rocclr::image::Descriptor`]. Like a pointer, it does not
//! keep its array or memory alive.

mod binding;
mod descriptions;
mod object;
mod reference;
mod resource;

pub use resource::MAX_LINEAR_WIDTH;

use crate::context::Context;
use crate::error::{Code, Result};

/// Ends a device's textures and surfaces, and unbinds its references.
pub fn reset(context: &'static Context) {
    object::reset(context);
    binding::reset(context);
}

fn required<T>(argument: Option<T>) -> Result<T> {
    argument.ok_or_else(|| Code::InvalidValue.because("a description is null"))
}
