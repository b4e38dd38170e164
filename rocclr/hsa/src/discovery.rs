//! Finds the GPUs, or the reason why there are none.

use crate::agent::Agent;
use crate::device::Gpu;
use crate::memory::Memory;
use crate::runtime::{self, LIBRARY, hsa, number};
use crate::{fault, launch};
use hsa_sys::*;
use rocclr_core::backend::Backend;
use rocclr_core::{DeviceInfo, DeviceKind, Error, Result, Unavailable};
use rocclr_format::amdgpu::{MAX_GROUP_SIZE, TargetId};
use rocclr_format::kernel::WALL_CLOCK_KHZ;
use std::io::ErrorKind;
use std::sync::OnceLock;

const DRIVER: &str = "/dev/kfd";
const VISIBLE: &str = "ROCR_VISIBLE_DEVICES";

static GPUS: OnceLock<Vec<Gpu>> = OnceLock::new();

/// The GPUs on offer.
pub fn gpus() -> &'static [Gpu] {
    GPUS.get().map_or(&[], Vec::as_slice)
}

/// The AMD GPUs that kernels can run on, in the runtime's order. It makes no queue.
pub fn discover() -> Result<Vec<Box<dyn Backend>>, Unavailable> {
    probe_driver()?;
    runtime::load().map_err(|message| {
        unavailable(
            format!("the HSA runtime (ROCr) did not load: {message}"),
            &format!("install {LIBRARY} of ROCm 6 or newer, or name its prefix in ROCM_PATH"),
        )
    })?;
    // SAFETY: it has no preconditions.
    match unsafe { hsa().hsa_init() } {
        HSA_STATUS_SUCCESS => {}
        status => {
            let reason = format!(
                "the HSA runtime did not start: {}",
                runtime::describe(status)
            );
            return Err(broken(Error::System(reason)));
        }
    }
    let (mut found, mut why_none) = (Vec::new(), no_device());
    for agent in Agent::all(HSA_DEVICE_TYPE_GPU).map_err(broken)? {
        match examine(agent) {
            Ok(gpu) => found.push(gpu),
            Err(why) => why_none = why,
        }
    }
    if found.is_empty() {
        return Err(why_none);
    }
    fault::watch().map_err(broken)?;
    let gpus = GPUS.get_or_init(|| found).iter();
    Ok(gpus.map(|gpu| Box::new(gpu) as _).collect())
}

/// The runtime gives one code for all of these causes, and takes longer to find them.
fn probe_driver() -> Result<(), Unavailable> {
    let opened = std::fs::File::options().read(true).write(true).open(DRIVER);
    opened.map(drop).map_err(|error| match error.kind() {
        ErrorKind::NotFound => unavailable(
            format!("there is no {DRIVER}"),
            "if there is an AMD GPU, load the kernel's amdgpu driver; \
             in a container, pass /dev/kfd and /dev/dri through",
        ),
        ErrorKind::PermissionDenied => unavailable(
            format!("you have no permission to read and write {DRIVER}"),
            "join the group that owns it, which is usually render, and log in again",
        ),
        _ => broken(Error::System(format!("cannot open {DRIVER}: {error}"))),
    })
}

fn examine(agent: Agent) -> Result<Gpu, Unavailable> {
    let isa = agent.isa().map_err(broken)?;
    let id = TargetId::parse(&isa).filter(TargetId::is_supported);
    let id = id.ok_or_else(|| {
        let reason = format!("the compiler has no back end for {isa}");
        unavailable(reason, "use a GPU from gfx8 to gfx12")
    })?;
    let memory = Memory::new(agent).map_err(broken)?;
    let info = describe(agent, &id, &memory).map_err(broken)?;
    Ok(Gpu::new(agent, id, info, memory))
}

fn describe(agent: Agent, id: &TargetId, memory: &Memory) -> Result<DeviceInfo> {
    let attribute = |which| agent.number(which).map(|value| value as u32);
    // SAFETY: both answers are numbers.
    let version = |which| number(|out| unsafe { hsa().hsa_system_get_info(which, out) });
    let name = agent.text(HSA_AMD_AGENT_INFO_PRODUCT_NAME)?;
    let minor = id
        .processor
        .chars()
        .nth_back(1)
        .and_then(|it| it.to_digit(16));
    let (domain, place) = (
        attribute(HSA_AMD_AGENT_INFO_DOMAIN)?,
        attribute(HSA_AMD_AGENT_INFO_BDFID)?,
    );
    // Its digits, as AMD's runtimes report it. Older GPUs have none, and are told apart by place.
    let uuid = agent.text(HSA_AMD_AGENT_INFO_UUID)?;
    let uuid = uuid.trim_start_matches("GPU-").as_bytes().try_into();
    // From gfx10 on, a group lives on a pair of compute units, which counts as one.
    let (pair, registers) = match id.generation() {
        10.. => (2, 128 << 10),
        _ if launch::has_unified_registers(id) => (1, 128 << 10),
        _ => (1, 64 << 10),
    };
    let waves = attribute(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU)? * pair;
    let memory_size = memory.local.number(HSA_AMD_MEMORY_POOL_INFO_SIZE)?;
    let local = agent.pool(HSA_AMD_SEGMENT_GROUP, 0)?;
    Ok(DeviceInfo {
        kind: DeviceKind::Hsa,
        name: if name.is_empty() {
            id.processor.clone()
        } else {
            name
        },
        vendor: "Advanced Micro Devices, Inc.".into(),
        vendor_id: 0x1002,
        architecture: id.to_string(),
        driver_version: format!(
            "HSA {}.{}",
            version(HSA_SYSTEM_INFO_VERSION_MAJOR)?,
            version(HSA_SYSTEM_INFO_VERSION_MINOR)?
        ),
        compute_capability: [id.generation(), minor.unwrap_or(0)],
        uuid: uuid
            .unwrap_or((0x1002 << 64 | u128::from(domain) << 32 | u128::from(place)).to_be_bytes()),
        pci: Some([domain, place >> 8 & 0xff, place >> 3 & 0x1f]),
        compute_units: (attribute(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)? / pair).max(1),
        clock_khz: attribute(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)? * 1000,
        wall_clock_khz: WALL_CLOCK_KHZ,
        memory_size,
        memory_clock_khz: attribute(HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY)? * 1000,
        memory_bus_bits: attribute(HSA_AMD_AGENT_INFO_MEMORY_WIDTH)?,
        error_correction: id.sramecc == Some(true),
        max_allocation: memory_size,
        cache_size: agent.caches()?[1].into(),
        cache_line: attribute(HSA_AMD_AGENT_INFO_CACHELINE_SIZE)?.max(64),
        shares_host_memory: false,
        coherent_managed_memory: agent.link(memory.host)?.is_some_and(|link| link.atomics),
        reaches_pageable_memory: false,
        local_memory_size: local.number(HSA_AMD_MEMORY_POOL_INFO_SIZE)? as u32,
        constant_memory_size: memory_size.min(i32::MAX as u64),
        max_args_size: 32 << 10,
        max_group_size: MAX_GROUP_SIZE,
        max_group_dims: [MAX_GROUP_SIZE; 3],
        // Launches are split where a dimension has more work-items than a packet can count.
        max_group_counts: [i32::MAX as u32; 3],
        max_resident_items: waves * id.default_wave_size(),
        // Each needs one of the hardware's barriers.
        max_resident_groups: 16 * pair,
        cooperative_launch: true,
        registers_per_group: registers,
        wave_size: id.wave_size(),
        vector_bytes: 4,
    })
}

fn unavailable(reason: String, remedy: &str) -> Unavailable {
    let remedy = remedy.into();
    Unavailable { reason, remedy }
}

fn broken(error: Error) -> Unavailable {
    let remedy = "check that you may read and write /dev/dri/renderD*, \
                  that the HSA runtime is newer than the GPU, and what dmesg says about amdgpu";
    unavailable(error.to_string(), remedy)
}

fn no_device() -> Unavailable {
    match std::env::var_os(VISIBLE) {
        Some(list) => unavailable(
            format!("{VISIBLE} is {list:?}, which leaves no GPU"),
            &format!("unset {VISIBLE}, or list the index or UUID of a GPU"),
        ),
        None => broken(Error::System("the HSA runtime found no GPU".into())),
    }
}
