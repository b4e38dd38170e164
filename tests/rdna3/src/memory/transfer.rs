//! Loads and stores through the pointers that `locate` has left.
//!
//! Other threads may use the same memory, as they may on a GPU. What the GPU does in one piece is
//! one instruction here too: accesses up to four bytes, and aligned ones of eight.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::op::{Context, Flow, Handler, Op};
use crate::wave::{Wave, each_lane};

/// The op that loads `size` bytes into the rows from `dst`, with zeros above them.
pub fn load(size: u8) -> Handler {
    match size {
        1 => load_lanes::<1>,
        2 => load_lanes::<2>,
        4 => load_lanes::<4>,
        8 => load_lanes::<8>,
        12 => load_lanes::<12>,
        _ => load_lanes::<16>,
    }
}

/// The op that stores `size` bytes from the rows of its first source.
pub fn store(size: u8) -> Handler {
    match size {
        1 => store_lanes::<1>,
        2 => store_lanes::<2>,
        4 => store_lanes::<4>,
        8 => store_lanes::<8>,
        12 => store_lanes::<12>,
        _ => store_lanes::<16>,
    }
}

unsafe fn load_lanes<const SIZE: usize>(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let mask = wave.get(op.mask);
    let rows = wave.rows(op.dst, SIZE.div_ceil(4));
    each_lane(mask, |lane| {
        let (from, mut words) = (context.pointers[lane], [0u32; 4]);
        // SAFETY: the op before this one has checked `SIZE` bytes there, and `words` holds 16.
        unsafe {
            if SIZE == 8 && from.is_multiple_of(8) {
                let value = AtomicU64::from_ptr(from as _).load(Ordering::Relaxed);
                words = [value as u32, (value >> 32) as u32, 0, 0];
            } else {
                (from as *const u8).copy_to_nonoverlapping(words.as_mut_ptr().cast(), SIZE);
            }
        }
        for index in 0..SIZE.div_ceil(4) {
            rows[index].0[lane] = words[index];
        }
    });
    Flow::Next
}

unsafe fn store_lanes<const SIZE: usize>(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let mask = wave.get(op.mask);
    let rows = wave.rows(op.src[0], SIZE.div_ceil(4));
    each_lane(mask, |lane| {
        let (to, mut words) = (context.pointers[lane], [0u32; 4]);
        for index in 0..SIZE.div_ceil(4) {
            words[index] = rows[index].0[lane];
        }
        // SAFETY: the op before this one has checked `SIZE` bytes there, and `words` holds 16.
        unsafe {
            if SIZE == 8 && to.is_multiple_of(8) {
                let value = u64::from(words[0]) | u64::from(words[1]) << 32;
                AtomicU64::from_ptr(to as _).store(value, Ordering::Relaxed);
            } else {
                (to as *mut u8).copy_from_nonoverlapping(words.as_ptr().cast(), SIZE);
            }
        }
    });
    Flow::Next
}
