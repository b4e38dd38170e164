//! Filtering by the GPU's texture units.

use crate::device::Gpu;
use crate::driver::optional_functions;
use rocclr_core::backend::{Channel, Keeper, Plane, Wrapping};
use rocclr_core::{Address, Result};
use std::ffi::c_uint;

const PITCHED: c_uint = 3;
const LINEAR_FILTER: c_uint = 1;
const NORMALIZED_COORDINATES: c_uint = 2;

/// `CUDA_RESOURCE_DESC`, for pitched memory.
#[repr(C)]
struct Resource {
    kind: c_uint,
    start: Address,
    format: c_uint,
    channels: c_uint,
    size: [usize; 2],
    pitch: usize,
    reserved: [u64; 12],
}

/// `CUDA_TEXTURE_DESC`.
#[repr(C)]
struct Settings {
    addressing: [c_uint; 3],
    filter: c_uint,
    flags: c_uint,
    levels: [c_uint; 5],
    border: [u32; 4],
    reserved: [c_uint; 12],
}

const _: () = assert!(size_of::<Resource>() == 144 && size_of::<Settings>() == 104);

optional_functions! {
    create = cuTexObjectCreate(*mut u64, *const Resource, *const Settings, usize);
    destroy = cuTexObjectDestroy(u64);
}

/// Fails for memory that is not aligned as the units need.
pub fn bind(gpu: &Gpu, plane: &Plane) -> Result<(u64, Keeper)> {
    let resource = Resource {
        kind: PITCHED,
        start: plane.start,
        format: match plane.channel {
            Channel::Unorm8 => 0x1,
            Channel::Unorm16 => 0x2,
            Channel::Snorm8 => 0x8,
            Channel::Snorm16 => 0x9,
            Channel::Half => 0x10,
            Channel::Float => 0x20,
        },
        channels: plane.channels,
        size: plane.size,
        pitch: plane.pitch,
        reserved: [0; 12],
    };
    let [x, y] = plane.wrapping.map(|mode| match mode {
        Wrapping::Repeat => 0,
        Wrapping::Edge => 1,
        Wrapping::Mirror => 2,
        Wrapping::Border => 3,
    });
    let settings = Settings {
        addressing: [x, y, y],
        filter: LINEAR_FILTER,
        flags: if plane.normalized {
            NORMALIZED_COORDINATES
        } else {
            0
        },
        levels: [0; 5],
        border: plane.border,
        reserved: [0; 12],
    };
    let gpu = gpu.enter()?;
    let (create, destroy) = (create(&gpu)?, destroy(&gpu)?);
    // SAFETY: the pointers are to live values, and there is no view.
    let object = gpu.get(|out| unsafe { create(out, &resource, &settings, 0) })?;
    // SAFETY: it is the object's last use.
    Ok((object, gpu.on_drop(move || unsafe { destroy(object) })))
}
