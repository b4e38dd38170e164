//! The machine as sysfs describes it: node 0 is the CPU, and each further node a small gfx1100.

use crate::{Result, SETTINGS};

pub const ROOT: &str = "/sys/devices/virtual/kfd/kfd/topology";
pub const FIRST_RENDER_MINOR: usize = 128;
pub const COMPUTE_UNITS: u32 = 4;
pub const LOCAL_MEMORY: u32 = 64 << 10;
pub const SYSTEM_MEMORY: u64 = 8 << 30;
pub const DEVICE_ID: u32 = 0x744c;

const FIRST_GPU_ID: u32 = 4242;
const FIRST_SIMD: u32 = 0x8000_1000;
/// Watch points, AQL doorbells, trap debugging and the firmware for it.
const CAPABILITIES: u32 = 0x2007_a280;
const SVM_CAPABILITY: u32 = 1 << 27;

pub fn gpu_id(gpu: usize) -> u32 {
    FIRST_GPU_ID + gpu as u32
}

pub fn gpu_index(id: u32) -> Result<usize> {
    let gpu = id.wrapping_sub(FIRST_GPU_ID) as usize;
    (gpu < SETTINGS.gpus).then_some(gpu).ok_or(libc::EINVAL)
}

/// The text of the file at `path` below [`ROOT`].
pub fn file(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let (node, rest): (usize, _) = match &parts[..] {
        ["generation_id"] => return Some("1\n".into()),
        ["system_properties"] => return Some(lines("platform_oem=0 platform_id=0 platform_rev=0")),
        ["nodes", node, rest @ ..] => (node.parse().ok()?, rest),
        _ => return None,
    };
    let gpu = node.checked_sub(1);
    Some(match (gpu, rest) {
        _ if node > SETTINGS.gpus => return None,
        (_, ["gpu_id"]) => format!("{}\n", gpu.map_or(0, gpu_id)),
        (None, ["properties"]) => cpu_properties(),
        (Some(gpu), ["properties"]) => gpu_properties(gpu),
        (None, ["mem_banks", "0", "properties"]) => memory(0, SYSTEM_MEMORY, 64),
        (Some(_), ["mem_banks", "0", "properties"]) => {
            memory(if SETTINGS.small_bar { 2 } else { 1 }, SETTINGS.memory, 384)
        }
        (Some(_), ["caches", "0", "properties"]) => cache(1, 32),
        (Some(_), ["caches", "1", "properties"]) => cache(2, 6144),
        (None, ["io_links", gpu, "properties"]) => link(0, gpu.parse::<usize>().ok()? + 1, 20),
        (Some(_), ["io_links", "0", "properties"]) => link(node, 0, 20),
        (Some(gpu), ["p2p_links", "0", "properties"]) => link(node, (gpu ^ 1) + 1, 40),
        _ => return None,
    })
}

fn cpu_properties() -> String {
    // SAFETY: always sound.
    let cores = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) };
    let links = if SETTINGS.small_bar { 0 } else { SETTINGS.gpus };
    lines(&format!(
        "cpu_cores_count={cores} simd_count=0 mem_banks_count=1 caches_count=0 io_links_count={links} \
         p2p_links_count=0 cpu_core_id_base=0 simd_id_base=0 gfx_target_version=0 vendor_id=0 \
         device_id=0 drm_render_minor=0 max_engine_clk_ccompute=2400"
    ))
}

fn gpu_properties(gpu: usize) -> String {
    let peers = if SETTINGS.small_bar {
        0
    } else {
        SETTINGS.gpus - 1
    };
    let capabilities = CAPABILITIES | if SETTINGS.svm { SVM_CAPABILITY } else { 0 };
    let (simds, per_array, kilobytes) = (COMPUTE_UNITS * 2, COMPUTE_UNITS / 2, LOCAL_MEMORY >> 10);
    let (location, minor, unique) = ((3 + gpu) << 8, FIRST_RENDER_MINOR + gpu, gpu + 1);
    lines(&format!(
        "cpu_cores_count=0 simd_count={simds} mem_banks_count=1 caches_count=2 io_links_count=1 \
         p2p_links_count={peers} cpu_core_id_base=0 simd_id_base={FIRST_SIMD} \
         max_waves_per_simd=16 lds_size_in_kb={kilobytes} gds_size_in_kb=0 num_gws=64 \
         wave_front_size=32 array_count=2 simd_arrays_per_engine=2 cu_per_simd_array={per_array} \
         simd_per_cu=2 max_slots_scratch_cu=32 gfx_target_version=110000 vendor_id=4098 \
         device_id={DEVICE_ID} location_id={location} domain=0 drm_render_minor={minor} hive_id=0 \
         num_sdma_engines=2 num_sdma_xgmi_engines=0 num_sdma_queues_per_engine=6 num_cp_queues=8 \
         max_engine_clk_fcompute=2482 local_mem_size=0 fw_version=2140 capability={capabilities} \
         debug_prop=1495 sdma_fw_version=20 unique_id={unique} num_xcc=1 \
         max_engine_clk_ccompute=2400"
    ))
}

/// A `heap` is 0 for the system's memory, and for a GPU's 1 if the host can reach it and 2 if not.
fn memory(heap: u32, size: u64, width: u32) -> String {
    lines(&format!(
        "heap_type={heap} size_in_bytes={size} flags=0 width={width} mem_clk_max=1249"
    ))
}

fn cache(level: u32, kilobytes: u32) -> String {
    lines(&format!(
        "processor_id_low={FIRST_SIMD} level={level} size={kilobytes} cache_line_size=128 \
         cache_lines_per_tag=1 association=16 latency=1 type=9 sibling_map=1,1,1,1"
    ))
}

/// PCI Express, with atomics.
fn link(from: usize, to: usize, weight: u32) -> String {
    lines(&format!(
        "type=2 version_major=0 version_minor=0 node_from={from} node_to={to} weight={weight} \
         min_latency=0 max_latency=0 min_bandwidth=312 max_bandwidth=32000 \
         recommended_transfer_size=0 flags=1"
    ))
}

fn lines(pairs: &str) -> String {
    pairs.replace(' ', "\n").replace('=', " ") + "\n"
}
