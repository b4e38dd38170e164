//! Shares out a GPU's rings, of which the hardware runs only a few at a time.

use super::{Packets, Ring};
use crate::device::Gpu;
use crate::runtime::hsa;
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
pub struct Rings(Mutex<Vec<(Option<Priority>, &'static Ring)>>);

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
        let alike = rings.iter().filter(|(own, _)| *own == priority);
        let is_full = alike.clone().count() >= priority.map_or(1, |_| *LIMIT);
        let idlest = alike
            .map(|&(_, ring)| ring)
            .min_by_key(|ring| ring.users.load(Relaxed));
        let ring = match idlest {
            Some(ring) if is_full || ring.users.load(Relaxed) == 0 => ring,
            _ => match Packets::new(self, priority.unwrap_or_default()) {
                Ok(packets) => {
                    let ring = Ring::new(self, packets);
                    rings.push((priority, ring));
                    ring
                }
                Err(error) => idlest.ok_or(error)?,
            },
        };
        ring.users.fetch_add(1, Relaxed);
        Ok(ring)
    }
}
