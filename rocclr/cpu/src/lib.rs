//! The CPU device.

mod batch;
mod check;
mod fault;
mod fibers;
mod freeze;
mod host;
mod job;
mod launch;
mod memory;
mod module;
mod pool;
mod queue;
mod residents;
mod share;
mod sharing;
mod stacks;
mod topology;
mod tuning;
mod virtual_memory;
mod x86;

use queue::CpuQueue;
use rocclr_core::backend::{Backend, DeviceQueue, Module, Role, Target, Units, Variant, Work};
use rocclr_core::backend::{Sharing, VirtualMemory};
use rocclr_core::cache::Code;
use rocclr_core::{
    Address, DeviceInfo, Grid, KernelInfo, KernelLimits, MemoryKind, Priority, Result, Tracking,
    Transfer, Unavailable,
};
use rocclr_format::target::CpuPath;
use share::WHOLE;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const LIMITS: KernelLimits = KernelLimits {
    max_group_size: 1024,
    private_size: 0,
    registers: 0,
};

/// The bytes of all allocations. Linux would promise more than it has, and then end the process.
static HELD: AtomicU64 = AtomicU64::new(0);

struct Cpu {
    info: DeviceInfo,
    path: CpuPath,
}

/// The one CPU device. Its threads start with its first work.
pub fn discover() -> Result<Vec<Box<dyn Backend>>, Unavailable> {
    Ok(vec![with_path(path_setting())])
}

/// A CPU device that runs kernels in the given way. All share one thread pool.
pub fn with_path(path: CpuPath) -> Box<dyn Backend> {
    Box::new(Cpu {
        info: host::describe(),
        path,
    })
}

/// How many work-items of a launch on this device run at once in SIMD lanes.
pub fn lanes(launch: &rocclr_core::Launch) -> u64 {
    module::CpuFunction::of(&*launch.function).descriptor.lanes
}

fn path_setting() -> CpuPath {
    match &*std::env::var_os("CLR_CPU_PATH")
        .unwrap_or_default()
        .to_string_lossy()
    {
        _ if rocclr_core::check::is_on() => CpuPath::Checked,
        "" | "vector" => CpuPath::Vector,
        "loops" => CpuPath::Loops,
        "fibers" => CpuPath::Fibers,
        other => {
            eprintln!(
                "clr-rs: ignoring CLR_CPU_PATH={other}: the choices are vector, loops and fibers"
            );
            CpuPath::Vector
        }
    }
}

impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn target(&self) -> Target {
        Target::Cpu {
            fingerprint: x86::fingerprint(),
            path: self.path,
        }
    }

    fn allocate(&self, size: usize, kind: MemoryKind) -> Result<Address> {
        let take = |held: u64| {
            let total = held.checked_add(size as u64)?;
            (total <= self.info.memory_size).then_some(total)
        };
        HELD.fetch_update(Relaxed, Relaxed, take)
            .map_err(|_| rocclr_core::Error::OutOfMemory)?;
        memory::allocate(size, kind).inspect_err(|_| _ = HELD.fetch_sub(size as u64, Relaxed))
    }

    unsafe fn free(&self, address: Address, size: usize, kind: MemoryKind) {
        HELD.fetch_sub(size as u64, Relaxed);
        // SAFETY: passed on from the caller.
        unsafe { memory::free(address, size, kind) }
    }

    fn available_memory(&self) -> Result<u64> {
        Ok(memory::available(self.info.memory_size))
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(self)
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        Some(self)
    }

    unsafe fn copy(&self, transfer: &Transfer) -> Result<()> {
        let queue = CpuQueue::new(WHOLE.clone(), Priority::Normal);
        // SAFETY: the caller vouches for the memory, and this waits for the copy.
        queue.wait(unsafe { queue.submit(Work::Copy(transfer), Tracking::None) }?);
        Ok(())
    }

    fn load(&self, code: &Code, role: Role) -> Result<Arc<dyn Module>> {
        Ok(Arc::new(module::SharedObject::load(code, role)?))
    }

    fn create_queue(&self, priority: Priority) -> Result<Arc<dyn DeviceQueue>> {
        Ok(CpuQueue::new(WHOLE.clone(), priority))
    }

    fn variant(&self, grid: &Grid) -> Variant {
        Variant {
            group: (grid.offset == [0; 3] && self.path.has_packets()).then_some(grid.group_size),
            ..Variant::default()
        }
    }

    fn known_limits(&self, _: &KernelInfo) -> Option<KernelLimits> {
        Some(LIMITS)
    }

    fn set_stack_size(&self, size: usize) -> Result<()> {
        fibers::set_stack_size(size)
    }

    fn units(&self) -> Option<Arc<dyn Units>> {
        Some(WHOLE.clone())
    }
}
