//! Allocates so that an address tells its block: with a gap on both sides, and at addresses that are
//! not used again for a long time.

use crate::memory;
use parking_lot::Mutex;
use rocclr_core::check::{self, GAP};
use rocclr_core::{PAGE, Result};
use std::collections::VecDeque;
use std::ops::Range;

/// The addresses of freed blocks that are held back, with their gaps. They take no memory.
const QUARANTINE: usize = 4 << 30;

/// Those mappings, the oldest first, and their size.
static HELD: Mutex<(VecDeque<Range<usize>>, usize)> = Mutex::new((VecDeque::new(), 0));

fn mapped_length(size: usize) -> usize {
    size.next_multiple_of(PAGE) + 2 * GAP as usize
}

pub fn allocate(size: usize) -> Result<usize> {
    let (length, access) = (mapped_length(size), libc::PROT_READ | libc::PROT_WRITE);
    Ok(memory::map(length, PAGE, access, 0)? + GAP as usize)
}

/// # Safety
/// The arguments describe one result of `allocate` that nothing may use any more.
pub unsafe fn free(address: usize, size: usize) {
    let addresses = |range: &Range<usize>| range.start as u64..range.end as u64;
    let start = address - GAP as usize;
    let mapping = start..start + mapped_length(size);
    check::retired(addresses(&mapping));
    // SAFETY: the mapping is the block's own.
    unsafe { libc::madvise(start as *mut _, mapping.len(), libc::MADV_DONTNEED) };
    let (held, total) = &mut *HELD.lock();
    while let Some(oldest) = held.pop_front_if(|_| *total > QUARANTINE) {
        *total -= oldest.len();
        check::forget(addresses(&oldest));
        // SAFETY: as above.
        unsafe { libc::munmap(oldest.start as *mut _, oldest.len()) };
    }
    *total += mapping.len();
    held.push_back(mapping);
}
