//! Dividing a pool's chunks among its allocations.

use super::order::Point;
use rocclr::{Address, Allocation};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Chunks are multiples of this. Blocks up to this size share chunks of exactly this size, so that
/// a small block seldom keeps a large chunk from being released.
pub const GRAIN: usize = 2 << 20;

#[derive(Default)]
pub struct Heap {
    gaps: BTreeMap<Address, Gap>,
    /// Each gap by whether its chunk is large, its size and its address.
    by_size: BTreeSet<(bool, usize, Address)>,
    /// The size of all chunks, which their gaps and blocks keep alive.
    reserved: usize,
}

/// A free part of a chunk.
struct Gap {
    size: usize,
    chunk: Arc<Allocation>,
    /// The free that made it, unless the host has since waited for that.
    after: Option<Point>,
}

impl Gap {
    fn key(&self, address: Address) -> (bool, usize, Address) {
        (self.chunk.size() > GRAIN, self.size, address)
    }
}

impl Heap {
    pub fn reserved(&self) -> usize {
        self.reserved
    }

    /// Adds a chunk whose first `size` bytes are taken.
    pub fn add(&mut self, chunk: Arc<Allocation>, size: usize) {
        self.reserved += chunk.size();
        self.insert(
            chunk.address() + size as Address,
            Gap {
                size: chunk.size() - size,
                chunk,
                after: None,
            },
        );
    }

    fn insert(&mut self, address: Address, gap: Gap) {
        if gap.size > 0 {
            self.by_size.insert(gap.key(address));
            self.gaps.insert(address, gap);
        }
    }

    fn remove(&mut self, address: Address) -> Gap {
        let gap = self
            .gaps
            .remove(&address)
            .expect("the address is that of a gap");
        self.by_size.remove(&gap.key(address));
        gap
    }

    /// Takes a block from a `large` chunk or a small one, and gives its address and chunk. It
    /// overlaps only frees that are `usable`.
    pub fn take(
        &mut self,
        size: usize,
        large: bool,
        usable: impl Fn(&Point) -> bool,
    ) -> Option<(Address, Arc<Allocation>)> {
        let usable = |gap: &Gap| gap.after.as_ref().is_none_or(&usable);
        let fitting = self
            .by_size
            .range((large, size, 0)..=(large, usize::MAX, 0));
        let best = fitting
            .map(|&(_, _, address)| address)
            .find(|address| usable(&self.gaps[address]));
        let start = best.or_else(|| {
            self.find_run(size, |gap| {
                usable(gap) && (gap.chunk.size() > GRAIN) == large
            })
        })?;
        let (mut next, end) = (start, start + size as Address);
        loop {
            let gap = self.remove(next);
            next += gap.size as Address;
            if next >= end {
                let chunk = gap.chunk.clone();
                self.insert(
                    end,
                    Gap {
                        size: (next - end) as usize,
                        ..gap
                    },
                );
                return Some((start, chunk));
            }
        }
    }

    /// The start of neighbouring gaps that together hold `size` bytes.
    fn find_run(&self, size: usize, usable: impl Fn(&Gap) -> bool) -> Option<Address> {
        let (mut start, mut end) = (0, 0);
        for (&address, gap) in self.gaps.iter().filter(|(_, gap)| usable(gap)) {
            if address != end || address == gap.chunk.address() {
                start = address;
            }
            end = address + gap.size as Address;
            if end - start >= size as Address {
                return Some(start);
            }
        }
        None
    }

    /// Returns a block, and joins it with the neighbours that wait for the same stream or for none.
    pub fn put(
        &mut self,
        mut address: Address,
        size: usize,
        chunk: Arc<Allocation>,
        after: Option<Point>,
    ) {
        let mut gap = Gap { size, chunk, after };
        let before = self.gaps.range(..address).next_back();
        let before = before.filter(|&(&start, other)| start + other.size as Address == address);
        for start in [
            before.map(|(&start, _)| start),
            Some(address + size as Address),
        ]
        .into_iter()
        .flatten()
        {
            let Some(other) = self
                .gaps
                .get(&start)
                .filter(|other| Arc::ptr_eq(&other.chunk, &gap.chunk))
            else {
                continue;
            };
            match (&gap.after, &other.after) {
                (None, None) => {}
                (Some(one), Some(two)) => match one.later(two) {
                    Some(later) => gap.after = Some(later.clone()),
                    None => continue,
                },
                _ => continue,
            }
            gap.size += self.remove(start).size;
            address = address.min(start);
        }
        self.insert(address, gap);
    }

    /// The newest free of each stream that some gap waits for.
    pub fn pending(&self) -> Vec<Point> {
        let mut newest: Vec<Point> = Vec::new();
        for point in self.gaps.values().filter_map(|gap| gap.after.as_ref()) {
            let same = newest
                .iter()
                .enumerate()
                .find_map(|(index, known)| Some((index, known.later(point)?.clone())));
            match same {
                Some((index, later)) => newest[index] = later,
                None => newest.push(point.clone()),
            }
        }
        newest
    }

    /// Makes the frees that have been passed usable by all, and says whether others remain.
    pub fn settle(&mut self) -> bool {
        let passed = |(_, gap): &(&Address, &Gap)| gap.after.as_ref().is_some_and(Point::is_passed);
        let passed: Vec<_> = self
            .gaps
            .iter()
            .filter(passed)
            .map(|(&address, _)| address)
            .collect();
        for address in passed {
            let gap = self.remove(address);
            self.put(address, gap.size, gap.chunk, None);
        }
        self.gaps.values().any(|gap| gap.after.is_some())
    }

    /// The chunks that are wholly free, largest first.
    fn unused(&self) -> impl Iterator<Item = Address> {
        let whole = |address: &Address| {
            let gap = &self.gaps[address];
            gap.after.is_none() && gap.size == gap.chunk.size()
        };
        self.by_size
            .iter()
            .rev()
            .map(|&(_, _, address)| address)
            .filter(whole)
    }

    /// Whether [`Heap::release`] would give anything.
    pub fn has_excess(&self, keep: usize) -> bool {
        self.reserved > keep && self.unused().next().is_some()
    }

    /// Takes out unused chunks for as long as more than `keep` bytes are reserved.
    pub fn release(&mut self, keep: usize) -> Vec<Arc<Allocation>> {
        let mut released = Vec::new();
        for address in self.unused().collect::<Vec<_>>() {
            if self.reserved > keep {
                let gap = self.remove(address);
                self.reserved -= gap.size;
                released.push(gap.chunk);
            }
        }
        released
    }
}
