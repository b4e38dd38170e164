//! Floating-point operations and conversions. Half precision is computed in single, which has
//! enough bits that rounding twice gives the same result.

use super::ieee::{double, half, single, trig_preop, turn_cosine, turn_sine};
use super::integer::{byte, pack};
use super::packed::{dot2_bf16, dot2_f16};
use super::{Bf16x2, F16, F16x2, H16, Ieee};

table! {
    258 v_dot2acc_f32_f16(a: F16x2, b: F16x2, c: f32) -> f32 = dot2_f16(a, b, c);
    259 v_add_f32(a: f32, b: f32) -> f32 = a + b;
    260 v_sub_f32(a: f32, b: f32) -> f32 = a - b;
    261 v_subrev_f32(a: f32, b: f32) -> f32 = b - a;
    262 v_fmac_dx9_zero_f32(a: f32, b: f32, c: f32) -> f32 = fma_zero(a, b, c);
    263 v_mul_dx9_zero_f32(a: f32, b: f32) -> f32 = if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
    264 v_mul_f32(a: f32, b: f32) -> f32 = a * b;
    271 v_min_f32(a: f32, b: f32, ieee: Ieee) -> f32 = single::min(a, b, ieee);
    272 v_max_f32(a: f32, b: f32, ieee: Ieee) -> f32 = single::max(a, b, ieee);
    299 v_fmac_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    303 v_cvt_pk_rtz_f16_f32(a: f32, b: f32) -> u32 = pack(half::truncate(a), half::truncate(b));
    306 v_add_f16(a: F16, b: F16) -> F16 = a + b;
    307 v_sub_f16(a: F16, b: F16) -> F16 = a - b;
    308 v_subrev_f16(a: F16, b: F16) -> F16 = b - a;
    309 v_mul_f16(a: F16, b: F16) -> F16 = a * b;
    310 v_fmac_f16(a: F16, b: F16, c: F16) -> F16 = half::fma(a, b, c);
    313 v_max_f16(a: F16, b: F16) -> F16 = single::max(a, b, false);
    314 v_min_f16(a: F16, b: F16) -> F16 = single::min(a, b, false);
    315 v_ldexp_f16(a: F16, b: i16) -> F16 = single::ldexp(a, b.clamp(-64, 64).into());
    387 v_cvt_i32_f64(a: f64) -> i32 = a as i32;
    388 v_cvt_f64_i32(a: i32) -> f64 = a.into();
    389 v_cvt_f32_i32(a: i32) -> f32 = a as f32;
    // A plain conversion is vectorised in a way that gives -0 when rounding down.
    390 v_cvt_f32_u32(a: u32) -> f32 = ((a >> 16) as f32).mul_add(65536.0, (a & 0xffff) as f32);
    391 v_cvt_u32_f32(a: f32) -> u32 = a as u32;
    392 v_cvt_i32_f32(a: f32) -> i32 = a as i32;
    394 v_cvt_f16_f32(a: f32) -> F16 = a;
    395 v_cvt_f32_f16(a: F16) -> f32 = a;
    396 v_cvt_nearest_i32_f32(a: f32) -> i32 = (f64::from(a) + 0.5).floor() as i32;
    397 v_cvt_floor_i32_f32(a: f32) -> i32 = a.floor() as i32;
    398 v_cvt_off_f32_i4(a: i32) -> f32 = (a << 28 >> 28) as f32 / 16.0;
    399 v_cvt_f32_f64(a: f64) -> f32 = a as f32;
    400 v_cvt_f64_f32(a: f32) -> f64 = a.into();
    401 v_cvt_f32_ubyte0(a: u32) -> f32 = byte(a, 0) as f32;
    402 v_cvt_f32_ubyte1(a: u32) -> f32 = byte(a, 1) as f32;
    403 v_cvt_f32_ubyte2(a: u32) -> f32 = byte(a, 2) as f32;
    404 v_cvt_f32_ubyte3(a: u32) -> f32 = byte(a, 3) as f32;
    405 v_cvt_u32_f64(a: f64) -> u32 = a as u32;
    406 v_cvt_f64_u32(a: u32) -> f64 = f64::from(a >> 16).mul_add(65536.0, f64::from(a & 0xffff));
    407 v_trunc_f64(a: f64) -> f64 = a.trunc();
    408 v_ceil_f64(a: f64) -> f64 = a.ceil();
    409 v_rndne_f64(a: f64) -> f64 = a.round_ties_even();
    410 v_floor_f64(a: f64) -> f64 = a.floor();
    416 v_fract_f32(a: f32) -> f32 = single::fract(a, 1f32.next_down());
    417 v_trunc_f32(a: f32) -> f32 = a.trunc();
    418 v_ceil_f32(a: f32) -> f32 = a.ceil();
    419 v_rndne_f32(a: f32) -> f32 = a.round_ties_even();
    420 v_floor_f32(a: f32) -> f32 = a.floor();
    // Whatever the mode, these have no subnormal numbers.
    421 v_exp_f32(a: f32) -> f32 = single::flush(a.exp2());
    423 v_log_f32(a: f32) -> f32 = single::flush(a).log2();
    426 v_rcp_f32(a: f32) -> f32 = single::flush(single::flush(a).recip());
    427 v_rcp_iflag_f32(a: f32) -> f32 = single::flush(single::flush(a).recip());
    430 v_rsq_f32(a: f32) -> f32 = f64::from(single::flush(a)).sqrt().recip() as f32;
    435 v_sqrt_f32(a: f32) -> f32 = single::flush(a).sqrt();

    431 v_rcp_f64(a: f64) -> f64 = a.recip();
    433 v_rsq_f64(a: f64) -> f64 = a.sqrt().recip();
    436 v_sqrt_f64(a: f64) -> f64 = a.sqrt();
    437 v_sin_f32(a: f32) -> f32 = turn_sine(a);
    438 v_cos_f32(a: f32) -> f32 = turn_cosine(a);
    444 v_frexp_exp_i32_f64(a: f64) -> i32 = double::frexp(a).1;
    445 v_frexp_mant_f64(a: f64) -> f64 = double::frexp(a).0;
    446 v_fract_f64(a: f64) -> f64 = double::fract(a, 1f64.next_down());
    447 v_frexp_exp_i32_f32(a: f32) -> i32 = single::frexp(a).1;
    448 v_frexp_mant_f32(a: f32) -> f32 = single::frexp(a).0;
    464 v_cvt_f16_u16(a: u16) -> F16 = a.into();
    465 v_cvt_f16_i16(a: i16) -> F16 = a.into();
    466 v_cvt_u16_f16(a: F16) -> u16 = a as u16;
    467 v_cvt_i16_f16(a: F16) -> i16 = a as i16;
    468 v_rcp_f16(a: F16) -> F16 = a.recip();
    469 v_sqrt_f16(a: F16) -> F16 = a.sqrt();
    470 v_rsq_f16(a: F16) -> F16 = a.sqrt().recip();
    471 v_log_f16(a: F16) -> F16 = a.log2();
    472 v_exp_f16(a: F16) -> F16 = a.exp2();
    473 v_frexp_mant_f16(a: F16) -> F16 = single::frexp(a).0;
    474 v_frexp_exp_i16_f16(a: F16) -> i16 = single::frexp(a).1 as i16;
    475 v_floor_f16(a: F16) -> F16 = a.floor();
    476 v_ceil_f16(a: F16) -> F16 = a.ceil();
    477 v_trunc_f16(a: F16) -> F16 = a.trunc();
    478 v_rndne_f16(a: F16) -> F16 = a.round_ties_even();
    479 v_fract_f16(a: F16) -> F16 = single::fract(a, 2047.0 / 2048.0);
    480 v_sin_f16(a: F16) -> F16 = turn_sine(a);
    481 v_cos_f16(a: F16) -> F16 = turn_cosine(a);
    483 v_cvt_norm_i16_f16(a: F16) -> u16 = snorm(a);
    484 v_cvt_norm_u16_f16(a: F16) -> u16 = unorm(a);
    521 v_fma_dx9_zero_f32(a: f32, b: f32, c: f32) -> f32 = fma_zero(a, b, c);
    531 v_fma_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    532 v_fma_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    537 v_min3_f32(a: f32, b: f32, c: f32, ieee: Ieee) -> f32 = single::min(single::min(a, b, ieee), c, ieee);
    540 v_max3_f32(a: f32, b: f32, c: f32, ieee: Ieee) -> f32 = single::max(single::max(a, b, ieee), c, ieee);
    543 v_med3_f32(a: f32, b: f32, c: f32, ieee: Ieee) -> f32 = median(a, b, c, ieee);
    550 v_cvt_pk_u8_f32(a: f32, b: u32, c: u32) -> u32 =
        c & !0xffu32.wrapping_shl(b << 3) | u32::from(a.round_ties_even() as u8).wrapping_shl(b << 3);
    551 v_div_fixup_f32(a: f32, b: f32, c: f32) -> f32 = single::div_fixup(a, b, c);
    552 v_div_fixup_f64(a: f64, b: f64, c: f64) -> f64 = double::div_fixup(a, b, c);
    567 v_div_fmas_f32(a: f32, b: f32, c: f32, scaled: bool) -> f32 = single::div_fmas(a, b, c, scaled);
    568 v_div_fmas_f64(a: f64, b: f64, c: f64, scaled: bool) -> f64 = double::div_fmas(a, b, c, scaled);
    584 v_fma_f16(a: F16, b: F16, c: F16) -> F16 = half::fma(a, b, c);
    585 v_min3_f16(a: F16, b: F16, c: F16) -> F16 = single::min(single::min(a, b, false), c, false);
    588 v_max3_f16(a: F16, b: F16, c: F16) -> F16 = single::max(single::max(a, b, false), c, false);
    591 v_med3_f16(a: F16, b: F16, c: F16) -> F16 = median(a, b, c, false);
    596 v_div_fixup_f16(a: F16, b: F16, c: F16) -> F16 = single::div_fixup(a, b, c);
    606 v_maxmin_f32(a: f32, b: f32, c: f32, ieee: Ieee) -> f32 = single::min(single::max(a, b, ieee), c, ieee);
    607 v_minmax_f32(a: f32, b: f32, c: f32, ieee: Ieee) -> f32 = single::max(single::min(a, b, ieee), c, ieee);
    608 v_maxmin_f16(a: F16, b: F16, c: F16) -> F16 = single::min(single::max(a, b, false), c, false);
    609 v_minmax_f16(a: F16, b: F16, c: F16) -> F16 = single::max(single::min(a, b, false), c, false);
    614 v_dot2_f16_f16(a: F16x2, b: F16x2, c: F16) -> F16 = dot2_f16(a, b, c);
    615 v_dot2_bf16_bf16(a: Bf16x2, b: Bf16x2, c: u16) -> u16 = half::to_brain(dot2_bf16(a, b, half::from_brain(c)));
    764 v_div_scale_f32(a: f32, b: f32, c: f32) -> (f32, bool) = single::div_scale(a, b, c);
    765 v_div_scale_f64(a: f64, b: f64, c: f64) -> (f64, bool) = double::div_scale(a, b, c);
    774 v_cvt_pk_i16_f32(a: f32, b: f32) -> u32 = pack(a as i16 as u16, b as i16 as u16);
    775 v_cvt_pk_u16_f32(a: f32, b: f32) -> u32 = pack(a as u16, b as u16);
    785 v_pack_b32_f16(a: H16, b: H16) -> u32 = pack(a, b);
    786 v_cvt_pk_norm_i16_f16(a: F16, b: F16) -> u32 = pack(snorm(a), snorm(b));
    787 v_cvt_pk_norm_u16_f16(a: F16, b: F16) -> u32 = pack(unorm(a), unorm(b));
    796 v_ldexp_f32(a: f32, b: i32) -> f32 = single::ldexp(a, b);
    801 v_cvt_pk_norm_i16_f32(a: f32, b: f32) -> u32 = pack(snorm(a), snorm(b));
    802 v_cvt_pk_norm_u16_f32(a: f32, b: f32) -> u32 = pack(unorm(a), unorm(b));
    807 v_add_f64(a: f64, b: f64) -> f64 = a + b;
    808 v_mul_f64(a: f64, b: f64) -> f64 = a * b;
    809 v_min_f64(a: f64, b: f64, ieee: Ieee) -> f64 = double::min(a, b, ieee);
    810 v_max_f64(a: f64, b: f64, ieee: Ieee) -> f64 = double::max(a, b, ieee);
    811 v_ldexp_f64(a: f64, b: i32) -> f64 = double::ldexp(a, b);
    815 v_trig_preop_f64(a: f64, b: u32) -> f64 = trig_preop(a, b);
}

/// Zero times anything is zero.
#[inline(always)]
fn fma_zero(a: f32, b: f32, c: f32) -> f32 {
    if a == 0.0 || b == 0.0 {
        c
    } else {
        a.mul_add(b, c)
    }
}

#[inline(always)]
fn median(a: f32, b: f32, c: f32, ieee: bool) -> f32 {
    let (low, high) = (single::min(a, b, ieee), single::max(a, b, ieee));
    match a.is_nan() || b.is_nan() || c.is_nan() {
        true => single::min(low, c, ieee),
        false => single::max(low, single::min(high, c, ieee), ieee),
    }
}

#[inline(always)]
fn snorm(a: f32) -> u16 {
    (f64::from(a).clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

#[inline(always)]
fn unorm(a: f32) -> u16 {
    (f64::from(a) * 65535.0).round_ties_even() as u16
}
