//! What the runtime tells about processors and their pools of memory.

use crate::runtime::{check, get, hsa, list, number, text};
use hsa_sys::*;
use rocclr_core::backend::Link;
use rocclr_core::{Error, Result};

/// A GPU, or the CPUs of one NUMA node.
#[derive(Clone, Copy)]
pub struct Agent(pub hsa_agent_t);

#[derive(Clone, Copy)]
pub struct Pool(pub hsa_amd_memory_pool_t);

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.0.handle == other.0.handle
    }
}

impl Agent {
    /// All of one `hsa_device_type_t`.
    pub fn all(kind: hsa_device_type_t) -> Result<Vec<Self>> {
        // SAFETY: the arguments belong together.
        let all = list(|visit, data| unsafe { hsa().hsa_iterate_agents(visit, data) })?;
        let is_wanted = |agent: &Self| agent.number(HSA_AGENT_INFO_DEVICE) == Ok(kind.into());
        Ok(all.into_iter().map(Self).filter(is_wanted).collect())
    }

    pub fn number(self, which: hsa_agent_info_t) -> Result<u64> {
        // SAFETY: callers ask only for numbers.
        number(|out| unsafe { hsa().hsa_agent_get_info(self.0, which, out) })
    }

    pub fn text(self, which: hsa_agent_info_t) -> Result<String> {
        // SAFETY: names have at most 64 bytes.
        text(|out| unsafe { hsa().hsa_agent_get_info(self.0, which, out) })
    }

    /// The bytes in its data cache of each level.
    pub fn caches(self) -> Result<[u32; 4]> {
        // SAFETY: the answer has this type.
        get(|out: *mut [u32; 4]| unsafe {
            hsa().hsa_agent_get_info(self.0, HSA_AGENT_INFO_CACHE_SIZE, out.cast())
        })
    }

    /// The name of its own instruction set, with the triple and the modes.
    pub fn isa(self) -> Result<String> {
        // SAFETY: the arguments belong together, and the name has less than 100 bytes.
        unsafe {
            let isas = list(|visit, data| hsa().hsa_agent_iterate_isas(self.0, visit, data))?;
            let own = isas.first().copied().unwrap_or_default();
            text(|out| hsa().hsa_isa_get_info_alt(own, HSA_ISA_INFO_NAME, out))
        }
    }

    fn pools(self) -> Result<Vec<Pool>> {
        // SAFETY: the arguments belong together.
        let pools = list(|visit, data| unsafe {
            hsa().hsa_amd_agent_iterate_memory_pools(self.0, visit, data)
        });
        Ok(pools?.into_iter().map(Pool).collect())
    }

    /// Its first pool in `segment` that has all of `flags`.
    pub fn pool(self, segment: hsa_amd_segment_t, flags: u32) -> Result<Pool> {
        let has_flags = |own: u64| own as u32 & flags == flags;
        let found = self.pools()?.into_iter().find(|pool| {
            pool.number(HSA_AMD_MEMORY_POOL_INFO_SEGMENT) == Ok(segment.into())
                && (flags == 0
                    || (pool.number(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)).is_ok_and(has_flags))
        });
        found.ok_or_else(|| Error::System("the HSA runtime lacks a pool of memory".into()))
    }

    /// A number about its way to `pool`.
    fn way(self, pool: Pool, which: hsa_amd_agent_memory_pool_info_t) -> Result<u64> {
        // SAFETY: callers ask only for numbers.
        number(|out| unsafe {
            hsa().hsa_amd_agent_memory_pool_get_info(self.0, pool.0, which, out)
        })
    }

    /// Whether a GPU has `pool`, which may be one that the runtime does not list.
    pub fn owns(self, pool: Pool) -> Result<bool> {
        let access = self.way(pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)?;
        Ok(access == HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT.into())
    }

    /// How it can be given access to `pool`, if it can.
    pub fn link(self, pool: Pool) -> Result<Option<Link>> {
        let access = self.way(pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)?;
        if access == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED.into() {
            return Ok(None);
        }
        let count = self.way(pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS)?;
        let mut hops = vec![hsa_amd_memory_pool_link_info_t::default(); count as usize];
        if count > 0 {
            let (which, out) = (
                HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO,
                hops.as_mut_ptr().cast(),
            );
            // SAFETY: there is room for each hop.
            check(unsafe { hsa().hsa_amd_agent_memory_pool_get_info(self.0, pool.0, which, out) })?;
        }
        let is_bus = |kind| u32::from(kind != HSA_AMD_LINK_INFO_TYPE_XGMI);
        Ok(Some(Link {
            rank: hops.iter().map(|hop| is_bus(hop.link_type)).sum(),
            atomics: hops.iter().all(|hop| hop.atomic_support_64bit),
        }))
    }
}

impl Pool {
    pub fn number(self, which: hsa_amd_memory_pool_info_t) -> Result<u64> {
        // SAFETY: every answer is a number.
        number(|out| unsafe { hsa().hsa_amd_memory_pool_get_info(self.0, which, out) })
    }
}
