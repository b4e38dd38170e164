//! The devices that the platform offers.

pub mod features;
mod hardware;
mod info;
pub mod partition;

pub use info::info;

use crate::boundary::{Listing, Out, Ref, object};
use crate::error::{Result, ensure};
use crate::platform::Platform;
use opencl_sys::*;
use rocclr::DeviceKind;
use std::sync::LazyLock;

/// The size of `long16`, the largest type. Sub-buffers start at multiples of it.
pub const BASE_ALIGNMENT: usize = 128;

pub struct Device {
    /// For a sub-device, that of its root.
    pub core: &'static rocclr::Device,
    origin: Option<partition::Origin>,
}
object!(Device, CL_INVALID_DEVICE);

impl Device {
    fn kind(&self) -> cl_device_type {
        match self.core.info().kind {
            DeviceKind::Cpu => CL_DEVICE_TYPE_CPU,
            DeviceKind::Hsa | DeviceKind::Cuda => CL_DEVICE_TYPE_GPU,
        }
    }
}

static DEVICES: LazyLock<Vec<Ref<Device>>> = LazyLock::new(|| {
    let all = rocclr::devices()
        .iter()
        .map(|&core| Device { core, origin: None });
    let ordinals = std::env::var("GPU_DEVICE_ORDINAL").unwrap_or_default();
    let mut gpus = 0..;
    all.filter(|device| {
        device.kind() != CL_DEVICE_TYPE_GPU
            || gpus.next().is_some_and(|gpu| is_listed(&ordinals, gpu))
    })
    .map(Ref::new)
    .collect()
});

/// Whether `GPU_DEVICE_ORDINAL` lets a GPU be seen.
fn is_listed(ordinals: &str, gpu: usize) -> bool {
    ordinals.is_empty()
        || ordinals
            .split(',')
            .any(|item| item.trim().parse() == Ok(gpu))
}

/// The devices of any type in `kinds`. The first of all devices is the default.
pub fn of_type(kinds: cl_device_type) -> Result<Vec<Ref<Device>>> {
    let known = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
    let valid = (1..=known).contains(&kinds) || kinds == CL_DEVICE_TYPE_ALL;
    ensure(valid, CL_INVALID_DEVICE_TYPE)?;
    // Under `clr check` the CPU stands in for a GPU.
    let any = CL_DEVICE_TYPE_DEFAULT | (CL_DEVICE_TYPE_GPU * u64::from(rocclr::check::is_on()));
    let is_default = |device| kinds & any != 0 && Some(device) == DEVICES.first();
    let matching = DEVICES
        .iter()
        .filter(|&device| device.kind() & kinds != 0 || is_default(device));
    Ok(matching.cloned().collect())
}

/// Where `device` stands in `devices`.
pub fn position(devices: &[Ref<Device>], device: &Ref<Device>) -> Result<usize> {
    let found = devices.iter().position(|own| own == device);
    found.ok_or(crate::error::Error(CL_INVALID_DEVICE))
}

/// `devices` in order, each once.
pub fn distinct(devices: &[Ref<Device>]) -> Vec<Ref<Device>> {
    let firsts = devices
        .iter()
        .enumerate()
        .filter(|&(index, device)| !devices[..index].contains(device));
    firsts.map(|(_, device)| device.clone()).collect()
}

pub fn list(
    _: Option<Ref<Platform>>,
    kinds: cl_device_type,
    out: Listing<cl_device_id>,
) -> Result<()> {
    let devices = of_type(kinds)?;
    out.check_wanted()?;
    out.fill(devices.iter().map(Ref::handle));
    ensure(!devices.is_empty(), CL_DEVICE_NOT_FOUND)
}

pub fn host_time(_: Ref<Device>, host: Out<cl_ulong>) -> Result<()> {
    host.required()?.set(rocclr::clock::now());
    Ok(())
}

/// The core puts every device's times on the host's clock.
pub fn both_times(_: Ref<Device>, device: Out<cl_ulong>, host: Out<cl_ulong>) -> Result<()> {
    let now = rocclr::clock::now();
    for out in [device.required()?, host.required()?] {
        out.set(now);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::is_listed;

    #[test]
    fn ordinals_select_gpus() {
        let seen = |ordinals| {
            (0..3)
                .filter(|&gpu| is_listed(ordinals, gpu))
                .collect::<Vec<_>>()
        };
        assert_eq!(seen(""), [0, 1, 2]);
        assert_eq!(seen("2, 0,7"), [0, 2]);
        assert_eq!(seen("-1"), [0; 0]);
    }
}
