//! The conversions that older compilers call for `_Float16` on the host, and expect from this library.

use half::f16;

entry_points! {
    __gnu_h2f_ieee(bits: u16) -> f32 => Ok(f16::from_bits(bits).to_f32());
    __gnu_f2h_ieee(value: f32) -> u16 => Ok(f16::from_f32(value).to_bits());
}
