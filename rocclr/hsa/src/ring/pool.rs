//! Shares out a GPU's rings, of which the hardware runs only a few at a time.

use super::{Packets, Ring};
use crate::device::Gpu;
use crate::runtime::{check, hsa};
use parking_lot::Mutex;
use rocclr_core::{Priority, Result};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

/// The most rings of each priority.
static LIMIT: LazyLock<usize> = LazyLock::new(|| {
    let setting = std::env::var("GPU_MAX_HW_QUEUES").ok();
    setting
        .and_then(|it| it.trim().parse().ok())
        .filter(|&it| it > 0)
        .unwrap_or(4)
});

#[derive(Default)]
pub struct Rings(Mutex<Vec<(Purpose, &'static Ring)>>);

#[derive(PartialEq)]
enum Purpose {
    Shared(Option<Priority>),
    /// For one queue at a time, which sets its compute units.
    Masked(Priority),
}

impl Rings {
    /// Ends what runs on each, for good.
    pub fn stop(&self) {
        for (_, ring) in &*self.0.lock() {
            // SAFETY: the queue is never destroyed.
            unsafe { hsa().hsa_queue_inactivate(ring.queue as _) };
        }
    }
}

impl Gpu {
    /// The ring with the fewest users, which gets one more. The one without a priority is for
    /// copies outside any queue, which must not wait behind the application's kernels.
    pub fn share_ring(&'static self, priority: Option<Priority>) -> Result<&'static Ring> {
        self.check()?;
        let mut rings = self.rings.0.lock();
        let alike = rings
            .iter()
            .filter(|(own, _)| *own == Purpose::Shared(priority));
        let is_full = alike.clone().count() >= priority.map_or(1, |_| *LIMIT);
        let idlest = alike
            .map(|&(_, ring)| ring)
            .min_by_key(|ring| ring.users.load(Relaxed));
        let ring = match idlest {
            Some(ring) if is_full || ring.users.load(Relaxed) == 0 => ring,
            _ => match Packets::new(self, priority.unwrap_or_default()) {
                Ok(packets) => {
                    let ring = Ring::new(self, packets);
                    rings.push((Purpose::Shared(priority), ring));
                    ring
                }
                Err(error) => idlest.ok_or(error)?,
            },
        };
        ring.users.fetch_add(1, Relaxed);
        Ok(ring)
    }

    /// A ring with one user, which runs only on the compute units in `mask`.
    pub fn masked_ring(&'static self, mask: &[u32], priority: Priority) -> Result<&'static Ring> {
        self.check()?;
        let (mut rings, purpose) = (self.rings.0.lock(), Purpose::Masked(priority));
        let is_free = |(own, ring): &&(_, &Ring)| *own == purpose && ring.users.load(Relaxed) == 0;
        let ring = match rings.iter().find(is_free) {
            Some(&(_, ring)) => ring,
            None => {
                let ring = Ring::new(self, Packets::new(self, priority)?);
                rings.push((purpose, ring));
                ring
            }
        };
        let mask = match self.id.generation() {
            10.. => in_pairs(mask),
            _ => mask.into(),
        };
        let bits = mask.len() as u32 * u32::BITS;
        // SAFETY: the queue is never destroyed, and the mask has that many bits.
        check(unsafe { hsa().hsa_amd_queue_cu_set_mask(ring.queue as _, bits, mask.as_ptr()) })?;
        ring.users.fetch_add(1, Relaxed);
        Ok(ring)
    }
}

/// The runtime counts both compute units of a pair.
fn in_pairs(mask: &[u32]) -> Vec<u32> {
    let doubled = |half: u32| {
        (0..16)
            .map(|bit| (half >> bit & 1) * (3 << (2 * bit)))
            .sum()
    };
    let halves = mask.iter().flat_map(|&word| [word, word >> 16]);
    halves.map(doubled).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_bit_of_a_mask_becomes_two() {
        assert_eq!(
            super::in_pairs(&[0x8001_0005, 2]),
            [0x33, 0xc000_0003, 0xc, 0]
        );
    }
}
