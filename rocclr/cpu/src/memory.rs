//! The device's memory, which is the host's.

use rocclr_core::{ALIGNMENT, Address, Error, Result};
use std::sync::atomic::{AtomicUsize, Ordering};

const HUGE_PAGE: usize = 2 << 20;

/// Large blocks start at different multiples of this within a huge page. At one offset, the same
/// element of every array would compete for one cache set.
const STAGGER: usize = 4096 + ALIGNMENT;
const STAGGER_STEPS: usize = 16;

pub fn allocate(size: usize) -> Result<Address> {
    if size < HUGE_PAGE {
        // SAFETY: the alignment is a power of two, and the size is a multiple of it.
        let block = unsafe { libc::aligned_alloc(ALIGNMENT, size.next_multiple_of(ALIGNMENT)) };
        return if block.is_null() {
            Err(Error::OutOfMemory)
        } else {
            Ok(block as Address)
        };
    }
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let offset = COUNT.fetch_add(1, Ordering::Relaxed) % STAGGER_STEPS * STAGGER;
    let length = mapped_length(size);
    // SAFETY: this maps fresh memory, and unmaps only the parts of it around the aligned block.
    unsafe {
        let (access, kind) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
        );
        let mapping = libc::mmap(
            std::ptr::null_mut(),
            length + HUGE_PAGE,
            access,
            kind,
            -1,
            0,
        );
        if mapping == libc::MAP_FAILED {
            return Err(Error::OutOfMemory);
        }
        let before = mapping.align_offset(HUGE_PAGE);
        let start = mapping.add(before);
        libc::munmap(mapping, before);
        libc::munmap(start.add(length), HUGE_PAGE - before);
        libc::madvise(start, length, libc::MADV_HUGEPAGE);
        Ok(start.add(offset) as Address)
    }
}

fn mapped_length(size: usize) -> usize {
    (size + STAGGER * STAGGER_STEPS).next_multiple_of(4096)
}

/// # Safety
/// The arguments describe one result of `allocate` that nothing uses any more.
pub unsafe fn free(address: Address, size: usize) {
    // SAFETY: this undoes what `allocate` did for that size.
    unsafe {
        if size < HUGE_PAGE {
            return libc::free(address as *mut _);
        }
        let start = address as usize / HUGE_PAGE * HUGE_PAGE;
        libc::munmap(start as *mut _, mapped_length(size));
    }
}
