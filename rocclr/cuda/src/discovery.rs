//! Finds the GPUs, or the reason why there are none.

use crate::device::Gpu;
use crate::driver::{DeviceAttribute, Driver, LIBRARY, LoadError};
use crate::exit;
use crate::status::Status;
use rocclr_core::backend::{Backend, Target};
use rocclr_core::{DeviceInfo, DeviceKind, Error, Result, Unavailable, WAVE_SIZE};
use rocclr_format::kernel::WALL_CLOCK_KHZ;
use rocclr_format::nvptx::{Hidden, OLDEST_DRIVER, OLDEST_SM};
use std::ffi::{CStr, c_int};

const UPDATE: &str = "install NVIDIA's driver 450 or newer";

/// The NVIDIA GPUs that kernels can run on, in the driver's order. It opens no context.
pub fn discover() -> Result<Vec<Box<dyn Backend>>, Unavailable> {
    let driver: &'static Driver = Box::leak(Box::new(Driver::load().map_err(not_loaded)?));
    // SAFETY: it has no preconditions.
    match unsafe { (driver.init)(0) } {
        Status::SUCCESS => exit::guard_driver(),
        status => return Err(not_initialised(driver, status)),
    }
    // SAFETY: the pointer is to a live value.
    let version = driver.get(|out| unsafe { (driver.version)(out) });
    let version = version.map_err(broken)? as u32;
    if version < OLDEST_DRIVER {
        let [has, needs] = [version, OLDEST_DRIVER].map(cuda_version);
        let reason = format!("the driver is too old: it supports CUDA {has}, not {needs}");
        return Err(unavailable(reason, UPDATE));
    }
    // SAFETY: the pointer is to a live value.
    let count = driver.get(|out| unsafe { (driver.device_count)(out) });
    let mut gpus: Vec<Box<dyn Backend>> = Vec::new();
    let mut why_none = no_device();
    for ordinal in 0..count.map_err(broken)? {
        match examine(driver, ordinal, version) {
            Ok(gpu) => gpus.push(Box::new(gpu)),
            Err(why) => why_none = why,
        }
    }
    if gpus.is_empty() {
        Err(why_none)
    } else {
        Ok(gpus)
    }
}

fn examine(driver: &'static Driver, ordinal: c_int, version: u32) -> Result<Gpu, Unavailable> {
    // SAFETY: the pointer is to a live value.
    let handle = driver.get(|out| unsafe { (driver.device)(out, ordinal) });
    let handle = handle.map_err(broken)?;
    let info = describe(driver, handle, version).map_err(broken)?;
    let [major, minor] = info.compute_capability;
    let sm = major * 10 + minor;
    if sm < OLDEST_SM {
        return Err(unavailable(
            format!("{} is too old: it is sm_{sm}", info.name),
            &format!("use a GPU of sm_{OLDEST_SM} (Volta) or newer"),
        ));
    }
    let target = Target::Nvptx {
        sm,
        driver: version,
    };
    Ok(Gpu::new(driver, handle, info, target))
}

fn describe(driver: &Driver, device: c_int, version: u32) -> Result<DeviceInfo> {
    use DeviceAttribute::*;
    let attribute = |which| {
        // SAFETY: the pointer is to a live value.
        let value = driver.get(|out| unsafe { (driver.device_attribute)(out, which, device) });
        value.map(|value| value as u32)
    };
    let mut name = [0u8; 256];
    // SAFETY: the pointers are to live values, and the name has room for 255 bytes.
    let (uuid, memory_size) = unsafe {
        driver.check((driver.device_name)(name.as_mut_ptr().cast(), 255, device))?;
        let uuid = driver.get(|out| (driver.device_uuid)(out, device))?;
        (
            uuid,
            driver.get(|out| (driver.device_memory)(out, device))? as u64,
        )
    };
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
    let [major, minor] = [attribute(Major)?, attribute(Minor)?];
    Ok(DeviceInfo {
        kind: DeviceKind::Cuda,
        name: name.to_string_lossy().into(),
        vendor: "NVIDIA Corporation".into(),
        vendor_id: 0x10de,
        architecture: format!("sm_{major}{minor}"),
        driver_version: format!("CUDA {}", cuda_version(version)),
        compute_capability: [major, minor],
        uuid,
        pci: Some([
            attribute(PciDomain)?,
            attribute(PciBus)?,
            attribute(PciDevice)?,
        ]),
        compute_units: attribute(Multiprocessors)?,
        clock_khz: attribute(ClockKhz).unwrap_or(0),
        wall_clock_khz: WALL_CLOCK_KHZ,
        memory_size,
        memory_clock_khz: attribute(MemoryClockKhz).unwrap_or(0),
        memory_bus_bits: attribute(MemoryBusWidth)?,
        coherent_managed_memory: attribute(ConcurrentManagedAccess)? != 0,
        reaches_pageable_memory: attribute(PageableMemoryAccess)? != 0,
        error_correction: attribute(Ecc)? != 0,
        max_allocation: memory_size,
        cache_size: attribute(L2Size)?.into(),
        cache_line: 128,
        shares_host_memory: false,
        local_memory_size: attribute(MaxSharedPerBlock)?,
        constant_memory_size: attribute(ConstantMemory)?.into(),
        // CUDA 12.1 raised the limit on all parameters, the hidden one included, from 4 KiB.
        max_args_size: 4096
            - if version < 12010 {
                size_of::<Hidden>() as u32
            } else {
                0
            },
        max_group_size: attribute(MaxThreadsPerBlock)?,
        max_group_dims: [
            attribute(MaxBlockX)?,
            attribute(MaxBlockY)?,
            attribute(MaxBlockZ)?,
        ],
        // Launches are split to give y and z the range of x.
        max_group_counts: [attribute(MaxGridX)?; 3],
        max_resident_items: attribute(MaxThreadsPerMultiprocessor)?,
        max_resident_groups: attribute(MaxBlocksPerMultiprocessor)?,
        cooperative_launch: attribute(CooperativeLaunch)? != 0,
        registers_per_group: attribute(MaxRegistersPerBlock)?,
        wave_size: WAVE_SIZE,
        vector_bytes: 4,
    })
}

fn cuda_version(number: u32) -> String {
    format!("{}.{}", number / 1000, number % 1000 / 10)
}

fn unavailable(reason: String, remedy: &str) -> Unavailable {
    let remedy = remedy.into();
    Unavailable { reason, remedy }
}

fn broken(error: Error) -> Unavailable {
    let remedy = "check that nvidia-smi works and that you may read and write /dev/nvidia*";
    unavailable(error.to_string(), remedy)
}

fn not_loaded(error: LoadError) -> Unavailable {
    match error {
        LoadError::Library(message) => unavailable(
            format!("the driver's library did not load: {message}"),
            "if there is an NVIDIA GPU, install its driver (no CUDA toolkit is needed); \
             in a container, pass the GPU through",
        ),
        LoadError::Symbol(name) => unavailable(
            format!("the driver is too old: {LIBRARY} lacks {name}"),
            UPDATE,
        ),
    }
}

fn not_initialised(driver: &Driver, status: Status) -> Unavailable {
    match status {
        Status::NO_DEVICE => no_device(),
        Status::STUB_LIBRARY => unavailable(
            format!("the {LIBRARY} that was found is the CUDA toolkit's stub"),
            "remove the toolkit's stubs folder from LD_LIBRARY_PATH",
        ),
        Status::SYSTEM_DRIVER_MISMATCH | Status::COMPAT_NOT_SUPPORTED => unavailable(
            format!("{LIBRARY} does not match the driver's kernel module"),
            "reboot if the driver was updated; otherwise remove other copies of the library, \
             such as cuda-compat",
        ),
        _ => broken(Error::System(format!(
            "the driver did not start: {}",
            driver.describe(status)
        ))),
    }
}

fn no_device() -> Unavailable {
    match std::env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(list) => unavailable(
            format!("CUDA_VISIBLE_DEVICES is {list:?}, which leaves no GPU"),
            "unset CUDA_VISIBLE_DEVICES, or list a GPU that nvidia-smi -L shows",
        ),
        None => broken(Error::System("the driver found no GPU".into())),
    }
}
