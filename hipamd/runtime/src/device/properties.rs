//! What HIP reports about a device.

use crate::array::LIMITS;
use crate::boundary::{Out, Text};
use crate::code::registry;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::process;
use rocclr::{ALIGNMENT, DeviceInfo, DeviceKind};
use std::ffi::c_char;

entry_points! {
    hipGetDevicePropertiesR0600(properties: Out<Properties>, device: i32) => properties.set(Properties::of(device)?);
    hipDeviceGetName(name: Out<c_char>, size: i32, device: i32) => name.set_text(size, &info(device)?.name).map(drop);
    hipDeviceGetPCIBusId(id: Out<c_char>, size: i32, device: i32) => get_bus_id(id, size, info(device)?);
    hipDeviceGetByPCIBusId(device: Out<i32>, id: Text) => device.set_with(|| find_on_bus(&id.get()?.to_string_lossy()));
    hipChooseDeviceR0600(device: Out<i32>, wanted: Option<&Properties>) =>
        device.set_with(|| choose(wanted.ok_or(Code::InvalidValue)?.figures()));
    hipExtGetLinkTypeAndHopCount(device: i32, peer: i32, kind: Out<u32>, hops: Out<u32>) => {
        let (kind, hops) = (kind.required()?, hops.required()?);
        let count = count_hops(device, peer)?;
        kind.set(PCI_EXPRESS).and_then(|()| hops.set(count))
    };
    hipDeviceGetUuid(uuid: Out<[u8; 16]>, device: i32) => uuid.set(info(device)?.uuid);
    hipDeviceTotalMem(size: Out<u64>, device: i32) => size.set(info(device)?.memory_size);
    hipDeviceComputeCapability(major: Out<u32>, minor: Out<u32>, device: i32) =>
        info(device).and_then(|info| major.set(info.compute_capability[0]).and(minor.set(info.compute_capability[1])));
}

/// Libraries choose their tuning on the host by this name, and on the device by the processor that
/// the code was compiled for. Portable code has no processor, so the name must match none either.
const PORTABLE_ARCHITECTURE: &str = "amdgcnspirv";

/// A kind of link.
const PCI_EXPRESS: u32 = 2;

/// The bits of `hipDeviceArch_t`: all but dynamic parallelism.
const DEVICE_LANGUAGE: u32 = 0xffff;

/// `hipDeviceProp_t` in the layout of HIP 6.0 and later. An array with a plural name stands for a
/// run of members that are all zero.
#[derive(Debug)]
#[repr(C)]
pub struct Properties {
    pub name: [u8; 256],
    pub uuid: [u8; 16],
    pub luid_members: [u32; 3],
    pub total_memory: u64,
    pub shared_per_block: u64,
    pub registers_per_block: u32,
    pub warp_size: u32,
    pub max_pitch: u64,
    pub max_block_size: u32,
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub clock: u32,
    pub constant_memory: u64,
    pub capability: [u32; 2],
    pub texture_alignment: u64,
    pub pitch_alignment: u64,
    pub copies_overlap: u32,
    pub multiprocessors: u32,
    pub kernel_timeout: u32,
    pub integrated: u32,
    pub maps_host_memory: u32,
    pub compute_mode: u32,
    pub images: ImageLimits,
    pub surface_alignment: u64,
    pub concurrent_kernels: u32,
    pub error_correction: u32,
    pub pci_bus: u32,
    pub pci_device: u32,
    pub pci_domain: u32,
    pub tcc_driver: u32,
    pub copy_engines: u32,
    pub unified_addressing: u32,
    pub memory_clock: u32,
    pub memory_bus_width: u32,
    pub cache_size: u32,
    pub persisting_cache_size: u32,
    pub threads_per_multiprocessor: u32,
    pub stream_priorities: u32,
    pub global_l1_cache: u32,
    pub local_l1_cache: u32,
    pub shared_per_multiprocessor: u64,
    pub registers_per_multiprocessor: u32,
    pub managed_memory: u32,
    pub board_members: [u32; 2],
    pub host_atomics: u32,
    pub double_ratio: u32,
    pub pageable_access: u32,
    pub concurrent_managed_access: u32,
    pub preemption: u32,
    pub registered_pointers_work: u32,
    pub cooperative_launch: u32,
    pub cooperative_devices: u32,
    pub shared_per_block_opt_in: u64,
    pub host_page_tables: u32,
    pub direct_managed_access: u32,
    pub blocks_per_multiprocessor: u32,
    pub access_window_size: u32,
    pub reserved_shared: u64,
    pub host_register: u32,
    pub sparse_arrays: u32,
    pub read_only_register: u32,
    pub timeline_semaphores: u32,
    pub memory_pools: u32,
    pub direct_rdma_members: [u32; 3],
    pub pool_handle_types: u32,
    pub deferred_arrays: u32,
    pub ipc_events: u32,
    pub cluster_launch: u32,
    pub unified_functions: u32,
    pub reserved_members: [u32; 95],
    pub architecture: [u8; 256],
    pub amd_shared_per_multiprocessor: u64,
    pub instruction_clock: u32,
    pub device_language: u32,
    pub flush_registers: [u64; 2],
    pub unmatched_members: [u32; 4],
    /// The host can use device memory directly.
    pub large_bar: u32,
    pub revision: u32,
}

/// The sizes of textures and surfaces, in elements.
#[derive(Debug)]
#[repr(C)]
pub struct ImageLimits {
    pub line: u32,
    pub mipmapped_line: u32,
    pub linear_line: u32,
    pub plane: [u32; 2],
    pub mipmapped_plane: [u32; 2],
    /// The last is the pitch in bytes.
    pub linear_plane: [u32; 3],
    pub gathered_plane: [u32; 2],
    pub volume: [u32; 3],
    pub other_volume: [u32; 3],
    pub cubemap: u32,
    pub layered_line: [u32; 2],
    pub layered_plane: [u32; 3],
    pub layered_cubemap: [u32; 2],
    pub surface_line: u32,
    pub surface_plane: [u32; 2],
    pub surface_volume: [u32; 3],
    pub surface_layered_line: [u32; 2],
    pub surface_layered_plane: [u32; 3],
    pub surface_cubemap: u32,
    pub surface_layered_cubemap: [u32; 2],
}

impl ImageLimits {
    fn new() -> Self {
        let narrow = |size: usize| int(size as u64);
        let (line, cubemap) = (narrow(LIMITS.line), narrow(LIMITS.cubemap));
        let (plane, volume) = (LIMITS.plane.map(narrow), LIMITS.volume.map(narrow));
        let (layered_line, layered_plane) = (
            LIMITS.layered_line.map(narrow),
            LIMITS.layered_plane.map(narrow),
        );
        let layered_cubemap = LIMITS.layered_cubemap.map(narrow);
        Self {
            line,
            mipmapped_line: line,
            linear_line: narrow(crate::texture::MAX_LINEAR_WIDTH),
            plane,
            mipmapped_plane: plane,
            linear_plane: [plane[0], plane[1], plane[0] * 16],
            gathered_plane: plane,
            volume,
            other_volume: volume,
            cubemap,
            layered_line,
            layered_plane,
            layered_cubemap,
            surface_line: line,
            surface_plane: plane,
            surface_volume: volume,
            surface_layered_line: layered_line,
            surface_layered_plane: layered_plane,
            surface_cubemap: cubemap,
            surface_layered_cubemap: layered_cubemap,
        }
    }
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

/// The links on the way between two devices that leads through the host.
fn count_hops(device: i32, peer: i32) -> Result<u32> {
    let on_bus = |ordinal| info(ordinal).map(|info| u32::from(info.pci.is_some()));
    if device < 0 || peer < 0 {
        return Err(Code::InvalidValue.because("an ordinal is negative"));
    }
    let hops = on_bus(device)? + on_bus(peer)?;
    match device == peer {
        true => Err(Code::InvalidValue.because("a device has no link to itself")),
        false => Ok(hops),
    }
}

/// Takes `DOMAIN:BUS:DEVICE.FUNCTION`, in which the first or the last part may be absent.
fn find_on_bus(id: &str) -> Result<i32> {
    let (place, _function) = id.split_once('.').unwrap_or((id, ""));
    let numbers: Option<Vec<_>> = place
        .split(':')
        .map(|part| u32::from_str_radix(part, 16).ok())
        .collect();
    let wanted = match numbers.as_deref() {
        Some(&[domain, bus, device]) => [domain, bus, device],
        Some(&[bus, device]) => [0, bus, device],
        _ => return Err(Code::InvalidValue.because(format_args!("`{id}` is no bus id"))),
    };
    let mut contexts = process::contexts()?.iter();
    let found = contexts.find(|context| context.device.info().pci.unwrap_or_default() == wanted);
    let found =
        found.ok_or_else(|| Code::InvalidValue.because(format_args!("no device is at {id}")));
    Ok(found?.ordinal)
}

/// The properties that a device can be chosen by. Each is a least value, and zero asks for nothing.
pub type Figures = [u64; 9];

/// The [`Figures`] of either layout of the properties.
macro_rules! figures {
    ($all:expr) => {{
        let [major, minor] = $all.capability.map(u64::from);
        [
            major << 32 | minor,
            $all.total_memory,
            $all.shared_per_block,
            $all.constant_memory,
            $all.registers_per_block.into(),
            $all.max_block_size.into(),
            $all.multiprocessors.into(),
            $all.cache_size.into(),
            $all.clock.into(),
        ]
    }};
}
pub(super) use figures;

/// The first of the devices that reach the most of the figures.
pub fn choose(wanted: Figures) -> Result<i32> {
    let mut scores = Vec::new();
    for context in process::contexts()? {
        let own = Properties::of(context.ordinal)?.figures();
        scores.push((
            own.iter()
                .zip(wanted)
                .filter(|&(&own, wanted)| own < wanted)
                .count(),
            context.ordinal,
        ));
    }
    Ok(scores.into_iter().min().map_or(0, |(_, ordinal)| ordinal))
}

/// The nearest value that a C `int` holds.
pub fn int(value: impl Into<u64>) -> u32 {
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
    pub fn figures(&self) -> Figures {
        figures!(self)
    }

    pub fn of(ordinal: i32) -> Result<Self> {
        let info = info(ordinal)?;
        let [pci_domain, pci_bus, pci_device] = info.pci.unwrap_or_default();
        let (on_host, shared) = (
            info.shares_host_memory.into(),
            info.local_memory_size.into(),
        );
        Ok(Self {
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
            host_atomics: on_host
                | u32::from(info.kind == DeviceKind::Hsa && info.coherent_managed_memory),
            pageable_access: on_host,
            concurrent_managed_access: 1,
            shared_per_block_opt_in: shared,
            host_page_tables: on_host,
            direct_managed_access: on_host,
            blocks_per_multiprocessor: info.max_resident_groups,
            architecture: text(match info.kind {
                DeviceKind::Hsa if !registry::has_portable_code() => &info.architecture,
                _ => PORTABLE_ARCHITECTURE,
            }),
            amd_shared_per_multiprocessor: shared,
            instruction_clock: info.clock_khz,
            images: ImageLimits::new(),
            surface_alignment: ALIGNMENT as u64,
            registered_pointers_work: 1,
            cooperative_launch: info.cooperative_launch.into(),
            cooperative_devices: info.cooperative_launch.into(),
            host_register: 1,
            read_only_register: 1,
            memory_pools: 1,
            pool_handle_types: 1,
            ipc_events: 1,
            large_bar: on_host,
            device_language: DEVICE_LANGUAGE,
            // SAFETY: every member is an integer or an array of them.
            ..unsafe { std::mem::zeroed() }
        })
    }
}
