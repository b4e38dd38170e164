//! One device's access to the memory of another.

use crate::backend::Link;
use crate::{Device, Result};

impl Device {
    /// How this device's kernels can reach the memory of `owner`, if they can.
    pub fn link(&self, owner: &Self) -> Result<Option<Link>> {
        if self == owner {
            return Ok(None);
        }
        if self.info().shares_host_memory && owner.info().shares_host_memory {
            return Ok(Some(Link {
                rank: 0,
                atomics: true,
            }));
        }
        match (self.backend.peers(), owner.backend.peers()) {
            (Some(own), Some(other)) => own.link(other),
            _ => Ok(None),
        }
    }

    /// Starts or ends the use of a [`Device::link`].
    pub fn set_peer_access(&self, owner: &Self, enabled: bool) -> Result<()> {
        match (self.backend.peers(), owner.backend.peers()) {
            (Some(own), Some(other)) => own.set_access(other, enabled),
            _ => Ok(()),
        }
    }
}
