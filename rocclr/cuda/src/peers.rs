//! One GPU's access to the memory of another.

use crate::device::Gpu;
use crate::driver::{CuContext, optional_functions};
use crate::status::Status;
use rocclr_core::backend::{Link, Peers};
use rocclr_core::{Error, Result};
use std::any::Any;
use std::ffi::{c_int, c_uint};

const PERFORMANCE_RANK: c_uint = 1;
const NATIVE_ATOMICS: c_uint = 3;

optional_functions! {
    can_access = cuDeviceCanAccessPeer(*mut c_int, c_int, c_int);
    link_attribute = cuDeviceGetP2PAttribute(*mut c_int, c_uint, c_int, c_int);
    enable = cuCtxEnablePeerAccess(CuContext, c_uint);
    disable = cuCtxDisablePeerAccess(CuContext);
}

fn as_gpu(peer: &dyn Peers) -> Option<&Gpu> {
    (peer as &dyn Any).downcast_ref()
}

impl Peers for Gpu {
    fn link(&self, owner: &dyn Peers) -> Result<Option<Link>> {
        let (Some(owner), driver) = (as_gpu(owner), self.driver) else {
            return Ok(None);
        };
        let (can_access, attribute) = (can_access(driver)?, link_attribute(driver)?);
        // SAFETY: the pointers are to live values.
        unsafe {
            if driver.get(|out| can_access(out, self.handle, owner.handle))? == 0 {
                return Ok(None);
            }
            let get = |which| driver.get(|out| attribute(out, which, self.handle, owner.handle));
            Ok(Some(Link {
                rank: get(PERFORMANCE_RANK)? as u32,
                atomics: get(NATIVE_ATOMICS)? != 0,
            }))
        }
    }

    fn set_access(&self, owner: &dyn Peers, enabled: bool) -> Result<()> {
        let foreign = || Error::Unsupported("the peer is not an NVIDIA GPU".into());
        let owner = as_gpu(owner).ok_or_else(foreign)?.context()?.handle;
        let gpu = self.enter()?;
        // SAFETY: contexts are never released.
        let status = unsafe {
            match enabled {
                true => enable(&gpu)?(owner, 0),
                false => disable(&gpu)?(owner),
            }
        };
        match status {
            // The application's own CUDA code shares the contexts, and may have come first.
            Status::PEER_ACCESS_ALREADY_ENABLED | Status::PEER_ACCESS_NOT_ENABLED => Ok(()),
            status => gpu.check(status),
        }
    }
}
