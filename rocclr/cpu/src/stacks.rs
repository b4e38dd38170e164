//! The stacks of one thread's fibers, in a single mapping.
//!
//! A guard page made with `mprotect` splits a mapping in two, and a process may have only some
//! 65,000. So newer kernels' lightweight guards come first, then a limited number of the old kind,
//! and beyond those a gap that is inspected afterwards.

use corosensei::stack::valgrind::ValgrindStackRegistration;
use corosensei::stack::{Stack, StackPointer};
use rocclr_core::{Error, Result};
use std::sync::atomic::{AtomicUsize, Ordering};

const PAGE: usize = 4096;

/// Since Linux 6.13.
const MADV_GUARD_INSTALL: libc::c_int = 102;

/// How many more guards of the old kind this process may make.
static PROTECTIONS_LEFT: AtomicUsize = AtomicUsize::new(8192);

#[derive(Default)]
pub struct Stacks {
    start: usize,
    /// Of one stack with the page below it.
    size: usize,
    count: usize,
    /// The stacks from this one on have a gap and no guard.
    unguarded: usize,
    protections: usize,
    /// Without these, valgrind takes a switch to the next stack for a huge frame.
    registrations: Vec<ValgrindStackRegistration>,
}

/// One of [`Stacks`], which must outlive it.
pub struct FiberStack {
    limit: usize,
    base: usize,
}

// SAFETY: the range is page-aligned memory for one fiber, with a guard or an inspected gap at its limit.
unsafe impl Stack for FiberStack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.base).expect("a mapping is not at zero")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.limit).expect("a mapping is not at zero")
    }
}

impl Stacks {
    /// Makes sure that there are `count` stacks of `size` bytes. None may be in use.
    pub fn reserve(&mut self, count: usize, size: usize) -> Result<()> {
        // An odd number of pages spreads the tops of the stacks over the cache's sets.
        let size = ((size.div_ceil(PAGE) + 1) | 1) * PAGE;
        if count <= self.count && size <= self.size {
            return Ok(());
        }
        *self = Self::default();
        let (access, kind) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK,
        );
        // SAFETY: this maps fresh memory.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), count * size, access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(Error::OutOfMemory);
        }
        // SAFETY: the advice changes no contents. A huge page would make every stack resident.
        unsafe { libc::madvise(start, count * size, libc::MADV_NOHUGEPAGE) };
        (self.start, self.size, self.count) = (start as usize, size, count);
        let register = |index| ValgrindStackRegistration::new(self.get(index).limit as _, size - 1);
        self.registrations = (0..count).map(register).collect();
        while self.unguarded < count && self.guard(self.get(self.unguarded).limit) {
            self.unguarded += 1;
        }
        Ok(())
    }

    fn guard(&mut self, page: usize) -> bool {
        // SAFETY: the page is ours and unused.
        if unsafe { libc::madvise(page as *mut _, PAGE, MADV_GUARD_INSTALL) } == 0 {
            return true;
        }
        let allowed = PROTECTIONS_LEFT
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| {
                left.checked_sub(1)
            })
            .is_ok();
        self.protections += usize::from(allowed);
        // SAFETY: as above.
        allowed && unsafe { libc::mprotect(page as *mut _, PAGE, libc::PROT_NONE) } == 0
    }

    pub fn get(&self, index: usize) -> FiberStack {
        assert!(index < self.count);
        let limit = self.start + index * self.size;
        FiberStack {
            limit,
            base: limit + self.size,
        }
    }

    pub fn contains(&self, address: usize) -> bool {
        (self.start..self.start + self.count * self.size).contains(&address)
    }

    /// Whether one of the first `count` fibers has written into the gap below its stack.
    pub fn have_overflowed(&self, count: usize) -> bool {
        (self.unguarded..count).any(|index| {
            // SAFETY: the gap is readable memory of ours, and no fiber is running.
            let gap = unsafe { &*(self.get(index).limit as *const [u64; PAGE / 8]) };
            gap.iter().fold(0, |bits, word| bits | word) != 0
        })
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if self.count > 0 {
            // SAFETY: the mapping is ours, and no fiber outlives its group.
            unsafe { libc::munmap(self.start as *mut _, self.count * self.size) };
            PROTECTIONS_LEFT.fetch_add(self.protections, Ordering::Relaxed);
        }
    }
}
