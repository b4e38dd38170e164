//! Sub-devices.

use crate::absent;
use crate::area::{Area, answer};
use crate::boundary::{EMPTY, NULL};
use crate::device;
use crate::device::Device;
use opencl_sys::*;

pub const AREA: Area = Area {
    device_info: |_, name| match name {
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => answer(0u32),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => answer(0u64),
        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARTITION_PROPERTIES => answer(NULL),
        CL_DEVICE_PARTITION_TYPE => answer(EMPTY),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clRetainDevice(device) => device::keep;
    clReleaseDevice(device) => device::keep;
    clCreateSubDevices(device | properties, capacity, devices, count) => absent::choice::<Device>;
    clCreateSubDevicesEXT(device | properties, capacity, devices, count) => absent::choice::<Device>;
    clRetainDeviceEXT(device) => device::keep;
    clReleaseDeviceEXT(device) => device::keep;
}
