//! The ops around an operation, which bring its operands into shape and apply the modifiers.

use std::arch::asm;

use super::ieee::{double, half, single};
use super::integer::pack;
use super::{Aux, Lane};
use crate::op::{Context, Flow, Handler, Op};
use crate::wave::{LANES, Wave};

#[target_feature(enable = "avx2")]
pub fn broadcast(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    wave.write(op.dst, &[op.word(wave, 0); LANES], wave.get(op.mask));
    Flow::Next
}

#[target_feature(enable = "avx2")]
pub fn broadcast_pair(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let value = op.pair(wave, 0);
    wave.write(op.dst, &[value as u32; LANES], !0);
    wave.write(op.dst + 1, &[(value >> 32) as u32; LANES], !0);
    Flow::Next
}

pub const COPY: Handler = kernel!((a: u32) -> u32 = a);
pub const SHIFT_DOWN: Handler = kernel!((a: u32, by: Aux) -> u32 = a >> (by & 31));
/// Drops the top `aux` bits and extends the sign in their place.
pub const EXTEND: Handler = kernel!((a: i32, by: Aux) -> i32 = a << (by & 31) >> (by & 31));
pub const LANE_OFFSETS: Handler = kernel!((lane: Lane) -> u32 = lane * 4);

/// The result has the low or high half of each source, as bits 0 and 1 of `aux` say.
pub const PACK: Handler = kernel!((a: u32, b: u32, high: Aux) -> u32 =
    pack((a >> ((high & 1) * 16)) as u16, (b >> ((high & 2) * 8)) as u16));

/// These clear, flip or set the bits `aux`.
pub const ABS: Handler = kernel!((a: u32, sign: Aux) -> u32 = a & !sign);
pub const NEG: Handler = kernel!((a: u32, sign: Aux) -> u32 = a ^ sign);
pub const NEG_ABS: Handler = kernel!((a: u32, sign: Aux) -> u32 = a | sign);

pub const WIDEN: Handler = kernel!((a: u16) -> f32 = half::widen(a));
pub const NARROW: Handler = kernel!((a: f32) -> u16 = half::narrow(a));

pub const FLUSH_HALF: Handler = kernel!((a: u16) -> u16 = half::flush(a));
pub const FLUSH_SINGLE: Handler = kernel!((a: f32) -> f32 = single::flush(a));
pub const FLUSH_DOUBLE: Handler = kernel!((a: f64) -> f64 = double::flush(a));

/// These multiply by the `f32` in `aux`, and make a zero positive.
pub const SCALE_SINGLE: Handler = kernel!((a: f32, by: Aux) -> f32 = a * f32::from_bits(by) + 0.0);
pub const SCALE_DOUBLE: Handler =
    kernel!((a: f64, by: Aux) -> f64 = a * f64::from(f32::from_bits(by)) + 0.0);

/// These turn a NaN into 0 if `aux` is set.
pub const CLAMP_SINGLE: Handler =
    kernel!((a: f32, nan: Aux) -> f32 = single::saturate(a, nan != 0));
pub const CLAMP_DOUBLE: Handler =
    kernel!((a: f64, nan: Aux) -> f64 = double::saturate(a, nan != 0));

/// Has the host round in the GPU's mode `aux`.
///
/// # Safety
/// Only kernels may run until this is called again with 0. Rust assumes rounding to nearest where
/// it folds constants, which their operands never are.
pub unsafe fn set_rounding(_: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let control = 0x1f80 | [0u32, 2, 1, 3][op.aux as usize] << 13;
    // SAFETY: this is the default MXCSR but for the rounding, which the caller puts back.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &control, options(nostack, readonly)) };
    Flow::Next
}

/// Gives this thread the default floating-point settings, which the kernels count on, and puts its
/// own back when dropped. A program built with `-ffast-math` has others.
pub struct DefaultFloats(u32);

impl DefaultFloats {
    pub fn new() -> Self {
        let mut old = 0u32;
        // SAFETY: this sets the MXCSR that Rust assumes.
        unsafe {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &0x1f80u32, options(nostack));
        }
        Self(old)
    }
}

impl Drop for DefaultFloats {
    fn drop(&mut self) {
        // SAFETY: the thread ran with this MXCSR before.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &self.0, options(nostack, readonly)) };
    }
}
