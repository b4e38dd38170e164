//! Parts of a device's compute units, for queues that are to use no others.

use crate::Device;
use crate::backend::Units;
use std::sync::Arc;

/// Something that several compute units may have in common, from the widest to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    NumaNode,
    /// The data cache of this level.
    Cache(u8),
}

/// Some of a device's compute units. Memory and code are the whole device's.
#[derive(Clone)]
pub struct Partition {
    pub(crate) device: &'static Device,
    pub(crate) units: Arc<dyn Units>,
}

impl Partition {
    /// All of a device, if it can be divided.
    pub fn whole(device: &'static Device) -> Option<Self> {
        let units = device.backend.units()?;
        Some(Self { device, units })
    }

    pub fn compute_units(&self) -> u32 {
        self.units.count()
    }

    /// Parts of these sizes, unless one is empty or they do not fit.
    pub fn by_counts(&self, counts: &[u32]) -> Option<Vec<Self>> {
        let total: u64 = counts.iter().copied().map(u64::from).sum();
        let fits = !counts.contains(&0) && total <= self.compute_units().into();
        fits.then(|| self.parts(self.units.clone().by_counts(counts)))
    }

    /// One part for each instance of `domain`, if that makes at least two.
    pub fn by_domain(&self, domain: Domain) -> Option<Vec<Self>> {
        let parts = self.units.clone().by_domain(domain);
        (parts.len() > 1).then(|| self.parts(parts))
    }

    fn parts(&self, parts: Vec<Arc<dyn Units>>) -> Vec<Self> {
        let part = |units| Self { units, ..*self };
        parts.into_iter().map(part).collect()
    }
}
