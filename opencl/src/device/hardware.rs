//! The extensions that identify a device and describe its hardware.

use crate::area::{V1, answer};
use crate::boundary::NameVersion;
use crate::platform;
use opencl_sys::*;
use rocclr::{DeviceInfo, DeviceKind};
use std::time::{SystemTime, UNIX_EPOCH};

/// Marks the answer to `CL_DEVICE_TOPOLOGY_AMD` as an address on PCI Express.
const TOPOLOGY_PCIE: u8 = 1;

/// AMD's queries that Khronos' headers lack.
const MAX_REAL_TIME_QUEUES: cl_device_info = 0x404d;
const MAX_REAL_TIME_UNITS: cl_device_info = 0x404e;

fn is_amd(info: &DeviceInfo) -> bool {
    info.kind == DeviceKind::Hsa
}

pub fn extensions(info: &DeviceInfo) -> impl Iterator<Item = NameVersion> + use<> {
    let all = [
        ("cl_amd_device_attribute_query", is_amd(info)),
        ("cl_khr_device_uuid", true),
        ("cl_khr_pci_bus_info", info.pci.is_some()),
    ];
    all.into_iter()
        .filter_map(|(name, offered)| offered.then_some(NameVersion(name, V1)))
}

/// The answer to `clGetDeviceInfo`, if the query is one of these extensions'.
pub fn describe(device: &rocclr::Device, name: cl_device_info) -> Option<Vec<u8>> {
    let free_memory = || device.available_memory().unwrap_or(0);
    identity(device.info(), name).or_else(|| amd_attribute(device.info(), name, free_memory))
}

fn identity(info: &DeviceInfo, name: cl_device_info) -> Option<Vec<u8>> {
    match name {
        CL_DEVICE_UUID_KHR => answer(info.uuid),
        CL_DRIVER_UUID_KHR => {
            let hash = blake3::hash(platform::version_text().as_bytes());
            answer(&hash.as_bytes()[..CL_UUID_SIZE_KHR])
        }
        // Only Windows has locally unique identifiers.
        CL_DEVICE_LUID_VALID_KHR => answer(false),
        CL_DEVICE_LUID_KHR => answer([0u8; CL_LUID_SIZE_KHR]),
        CL_DEVICE_NODE_MASK_KHR => answer(0u32),
        CL_DEVICE_PCI_BUS_INFO_KHR => {
            let [domain, bus, device] = info.pci?;
            answer([domain, bus, device, 0])
        }
        _ => None,
    }
}

/// The major and minor version in a name such as `gfx90a:xnack-` or `gfx1100`.
fn generation(architecture: &str) -> Option<[u32; 2]> {
    let digits = architecture.strip_prefix("gfx")?.split(':').next()?;
    let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    Some([major.parse().ok()?, rest.chars().next()?.to_digit(16)?])
}

/// The number that the vendor has given this model.
fn pci_device_id([domain, bus, device]: [u32; 3]) -> Option<u32> {
    let path = format!("/sys/bus/pci/devices/{domain:04x}:{bus:02x}:{device:02x}.0/device");
    let text = std::fs::read_to_string(path).ok()?;
    u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
}

fn amd_attribute(
    info: &DeviceInfo,
    name: cl_device_info,
    free_memory: impl Fn() -> u64,
) -> Option<Vec<u8>> {
    if !is_amd(info) {
        return None;
    }
    let [major, minor] = generation(&info.architecture).unwrap_or_default();
    let [simds, simd_width]: [u32; 2] = if major < 10 { [4, 16] } else { [2, 32] };
    match name {
        CL_DEVICE_PROFILING_TIMER_OFFSET_AMD => {
            let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
            answer((since_epoch.as_nanos() as u64).wrapping_sub(rocclr::clock::now()))
        }
        CL_DEVICE_TOPOLOGY_AMD => {
            let ([_, bus, device], mut topology) = (info.pci?, [0u8; 24]);
            [topology[0], topology[21], topology[22]] = [TOPOLOGY_PCIE, bus as u8, device as u8];
            answer(topology)
        }
        CL_DEVICE_BOARD_NAME_AMD => answer(&info.name),
        CL_DEVICE_PCIE_ID_AMD => answer(info.pci.and_then(pci_device_id).unwrap_or(0)),
        CL_DEVICE_GFXIP_MAJOR_AMD => answer(major),
        CL_DEVICE_GFXIP_MINOR_AMD => answer(minor),
        // All that is free and the largest block, in KiB.
        CL_DEVICE_GLOBAL_FREE_MEMORY_AMD => {
            let free = free_memory();
            answer([free, free.min(info.max_allocation)].map(|bytes| (bytes >> 10) as usize))
        }
        CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD => answer(simds),
        CL_DEVICE_SIMD_WIDTH_AMD => answer(simd_width),
        CL_DEVICE_WAVEFRONT_WIDTH_AMD => answer(info.wave_size),
        CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD => answer(info.memory_bus_bits / 32),
        CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD => answer(info.local_memory_size),
        CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD => answer(info.max_group_size as usize),
        // The same in every generation.
        CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD => answer(1u32),
        CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD | CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD => {
            answer(4u32)
        }
        CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD => answer(256u32),
        CL_DEVICE_LOCAL_MEM_BANKS_AMD => answer(32u32),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD => answer(256usize),
        CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD => answer(16usize << 10),
        MAX_REAL_TIME_QUEUES | MAX_REAL_TIME_UNITS => answer(0u32),
        CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD => answer(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gpu(kind: DeviceKind, architecture: &str) -> DeviceInfo {
        DeviceInfo {
            kind,
            architecture: architecture.into(),
            pci: Some([1, 0xc3, 2]),
            memory_bus_bits: 4096,
            max_allocation: 1 << 33,
            ..DeviceInfo::default()
        }
    }

    #[test]
    fn each_device_has_its_own_extensions() {
        let names = |info| Vec::from_iter(extensions(&info).map(|offer| offer.0));
        let cuda = gpu(DeviceKind::Cuda, "sm_90");
        assert_eq!(amd_attribute(&cuda, CL_DEVICE_BOARD_NAME_AMD, || 0), None);
        assert_eq!(
            identity(&cuda, CL_DEVICE_PCI_BUS_INFO_KHR),
            answer([1u32, 0xc3, 2, 0])
        );
        assert_eq!(names(cuda), ["cl_khr_device_uuid", "cl_khr_pci_bus_info"]);
        assert_eq!(
            names(gpu(DeviceKind::Hsa, ""))[0],
            "cl_amd_device_attribute_query"
        );
        assert_eq!(
            identity(&DeviceInfo::default(), CL_DEVICE_PCI_BUS_INFO_KHR),
            None
        );
        assert_eq!(names(DeviceInfo::default()), ["cl_khr_device_uuid"]);
    }

    #[test]
    fn amd_attributes_follow_the_generation() {
        let names = [
            CL_DEVICE_GFXIP_MAJOR_AMD,
            CL_DEVICE_GFXIP_MINOR_AMD,
            CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD,
            CL_DEVICE_SIMD_WIDTH_AMD,
            CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD,
        ];
        for (architecture, expected) in [
            ("gfx90a:sramecc+:xnack-", [9u32, 0, 4, 16, 128]),
            ("gfx942", [9, 4, 4, 16, 128]),
            ("gfx1151", [11, 5, 2, 32, 128]),
        ] {
            let info = gpu(DeviceKind::Hsa, architecture);
            let found = names.map(|name| amd_attribute(&info, name, || 0));
            assert_eq!(found, expected.map(answer), "{architecture}");
        }
    }

    #[test]
    fn amd_attributes_have_amds_layouts() {
        let info = gpu(DeviceKind::Hsa, "gfx942");
        let ask = |name| amd_attribute(&info, name, || 3 << 36);
        let topology = ask(CL_DEVICE_TOPOLOGY_AMD).unwrap();
        assert_eq!(topology.len(), size_of::<cl_amd_device_topology>());
        assert_eq!(topology[..4], 1u32.to_ne_bytes());
        assert_eq!(
            topology[std::mem::offset_of!(cl_amd_device_topology, bus)..],
            [0xc3, 2, 0]
        );
        assert_eq!(
            ask(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD),
            answer([3usize << 26, 1 << 23])
        );
    }
}
