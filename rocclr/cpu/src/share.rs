//! Shares of the pool. A thread needs a seat in a queue's share, and in each share above it, to run
//! that queue's work.

use crate::host;
use crate::queue::CpuQueue;
use crate::topology::{self, Mask};
use rocclr_core::backend::{DeviceQueue, Units};
use rocclr_core::{Domain, Priority, Result};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

pub struct Share {
    parent: Option<Arc<Self>>,
    pub seats: usize,
    taken: AtomicUsize,
    /// The processors that the seats stand for, of which a quota may allow fewer than there are.
    processors: OnceLock<Vec<usize>>,
    /// Where its work must run, if it comes from a division by domain.
    pub affinity: Option<Mask>,
}

/// One seat for each core.
pub static WHOLE: LazyLock<Arc<Share>> = LazyLock::new(|| {
    Arc::new(Share {
        parent: None,
        seats: host::threads(),
        taken: AtomicUsize::new(0),
        processors: OnceLock::new(),
        affinity: None,
    })
});

/// The right to run work.
pub struct Seat<'a>(&'a Share);

impl Share {
    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |share| share.parent.as_deref())
    }

    pub fn take_seat(&self) -> Option<Seat<'_>> {
        let above = match &self.parent {
            Some(parent) => Some(parent.take_seat()?),
            None => None,
        };
        let take = |taken| (taken < self.seats).then_some(taken + 1);
        self.taken
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
            .ok()?;
        std::mem::forget(above);
        Some(Seat(self))
    }

    pub fn has_free_seat(&self) -> bool {
        self.lineage()
            .all(|share| share.taken.load(Ordering::Relaxed) < share.seats)
    }

    fn processors(&self) -> &[usize] {
        self.processors.get_or_init(topology::processors)
    }

    /// Where a seat's processors begin.
    fn start_of(&self, seat: usize) -> usize {
        seat * self.processors().len() / self.seats
    }

    fn part(self: &Arc<Self>, seats: usize, processors: Vec<usize>, bound: bool) -> Arc<dyn Units> {
        let own = (bound && !processors.is_empty()).then(|| Mask::new(&processors));
        Arc::new(Self {
            parent: Some(self.clone()),
            seats,
            taken: AtomicUsize::new(0),
            affinity: own.or(self.affinity),
            processors: processors.into(),
        })
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        for share in self.0.lineage() {
            share.taken.fetch_sub(1, Ordering::Relaxed);
        }
    }
}

impl Units for Share {
    fn count(&self) -> u32 {
        self.seats as u32
    }

    fn by_counts(self: Arc<Self>, counts: &[u32]) -> Vec<Arc<dyn Units>> {
        let mut end = 0;
        let part = |&count: &u32| {
            let first = self.start_of(end);
            end += count as usize;
            let processors = self.processors()[first..self.start_of(end)].into();
            self.part(count as usize, processors, self.affinity.is_some())
        };
        counts.iter().map(part).collect()
    }

    fn by_domain(self: Arc<Self>, domain: Domain) -> Vec<Arc<dyn Units>> {
        let mut instances = BTreeMap::<_, (usize, Vec<_>)>::new();
        for (index, &processor) in self.processors().iter().enumerate() {
            let Some(instance) = topology::instance(processor, domain) else {
                return Vec::new();
            };
            let (seats, processors) = instances.entry(instance).or_default();
            *seats += (0..self.seats)
                .filter(|&seat| self.start_of(seat) == index)
                .count();
            processors.push(processor);
        }
        let seated = instances.into_values().filter(|(seats, _)| *seats > 0);
        seated
            .map(|(seats, processors)| self.part(seats, processors, true))
            .collect()
    }

    fn create_queue(self: Arc<Self>, priority: Priority) -> Result<Arc<dyn DeviceQueue>> {
        Ok(CpuQueue::new(self, priority))
    }
}
