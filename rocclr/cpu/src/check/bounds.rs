//! Finds what a pointer leads to, and judges the accesses that leave it.
//!
//! An access is held against the object that its pointer was derived from. So an index that jumps
//! into another object is found too.

use super::{Checker, action, item, name_of, offset_in};
use rocclr_core::PAGE;
use rocclr_core::check::{self, Block, Finding, Origin, bytes};
use rocclr_format::check::{Bounds, Extent, Object, Site};
use rocclr_format::cpu::{Context, Failure};
use std::ptr::null;
use std::sync::Arc;

/// A work-item that makes this many bad accesses on end is taken to be searching the zeros that it
/// is given for something else, and fails its launch.
const PATIENCE: u32 = 1 << 22;

/// The largest alignment of a type.
const ALIGNMENT: usize = 128;

#[derive(Default)]
pub struct Memory {
    /// Some live blocks and pages that were looked up, the newest first.
    recent: [Bounds; 8],
    /// The last page that was found to be mapped.
    page: Bounds,
    /// Where bad accesses go.
    sink: Vec<u8>,
    /// The group and work-item of the last bad access, and how many it has made.
    offender: (([u32; 3], u32), u32),
}

enum Mistake {
    /// The access leaves bounds that are exact.
    Outside,
    Beside(Arc<Block>),
    Freed(Arc<Block>),
    Unmapped,
}

impl Memory {
    fn page_of(&mut self, address: u64) -> Option<Bounds> {
        let (start, size) = (address / PAGE as u64 * PAGE as u64, PAGE as u64);
        let mapped = self.page.holds(address, 1)
            // SAFETY: with this flag, it only tests whether the range is mapped.
            || unsafe { libc::msync(start as *mut _, PAGE, libc::MS_ASYNC) } == 0;
        self.page = mapped.then_some(Bounds { start, size })?;
        Some(self.page)
    }
}

fn private(context: &Context) -> Bounds {
    Bounds {
        start: context.private_start,
        size: context.private_size,
    }
}

impl Checker {
    /// The size of an argument, where that is not just the rest of an allocation.
    fn size_of(&self, object: &Object, start: u64) -> Option<u64> {
        let given = || *self.scope.sizes.get(object.place as usize)?;
        let rest = (self.local.start + self.local.size).saturating_sub(start);
        match object.extent {
            Extent::Compiler => None,
            Extent::Argument => given(),
            Extent::LocalArgument => given().or(Some(rest)),
            Extent::DynamicLocal => Some(self.dynamic_local_size),
        }
    }

    fn is_live(&self, block: &Block) -> bool {
        block.freed.is_none_or(|time| time > self.scope.time)
    }

    /// A pool hands out addresses again while earlier launches still use them as another block.
    fn block_at(&self, address: u64) -> Option<Arc<Block>> {
        check::find(address).filter(|it| it.origin != Origin::Pool || it.born < self.scope.time)
    }

    fn bounds_of(&mut self, context: &Context, pointer: u64) -> Option<Bounds> {
        if pointer.wrapping_sub(self.local.start) < context.local_size {
            return Some(self.local);
        }
        let mut known = self.memory.recent.into_iter().chain([private(context)]);
        if let Some(bounds) = known.find(|bounds| bounds.holds(pointer, 1)) {
            return Some(bounds);
        }
        let bounds = match self.block_at(pointer) {
            // A kernel may free its own blocks at any time, so each access is judged.
            Some(block) if matches!(block.origin, Origin::Kernel(_)) => None,
            Some(block) => {
                Some(block.bounds).filter(|it| self.is_live(&block) && it.holds(pointer, 0))
            }
            None => self.memory.page_of(pointer),
        }?;
        self.memory.recent.rotate_right(1);
        self.memory.recent[0] = bounds;
        Some(bounds)
    }

    /// `given` is from [`locate`]: the local memory, a block, a page, or just the pointer.
    fn judge(
        &mut self,
        context: &Context,
        given: Bounds,
        address: u64,
        length: u64,
    ) -> Option<Mistake> {
        let start = given.start;
        if start == self.local.start {
            return Some(Mistake::Outside);
        }
        let is_home = |it: &Arc<Block>| match given.size {
            0 => it.bounds.holds(start, 0),
            _ => it.bounds == given,
        };
        let home = self.block_at(start).filter(is_home);
        let target = self.block_at(address);
        // A pool's blocks touch, so a pointer may as well be the end of one as the start of the next.
        let is_sure = |home: &Arc<Block>| {
            home.origin != Origin::Pool || start < home.end() && start <= address
        };
        let is_hit = |it: &Arc<Block>| it.origin != Origin::Pool || it.bounds.holds(address, 1);
        let culprit = match home.filter(is_sure).or(target.filter(is_hit)) {
            Some(block) => block,
            None => {
                let is_there = private(context).holds(address, length)
                    || [address, address.wrapping_add(length - 1)]
                        .map(|it| self.memory.page_of(it).is_some())
                        == [true; 2];
                return (!is_there).then_some(Mistake::Unmapped);
            }
        };
        match (
            self.is_live(&culprit),
            culprit.bounds.holds(address, length),
        ) {
            (true, true) => None,
            (true, false) => Some(Mistake::Beside(culprit)),
            (false, _) => Some(Mistake::Freed(culprit)),
        }
    }
}

/// `Hooks::locate`.
pub unsafe extern "C" fn locate(context: &Context, object: *const Object, start: u64) -> Bounds {
    // SAFETY: checked code calls this, with null or a constant.
    let (checker, object) = unsafe { (Checker::of(context), object.as_ref()) };
    match object.and_then(|object| checker.size_of(object, start)) {
        Some(size) => Bounds { start, size },
        None => (checker.bounds_of(context, start)).unwrap_or(Bounds { start, size: 0 }),
    }
}

/// `Hooks::stray`. A bad read gives zero, and a bad write is lost.
pub unsafe extern "C" fn stray(
    context: &Context,
    site: Site,
    how: u32,
    object: *const Object,
    start: u64,
    size: u64,
    address: u64,
    length: u64,
) -> u64 {
    // SAFETY: checked code calls this, with null or a constant.
    let (checker, known) = unsafe { (Checker::of(context), object.as_ref()) };
    let is_exact =
        |it: &Object| it.extent == Extent::Compiler || checker.size_of(it, start).is_some();
    let mistake = match known.is_some_and(is_exact) {
        _ if length == 0 => None,
        true => Some(Mistake::Outside),
        false => checker.judge(context, Bounds { start, size }, address, length),
    };
    let Some(mistake) = mistake else {
        return address;
    };
    let kind = match mistake {
        Mistake::Outside | Mistake::Beside(_) => "out-of-bounds",
        Mistake::Freed(_) => "use after free:",
        Mistake::Unmapped => "invalid",
    };
    let explain = |mut finding: Finding| {
        let through = name_of(object).map(|name| format!("through {name}"));
        match mistake {
            Mistake::Outside => {
                let place = offset_in(object, start, address);
                (finding.lines).push(format!("{place}, which has {}", bytes(size)));
            }
            Mistake::Beside(ref block) | Mistake::Freed(ref block) => {
                finding.lines.extend(through);
                finding = block.explain(address, finding);
                // A free that waits for this launch has nothing to do with it.
                if matches!(mistake, Mistake::Beside(_)) {
                    finding.calls.truncate(1);
                }
            }
            Mistake::Unmapped => {
                finding.lines.extend(through);
                (finding.lines).push(format!("at {address:#x}, where there is no memory"));
            }
        }
        (format!(" {} of {}", action(how), bytes(length)), finding)
    };
    let item = item(context);
    checker.report(
        (context, item),
        (kind, how, object, [site, null()]),
        explain,
    );

    let Memory { sink, offender, .. } = &mut checker.memory;
    let who = (context.group_id, item);
    *offender = (who, if offender.0 == who { offender.1 + 1 } else { 1 });
    if offender.1 > PATIENCE {
        // SAFETY: this runs on a work-item's fiber, and holds nothing.
        unsafe { (context.fail)(Failure::Trap, null(), null(), 0, null()) };
    }
    // A copy or fill is left out, so only the types of loads and stores need room.
    sink.clear();
    sink.resize(length.min(1 << 20) as usize + ALIGNMENT, 0);
    (sink.as_mut_ptr() as u64).next_multiple_of(ALIGNMENT as u64)
}
