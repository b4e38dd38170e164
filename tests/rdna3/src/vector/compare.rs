//! Comparisons. The low bits of an opcode say which outcomes count: less, equal, greater, unordered.

use super::{Aux, Definition, F16, H16};

table! {
    0 f16(a: F16, b: F16, wanted: Aux) -> bool = holds(a, b, wanted);
    16 f32(a: f32, b: f32, wanted: Aux) -> bool = holds(a, b, wanted);
    32 f64(a: f64, b: f64, wanted: Aux) -> bool = holds(a, b, wanted);
    48 i16(a: i16, b: i16, wanted: Aux) -> bool = holds(a, b, wanted & 7);
    56 u16(a: u16, b: u16, wanted: Aux) -> bool = holds(a, b, wanted & 7);
    64 i32(a: i32, b: i32, wanted: Aux) -> bool = holds(a, b, wanted & 7);
    72 u32(a: u32, b: u32, wanted: Aux) -> bool = holds(a, b, wanted & 7);
    80 i64(a: i64, b: i64, wanted: Aux) -> bool = holds(a, b, wanted & 7);
    88 u64(a: u64, b: u64, wanted: Aux) -> bool = holds(a, b, wanted & 7);
    125 f16(a: H16, b: u16) -> bool = b >> class(a.into(), 5, 10) & 1 != 0;
    126 f32(a: u32, b: u32) -> bool = b >> class(a, 8, 23) & 1 != 0;
    // The low word only matters by being 0 or not.
    127 f64(a: u64, b: u32) -> bool = b >> class((a >> 32) as u32 | u32::from(a as u32 != 0), 11, 20) & 1 != 0;
}

/// The comparison with this opcode, and the name of its condition. Its `aux` is the opcode.
pub fn find(code: u32) -> Option<(&'static Definition, &'static str)> {
    const FLOAT: [&str; 16] = [
        "f_", "lt_", "eq_", "le_", "gt_", "lg_", "ge_", "o_", "u_", "nge_", "nlg_", "ngt_", "nle_",
        "neq_", "nlt_", "t_",
    ];
    const INTEGER: [&str; 8] = ["f_", "lt_", "eq_", "le_", "gt_", "ne_", "ge_", "t_"];
    let condition = match code {
        48 | 55 | 56 | 63 => return None,
        0..48 => FLOAT[code as usize % 16],
        48..96 => INTEGER[code as usize % 8],
        125..128 => "class_",
        _ => return None,
    };
    Some((TABLE.iter().rfind(|row| row.code <= code)?, condition))
}

#[inline(always)]
fn holds<T: PartialOrd>(a: T, b: T, wanted: u32) -> bool {
    let (less, equal, greater) = (a < b, a == b, a > b);
    let wants = |bit: u32| wanted & bit != 0;
    less & wants(1) | equal & wants(2) | greater & wants(4) | !(less | equal | greater) & wants(8)
}

/// Signalling NaN is 0 and quiet NaN 1. From 2 to 9 go infinite, normal, subnormal and zero, first
/// the negative ones and then the positive ones in reverse.
#[inline(always)]
fn class(bits: u32, exponent: u32, fraction: u32) -> u32 {
    let (sign, normal) = (1 << (exponent + fraction), 1 << fraction);
    let (size, infinity) = (bits & (sign - 1), sign - normal);
    let rank = u32::from(size > 0) + u32::from(size >= normal) + u32::from(size == infinity);
    let number = if bits & sign == 0 { 6 + rank } else { 5 - rank };
    if size > infinity {
        size >> (fraction - 1) & 1
    } else {
        number
    }
}
