//! The blocks of memory that the application has or has had, by address.

use super::{Finding, bytes, caller, log, resource};
use crate::Address;
use parking_lot::RwLock;
use rocclr_format::check::{Bounds, Record, Stack};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// The unused bytes on each side of what the device allocates.
pub const GAP: u64 = 64 << 10;

/// None overlaps another. A freed one stays until its addresses are used again.
static BLOCKS: RwLock<BTreeMap<Address, Arc<Block>>> = RwLock::new(BTreeMap::new());

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The contents of a [`crate::Buffer`]. Its API counts the handles.
    Buffer,
    /// An allocation to itself, of the kind of memory that this names.
    Allocation(&'static str),
    Pool,
    /// The heap, with where and by whom it was allocated.
    Kernel([String; 2]),
}

#[derive(Clone)]
pub struct Block {
    pub bounds: Bounds,
    pub origin: Origin,
    pub born: u64,
    /// Launches made before this time may still use it.
    pub freed: Option<u64>,
    calls: Vec<(String, Stack)>,
}

pub(super) fn tick() -> u64 {
    static TIME: AtomicU64 = AtomicU64::new(1);
    TIME.fetch_add(1, SeqCst)
}

impl Block {
    pub fn end(&self) -> Address {
        self.bounds.start + self.bounds.size
    }

    fn name(&self) -> String {
        let size = bytes(self.bounds.size);
        match &self.origin {
            Origin::Buffer => format!("a buffer of {size}"),
            Origin::Allocation(kind) => format!("a block of {size} of {kind} memory"),
            Origin::Pool => format!("a block of {size} from a memory pool"),
            Origin::Kernel(_) => format!("a block of {size} from the device's heap"),
        }
    }

    /// Adds to `finding` where `address` is in relation to the block, and the block's history.
    pub fn explain(&self, address: Address, mut finding: Finding) -> Finding {
        let offset = address.wrapping_sub(self.bounds.start) as i64;
        let place = format!("at offset {offset} of {}", self.name());
        finding.lines.push(place);
        self.with_history(finding)
    }

    fn with_history(&self, mut finding: Finding) -> Finding {
        if let Origin::Kernel([place, who]) = &self.origin {
            (finding.lines).extend([format!("allocated {place}"), who.clone()]);
        }
        finding.calls.extend_from_slice(&self.calls);
        finding
    }

    fn release(&mut self, time: u64) {
        if self.freed.replace(time).is_none() && self.origin != Origin::Buffer {
            super::released(self.bounds.start);
        }
    }

    /// What the running API call does to it, if there is one.
    fn note(&mut self, action: &str) {
        if matches!(self.origin, Origin::Allocation(_) | Origin::Pool) {
            self.calls.push((action.into(), caller::stack()));
        }
    }
}

#[cold]
pub fn allocated(start: Address, size: u64, origin: Origin) {
    let mut block = Block {
        bounds: Bounds { start, size },
        origin,
        born: tick(),
        freed: None,
        calls: Vec::new(),
    };
    block.note("allocated");
    if block.origin != Origin::Buffer {
        let leak = block.with_history(Finding {
            lines: vec![format!("leak of {}", block.name())],
            ..Finding::default()
        });
        log(&Record::Acquired(resource(start), leak));
    }
    forget(start..start + size.max(1));
    BLOCKS.write().insert(start, Arc::new(block));
}

/// The application has freed the block at `start`, if there is one.
#[cold]
pub fn freed(start: Address) {
    let Some(block) = BLOCKS.read().get(&start).cloned() else {
        return;
    };
    let mut block = Arc::unwrap_or_clone(block);
    block.note("freed");
    // A kernel's own free takes effect at once.
    block.release(match block.origin {
        Origin::Kernel(_) => 0,
        _ => tick(),
    });
    if let Some(entry) = BLOCKS.write().get_mut(&start) {
        *entry = Arc::new(block);
    }
}

/// The device has freed these addresses, so no launch at all may use them.
#[cold]
pub fn retired(range: Range<Address>) {
    for (_, block) in BLOCKS.write().range_mut(range) {
        Arc::make_mut(block).release(0);
    }
}

/// These addresses are about to mean something else.
#[cold]
pub fn forget(range: Range<Address>) {
    let mut blocks = BLOCKS.write();
    let before = blocks.range(..range.start).next_back();
    let straddling = before.filter(|(_, block)| block.end() > range.start);
    let start = straddling.map_or(range.start, |(&start, _)| start);
    blocks.extract_if(start..range.end, |_, _| true).count();
}

/// The block that an address is in or just behind, or else the one whose gap it is in.
pub fn find(address: Address) -> Option<Arc<Block>> {
    let reach = |block: &Block| match block.origin {
        Origin::Buffer | Origin::Allocation(_) => GAP,
        Origin::Pool | Origin::Kernel(_) => 0,
    };
    let blocks = BLOCKS.read();
    let before = blocks.range(..=address).next_back();
    let before = before.filter(|(_, block)| address <= block.end() + reach(block));
    let after = || (blocks.range(address..).next()).filter(|it| it.0 - address < reach(it.1));
    before.or_else(after).map(|(_, block)| block.clone())
}

/// The running API call was given an address that is in no live block.
#[cold]
pub fn named(address: Address) {
    let is_stale = |block: &Arc<Block>| block.freed.is_some() && block.bounds.holds(address, 1);
    if let Some(block) = find(address).filter(is_stale) {
        let finding = Finding {
            lines: vec!["use after free by the host".into()],
            ..Finding::default()
        };
        super::report_call(block.explain(address, finding));
    }
}
