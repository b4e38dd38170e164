//! The scalar ALU.

use std::marker::PhantomData;

use crate::op::{Flow, Handler, Kind, Op};
use crate::wave::{Wave, sgpr};

pub struct Definition {
    pub name: &'static str,
    pub inputs: &'static [Kind],
    pub output: Kind,
    pub run: Handler,
}

/// An integer that fills one register or two.
trait Word: Copy {
    const KIND: Kind;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    #[inline(always)]
    fn load(wave: &Wave, index: u8) -> Self {
        Self::from_bits(match Self::KIND {
            Kind::B32 => wave.get(index).into(),
            _ => wave.pair(index),
        })
    }

    #[inline(always)]
    fn store(self, wave: &mut Wave, index: u8) {
        match Self::KIND {
            Kind::B32 => wave.set(index, self.bits() as u32),
            _ => wave.set_pair(index, self.bits()),
        }
    }
}

macro_rules! words {
    ($($type:ty: $kind:ident),*) => {$(
        impl Word for $type {
            const KIND: Kind = Kind::$kind;
            #[inline(always)]
            fn from_bits(bits: u64) -> Self { bits as _ }
            #[inline(always)]
            fn bits(self) -> u64 { self as _ }
        }
    )*};
}
words!(u32: B32, i32: B32, u64: B64, i64: I64);

trait Input {
    type Value;
    const KIND: Kind = Kind::None;
    fn read(wave: &Wave, op: &Op, slot: usize) -> Self::Value;
}

trait Output {
    type Value;
    const KIND: Kind;
    fn write(wave: &mut Wave, op: &Op, value: Self::Value);
}

/// As an input, the destination's old value.
struct Old<T>(PhantomData<T>);
/// As an input, EXEC. As an output, a new EXEC, with the old one going to the destination.
struct Exec<T>(PhantomData<T>);
/// A result that also sets SCC if it is not 0.
struct Tested<T>(PhantomData<T>);
/// A result that also becomes EXEC.
struct Enabling<T>(PhantomData<T>);

macro_rules! operands {
    (Input |$wave:ident, $op:ident, $slot:ident| $($type:ty: $kind:expr => $body:expr;)*) => {$(
        impl<T: Word> Input for $type {
            type Value = T;
            const KIND: Kind = $kind;
            #[inline(always)]
            #[allow(unused_variables)]
            fn read($wave: &Wave, $op: &Op, $slot: usize) -> T { $body }
        }
    )*};
    (Output |$wave:ident, $op:ident, $value:ident| $($type:ty: $of:ty => $body:expr;)*) => {$(
        impl<T: Word> Output for $type {
            type Value = $of;
            const KIND: Kind = <T as Word>::KIND;
            #[inline(always)]
            fn write($wave: &mut Wave, $op: &Op, $value: $of) { $body }
        }
    )*};
}

operands! { Input |wave, op, slot|
    T: <T as Word>::KIND => T::from_bits(T::load(wave, op.src[slot] as u8).bits() | op.constants[slot]);
    Old<T>: Kind::None => T::load(wave, op.sdst);
    Exec<T>: Kind::None => T::load(wave, sgpr::EXEC);
}

operands! { Output |wave, op, value|
    T: T => value.store(wave, op.sdst);
    (T, bool): (T, bool) => { value.0.store(wave, op.sdst); bool::write(wave, op, value.1) };
    Tested<T>: T => <(T, bool)>::write(wave, op, (value, value.bits() != 0));
    Enabling<T>: T => { value.store(wave, sgpr::EXEC); Tested::write(wave, op, value) };
    Exec<T>: T => {
        let old = T::load(wave, sgpr::EXEC);
        value.store(wave, sgpr::EXEC);
        <(T, bool)>::write(wave, op, (old, value.bits() != 0))
    };
}

/// SCC.
impl Input for bool {
    type Value = bool;
    #[inline(always)]
    fn read(wave: &Wave, _: &Op, _: usize) -> bool {
        wave.get(sgpr::SCC) != 0
    }
}

impl Output for bool {
    type Value = bool;
    const KIND: Kind = Kind::None;
    #[inline(always)]
    fn write(wave: &mut Wave, _: &Op, value: bool) {
        wave.set(sgpr::SCC, value.into());
    }
}

/// Defines a function from opcode to definition.
macro_rules! table {
    ($find:ident: $($code:literal $name:ident($($input:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {
        pub fn $find(code: u32) -> Option<Definition> {
            Some(match code {
                $($code => Definition {
                    name: stringify!($name),
                    inputs: const { &[$(<$type as Input>::KIND),*] },
                    output: <$output as Output>::KIND,
                    run: |wave, op, _| {
                        let mut slot = 0;
                        $(slot += 1; let $input = <$type as Input>::read(wave, op, slot - 1);)*
                        <$output as Output>::write(wave, op, $body);
                        Flow::Next
                    },
                },)*
                _ => return None,
            })
        }
    };
}

table! { binary:
    0 s_add_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_add(b);
    1 s_sub_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_sub(b);
    2 s_add_i32(a: i32, b: i32) -> (i32, bool) = a.overflowing_add(b);
    3 s_sub_i32(a: i32, b: i32) -> (i32, bool) = a.overflowing_sub(b);
    4 s_addc_u32(a: u32, b: u32, c: bool) -> (u32, bool) = a.carrying_add(b, c);
    5 s_subb_u32(a: u32, b: u32, c: bool) -> (u32, bool) = a.borrowing_sub(b, c);
    6 s_absdiff_i32(a: i32, b: i32) -> Tested<i32> = a.wrapping_sub(b).wrapping_abs();
    8 s_lshl_b32(a: u32, b: u32) -> Tested<u32> = a.wrapping_shl(b);
    9 s_lshl_b64(a: u64, b: u32) -> Tested<u64> = a.wrapping_shl(b);
    10 s_lshr_b32(a: u32, b: u32) -> Tested<u32> = a.wrapping_shr(b);
    11 s_lshr_b64(a: u64, b: u32) -> Tested<u64> = a.wrapping_shr(b);
    12 s_ashr_i32(a: i32, b: u32) -> Tested<i32> = a.wrapping_shr(b);
    13 s_ashr_i64(a: i64, b: u32) -> Tested<i64> = a.wrapping_shr(b);
    14 s_lshl1_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 1, b);
    15 s_lshl2_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 2, b);
    16 s_lshl3_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 3, b);
    17 s_lshl4_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 4, b);
    18 s_min_i32(a: i32, b: i32) -> (i32, bool) = (a.min(b), a < b);
    19 s_min_u32(a: u32, b: u32) -> (u32, bool) = (a.min(b), a < b);
    20 s_max_i32(a: i32, b: i32) -> (i32, bool) = (a.max(b), a > b);
    21 s_max_u32(a: u32, b: u32) -> (u32, bool) = (a.max(b), a > b);
    22 s_and_b32(a: u32, b: u32) -> Tested<u32> = a & b;
    23 s_and_b64(a: u64, b: u64) -> Tested<u64> = a & b;
    24 s_or_b32(a: u32, b: u32) -> Tested<u32> = a | b;
    25 s_or_b64(a: u64, b: u64) -> Tested<u64> = a | b;
    26 s_xor_b32(a: u32, b: u32) -> Tested<u32> = a ^ b;
    27 s_xor_b64(a: u64, b: u64) -> Tested<u64> = a ^ b;
    28 s_nand_b32(a: u32, b: u32) -> Tested<u32> = !(a & b);
    29 s_nand_b64(a: u64, b: u64) -> Tested<u64> = !(a & b);
    30 s_nor_b32(a: u32, b: u32) -> Tested<u32> = !(a | b);
    31 s_nor_b64(a: u64, b: u64) -> Tested<u64> = !(a | b);
    32 s_xnor_b32(a: u32, b: u32) -> Tested<u32> = !(a ^ b);
    33 s_xnor_b64(a: u64, b: u64) -> Tested<u64> = !(a ^ b);
    34 s_and_not1_b32(a: u32, b: u32) -> Tested<u32> = a & !b;
    35 s_and_not1_b64(a: u64, b: u64) -> Tested<u64> = a & !b;
    36 s_or_not1_b32(a: u32, b: u32) -> Tested<u32> = a | !b;
    37 s_or_not1_b64(a: u64, b: u64) -> Tested<u64> = a | !b;
    38 s_bfe_u32(a: u32, b: u32) -> Tested<u32> = extract(a.into(), b & !32, false) as u32;
    39 s_bfe_i32(a: i32, b: u32) -> Tested<i32> = extract(a.into(), b & !32, true) as i32;
    40 s_bfe_u64(a: u64, b: u32) -> Tested<u64> = extract(a.into(), b, false) as u64;
    41 s_bfe_i64(a: i64, b: u32) -> Tested<i64> = extract(a.into(), b, true) as i64;
    42 s_bfm_b32(a: u32, b: u32) -> u32 = (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    43 s_bfm_b64(a: u32, b: u32) -> u64 = (1u64.wrapping_shl(a) - 1).wrapping_shl(b);
    44 s_mul_i32(a: u32, b: u32) -> u32 = a.wrapping_mul(b);
    45 s_mul_hi_u32(a: u32, b: u32) -> u32 = a.carrying_mul(b, 0).1;
    46 s_mul_hi_i32(a: i32, b: i32) -> i32 = ((i64::from(a) * i64::from(b)) >> 32) as i32;
    48 s_cselect_b32(a: u32, b: u32, c: bool) -> u32 = if c { a } else { b };
    49 s_cselect_b64(a: u64, b: u64, c: bool) -> u64 = if c { a } else { b };
    50 s_pack_ll_b32_b16(a: u32, b: u32) -> u32 = a & 0xffff | b << 16;
    51 s_pack_lh_b32_b16(a: u32, b: u32) -> u32 = a & 0xffff | b & !0xffff;
    52 s_pack_hh_b32_b16(a: u32, b: u32) -> u32 = a >> 16 | b & !0xffff;
    53 s_pack_hl_b32_b16(a: u32, b: u32) -> u32 = a >> 16 | b << 16;
}

table! { unary:
    0 s_mov_b32(a: u32) -> u32 = a;
    1 s_mov_b64(a: u64) -> u64 = a;
    2 s_cmov_b32(a: u32, d: Old<u32>, c: bool) -> u32 = if c { a } else { d };
    3 s_cmov_b64(a: u64, d: Old<u64>, c: bool) -> u64 = if c { a } else { d };
    4 s_brev_b32(a: u32) -> u32 = a.reverse_bits();
    5 s_brev_b64(a: u64) -> u64 = a.reverse_bits();
    8 s_ctz_i32_b32(a: u32) -> u32 = found(a.trailing_zeros(), 32);
    9 s_ctz_i32_b64(a: u64) -> u32 = found(a.trailing_zeros(), 64);
    10 s_clz_i32_u32(a: u32) -> u32 = found(a.leading_zeros(), 32);
    11 s_clz_i32_u64(a: u64) -> u32 = found(a.leading_zeros(), 64);
    12 s_cls_i32(a: i32) -> u32 = found((a ^ a >> 31).leading_zeros(), 32);
    13 s_cls_i32_i64(a: i64) -> u32 = found((a ^ a >> 63).leading_zeros(), 64);
    14 s_sext_i32_i8(a: u32) -> i32 = (a as i8).into();
    15 s_sext_i32_i16(a: u32) -> i32 = (a as i16).into();
    16 s_bitset0_b32(a: u32, d: Old<u32>) -> u32 = d & !1u32.wrapping_shl(a);
    17 s_bitset0_b64(a: u32, d: Old<u64>) -> u64 = d & !1u64.wrapping_shl(a);
    18 s_bitset1_b32(a: u32, d: Old<u32>) -> u32 = d | 1u32.wrapping_shl(a);
    19 s_bitset1_b64(a: u32, d: Old<u64>) -> u64 = d | 1u64.wrapping_shl(a);
    20 s_bitreplicate_b64_b32(a: u32) -> u64 = gather(|bit| a >> (bit / 2) & 1 != 0);
    21 s_abs_i32(a: i32) -> Tested<i32> = a.wrapping_abs();
    22 s_bcnt0_i32_b32(a: u32) -> Tested<u32> = a.count_zeros();
    23 s_bcnt0_i32_b64(a: u64) -> Tested<u32> = a.count_zeros();
    24 s_bcnt1_i32_b32(a: u32) -> Tested<u32> = a.count_ones();
    25 s_bcnt1_i32_b64(a: u64) -> Tested<u32> = a.count_ones();
    26 s_quadmask_b32(a: u32) -> Tested<u32> = gather(|bit| has_quad(a.into(), bit)) as u32;
    27 s_quadmask_b64(a: u64) -> Tested<u64> = gather(|bit| has_quad(a, bit));
    28 s_wqm_b32(a: u32) -> Tested<u32> = gather(|bit| has_quad(a.into(), bit / 4)) as u32;
    29 s_wqm_b64(a: u64) -> Tested<u64> = gather(|bit| has_quad(a, bit / 4));
    30 s_not_b32(a: u32) -> Tested<u32> = !a;
    31 s_not_b64(a: u64) -> Tested<u64> = !a;
    32 s_and_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = a & e;
    33 s_and_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = a & e;
    34 s_or_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = a | e;
    35 s_or_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = a | e;
    36 s_xor_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = a ^ e;
    37 s_xor_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = a ^ e;
    38 s_nand_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = !(a & e);
    39 s_nand_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = !(a & e);
    40 s_nor_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = !(a | e);
    41 s_nor_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = !(a | e);
    42 s_xnor_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = !(a ^ e);
    43 s_xnor_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = !(a ^ e);
    44 s_and_not0_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = !a & e;
    45 s_and_not0_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = !a & e;
    46 s_or_not0_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = !a | e;
    47 s_or_not0_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = !a | e;
    48 s_and_not1_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = a & !e;
    49 s_and_not1_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = a & !e;
    50 s_or_not1_saveexec_b32(a: u32, e: Exec<u32>) -> Exec<u32> = a | !e;
    51 s_or_not1_saveexec_b64(a: u64, e: Exec<u64>) -> Exec<u64> = a | !e;
    52 s_and_not0_wrexec_b32(a: u32, e: Exec<u32>) -> Enabling<u32> = !a & e;
    53 s_and_not0_wrexec_b64(a: u64, e: Exec<u64>) -> Enabling<u64> = !a & e;
    54 s_and_not1_wrexec_b32(a: u32, e: Exec<u32>) -> Enabling<u32> = a & !e;
    55 s_and_not1_wrexec_b64(a: u64, e: Exec<u64>) -> Enabling<u64> = a & !e;
}

table! { comparison:
    0 s_cmp_eq_i32(a: i32, b: i32) -> bool = a == b;
    1 s_cmp_lg_i32(a: i32, b: i32) -> bool = a != b;
    2 s_cmp_gt_i32(a: i32, b: i32) -> bool = a > b;
    3 s_cmp_ge_i32(a: i32, b: i32) -> bool = a >= b;
    4 s_cmp_lt_i32(a: i32, b: i32) -> bool = a < b;
    5 s_cmp_le_i32(a: i32, b: i32) -> bool = a <= b;
    6 s_cmp_eq_u32(a: u32, b: u32) -> bool = a == b;
    7 s_cmp_lg_u32(a: u32, b: u32) -> bool = a != b;
    8 s_cmp_gt_u32(a: u32, b: u32) -> bool = a > b;
    9 s_cmp_ge_u32(a: u32, b: u32) -> bool = a >= b;
    10 s_cmp_lt_u32(a: u32, b: u32) -> bool = a < b;
    11 s_cmp_le_u32(a: u32, b: u32) -> bool = a <= b;
    12 s_bitcmp0_b32(a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    13 s_bitcmp1_b32(a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    14 s_bitcmp0_b64(a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    15 s_bitcmp1_b64(a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    16 s_cmp_eq_u64(a: u64, b: u64) -> bool = a == b;
    17 s_cmp_lg_u64(a: u64, b: u64) -> bool = a != b;
}

fn shift_add(a: u32, shift: u32, b: u32) -> (u32, bool) {
    let sum = (u64::from(a) << shift) + u64::from(b);
    (sum as u32, sum >> 32 != 0)
}

/// The field whose offset is in the low half of `place`, and whose width is in the high half.
#[inline]
fn extract(value: i128, place: u32, signed: bool) -> i128 {
    let unused = 128 - (place >> 16 & 0x7f);
    let top = (value >> (place & 63)).unbounded_shl(unused);
    match signed {
        true => top.unbounded_shr(unused),
        false => (top as u128).unbounded_shr(unused) as i128,
    }
}

/// A bit's position, or -1 if the search went through all `width` bits.
#[inline(always)]
pub fn found(position: u32, width: u32) -> u32 {
    if position == width { !0 } else { position }
}

fn gather(is_set: impl Fn(u32) -> bool) -> u64 {
    (0..64).map(|bit| u64::from(is_set(bit)) << bit).sum()
}

fn has_quad(mask: u64, quad: u32) -> bool {
    mask.unbounded_shr(quad * 4) & 15 != 0
}
