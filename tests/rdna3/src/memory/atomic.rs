//! Atomics through the pointers that `locate` has left. They are atomic for the host's threads too.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::op::{Context, Flow, Handler, Op};
use crate::vector::ieee::{double, single};
use crate::wave::{Wave, each_lane};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Atomic {
    Swap,
    CompareSwap,
    Add,
    Sub,
    ReverseSub,
    ClampedSub,
    Inc,
    Dec,
    MinSigned,
    MaxSigned,
    Min,
    Max,
    And,
    Or,
    Xor,
    MaskOr,
    CompareSwapFloat,
    AddFloat,
    MinFloat,
    MaxFloat,
}

/// Defines a function that gives the op for an atomic of one width.
macro_rules! width {
    ($name:ident, $cell:ty, $word:ty, $signed:ty, $float:ty, $ieee:ident) => {
        fn $name(atomic: Atomic) -> Handler {
            #[inline(always)]
            unsafe fn lanes(
                wave: &mut Wave,
                op: &Op,
                context: &Context,
                combine: fn($word, $word, $word) -> $word,
            ) -> Flow {
                let words = size_of::<$word>() / 4;
                each_lane(wave.get(op.mask), |lane| {
                    let [a, b] = [op.src[0], op.src[1]].map(|row| {
                        let word = |at| <$word>::from(wave.row(row + at)[lane]) << (32 * at);
                        (0..words as u16).map(word).sum()
                    });
                    // SAFETY: the op before this one has checked the address and its alignment.
                    let cell = unsafe { <$cell>::from_ptr(context.pointers[lane] as _) };
                    let mut old = cell.update(SeqCst, SeqCst, |old| combine(old, a, b));
                    if context.pointers[lane] == &raw const context.void as usize {
                        old = 0;
                    }
                    for (at, row) in wave.rows(op.dst, words).iter_mut().enumerate() {
                        row.0[lane] = (old >> (32 * at)) as u32;
                    }
                });
                Flow::Next
            }

            macro_rules! op {
                ($combine:expr) => {{
                    unsafe fn run(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
                        // SAFETY: the caller's duty is the same.
                        unsafe { lanes(wave, op, context, $combine) }
                    }
                    run
                }};
            }
            fn float(bits: $word) -> $float {
                <$float>::from_bits(bits)
            }
            match atomic {
                Atomic::Swap => op!(|_, a, _| a),
                Atomic::CompareSwap => op!(|old, a, b| if old == b { a } else { old }),
                Atomic::Add => op!(|old, a, _| old.wrapping_add(a)),
                Atomic::Sub => op!(|old, a, _| old.wrapping_sub(a)),
                Atomic::ReverseSub => op!(|old, a, _| a.wrapping_sub(old)),
                Atomic::ClampedSub => op!(|old, a, _| old.saturating_sub(a)),
                Atomic::Inc => op!(|old, a, _| if old >= a { 0 } else { old + 1 }),
                Atomic::Dec => op!(|old, a, _| old.wrapping_sub(1).min(a)),
                Atomic::MinSigned => op!(|old, a, _| (old as $signed).min(a as _) as _),
                Atomic::MaxSigned => op!(|old, a, _| (old as $signed).max(a as _) as _),
                Atomic::Min => op!(|old, a, _| old.min(a)),
                Atomic::Max => op!(|old, a, _| old.max(a)),
                Atomic::And => op!(|old, a, _| old & a),
                Atomic::Or => op!(|old, a, _| old | a),
                Atomic::Xor => op!(|old, a, _| old ^ a),
                Atomic::MaskOr => op!(|old, a, b| old & !a | b),
                Atomic::CompareSwapFloat => {
                    op!(|old, a, b| if float(old) == float(b) { a } else { old })
                }
                Atomic::AddFloat => op!(|old, a, _| (float(old) + float(a)).to_bits()),
                Atomic::MinFloat => {
                    op!(|old, a, _| $ieee::min(float(old), float(a), true).to_bits())
                }
                Atomic::MaxFloat => {
                    op!(|old, a, _| $ieee::max(float(old), float(a), true).to_bits())
                }
            }
        }
    };
}
width!(narrow, AtomicU32, u32, i32, f32, single);
width!(wide, AtomicU64, u64, i64, f64, double);

impl Atomic {
    /// The op that combines memory with its first two sources, and puts the old value in `dst`.
    pub fn handler(self, size: u8) -> Handler {
        if size == 4 { narrow(self) } else { wide(self) }
    }

    pub fn has_second_source(self) -> bool {
        matches!(
            self,
            Self::CompareSwap | Self::CompareSwapFloat | Self::MaskOr
        )
    }
}
