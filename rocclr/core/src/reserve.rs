//! Memory that is set aside for when the heap has none, since a failed allocation aborts in Rust.
//!
//! Calls under way finish on the reserve. Until it is whole again, the APIs refuse new work.

use crate::{Error, Result};
use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr};

/// More than the C library asks of the system at a time. It is not touched, so it takes only addresses.
const PIECE: Layout = Layout::new::<[u8; 2 << 20]>();

static PIECES: [AtomicPtr<u8>; 8] = [const { AtomicPtr::new(null_mut()) }; 8];
static DRAWN_ON: AtomicBool = AtomicBool::new(false);

/// Whether the named call is to be refused. Those with one of `needed` in their name never are,
/// since the application gives memory back through them.
#[inline]
pub fn refuses(call: &str, needed: &[&str]) -> bool {
    DRAWN_ON.load(Relaxed) && !needed.iter().any(|word| call.contains(word)) && fill().is_err()
}

#[cold]
pub(crate) fn fill() -> Result<()> {
    DRAWN_ON.store(false, Relaxed);
    for place in PIECES.iter().filter(|place| place.load(Relaxed).is_null()) {
        // SAFETY: the size is not zero.
        let piece = unsafe { System.alloc(PIECE) };
        if piece.is_null() {
            DRAWN_ON.store(true, Relaxed);
            return Err(Error::OutOfMemory);
        }
        replace(place, piece);
    }
    Ok(())
}

/// Returns whether there was a piece to free.
fn replace(place: &AtomicPtr<u8>, piece: *mut u8) -> bool {
    let old = place.swap(piece, AcqRel);
    if !old.is_null() {
        // SAFETY: it came from `fill`, and the swap has made it this thread's.
        unsafe { System.dealloc(old, PIECE) };
    }
    !old.is_null()
}

#[cold]
fn draw(size: usize) -> bool {
    let drawn = size < PIECE.size() * PIECES.len() / 2
        && PIECES.iter().any(|place| replace(place, null_mut()));
    DRAWN_ON.fetch_or(drawn, Relaxed);
    drawn
}

#[inline]
fn persist(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    loop {
        let block = allocate();
        if !block.is_null() || !draw(size) {
            return block;
        }
    }
}

/// Sees to it that the C library can make a small allocation next, or says that it cannot.
pub fn make_room() -> bool {
    // A smaller block would go to a cache that `calloc` does not look in.
    let mut probe = Vec::<u8>::new();
    let has_room = probe.try_reserve_exact(crate::PAGE).is_ok();
    drop(std::hint::black_box(probe));
    has_room
}

/// The C library's heap, and then the reserve.
pub struct Allocator;

// SAFETY: every call goes to `System`, where one that has failed can be repeated.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on from the caller.
        persist(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on from the caller.
        persist(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: passed on from the caller.
        persist(size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(block, layout) }
    }
}
