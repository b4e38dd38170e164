//! The answers that the specification prescribes for optional features that no device has.

use crate::boundary::{Object, Ref};
use crate::error::{Error, INVALID_VALUE, Result};
use opencl_sys::*;
use std::convert::Infallible;

type Refusal = Result<Infallible>;

pub fn feature<T: Object>(_: Ref<T>) -> Refusal {
    Err(Error(CL_INVALID_OPERATION))
}

/// For a call that picks from a list that is empty.
pub fn choice<T: Object>(_: Ref<T>) -> Refusal {
    Err(INVALID_VALUE)
}
