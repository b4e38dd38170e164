//! The optional areas of OpenCL. Each says in one place what it adds to the platform.

use crate::boundary::{Answer, NameVersion};
use crate::device::Device;
use opencl_sys::*;
use std::ffi::c_void;

pub const V1: cl_version = make_version(1, 0, 0);
pub const V3: cl_version = make_version(3, 0, 0);

pub struct Area {
    /// The extensions and `__opencl_c_` features of every device. The compiler is told of them.
    pub offers: &'static [NameVersion],
    /// Further extensions of one device, which do not change the language.
    pub extensions_of: fn(&Device) -> Vec<NameVersion>,
    /// The answer to `clGetDeviceInfo`, if the query is this area's. See [`answer`].
    pub device_info: fn(&Device, cl_device_info) -> Option<Vec<u8>>,
    /// An extension function, by name.
    pub function: fn(&[u8]) -> Option<*mut c_void>,
}

impl Area {
    pub const EMPTY: Self = Self {
        offers: &[],
        extensions_of: |_| Vec::new(),
        device_info: |_, _| None,
        function: |_| None,
    };
}

pub const AREAS: [Area; 11] = [
    crate::command_buffer::AREA,
    crate::device::partition::AREA,
    crate::device_queue::AREA,
    crate::gl::AREA,
    crate::image::AREA,
    crate::language::arithmetic::AREA,
    crate::language::cooperation::AREA,
    crate::native::AREA,
    crate::pipe::AREA,
    crate::program::il::AREA,
    crate::svm::AREA,
];

/// A result for [`Area::device_info`].
pub fn answer(value: impl Answer) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    value.append_to(&mut bytes);
    Some(bytes)
}
