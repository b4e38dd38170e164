//! Memory ops. An access is two of them: one from `locate` checks each lane's address and leaves a
//! host pointer in the context, and one from `transfer` or `atomic` then uses those pointers.

pub mod atomic;
pub mod locate;
pub mod transfer;

use std::ptr;

use crate::{Access, Cause, Machine, Region};

/// How many regions are remembered. Each op that reaches memory sticks to one entry.
pub const CACHED: usize = 64;

/// What an op is about to do at each lane's address.
#[derive(Clone, Copy, Default)]
pub struct Request {
    pub size: u8,
    pub writes: bool,
    pub atomic: bool,
    /// Whether the access may be part of a loop that waits for another wave.
    pub polls: bool,
    /// Whether addresses in the apertures mean local and private memory.
    pub apertures: bool,
    /// The op's entry in the cache of regions.
    pub entry: u8,
}

impl Request {
    #[inline(always)]
    fn access(self) -> Access {
        if self.writes {
            Access::Write
        } else {
            Access::Read
        }
    }
}

/// The machine's mappings, remembered for one slice.
pub struct Mappings<'a> {
    pub machine: &'a dyn Machine,
    cache: [Region; CACHED],
}

impl<'a> Mappings<'a> {
    pub fn new(machine: &'a dyn Machine) -> Self {
        let empty = Region {
            start: 0,
            len: 0,
            host: ptr::null_mut(),
            writable: false,
        };
        Self {
            machine,
            cache: [empty; CACHED],
        }
    }

    #[inline(always)]
    fn region(&mut self, entry: u8, address: u64, access: Access) -> Result<Region, Cause> {
        let holds = |region: &Region| address.wrapping_sub(region.start) < region.len;
        let refusal = |mapped| Cause::Memory {
            address,
            access,
            mapped,
        };
        let cached = &mut self.cache[usize::from(entry) % CACHED];
        if !holds(cached) {
            let region = self.machine.region(address).filter(holds);
            *cached = region.ok_or_else(|| refusal(false))?;
        }
        if access == Access::Write && !cached.writable {
            return Err(refusal(true));
        }
        Ok(*cached)
    }

    /// The host's address of `size` bytes.
    #[inline]
    fn span(&mut self, entry: u8, address: u64, size: u64, access: Access) -> Result<usize, Cause> {
        let region = self.region(entry, address, access)?;
        let offset = address - region.start;
        let host = region.host as usize + offset as usize;
        let inside = region.len - offset;
        if inside < size {
            let rest = self.span(entry, address + inside, size - inside, access)?;
            if rest != host + inside as usize {
                let text = format!("the access at {address:#x} spans two separate mappings");
                return Err(Cause::Violation(text));
            }
        }
        Ok(host)
    }

    #[inline]
    pub fn word(&mut self, entry: u8, address: u64, access: Access) -> Result<u32, Cause> {
        let host = self.span(entry, address, 4, access)?;
        // SAFETY: the machine vouches for these four bytes.
        Ok(unsafe { (host as *const u32).read_unaligned() })
    }
}
