//! Shared virtual memory: ordinary pages that a GPU sees at their own address, once allowed to.

use std::collections::BTreeMap;

use clr_rdna3::Region;
use parking_lot::Mutex;

use crate::abi::SvmAttribute;
use crate::settings::MOST_GPUS;
use crate::{PAGE, Result, buffer, topology};

const PREFERRED: u32 = 0;
const PREFETCHED: u32 = 1;
const ACCESS: u32 = 2;
const NO_ACCESS: u32 = 4;
const SET_FLAGS: u32 = 5;
const CLEAR_FLAGS: u32 = 6;
const GRANULARITY: u32 = 7;

const NOWHERE: u32 = u32::MAX;
const READ_ONLY: u32 = 8;

#[derive(Clone, Copy)]
struct Range {
    end: u64,
    /// The preferred location, and that of the last prefetch.
    locations: [u32; 2],
    /// For each GPU, one of the attributes from `ACCESS` to `NO_ACCESS`.
    access: [u32; MOST_GPUS],
    flags: u32,
    granularity: u32,
}

impl Range {
    fn untouched(end: u64) -> Self {
        Self {
            end,
            locations: [NOWHERE; 2],
            access: [NO_ACCESS; MOST_GPUS],
            // Host access, and coherence.
            flags: 3,
            granularity: 9,
        }
    }

    fn set(&mut self, &SvmAttribute { kind, value }: &SvmAttribute) -> Result<()> {
        match kind {
            PREFERRED | PREFETCHED => self.locations[kind as usize] = value,
            ACCESS..=NO_ACCESS => self.access[topology::gpu_index(value)?] = kind,
            SET_FLAGS => self.flags |= value,
            CLEAR_FLAGS => self.flags &= !value,
            GRANULARITY => self.granularity = value.min(63),
            _ => return Err(libc::EINVAL),
        }
        Ok(())
    }
}

/// Ranges by their first address.
#[derive(Default)]
pub struct Ranges(Mutex<BTreeMap<u64, Range>>);

impl Ranges {
    pub fn set(&self, start: u64, size: u64, attributes: &[SvmAttribute]) -> Result<()> {
        self.each(start, size, |range| {
            attributes.iter().try_for_each(|each| range.set(each))
        })
    }

    /// Reports what all the pages have in common.
    pub fn get(&self, start: u64, size: u64, attributes: &mut [SvmAttribute]) -> Result<()> {
        let mut ranges = Vec::new();
        self.each(start, size, |range| {
            ranges.push(*range);
            Ok(())
        })?;
        let common = |value: &dyn Fn(&Range) -> u32, mixed: u32| {
            let first = value(&ranges[0]);
            let same = ranges.iter().all(|range| value(range) == first);
            if same { first } else { mixed }
        };
        let flags = || ranges.iter().map(|range| range.flags);
        for SvmAttribute { kind, value } in attributes {
            match *kind {
                PREFERRED | PREFETCHED => {
                    *value = common(&|range| range.locations[*kind as usize], NOWHERE)
                }
                ACCESS..=NO_ACCESS => {
                    let gpu = topology::gpu_index(*value)?;
                    *kind = common(&|range| range.access[gpu], NO_ACCESS);
                }
                SET_FLAGS => *value = flags().fold(!0, |all, flags| all & flags),
                CLEAR_FLAGS => *value = flags().fold(!0, |none, flags| none & !flags),
                GRANULARITY => *value = common(&|range| range.granularity, 0),
                _ => return Err(libc::EINVAL),
            }
        }
        Ok(())
    }

    pub fn region(&self, gpu: usize, address: u64) -> Option<Region> {
        let (&start, &range) = self.0.lock().range(..=address).next_back()?;
        if address >= range.end || range.access[gpu] == NO_ACCESS {
            return None;
        }
        // Nothing tells the emulator when the application unmaps its pages.
        let (start, len) = [(start, range.end - start), (address & !(PAGE - 1), PAGE)]
            .into_iter()
            .find(|&(start, size)| buffer::exists(start, size))?;
        Some(Region {
            start,
            len,
            host: start as *mut u8,
            writable: range.flags & READ_ONLY == 0,
        })
    }

    /// Visits the ranges that make up these pages, after cutting and adding ranges to fit.
    fn each(
        &self,
        start: u64,
        size: u64,
        mut visit: impl FnMut(&mut Range) -> Result<()>,
    ) -> Result<()> {
        if size == 0 || !buffer::exists(start, size) {
            return Err(libc::EFAULT);
        }
        let (mut ranges, end) = (self.0.lock(), start + size);
        for cut in [start, end] {
            let before = ranges.range_mut(..cut).next_back();
            if let Some((_, before)) = before.filter(|(_, before)| before.end > cut) {
                let after = *before;
                before.end = cut;
                ranges.insert(cut, after);
            }
        }
        let mut at = start;
        while at < end {
            let next = ranges.range(at..end).next().map_or(end, |(&next, _)| next);
            let range = ranges.entry(at).or_insert(Range::untouched(next));
            visit(range)?;
            at = range.end;
        }
        Ok(())
    }
}
