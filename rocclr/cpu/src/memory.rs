//! The device's memory, which is the host's.
//!
//! A block of device memory has its pages to itself, so that they can later be shared with another
//! process without anything around them.

use crate::check::spacing;
use crate::host;
use parking_lot::Mutex;
use rocclr_core::{ALIGNMENT, Address, Error, MemoryKind, PAGE, Result};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

const HUGE_PAGE: usize = 2 << 20;

/// Large blocks start at different multiples of this within a huge page. At one offset, the same
/// element of every array would compete for one cache set.
const STAGGER: usize = PAGE + ALIGNMENT;
const STAGGER_STEPS: usize = PAGE / ALIGNMENT;

/// What the device reports as free follows the system's figure once that has moved by this
/// fraction of all memory. Short of that, it moves only with the device's own allocations.
const DRIFT_DIVISOR: u64 = 16;

/// The bytes of device memory that are allocated, whether or not they have been touched.
static ALLOCATED: AtomicU64 = AtomicU64::new(0);

/// The pages for blocks that fit into one. The C library would waste and touch another for each.
static VACANT_PAGES: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// Where a block comes from.
enum Source {
    /// The C library, with this alignment.
    Heap(usize),
    Page,
    /// Whole pages from the C library.
    Pages,
    Mapping,
    /// Under `clr check`.
    Spaced,
}

impl Source {
    fn of(size: usize, kind: MemoryKind) -> Self {
        match (kind, size) {
            _ if rocclr_core::check::is_on() => Self::Spaced,
            (_, HUGE_PAGE..) => Self::Mapping,
            (MemoryKind::Device, ..=PAGE) => Self::Page,
            (MemoryKind::Device, _) => Self::Pages,
            // Advice about managed memory counts in pages.
            (MemoryKind::Managed, PAGE..) => Self::Heap(PAGE),
            _ => Self::Heap(ALIGNMENT),
        }
    }
}

/// Counts device memory as allocated while it lives.
pub struct Charge(u64);

impl Charge {
    pub fn new(size: usize) -> Self {
        ALLOCATED.fetch_add(size as u64, Relaxed);
        Self(size as u64)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        ALLOCATED.fetch_sub(self.0, Relaxed);
    }
}

/// The bytes of device memory that are not in use, out of `total`.
pub fn available(total: u64) -> u64 {
    /// What would be free without any allocation.
    static ROOM: Mutex<Option<u64>> = Mutex::new(None);
    let (system, allocated) = (host::available_memory(), ALLOCATED.load(Relaxed));
    // The system's figure leaves out only the allocated pages that have been touched.
    let (least, most) = (system.min(total), (system + allocated).min(total));
    let drift = total / DRIFT_DIVISOR;
    let mut room = ROOM.lock();
    let plausible = room.filter(|room| (least.saturating_sub(drift)..=most + drift).contains(room));
    room.insert(plausible.unwrap_or(most))
        .saturating_sub(allocated)
}

pub fn allocate(size: usize, kind: MemoryKind) -> Result<Address> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let step = COUNT.fetch_add(1, Relaxed) % STAGGER_STEPS;
    let address = match Source::of(size, kind) {
        Source::Heap(alignment) => from_heap(size, alignment)?,
        Source::Page => take_page()? + step % ((PAGE - size) / ALIGNMENT + 1) * ALIGNMENT,
        Source::Pages => from_heap(size + step * ALIGNMENT, PAGE)? + step * ALIGNMENT,
        Source::Mapping => map_huge(mapped_length(size))? + step * STAGGER,
        Source::Spaced => spacing::allocate(size)?,
    };
    if kind == MemoryKind::Device {
        ALLOCATED.fetch_add(size.next_multiple_of(PAGE) as u64, Relaxed);
    }
    Ok(address as Address)
}

/// # Safety
/// The arguments describe one result of `allocate` that nothing uses any more.
pub unsafe fn free(address: Address, size: usize, kind: MemoryKind) {
    if kind == MemoryKind::Device {
        ALLOCATED.fetch_sub(size.next_multiple_of(PAGE) as u64, Relaxed);
    }
    let start = |alignment: usize| address as usize / alignment * alignment;
    // SAFETY: this undoes what `allocate` did for that size and kind.
    unsafe {
        match Source::of(size, kind) {
            Source::Heap(_) => libc::free(address as *mut _),
            Source::Page => VACANT_PAGES.lock().push(start(PAGE)),
            Source::Pages => libc::free(start(PAGE) as *mut _),
            Source::Mapping => _ = libc::munmap(start(HUGE_PAGE) as *mut _, mapped_length(size)),
            Source::Spaced => spacing::free(address as usize, size),
        }
    }
}

fn from_heap(size: usize, alignment: usize) -> Result<usize> {
    // SAFETY: the alignment is a power of two, and the size is a multiple of it.
    match unsafe { libc::aligned_alloc(alignment, size.next_multiple_of(alignment)) } as usize {
        0 => Err(Error::OutOfMemory),
        block => Ok(block),
    }
}

fn take_page() -> Result<usize> {
    let mut vacant = VACANT_PAGES.lock();
    if let Some(page) = vacant.pop() {
        return Ok(page);
    }
    // Most programs have only a few small blocks, which are not worth clearing a huge page for.
    let start = match vacant.capacity() {
        0 => map(HUGE_PAGE, PAGE, READ_WRITE, 0)?,
        _ => map_huge(HUGE_PAGE)?,
    };
    vacant.extend((start + PAGE..start + HUGE_PAGE).step_by(PAGE).rev());
    Ok(start)
}

fn mapped_length(size: usize) -> usize {
    (size + STAGGER * STAGGER_STEPS).next_multiple_of(PAGE)
}

const READ_WRITE: libc::c_int = libc::PROT_READ | libc::PROT_WRITE;

fn map_huge(length: usize) -> Result<usize> {
    let start = map(length, HUGE_PAGE, READ_WRITE, 0)?;
    // SAFETY: the range is the new mapping.
    unsafe { libc::madvise(start as *mut _, length, libc::MADV_HUGEPAGE) };
    Ok(start)
}

/// Maps whole fresh pages at a multiple of `alignment`, which is `wish` if there is room there.
pub fn map(length: usize, alignment: usize, access: libc::c_int, wish: usize) -> Result<usize> {
    let padded = length.checked_add(alignment).ok_or(Error::OutOfMemory)?;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: this maps fresh memory, and unmaps only the parts of it around the aligned block.
    unsafe {
        if wish != 0 && wish.is_multiple_of(alignment) {
            match libc::mmap(wish as *mut _, length, access, kind, -1, 0) {
                libc::MAP_FAILED => return Err(Error::OutOfMemory),
                mapping if mapping as usize == wish => return Ok(wish),
                mapping => _ = libc::munmap(mapping, length),
            }
        }
        let mapping = libc::mmap(std::ptr::null_mut(), padded, access, kind, -1, 0);
        if mapping == libc::MAP_FAILED {
            return Err(Error::OutOfMemory);
        }
        let before = mapping.align_offset(alignment);
        let start = mapping.add(before);
        libc::munmap(mapping, before);
        libc::munmap(start.add(length), alignment - before);
        Ok(start as usize)
    }
}
