//! The products of 16 by 16 matrices. Lane `i` holds row `i` of the first factor and column `i` of
//! the second. Each register of the result holds as many rows as the wave has sixteens of lanes.

use std::array;

use super::ieee::half;
use super::integer::saturate;
use super::packed::{dot, dot2_bf16, dot2_f16};
use crate::decode::{bit, field};
use crate::op::{Context, Flow, Kind, Op};
use crate::wave::{LANES, Wave};

pub const FIRST_CODE: u32 = 64;
/// The name, the registers of a factor, and the type of a constant addend.
pub const FORMS: [(&str, u8, Kind); 6] = [
    ("v_wmma_f32_16x16x16_f16", 8, Kind::F32),
    ("v_wmma_f32_16x16x16_bf16", 8, Kind::F32),
    ("v_wmma_f16_16x16x16_f16", 8, Kind::F16x2),
    ("v_wmma_bf16_16x16x16_bf16", 8, Kind::Bf16x2),
    ("v_wmma_i32_16x16x16_iu8", 4, Kind::B32),
    ("v_wmma_i32_16x16x16_iu4", 2, Kind::B32),
];

/// Gives one register of the result from the factors and the same register of the addend. The
/// fourth source is the result's old value, `aux` its first matrix row, and the constants are the
/// instruction's words.
#[target_feature(enable = "f16c")]
pub fn multiply(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let [first, second] = op.constants.map(|word| word as u32);
    let form = field(first, 16, 7) - FIRST_CODE;
    let (neg, neg_high, clamps) = (field(second, 29, 3), field(first, 8, 3), bit(first, 15));
    let shift = field(first, 13, 1) * 16;
    let signs = |slot| field(neg, slot, 1) << 15 | field(neg_high, slot, 1) << 31;
    let result: [u32; LANES] = array::from_fn(|lane| {
        let (row, column) = (op.aux as usize + lane / 16, lane % 16);
        let pairs = (0..FORMS[form as usize].1.into()).map(|at| {
            (
                wave.row(op.src[0] + at)[row],
                wave.row(op.src[1] + at)[column],
            )
        });
        let addend = wave.row(op.src[2])[lane];
        if form >= 4 {
            let width = if form == 4 { 8 } else { 4 };
            let product: i32 = pairs.map(|(a, b)| dot(a, b, width, neg)).sum();
            let sum = i64::from(product) + i64::from(addend as i32);
            return if clamps {
                saturate(sum) as u32
            } else {
                sum as u32
            };
        }
        let addend = match form {
            2 => half::widen((addend >> shift) as u16),
            3 => half::from_brain((addend >> shift) as u16),
            _ => f32::from_bits(addend),
        };
        let addend = if bit(neg_high, 2) {
            addend.abs()
        } else {
            addend
        };
        let addend = if bit(neg, 2) { -addend } else { addend };
        let sum = pairs.fold(addend, |sum, (a, b)| match form % 2 {
            0 => dot2_f16(a ^ signs(0), b ^ signs(1), sum),
            _ => dot2_bf16(a ^ signs(0), b ^ signs(1), sum),
        });
        let short = match form {
            2 => half::narrow(sum),
            3 => half::to_brain(sum),
            _ => return sum.to_bits(),
        };
        wave.row(op.src[3])[lane] & !(0xffff << shift) | u32::from(short) << shift
    });
    wave.write(op.dst, &result, !0);
    Flow::Next
}
