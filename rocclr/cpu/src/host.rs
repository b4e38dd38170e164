//! Asks the operating system about this machine.

use crate::tuning::{RESIDENT_GROUPS, RESIDENT_ITEMS};
use crate::{LIMITS, x86};
use rocclr_core::{DeviceInfo, DeviceKind, WAVE_SIZE, clock};
use rocclr_format::cpu::Reading;
use rocclr_format::kernel::WALL_CLOCK_KHZ;
use std::io::Read;

/// Enough for any kernel written for a GPU, and still within the second-level cache.
const LOCAL_MEMORY: u32 = 256 << 10;

/// The threads that may run at once, given the affinity mask and the cgroup's quota.
pub fn threads() -> usize {
    static THREADS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *THREADS.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The number after `key` near the start of a file.
fn number_in(path: &str, key: &str) -> Option<f64> {
    let mut text = String::new();
    std::fs::File::open(path)
        .ok()?
        .take(1024)
        .read_to_string(&mut text)
        .ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
    rest.split([':', ' ', '\t'])
        .find_map(|word| word.parse().ok())
}

fn setting(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(name) }.max(0) as u64
}

pub fn available_memory() -> u64 {
    match number_in("/proc/meminfo", "MemAvailable") {
        Some(kibibytes) => kibibytes as u64 * 1024,
        None => setting(libc::_SC_AVPHYS_PAGES) * setting(libc::_SC_PAGESIZE),
    }
}

/// One gigahertz if the system does not say.
fn clock_khz() -> u32 {
    static RATE: std::sync::OnceLock<u32> = std::sync::OnceLock::new();
    *RATE.get_or_init(|| {
        number_in("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "")
            .or_else(|| Some(number_in("/proc/cpuinfo", "cpu MHz")? * 1000.0))
            .unwrap_or(1e6) as u32
    })
}

/// `Context::read`. Both clocks follow real time, so that each keeps the rate that is reported.
pub extern "C" fn read(reading: Reading) -> u64 {
    const MILLISECOND: u64 = 1_000_000;
    let ticks = |khz: u32| {
        let (now, khz) = (clock::now(), u64::from(khz));
        now / MILLISECOND * khz + now % MILLISECOND * khz / MILLISECOND
    };
    match reading {
        Reading::Clock => ticks(clock_khz()),
        Reading::WallClock => ticks(WALL_CLOCK_KHZ),
        // SAFETY: it has no preconditions.
        Reading::ComputeUnit => unsafe { libc::sched_getcpu() as u64 % threads() as u64 },
    }
}

pub fn describe() -> DeviceInfo {
    let (name, (vendor, vendor_id), (architecture, vector_bytes)) =
        (x86::name(), x86::vendor(), x86::architecture());
    let installed = setting(libc::_SC_PHYS_PAGES) * setting(libc::_SC_PAGESIZE);
    let memory_size = number_in("/sys/fs/cgroup/memory.max", "")
        .map_or(installed, |limit| installed.min(limit as u64));
    DeviceInfo {
        kind: DeviceKind::Cpu,
        name,
        vendor,
        vendor_id,
        architecture: architecture.into(),
        driver_version: rocclr_version::PROJECT.into(),
        // Programs refuse a device below some level. This one has the warp functions and independent lanes.
        compute_capability: [7, 0],
        uuid: *b"clr-rs CPU\0\0\0\0\0\0",
        compute_units: threads() as u32,
        clock_khz: clock_khz(),
        wall_clock_khz: WALL_CLOCK_KHZ,
        memory_size,
        max_allocation: memory_size,
        cache_size: setting(libc::_SC_LEVEL3_CACHE_SIZE).max(setting(libc::_SC_LEVEL2_CACHE_SIZE)),
        cache_line: 64,
        shares_host_memory: true,
        local_memory_size: LOCAL_MEMORY,
        constant_memory_size: memory_size.min(i32::MAX as u64),
        max_args_size: 32 << 10,
        max_group_size: LIMITS.max_group_size,
        max_group_dims: [LIMITS.max_group_size; 3],
        max_group_counts: [u32::MAX; 3],
        max_resident_items: RESIDENT_ITEMS,
        max_resident_groups: RESIDENT_GROUPS,
        cooperative_launch: true,
        wave_size: WAVE_SIZE,
        vector_bytes,
        ..DeviceInfo::default()
    }
}
