//! The functions that are found by name: by the loader (exports.txt), and by applications that use
//! an extension.

use crate::area::AREAS;
use crate::boundary::Ref;
use crate::dispatch::TABLE;
use crate::error::{INVALID_VALUE, Result};
use crate::platform::Platform;
use opencl_sys::*;
use std::ffi::{c_char, c_void};

macro_rules! exports {
    ($($name:ident($($parameter:ident: $type:ty),*) -> $result:ty = $slot:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
            // SAFETY: every slot is filled, and this function has the contract of its slot.
            unsafe { TABLE.$slot.unwrap_unchecked()($($parameter),*) }
        }
    )*};
}

exports! {
    clr_opencl_clIcdGetPlatformIDsKHR(
        capacity: cl_uint, platforms: *mut cl_platform_id, count: *mut cl_uint
    ) -> cl_int = clGetPlatformIDs;
    clr_opencl_clGetPlatformInfo(
        platform: cl_platform_id, name: cl_uint, size: usize, value: *mut c_void, needed: *mut usize
    ) -> cl_int = clGetPlatformInfo;
    clr_opencl_clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void
        = clGetExtensionFunctionAddress;
}

pub fn function(name: Option<&[u8]>) -> Result<*mut c_void> {
    macro_rules! slot {
        ($slot:ident) => {
            TABLE.$slot.map(|function| function as *mut c_void)
        };
    }
    let function = match name.unwrap_or_default() {
        b"clIcdGetPlatformIDsKHR" => slot!(clGetPlatformIDs),
        b"clCreateCommandQueueWithPropertiesKHR" => slot!(clCreateCommandQueueWithProperties),
        b"clGetKernelSuggestedLocalWorkSizeKHR" => slot!(clGetKernelSuggestedLocalWorkSize),
        name => AREAS.iter().find_map(|area| (area.function)(name)),
    };
    function.ok_or(INVALID_VALUE)
}

pub fn platform_function(_: Ref<Platform>, name: Option<&[u8]>) -> Result<*mut c_void> {
    function(name)
}
