//! The vector ALU. An operation is written for one lane, and [`kernel!`] makes a loop over 32 of it
//! that the compiler vectorises. The types of its parameters tell the decoder about its operands.

use std::arch::x86_64::{_mm256_castsi256_ps, _mm256_loadu_si256, _mm256_movemask_ps};
use std::sync::LazyLock;

use crate::op::{Handler, Kind, Op};
use crate::wave::{LANES, Wave};

/// Makes a [`Handler`] from `(a: Type, ...) -> Type = expression`. A name in front shows in profiles.
macro_rules! kernel {
    (($($inputs:tt)*) $($rest:tt)*) => { kernel!(run($($inputs)*) $($rest)*) };
    ($name:ident($($input:ident: $type:ty),*) -> $output:ty = $body:expr) => {{
        use $crate::op::{Context, Flow, Op};
        use $crate::vector::{Input, Output, Source, commit};
        use $crate::wave::{LANES, Wave};
        #[target_feature(enable = "avx2,bmi1,f16c,fma,lzcnt")]
        fn $name(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
            let mut slot = 0;
            $(slot += 1; let $input = Source::new(wave, op, slot - 1, <$type as Input>::KIND);)*
            let (mut low, mut high, mut flags) = ([0; LANES], [0; LANES], [0; LANES]);
            for lane in 0..LANES {
                $(let $input = <$type as Input>::get(&$input, lane);)*
                let (bits, flag) = <$output as Output>::split($body);
                (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
                flags[lane] = if flag { !0 } else { 0 };
            }
            commit::<$output>(wave, op, &low, &high, &flags);
            Flow::Next
        }
        $name
    }};
}

/// Makes `TABLE` from rows of VOP3 opcode, name and kernel. An integer operation that can saturate
/// gives that form after `clamp`.
macro_rules! table {
    (@clamp $inputs:tt $output:ty) => { None };
    (@clamp $inputs:tt $output:ty, $body:expr) => { Some(kernel!($inputs -> $output = $body)) };
    (@kinds ($($input:ident: $type:ty),*)) => { &[$(<$type as $crate::vector::Input>::KIND),*] };
    ($($code:literal $name:ident $inputs:tt -> $output:ty = $body:expr $(, clamp $clamp:expr)?;)*) => {
        pub static TABLE: &[$crate::vector::Definition] = &[$($crate::vector::Definition {
            code: $code,
            name: stringify!($name),
            inputs: table!(@kinds $inputs),
            output: <$output as $crate::vector::Output>::KIND,
            has_flag: <$output as $crate::vector::Output>::HAS_FLAG,
            run: kernel!($name $inputs -> $output = $body),
            saturating: table!(@clamp $inputs $output $(, $clamp)?),
        }),*];
    };
}

pub mod compare;
mod float;
pub mod ieee;
mod integer;
pub mod lanes;
pub mod matrix;
pub mod packed;
pub mod steps;

#[derive(Clone, Copy)]
pub struct Definition {
    pub code: u32,
    pub name: &'static str,
    pub inputs: &'static [Kind],
    pub output: Kind,
    /// Whether it also gives a bit for each lane.
    pub has_flag: bool,
    pub run: Handler,
    pub saturating: Option<Handler>,
}

/// The operation with this VOP3 opcode, if it works on each lane alone.
pub fn find(code: u32) -> Option<&'static Definition> {
    static BY_CODE: LazyLock<[Option<&Definition>; 1024]> = LazyLock::new(|| {
        let mut all = [None; 1024];
        for definition in integer::TABLE.iter().chain(float::TABLE) {
            all[definition.code as usize] = Some(definition);
        }
        all
    });
    *BY_CODE.get(code as usize)?
}

/// Whatever one of an op's sources may be taken from.
pub struct Source<'a> {
    wave: &'a Wave,
    op: &'a Op,
    low: &'a [u32; LANES],
    high: &'a [u32; LANES],
    mask: u32,
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn new(wave: &'a Wave, op: &'a Op, slot: usize, kind: Kind) -> Self {
        let row = |word: u8| match kind != Kind::Mask && word < kind.words() {
            true => wave.row(op.src[slot] + u16::from(word)),
            false => &[0; LANES],
        };
        Self {
            wave,
            op,
            low: row(0),
            high: row(1),
            mask: wave.get(op.src[slot] as u8),
        }
    }

    #[inline(always)]
    fn bits(&self, lane: usize) -> u64 {
        u64::from(self.low[lane]) | u64::from(self.high[lane]) << 32
    }
}

pub trait Input {
    type Value;
    const KIND: Kind;
    fn get(source: &Source, lane: usize) -> Self::Value;
}

pub trait Output {
    type Value;
    const KIND: Kind;
    const HAS_FLAG: bool = false;
    fn split(value: Self::Value) -> (u64, bool);
}

/// A half, which the kernel sees as `f32`.
pub struct F16;
/// The bits of a half.
pub struct H16;
/// Two halves.
pub struct F16x2;
/// Two brain floats.
pub struct Bf16x2;
/// The op's `aux`.
pub struct Aux;
/// The lane's number in its wave.
pub struct Lane;
/// Whether the mode treats signalling NaNs as IEEE 754 does.
pub struct Ieee;

macro_rules! inputs {
    (|$source:ident, $lane:ident| $($type:ty: $kind:ident $value:ty = $get:expr;)*) => {$(
        impl Input for $type {
            type Value = $value;
            const KIND: Kind = Kind::$kind;
            #[inline(always)]
            #[allow(unused_variables)]
            fn get($source: &Source, $lane: usize) -> $value { $get }
        }
    )*};
}

inputs! { |source, lane|
    u16: B16 u16 = source.low[lane] as u16;
    i16: B16 i16 = source.low[lane] as i16;
    u32: B32 u32 = source.low[lane];
    i32: B32 i32 = source.low[lane] as i32;
    u64: B64 u64 = source.bits(lane);
    i64: I64 i64 = source.bits(lane) as i64;
    f32: F32 f32 = f32::from_bits(source.low[lane]);
    f64: F64 f64 = f64::from_bits(source.bits(lane));
    F16: F16 f32 = f32::from_bits(source.low[lane]);
    H16: H16 u16 = source.low[lane] as u16;
    F16x2: F16x2 u32 = source.low[lane];
    Bf16x2: Bf16x2 u32 = source.low[lane];
    bool: Mask bool = source.mask & LANE_BITS[lane] != 0;
    Aux: None u32 = source.op.aux;
    Lane: None u32 = u32::from(source.op.half) * 32 + lane as u32;
    Ieee: None bool = source.wave.mode.ieee();
}

const LANE_BITS: [u32; LANES] = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

macro_rules! outputs {
    (|$name:ident| $($type:ty: $kind:ident $value:ty = $bits:expr;)*) => {$(
        impl Output for $type {
            type Value = $value;
            const KIND: Kind = Kind::$kind;
            #[inline(always)]
            fn split($name: $value) -> (u64, bool) { ($bits, false) }
        }
    )*};
}

outputs! { |value|
    u16: B16 u16 = value.into();
    i16: B16 i16 = (value as u16).into();
    u32: B32 u32 = value.into();
    i32: B32 i32 = (value as u32).into();
    u64: B64 u64 = value;
    i64: I64 i64 = value as u64;
    f32: F32 f32 = value.to_bits().into();
    f64: F64 f64 = value.to_bits();
    F16: F16 f32 = value.to_bits().into();
}

impl Output for bool {
    type Value = bool;
    const KIND: Kind = Kind::None;
    const HAS_FLAG: bool = true;
    #[inline(always)]
    fn split(flag: bool) -> (u64, bool) {
        (0, flag)
    }
}

impl<T: Output> Output for (T, bool) {
    type Value = (T::Value, bool);
    const KIND: Kind = T::KIND;
    const HAS_FLAG: bool = true;
    #[inline(always)]
    fn split((value, flag): Self::Value) -> (u64, bool) {
        (T::split(value).0, flag)
    }
}

/// Writes a kernel's results. Inactive lanes keep their values, and their flags become 0.
#[inline]
#[target_feature(enable = "avx2")]
pub fn commit<T: Output>(
    wave: &mut Wave,
    op: &Op,
    low: &[u32; LANES],
    high: &[u32; LANES],
    flags: &[u32; LANES],
) {
    let mask = wave.get(op.mask);
    if T::KIND.words() > 0 {
        wave.write(op.dst, low, mask);
    }
    if T::KIND.words() > 1 {
        wave.write(op.dst + 1, high, mask);
    }
    if T::HAS_FLAG {
        wave.set(op.sdst, lane_mask(flags) & mask);
    }
}

/// The top bit of each lane.
#[inline]
#[target_feature(enable = "avx2")]
pub fn lane_mask(flags: &[u32; LANES]) -> u32 {
    let mut mask = 0;
    for (index, eight) in flags.as_chunks::<8>().0.iter().enumerate() {
        // SAFETY: `eight` is 32 bytes long.
        let eight = unsafe { _mm256_loadu_si256(eight.as_ptr().cast()) };
        mask |= (_mm256_movemask_ps(_mm256_castsi256_ps(eight)) as u32) << (index * 8);
    }
    mask
}
