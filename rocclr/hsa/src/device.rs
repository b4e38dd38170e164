//! One GPU, as the core sees it.

use crate::agent::Agent;
use crate::cooperation::Cooperation;
use crate::fault::Health;
use crate::hostcall::Heap;
use crate::memory::Memory;
use crate::module::Module;
use crate::queue::Queue;
use crate::ring::Rings;
use crate::runtime::newer;
use crate::transfer::Transfers;
use crate::{latch, launch, metadata};
use hsa_sys::{HSA_AMD_AGENT_INFO_MEMORY_AVAIL, HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY};
use parking_lot::Mutex;
use rocclr_core::backend::{self, Backend, DeviceQueue, Role, Target};
use rocclr_core::backend::{Peers, Sharing, VirtualMemory};
use rocclr_core::cache::Code;
use rocclr_core::{
    Address, DeviceInfo, Error, MemoryKind, Priority, ProgramInfo, Result, Transfer,
};
use rocclr_format::amdgpu::{TargetId, clock_scale};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub struct Gpu {
    pub agent: Agent,
    pub id: TargetId,
    pub info: DeviceInfo,
    pub memory: Memory,
    pub health: Health,
    pub rings: Rings,
    pub transfers: Transfers,
    pub cooperation: Mutex<Cooperation>,
    pub heap: Heap,
    /// What a kernel that may recurse gets beyond its own frame.
    pub stack_size: AtomicU32,
    /// From the steady counter that kernels read to the engine's clock and to the wall clock.
    pub clock_scales: [u32; 2],
}

impl Gpu {
    pub fn new(agent: Agent, id: TargetId, info: DeviceInfo, memory: Memory) -> Self {
        let steady = agent.number(HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY).ok();
        let hertz = |khz: u32| u64::from(khz) * 1000;
        let steady = steady
            .filter(|&it| it > 0)
            .unwrap_or(hertz(info.wall_clock_khz));
        Self {
            clock_scales: [info.clock_khz, info.wall_clock_khz]
                .map(|it| clock_scale(hertz(it), steady)),
            agent,
            id,
            info,
            memory,
            health: Health::default(),
            rings: Rings::default(),
            transfers: Transfers::default(),
            cooperation: Mutex::default(),
            heap: Heap::default(),
            stack_size: AtomicU32::new(rocclr_core::DEFAULT_STACK_SIZE as u32),
        }
    }
}

/// A part of a GPU's state that is made at its first use. Of threads that race, one's is kept.
pub fn lazily<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Backend for &'static Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn target(&self) -> Target {
        Target::Amdgpu {
            id: self.id.clone(),
            wave_size: self.info.wave_size,
        }
    }

    fn allocate(&self, size: usize, kind: MemoryKind) -> Result<Address> {
        self.check()?;
        self.memory.allocate(size, kind)
    }

    unsafe fn free(&self, address: Address, _size: usize, _kind: MemoryKind) {
        // SAFETY: passed on from the caller.
        unsafe { self.memory.free(address) }
    }

    fn available_memory(&self) -> Result<u64> {
        self.check()?;
        let available = self.agent.number(HSA_AMD_AGENT_INFO_MEMORY_AVAIL)?;
        Ok(available.min(self.info.memory_size))
    }

    unsafe fn copy(&self, transfer: &Transfer) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.copy_now(transfer) }
    }

    fn load(&self, code: &Code, role: Role<'_>) -> Result<Arc<dyn backend::Module>> {
        Ok(Module::load(self, code.bytes.clone(), role)?)
    }

    fn describe(&self, code: &[u8]) -> Result<ProgramInfo> {
        metadata::describe(code)
    }

    fn create_queue(&self, priority: Priority) -> Result<Arc<dyn DeviceQueue>> {
        Ok(Arc::new(Queue::new(self.share_ring(Some(priority))?)))
    }

    fn create_masked_queue(
        &self,
        mask: &[u32],
        priority: Priority,
    ) -> Result<Arc<dyn DeviceQueue>> {
        Ok(Arc::new(Queue::new(self.masked_ring(mask, priority)?)))
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(*self)
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        newer().is_ok().then_some(*self)
    }

    fn peers(&self) -> Option<&dyn Peers> {
        Some(*self)
    }

    fn latch(&self) -> Option<Arc<dyn backend::Latch>> {
        latch::new()
    }

    fn set_stack_size(&self, size: usize) -> Result<()> {
        let most = launch::max_private_size(self.info.wave_size);
        if size > most as usize {
            return Err(Error::OutOfResources(format!(
                "a work-item's stack has at most {most} bytes"
            )));
        }
        self.stack_size.store(size as u32, Relaxed);
        Ok(())
    }
}
