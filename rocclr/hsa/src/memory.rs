//! Allocations, and who may access them.
//!
//! Device memory is coarse-grained: coherent with others only between packets. All host memory is
//! fine-grained and mapped for every GPU. Managed memory is host memory, and does not move.

use crate::agent::{Agent, Pool};
use crate::device::Gpu;
use crate::discovery::gpus;
use crate::fault::is_forked;
use crate::runtime::{check, get, hsa, on_drop};
use hsa_sys::*;
use parking_lot::Mutex;
use rocclr_core::backend::{Keeper, Link, Peers};
use rocclr_core::{Address, Error, MemoryKind, Result};
use std::any::Any;
use std::collections::BTreeSet;

pub struct Memory {
    pub local: Pool,
    /// The CPUs nearest to the GPU, and their pools.
    pub cpu: Agent,
    pub host: Pool,
    arguments: Pool,
    access: Mutex<Access>,
}

/// The runtime grants access for each allocation, and the APIs for a whole device.
struct Access {
    /// The owner and its peers.
    agents: Vec<hsa_agent_t>,
    allocations: BTreeSet<Address>,
}

/// Host memory of the device's own.
pub struct Block(Address, #[expect(dead_code, reason = "it frees")] Keeper);

impl Block {
    pub fn address(&self) -> Address {
        self.0
    }
}

/// The GPUs on offer, as the runtime's calls take them.
pub fn all_agents() -> Vec<hsa_agent_t> {
    gpus().iter().map(|gpu| gpu.agent.0).collect()
}

fn allow(agents: &[hsa_agent_t], address: Address) -> Result<()> {
    let (count, flags) = (agents.len() as u32, std::ptr::null());
    // SAFETY: the count is the list's, and the runtime checks the address.
    check(unsafe { hsa().hsa_amd_agents_allow_access(count, agents.as_ptr(), flags, address as _) })
}

/// Allocates for the pool's owner and for `agents`.
fn allocate(pool: Pool, size: usize, agents: &[hsa_agent_t]) -> Result<Address> {
    // SAFETY: the pointer is to a live value.
    let address =
        get(
            |out| match unsafe { hsa().hsa_amd_memory_pool_allocate(pool.0, size, 0, out) } {
                // It is larger than the pool.
                HSA_STATUS_ERROR_INVALID_ALLOCATION => HSA_STATUS_ERROR_OUT_OF_RESOURCES,
                status => status,
            },
        )?;
    if !agents.is_empty() {
        // SAFETY: nothing else has the address.
        let free = |_: &Error| _ = unsafe { hsa().hsa_amd_memory_pool_free(address) };
        allow(agents, address as Address).inspect_err(free)?;
    }
    Ok(address as Address)
}

fn block(pool: Pool, size: usize) -> Result<Block> {
    let address = allocate(pool, size, &all_agents())?;
    // SAFETY: the block's owner outlives the work that uses it.
    let free = move || unsafe { hsa().hsa_amd_memory_pool_free(address as _) };
    Ok(Block(address, on_drop(free)))
}

impl Memory {
    pub fn new(gpu: Agent) -> Result<Self> {
        let nearest = gpu.number(HSA_AMD_AGENT_INFO_NEAREST_CPU);
        let nearest = nearest.map(|handle| Agent(hsa_agent_t { handle }));
        let global = |agent: Agent, flag| agent.pool(HSA_AMD_SEGMENT_GLOBAL, flag);
        let mut cpus = Agent::all(HSA_DEVICE_TYPE_CPU)?;
        // A node may have no memory.
        cpus.retain(|&cpu| global(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED).is_ok());
        let cpu = cpus.into_iter().min_by_key(|&cpu| nearest != Ok(cpu));
        let cpu =
            cpu.ok_or_else(|| Error::System("the HSA runtime found no host memory".into()))?;
        Ok(Self {
            local: global(gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)?,
            cpu,
            host: global(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)?,
            arguments: global(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)?,
            access: Mutex::new(Access {
                agents: vec![gpu.0],
                allocations: BTreeSet::new(),
            }),
        })
    }

    pub fn allocate(&self, size: usize, kind: MemoryKind) -> Result<Address> {
        if kind != MemoryKind::Device {
            return allocate(self.host, size, &all_agents());
        }
        let mut access = self.access.lock();
        let shared = access.agents.len() > 1;
        let address = allocate(self.local, size, if shared { &access.agents } else { &[] })?;
        access.allocations.insert(address);
        Ok(address)
    }

    /// # Safety
    /// It is a result of `allocate` that nothing uses any more.
    pub unsafe fn free(&self, address: Address) {
        if !is_forked() {
            self.access.lock().allocations.remove(&address);
            // SAFETY: passed on from the caller.
            unsafe { hsa().hsa_amd_memory_pool_free(address as _) };
        }
    }

    /// The GPU and the peers that have access to its memory.
    pub fn accessors(&self) -> Vec<hsa_agent_t> {
        self.access.lock().agents.clone()
    }

    pub fn host_block(&self, size: usize) -> Result<Block> {
        block(self.host, size)
    }

    pub fn zeroed_host_block(&self, size: usize) -> Result<Block> {
        let block = self.host_block(size)?;
        // SAFETY: it is new host memory of this size.
        unsafe { (block.0 as *mut u8).write_bytes(0, size) };
        Ok(block)
    }

    pub fn argument_block(&self, size: usize) -> Result<Block> {
        block(self.arguments, size)
    }
}

/// Whether an address is in some GPU's memory, which the host cannot use directly.
pub fn is_on_gpu(address: Address) -> bool {
    let is_gpu =
        |agent: Agent| agent.number(HSA_AGENT_INFO_DEVICE) == Ok(HSA_DEVICE_TYPE_GPU.into());
    match origin(address) {
        (HSA_EXT_POINTER_TYPE_HSA, owner) => is_gpu(owner),
        (HSA_EXT_POINTER_TYPE_IPC | HSA_EXT_POINTER_TYPE_GRAPHICS, _) => true,
        _ => crate::virtual_memory::is_reserved(address),
    }
}

/// What the runtime knows an address as, and whose memory it is.
pub fn origin(address: Address) -> (hsa_amd_pointer_type_t, Agent) {
    let mut info = hsa_amd_pointer_info_t {
        size: size_of::<hsa_amd_pointer_info_t>() as u32,
        ..Default::default()
    };
    let (count, agents) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: the address is only compared. After a failure the type is still "unknown".
    unsafe { hsa().hsa_amd_pointer_info(address as _, &mut info, None, count, agents) };
    (info.type_, Agent(info.agentOwner))
}

fn as_gpu(peer: &dyn Peers) -> Option<&Gpu> {
    (peer as &dyn Any).downcast_ref()
}

impl Peers for Gpu {
    fn link(&self, owner: &dyn Peers) -> Result<Option<Link>> {
        as_gpu(owner).map_or(Ok(None), |owner| self.agent.link(owner.memory.local))
    }

    fn set_access(&self, owner: &dyn Peers, enabled: bool) -> Result<()> {
        let foreign = || Error::Unsupported("the peer is not an AMD GPU".into());
        let mut access = as_gpu(owner).ok_or_else(foreign)?.memory.access.lock();
        let mut agents = access.agents.clone();
        agents.retain(|&agent| Agent(agent) != self.agent);
        agents.extend(enabled.then_some(self.agent.0));
        (access.allocations.iter()).try_for_each(|&address| allow(&agents, address))?;
        access.agents = agents;
        Ok(())
    }
}
