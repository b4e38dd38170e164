//! The operations of the VOP3P encoding, by its opcodes.

use super::ieee::half;
use super::integer::{saturate, sign_extend};
use super::{Aux, Bf16x2, F16, F16x2};

/// Those that do a VOP3 operation on each half, with that operation's opcode.
pub const PAIRS: [(&str, u32); 19] = [
    ("v_pk_mad_i16", 595),
    ("v_pk_mul_lo_u16", 773),
    ("v_pk_add_i16", 781),
    ("v_pk_sub_i16", 782),
    ("v_pk_lshlrev_b16", 824),
    ("v_pk_lshrrev_b16", 825),
    ("v_pk_ashrrev_i16", 826),
    ("v_pk_max_i16", 778),
    ("v_pk_min_i16", 780),
    ("v_pk_mad_u16", 577),
    ("v_pk_add_u16", 771),
    ("v_pk_sub_u16", 772),
    ("v_pk_max_u16", 777),
    ("v_pk_min_u16", 779),
    ("v_pk_fma_f16", 584),
    ("v_pk_add_f16", 306),
    ("v_pk_mul_f16", 309),
    ("v_pk_min_f16", 314),
    ("v_pk_max_f16", 313),
];

table! {
    19 v_dot2_f32_f16(a: F16x2, b: F16x2, c: f32) -> f32 = dot2_f16(a, b, c);
    22 v_dot4_i32_iu8(a: u32, b: u32, c: i32, signs: Aux) -> i32 = dot(a, b, 8, signs).wrapping_add(c),
        clamp saturate(i64::from(dot(a, b, 8, signs)) + i64::from(c));
    23 v_dot4_u32_u8(a: u32, b: u32, c: u32) -> u32 = c.wrapping_add(dot(a, b, 8, 0) as u32),
        clamp c.saturating_add(dot(a, b, 8, 0) as u32);
    24 v_dot8_i32_iu4(a: u32, b: u32, c: i32, signs: Aux) -> i32 = dot(a, b, 4, signs).wrapping_add(c),
        clamp saturate(i64::from(dot(a, b, 4, signs)) + i64::from(c));
    25 v_dot8_u32_u4(a: u32, b: u32, c: u32) -> u32 = c.wrapping_add(dot(a, b, 4, 0) as u32),
        clamp c.saturating_add(dot(a, b, 4, 0) as u32);
    26 v_dot2_f32_bf16(a: Bf16x2, b: Bf16x2, c: f32) -> f32 = dot2_bf16(a, b, c);
    32 v_fma_mix_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    33 v_fma_mixlo_f16(a: f32, b: f32, c: f32) -> F16 = a.mul_add(b, c);
    34 v_fma_mixhi_f16(a: f32, b: f32, c: f32) -> F16 = a.mul_add(b, c);
}

/// The dot product of fields of `width` bits. Bits 0 and 1 of `signs` make those of `a` and `b` signed.
#[inline]
pub fn dot(a: u32, b: u32, width: u32, signs: u32) -> i32 {
    let element = |word: u32, signed: u32| match signed {
        0 => (word % (1 << width)) as i32,
        _ => sign_extend(word, width),
    };
    let product =
        |at| element(a >> (at * width), signs & 1) * element(b >> (at * width), signs & 2);
    (0..32 / width).map(product).sum()
}

#[inline(always)]
fn dot2(a: u32, b: u32, c: f32, widen: impl Fn(u16) -> f32) -> f32 {
    let product = |at: u32| f64::from(widen((a >> at) as u16)) * f64::from(widen((b >> at) as u16));
    (product(0) + product(16) + f64::from(c)) as f32
}

#[inline]
#[target_feature(enable = "f16c")]
pub fn dot2_f16(a: u32, b: u32, c: f32) -> f32 {
    dot2(a, b, c, |bits| half::widen(bits))
}

#[inline]
pub fn dot2_bf16(a: u32, b: u32, c: f32) -> f32 {
    dot2(a, b, c, half::from_brain)
}
