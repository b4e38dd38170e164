//! Sharing memory with the host, other processes and other APIs.

use crate::device::Gpu;
use crate::memory::all_agents;
use crate::runtime::{check, get, hsa, newer, on_drop};
use hsa_sys::*;
use rocclr_core::backend::{Keeper, Pinning, Sharing, Token};
use rocclr_core::{Address, Error, Result};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

/// What a [`Token`] holds.
#[repr(C)]
struct Export {
    handle: hsa_amd_ipc_memory_t,
    size: usize,
    unused: [u64; 3],
}

impl Sharing for Gpu {
    unsafe fn pin(&self, address: Address, size: usize, _: Pinning) -> Result<Keeper> {
        self.check()?;
        let (mut agents, pool) = (all_agents(), self.memory.host.0);
        let (count, agents) = (agents.len() as i32, agents.as_mut_ptr());
        // SAFETY: the caller keeps the range mapped, and the keeper unlocks it once.
        let (seen, keeper) = unsafe {
            let seen = get(|out| {
                hsa().hsa_amd_memory_lock_to_pool(address as _, size, agents, count, pool, 0, out)
            })?;
            (
                seen,
                on_drop(move || hsa().hsa_amd_memory_unlock(address as _)),
            )
        };
        match seen as Address == address {
            true => Ok(keeper),
            false => Err(Error::Unsupported(
                "the GPU cannot map host memory at its own address: \
                 that needs gfx9 or newer and a kernel with CONFIG_HSA_AMD_SVM"
                    .into(),
            )),
        }
    }

    unsafe fn export(&self, address: Address, size: usize) -> Result<(Token, Keeper)> {
        self.check()?;
        // SAFETY: the range is one allocation, and a token is any words of an export's size.
        unsafe {
            let handle = get(|out| hsa().hsa_amd_ipc_memory_create(address as _, size, out))?;
            let unused = [0; 3];
            let export = Export {
                handle,
                size,
                unused,
            };
            Ok((std::mem::transmute::<Export, Token>(export), Box::new(())))
        }
    }

    fn open(&self, token: &Token) -> Result<(Address, Keeper)> {
        self.check()?;
        let agents = self.memory.accessors();
        let (count, agents) = (agents.len() as u32, agents.as_ptr());
        // SAFETY: any words are an export, the runtime checks it, and the keeper detaches once.
        unsafe {
            let Export { handle, size, .. } = std::mem::transmute::<Token, Export>(*token);
            let attach = |out| hsa().hsa_amd_ipc_memory_attach(&handle, size, count, agents, out);
            let address = get(attach)? as Address;
            let detach = move || hsa().hsa_amd_ipc_memory_detach(address as _);
            Ok((address, on_drop(detach)))
        }
    }

    fn import(&self, file: OwnedFd, size: usize, _dedicated: bool) -> Result<(Address, Keeper)> {
        self.check()?;
        let (mut agent, descriptor, mut found) = (self.agent.0, file.as_raw_fd(), 0);
        let none = (std::ptr::null_mut(), std::ptr::null_mut());
        // SAFETY: the runtime checks the file and keeps its own reference, and the keeper unmaps once.
        let (address, keeper) = unsafe {
            let address = get(|out| {
                hsa().hsa_amd_interop_map_buffer(
                    1, &mut agent, descriptor, 0, &mut found, out, none.0, none.1,
                )
            })? as Address;
            let unmap = move || hsa().hsa_amd_interop_unmap_buffer(address as _);
            (address, on_drop(unmap))
        };
        match size <= found {
            true => Ok((address, keeper)),
            false => Err(Error::System(format!("the memory has only {found} bytes"))),
        }
    }

    fn dma_buf(&self, address: Address, size: usize, _through_pcie: bool) -> Result<OwnedFd> {
        self.check()?;
        let (mut descriptor, mut offset) = (-1, 0);
        // SAFETY: the runtime checks the range, and gives a new descriptor.
        let file = unsafe {
            check(newer()?.hsa_amd_portable_export_dmabuf(
                address as _,
                size,
                &mut descriptor,
                &mut offset,
            ))?;
            OwnedFd::from_raw_fd(descriptor)
        };
        match offset {
            0 => Ok(file),
            _ => Err(Error::Unsupported(
                "a dma-buf starts where an allocation of 2 MiB or more does".into(),
            )),
        }
    }
}
