//! What HIP reports about a device.

use crate::boundary::Out;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::kernel::occupancy;
use rocclr::{ALIGNMENT, DeviceInfo};
use std::ffi::c_char;

entry_points! {
    hipGetDevicePropertiesR0600(properties: Out<Properties>, device: i32) => properties.set(Properties::of(info(device)?));
    hipDeviceGetAttribute(value: Out<i32>, attribute: u32, device: i32) =>
        value.set(Properties::of(info(device)?).attribute(attribute)?);
    hipDeviceGetName(name: Out<c_char>, size: i32, device: i32) => name.set_text(size, &info(device)?.name).map(drop);
    hipDeviceGetPCIBusId(id: Out<c_char>, size: i32, device: i32) => get_bus_id(id, size, info(device)?);
    hipDeviceGetUuid(uuid: Out<[u8; 16]>, device: i32) => uuid.set(info(device)?.uuid);
    hipDeviceTotalMem(size: Out<u64>, device: i32) => size.set(info(device)?.memory_size);
    hipDeviceComputeCapability(major: Out<u32>, minor: Out<u32>, device: i32) =>
        info(device).and_then(|info| major.set(info.compute_capability[0]).and(minor.set(info.compute_capability[1])));
}

/// Libraries choose their tuning on the host by this name, and on the device by the processor that
/// the code was compiled for. Portable code has no processor, so the name must match none either.
const PORTABLE_ARCHITECTURE: &str = "amdgcnspirv";

/// The bits of `hipDeviceArch_t`: all but surfaces and dynamic parallelism.
const DEVICE_LANGUAGE: u32 = 0xbfff;

/// `hipDeviceProp_t` in the layout of HIP 6.0 and later. An array with a plural name stands for a
/// run of members that are all zero.
#[derive(Debug)]
#[repr(C)]
struct Properties {
    name: [u8; 256],
    uuid: [u8; 16],
    luid_members: [u32; 3],
    total_memory: u64,
    shared_per_block: u64,
    registers_per_block: u32,
    warp_size: u32,
    max_pitch: u64,
    max_block_size: u32,
    max_block: [u32; 3],
    max_grid: [u32; 3],
    clock: u32,
    constant_memory: u64,
    capability: [u32; 2],
    texture_alignment: u64,
    pitch_alignment: u64,
    copies_overlap: u32,
    multiprocessors: u32,
    kernel_timeout: u32,
    integrated: u32,
    maps_host_memory: u32,
    compute_mode: u32,
    image_limits: [u32; 40],
    surface_alignment: u64,
    concurrent_kernels: u32,
    error_correction: u32,
    pci_bus: u32,
    pci_device: u32,
    pci_domain: u32,
    tcc_driver: u32,
    copy_engines: u32,
    unified_addressing: u32,
    memory_clock: u32,
    memory_bus_width: u32,
    cache_size: u32,
    persisting_cache_size: u32,
    threads_per_multiprocessor: u32,
    stream_priorities: u32,
    global_l1_cache: u32,
    local_l1_cache: u32,
    shared_per_multiprocessor: u64,
    registers_per_multiprocessor: u32,
    managed_memory: u32,
    board_members: [u32; 2],
    host_atomics: u32,
    double_ratio: u32,
    pageable_access: u32,
    concurrent_managed_access: u32,
    launch_features: [u32; 4],
    shared_per_block_opt_in: u64,
    host_page_tables: u32,
    direct_managed_access: u32,
    blocks_per_multiprocessor: u32,
    access_window_size: u32,
    reserved_shared: u64,
    interop_features: [u32; 13],
    reserved_members: [u32; 95],
    architecture: [u8; 256],
    amd_shared_per_multiprocessor: u64,
    instruction_clock: u32,
    device_language: u32,
    flush_registers: [u64; 2],
    amd_features: [u32; 6],
}

const _: () = assert!(size_of::<Properties>() == 1472);

fn info(ordinal: i32) -> Result<&'static DeviceInfo> {
    Ok(Context::get(ordinal)?.device.info())
}

fn get_bus_id(id: Out<c_char>, size: i32, info: &DeviceInfo) -> Result<()> {
    let [domain, bus, device] = info.pci.unwrap_or_default();
    match id.set_text(size, &format!("{domain:04x}:{bus:02x}:{device:02x}.0"))? {
        true => Ok(()),
        false => Err(Code::InvalidValue.because("the buffer is too short for the bus id")),
    }
}

/// The nearest value that a C `int` holds.
fn int(value: impl Into<u64>) -> u32 {
    value.into().min(i32::MAX as u64) as u32
}

fn text(text: &str) -> [u8; 256] {
    let mut bytes = [0; 256];
    bytes[..255]
        .iter_mut()
        .zip(text.bytes())
        .for_each(|(place, byte)| *place = byte);
    bytes
}

impl Properties {
    fn of(info: &DeviceInfo) -> Self {
        let [pci_domain, pci_bus, pci_device] = info.pci.unwrap_or_default();
        let (on_host, shared) = (
            info.shares_host_memory.into(),
            info.local_memory_size.into(),
        );
        Self {
            name: text(&info.name),
            uuid: info.uuid,
            total_memory: info.memory_size,
            shared_per_block: shared,
            registers_per_block: info.registers_per_group,
            warp_size: info.wave_size,
            max_pitch: i32::MAX as u64,
            max_block_size: info.max_group_size,
            max_block: info.max_group_dims,
            max_grid: info.max_group_counts.map(int),
            clock: info.clock_khz,
            constant_memory: info.constant_memory_size,
            capability: info.compute_capability,
            texture_alignment: ALIGNMENT as u64,
            pitch_alignment: ALIGNMENT as u64,
            copies_overlap: 1,
            multiprocessors: info.compute_units,
            integrated: on_host,
            maps_host_memory: 1,
            concurrent_kernels: 1,
            error_correction: info.error_correction.into(),
            pci_bus,
            pci_device,
            pci_domain,
            copy_engines: 1,
            unified_addressing: 1,
            memory_clock: info.memory_clock_khz,
            memory_bus_width: info.memory_bus_bits,
            cache_size: int(info.cache_size),
            threads_per_multiprocessor: info.max_resident_items,
            stream_priorities: 1,
            global_l1_cache: 1,
            local_l1_cache: 1,
            shared_per_multiprocessor: shared,
            registers_per_multiprocessor: info.registers_per_group,
            managed_memory: 1,
            host_atomics: on_host,
            pageable_access: on_host,
            concurrent_managed_access: 1,
            shared_per_block_opt_in: shared,
            host_page_tables: on_host,
            direct_managed_access: on_host,
            blocks_per_multiprocessor: occupancy::block_slots(info),
            architecture: text(PORTABLE_ARCHITECTURE),
            amd_shared_per_multiprocessor: shared,
            device_language: DEVICE_LANGUAGE,
            // SAFETY: every member is an integer or an array of them.
            ..unsafe { std::mem::zeroed() }
        }
    }

    /// The value of a `hipDeviceAttribute_t`.
    fn attribute(&self, attribute: u32) -> Result<i32> {
        let value = match attribute {
            0 => self.error_correction,
            2 => self.copy_engines,
            3 => self.maps_host_memory,
            5 => self.clock,
            8 => self.concurrent_kernels,
            9 => self.concurrent_managed_access,
            12 => self.copies_overlap,
            13 => self.direct_managed_access,
            14 => self.global_l1_cache,
            15 => self.host_atomics,
            16 => self.integrated,
            19 => self.cache_size,
            20 => self.local_l1_cache,
            23 => self.capability[0],
            24 => self.managed_memory,
            25 => self.blocks_per_multiprocessor,
            26..=28 => self.max_block[attribute as usize - 26],
            29..=31 => self.max_grid[attribute as usize - 29],
            56 => self.max_block_size,
            57 => self.threads_per_multiprocessor,
            58 => int(self.max_pitch),
            59 => self.memory_bus_width,
            60 => self.memory_clock,
            61 => self.capability[1],
            63 | 10015 => self.multiprocessors,
            65 => self.pageable_access,
            66 => self.host_page_tables,
            67 => self.pci_bus,
            68 => self.pci_device,
            69 => self.pci_domain,
            71 => self.registers_per_block,
            72 => self.registers_per_multiprocessor,
            74 => int(self.shared_per_block),
            75 => int(self.shared_per_block_opt_in),
            76 | 10002 => int(self.shared_per_multiprocessor),
            78 => self.stream_priorities,
            81 => int(self.texture_alignment),
            82 => int(self.pitch_alignment),
            83 => int(self.constant_memory),
            84 => int(self.total_memory),
            85 => self.unified_addressing,
            87 => self.warp_size,
            // The number of dies.
            10018 => 1,
            // These are unused, or stand for values that are no `int`.
            21 | 55 | 64 | 86 | 10001 | 10003..=10006 | 93..=9999 | 10021.. => {
                return Err(Code::InvalidValue
                    .because(format_args!("{attribute} is no attribute with a value")));
            }
            _ => 0,
        };
        Ok(value as i32)
    }
}
