//! Integer and bit operations.

use super::Lane;
use crate::scalar::found;

table! {
    257 v_cndmask_b32(a: u32, b: u32, c: bool) -> u32 = if c { b } else { a };
    265 v_mul_i32_i24(a: i32, b: i32) -> i32 = i24(a).wrapping_mul(i24(b)), clamp i24(a).saturating_mul(i24(b));
    266 v_mul_hi_i32_i24(a: i32, b: i32) -> i32 = (signed_product(i24(a), i24(b)) >> 32) as i32;
    267 v_mul_u32_u24(a: u32, b: u32) -> u32 = u24(a).wrapping_mul(u24(b)), clamp u24(a).saturating_mul(u24(b));
    268 v_mul_hi_u32_u24(a: u32, b: u32) -> u32 = (product(u24(a), u24(b)) >> 32) as u32;
    273 v_min_i32(a: i32, b: i32) -> i32 = a.min(b);
    274 v_max_i32(a: i32, b: i32) -> i32 = a.max(b);
    275 v_min_u32(a: u32, b: u32) -> u32 = a.min(b);
    276 v_max_u32(a: u32, b: u32) -> u32 = a.max(b);
    280 v_lshlrev_b32(a: u32, b: u32) -> u32 = b.wrapping_shl(a);
    281 v_lshrrev_b32(a: u32, b: u32) -> u32 = b.wrapping_shr(a);
    282 v_ashrrev_i32(a: u32, b: i32) -> i32 = b.wrapping_shr(a);
    283 v_and_b32(a: u32, b: u32) -> u32 = a & b;
    284 v_or_b32(a: u32, b: u32) -> u32 = a | b;
    285 v_xor_b32(a: u32, b: u32) -> u32 = a ^ b;
    286 v_xnor_b32(a: u32, b: u32) -> u32 = !(a ^ b);
    288 v_add_co_ci_u32(a: u32, b: u32, c: bool) -> (u32, bool) = add(a, b, c), clamp limit(add(a, b, c), !0);
    289 v_sub_co_ci_u32(a: u32, b: u32, c: bool) -> (u32, bool) = sub(a, b, c), clamp limit(sub(a, b, c), 0);
    290 v_subrev_co_ci_u32(a: u32, b: u32, c: bool) -> (u32, bool) = sub(b, a, c), clamp limit(sub(b, a, c), 0);
    293 v_add_nc_u32(a: u32, b: u32) -> u32 = a.wrapping_add(b), clamp a.saturating_add(b);
    294 v_sub_nc_u32(a: u32, b: u32) -> u32 = a.wrapping_sub(b), clamp a.saturating_sub(b);
    295 v_subrev_nc_u32(a: u32, b: u32) -> u32 = b.wrapping_sub(a), clamp b.saturating_sub(a);
    385 v_mov_b32(a: u32) -> u32 = a;
    412 v_mov_b16(a: u16) -> u16 = a;
    439 v_not_b32(a: u32) -> u32 = !a;
    440 v_bfrev_b32(a: u32) -> u32 = a.reverse_bits();
    441 v_clz_i32_u32(a: u32) -> u32 = found(a.leading_zeros(), 32);
    442 v_ctz_i32_b32(a: u32) -> u32 = found(a.trailing_zeros(), 32);
    443 v_cls_i32(a: i32) -> u32 = found((a ^ a >> 31).leading_zeros(), 32);
    482 v_sat_pk_u8_i16(a: i32) -> u16 = ((a as i16).clamp(0, 255) as i32 | (a >> 16).clamp(0, 255) << 8) as u16;
    489 v_not_b16(a: u16) -> u16 = !a;
    490 v_cvt_i32_i16(a: i16) -> i32 = a.into();
    491 v_cvt_u32_u16(a: u16) -> u32 = a.into();
    522 v_mad_i32_i24(a: i32, b: i32, c: i32) -> i32 = i24(a).wrapping_mul(i24(b)).wrapping_add(c),
        clamp saturate(signed_product(i24(a), i24(b)) + i64::from(c));
    523 v_mad_u32_u24(a: u32, b: u32, c: u32) -> u32 = u24(a).wrapping_mul(u24(b)).wrapping_add(c),
        clamp u24(a).saturating_mul(u24(b)).saturating_add(c);
    528 v_bfe_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_shr(b) & low_bits(c);
    529 v_bfe_i32(a: i32, b: u32, c: u32) -> i32 = sign_extend(a.wrapping_shr(b) as u32, c);
    530 v_bfi_b32(a: u32, b: u32, c: u32) -> u32 = a & b | !a & c;
    533 v_lerp_u8(a: u32, b: u32, c: u32) -> u32 = bytes(|at| (byte(a, at) + byte(b, at) + (byte(c, at) & 1)) >> 1);
    534 v_alignbit_b32(a: u32, b: u32, c: u32) -> u32 = align(a, b, c);
    535 v_alignbyte_b32(a: u32, b: u32, c: u32) -> u32 = align(a, b, c << 3);
    538 v_min3_i32(a: i32, b: i32, c: i32) -> i32 = a.min(b).min(c);
    539 v_min3_u32(a: u32, b: u32, c: u32) -> u32 = a.min(b).min(c);
    541 v_max3_i32(a: i32, b: i32, c: i32) -> i32 = a.max(b).max(c);
    542 v_max3_u32(a: u32, b: u32, c: u32) -> u32 = a.max(b).max(c);
    544 v_med3_i32(a: i32, b: i32, c: i32) -> i32 = median(a, b, c);
    545 v_med3_u32(a: u32, b: u32, c: u32) -> u32 = median(a, b, c);
    546 v_sad_u8(a: u32, b: u32, c: u32) -> u32 = sad(a, b, false).wrapping_add(c), clamp sad(a, b, false).saturating_add(c);
    547 v_sad_hi_u8(a: u32, b: u32, c: u32) -> u32 = (sad(a, b, false) << 16).wrapping_add(c);
    548 v_sad_u16(a: u32, b: u32, c: u32) -> u32 = ((a & 0xffff).abs_diff(b & 0xffff) + (a >> 16).abs_diff(b >> 16)).wrapping_add(c);
    549 v_sad_u32(a: u32, b: u32, c: u32) -> u32 = a.abs_diff(b).wrapping_add(c), clamp a.abs_diff(b).saturating_add(c);
    569 v_msad_u8(a: u32, b: u32, c: u32) -> u32 = sad(a, b, true).wrapping_add(c), clamp sad(a, b, true).saturating_add(c);
    570 v_qsad_pk_u16_u8(a: u64, b: u32, c: u64) -> u64 = sliding_sad(a, b, c, false);
    571 v_mqsad_pk_u16_u8(a: u64, b: u32, c: u64) -> u64 = sliding_sad(a, b, c, true);
    576 v_xor3_b32(a: u32, b: u32, c: u32) -> u32 = a ^ b ^ c;
    577 v_mad_u16(a: u16, b: u16, c: u16) -> u16 = a.wrapping_mul(b).wrapping_add(c), clamp a.saturating_mul(b).saturating_add(c);
    580 v_perm_b32(a: u32, b: u32, c: u32) -> u32 = bytes(|at| select_byte(a, b, byte(c, at)));
    581 v_xad_u32(a: u32, b: u32, c: u32) -> u32 = (a ^ b).wrapping_add(c);
    582 v_lshl_add_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b).wrapping_add(c);
    583 v_add_lshl_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_shl(c);
    586 v_min3_i16(a: i16, b: i16, c: i16) -> i16 = a.min(b).min(c);
    587 v_min3_u16(a: u16, b: u16, c: u16) -> u16 = a.min(b).min(c);
    589 v_max3_i16(a: i16, b: i16, c: i16) -> i16 = a.max(b).max(c);
    590 v_max3_u16(a: u16, b: u16, c: u16) -> u16 = a.max(b).max(c);
    592 v_med3_i16(a: i16, b: i16, c: i16) -> i16 = median(a, b, c);
    593 v_med3_u16(a: u16, b: u16, c: u16) -> u16 = median(a, b, c);
    595 v_mad_i16(a: i16, b: i16, c: i16) -> i16 = a.wrapping_mul(b).wrapping_add(c),
        clamp saturate_short(i32::from(a) * i32::from(b) + i32::from(c));
    597 v_add3_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_add(c);
    598 v_lshl_or_b32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b) | c;
    599 v_and_or_b32(a: u32, b: u32, c: u32) -> u32 = a & b | c;
    600 v_or3_b32(a: u32, b: u32, c: u32) -> u32 = a | b | c;
    601 v_mad_u32_u16(a: u16, b: u16, c: u32) -> u32 = (u32::from(a) * u32::from(b)).wrapping_add(c),
        clamp (u32::from(a) * u32::from(b)).saturating_add(c);
    602 v_mad_i32_i16(a: i16, b: i16, c: i32) -> i32 = (i32::from(a) * i32::from(b)).wrapping_add(c),
        clamp (i32::from(a) * i32::from(b)).saturating_add(c);
    605 v_cndmask_b16(a: u16, b: u16, c: bool) -> u16 = if c { b } else { a };
    610 v_maxmin_u32(a: u32, b: u32, c: u32) -> u32 = a.max(b).min(c);
    611 v_minmax_u32(a: u32, b: u32, c: u32) -> u32 = a.min(b).max(c);
    612 v_maxmin_i32(a: i32, b: i32, c: i32) -> i32 = a.max(b).min(c);
    613 v_minmax_i32(a: i32, b: i32, c: i32) -> i32 = a.min(b).max(c);
    766 v_mad_u64_u32(a: u32, b: u32, c: u64) -> (u64, bool) = { let sum = product(a, b).wrapping_add(c); (sum, sum < c) };
    767 v_mad_i64_i32(a: i32, b: i32, c: i64) -> (i64, bool) = (signed_product(a, b).wrapping_add(c), c < -signed_product(a, b));
    768 v_add_co_u32(a: u32, b: u32) -> (u32, bool) = add(a, b, false), clamp limit(add(a, b, false), !0);
    769 v_sub_co_u32(a: u32, b: u32) -> (u32, bool) = sub(a, b, false), clamp limit(sub(a, b, false), 0);
    770 v_subrev_co_u32(a: u32, b: u32) -> (u32, bool) = sub(b, a, false), clamp limit(sub(b, a, false), 0);
    771 v_add_nc_u16(a: u16, b: u16) -> u16 = a.wrapping_add(b), clamp a.saturating_add(b);
    772 v_sub_nc_u16(a: u16, b: u16) -> u16 = a.wrapping_sub(b), clamp a.saturating_sub(b);
    773 v_mul_lo_u16(a: u16, b: u16) -> u16 = a.wrapping_mul(b), clamp a.saturating_mul(b);
    777 v_max_u16(a: u16, b: u16) -> u16 = a.max(b);
    778 v_max_i16(a: i16, b: i16) -> i16 = a.max(b);
    779 v_min_u16(a: u16, b: u16) -> u16 = a.min(b);
    780 v_min_i16(a: i16, b: i16) -> i16 = a.min(b);
    781 v_add_nc_i16(a: i16, b: i16) -> i16 = a.wrapping_add(b), clamp a.saturating_add(b);
    782 v_sub_nc_i16(a: i16, b: i16) -> i16 = a.wrapping_sub(b), clamp a.saturating_sub(b);
    797 v_bfm_b32(a: u32, b: u32) -> u32 = low_bits(a).wrapping_shl(b);
    798 v_bcnt_u32_b32(a: u32, b: u32) -> u32 = a.count_ones().wrapping_add(b);
    799 v_mbcnt_lo_u32_b32(a: u32, b: u32, lane: Lane) -> u32 = count_below(a, lane).wrapping_add(b);
    800 v_mbcnt_hi_u32_b32(a: u32, b: u32, lane: Lane) -> u32 = count_below(a, lane.saturating_sub(32)).wrapping_add(b);
    803 v_cvt_pk_u16_u32(a: u32, b: u32) -> u32 = a.min(0xffff) | b.min(0xffff) << 16;
    804 v_cvt_pk_i16_i32(a: i32, b: i32) -> u32 = pack(saturate_short(a) as u16, saturate_short(b) as u16);
    805 v_sub_nc_i32(a: i32, b: i32) -> i32 = a.wrapping_sub(b), clamp a.saturating_sub(b);
    806 v_add_nc_i32(a: i32, b: i32) -> i32 = a.wrapping_add(b), clamp a.saturating_add(b);
    812 v_mul_lo_u32(a: u32, b: u32) -> u32 = a.wrapping_mul(b);
    813 v_mul_hi_u32(a: u32, b: u32) -> u32 = (product(a, b) >> 32) as u32;
    814 v_mul_hi_i32(a: i32, b: i32) -> i32 = (signed_product(a, b) >> 32) as i32;
    824 v_lshlrev_b16(a: u16, b: u16) -> u16 = b.wrapping_shl(a.into());
    825 v_lshrrev_b16(a: u16, b: u16) -> u16 = b.wrapping_shr(a.into());
    826 v_ashrrev_i16(a: u16, b: i16) -> i16 = b.wrapping_shr(a.into());
    828 v_lshlrev_b64(a: u32, b: u64) -> u64 = b.wrapping_shl(a);
    829 v_lshrrev_b64(a: u32, b: u64) -> u64 = b.wrapping_shr(a);
    830 v_ashrrev_i64(a: u32, b: i64) -> i64 = b.wrapping_shr(a);
    866 v_and_b16(a: u16, b: u16) -> u16 = a & b;
    867 v_or_b16(a: u16, b: u16) -> u16 = a | b;
    868 v_xor_b16(a: u16, b: u16) -> u16 = a ^ b;
}

#[inline(always)]
fn u24(a: u32) -> u32 {
    a & 0xff_ffff
}

#[inline(always)]
fn i24(a: i32) -> i32 {
    a << 8 >> 8
}

#[inline(always)]
fn product(a: u32, b: u32) -> u64 {
    u64::from(a) * u64::from(b)
}

#[inline(always)]
fn signed_product(a: i32, b: i32) -> i64 {
    i64::from(a) * i64::from(b)
}

// These two work from the top bits, since the standard library's overflow flags do not vectorise.
#[inline(always)]
fn add(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (a & b | (a | b) & !sum) >> 31 != 0)
}

#[inline(always)]
fn sub(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    let difference = a.wrapping_sub(b).wrapping_sub(borrow.into());
    (difference, (!a & b | (!a | b) & difference) >> 31 != 0)
}

#[inline(always)]
fn limit((value, overflow): (u32, bool), limit: u32) -> (u32, bool) {
    (if overflow { limit } else { value }, overflow)
}

#[inline(always)]
pub fn saturate(a: i64) -> i32 {
    a.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

#[inline(always)]
fn saturate_short(a: i32) -> i16 {
    a.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

#[inline(always)]
fn low_bits(count: u32) -> u32 {
    1u32.wrapping_shl(count) - 1
}

#[inline(always)]
pub fn sign_extend(a: u32, width: u32) -> i32 {
    let sign = 1u32.wrapping_shl(width) >> 1;
    (a & low_bits(width) ^ sign).wrapping_sub(sign) as i32
}

#[inline(always)]
fn count_below(a: u32, lane: u32) -> u32 {
    (a & !u32::MAX.unbounded_shl(lane)).count_ones()
}

#[inline(always)]
fn align(high: u32, low: u32, shift: u32) -> u32 {
    low.wrapping_shr(shift) | (high << 1).wrapping_shl(!shift)
}

#[inline(always)]
fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
pub fn pack(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

#[inline(always)]
pub fn byte(a: u32, at: u32) -> u32 {
    a >> (at * 8) & 0xff
}

#[inline(always)]
fn bytes(f: impl Fn(u32) -> u32) -> u32 {
    f(0) | f(1) << 8 | f(2) << 16 | f(3) << 24
}

#[inline(always)]
fn select_byte(high: u32, low: u32, selector: u32) -> u32 {
    let pick = |at: u32| byte(if at & 4 == 0 { low } else { high }, at & 3);
    match selector {
        0..8 => pick(selector),
        8..12 => (pick(selector * 2 + 1) >> 7) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

/// The sum of the bytes' distances. If `masked`, bytes that are 0 in `b` do not count.
#[inline(always)]
fn sad(a: u32, b: u32, masked: bool) -> u32 {
    let counted = (0..4).filter(|&at| !masked || byte(b, at) != 0);
    counted.map(|at| byte(a, at).abs_diff(byte(b, at))).sum()
}

fn sliding_sad(a: u64, b: u32, sums: u64, masked: bool) -> u64 {
    let sum = |at| (sums >> (at * 16)) as u16 as u32 + sad((a >> (at * 8)) as u32, b, masked);
    (0..4)
        .map(|at| u64::from(sum(at) as u16) << (at * 16))
        .sum()
}
