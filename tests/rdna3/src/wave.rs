//! The registers of one wave.

use std::arch::x86_64::*;

use crate::decode::{Shape, bit, field};

/// An op works on this many lanes, which is half of a wave64.
pub const LANES: usize = 32;
/// Rows for the intermediate values of one instruction. They come before the VGPRs.
pub const TEMPORARIES: u16 = 24;
/// What registers and local memory hold before their first use, since programs must not count on 0.
pub const POISON: u32 = 0xdead_beef;

/// Indices of scalar registers. Those from 128 up are the interpreter's own.
pub mod sgpr {
    pub const COUNT: u8 = 106;
    pub const VCC: u8 = 106;
    pub const NULL: u8 = 124;
    pub const M0: u8 = 125;
    pub const EXEC: u8 = 126;
    /// A pair that always holds 0.
    pub const ZERO: u8 = 128;
    /// A lane mask that is always full.
    pub const ALL: u8 = 130;
    /// The lanes that a permutation leaves enabled.
    pub const ENABLED: u8 = 131;
    /// A pair that takes what is written to `null`.
    pub const SINK: u8 = 132;
    pub const SCC: u8 = 134;
}

/// One vector register, or half of one in wave64.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [u32; LANES]);

/// The MODE register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mode(pub u32);

impl Mode {
    /// 0 rounds to nearest, 1 up, 2 down and 3 to zero. Half precision shares the settings of double.
    pub fn rounding(self, single: bool) -> u32 {
        field(self.0, if single { 0 } else { 2 }, 2)
    }

    pub fn flushes_inputs(self, single: bool) -> bool {
        !bit(self.0, if single { 4 } else { 6 })
    }

    pub fn flushes_results(self, single: bool) -> bool {
        !bit(self.0, if single { 5 } else { 7 })
    }

    pub fn clamps_nan(self) -> bool {
        bit(self.0, 8)
    }

    #[inline(always)]
    pub fn ieee(self) -> bool {
        bit(self.0, 9)
    }

    pub fn saturates_half(self) -> bool {
        bit(self.0, 23)
    }
}

pub struct Wave {
    /// Long enough for a pair at any `u8`, which spares the bounds checks.
    scalars: [u32; 257],
    rows: Box<[Row]>,
    pub mode: Mode,
    /// The op to resume at.
    pub next: usize,
    /// Where [`Flow::Jump`](crate::op::Flow::Jump) goes.
    pub target: u64,
    /// The wave's place among the resident ones, which selects its scratch.
    pub slot: u32,
}

impl Wave {
    pub fn new(shape: Shape, slot: u32) -> Self {
        let rows = shape.row(0, shape.halves);
        let mut wave = Self {
            scalars: [POISON; 257],
            rows: vec![Row([POISON; LANES]); rows.into()].into(),
            mode: Mode(0),
            next: 0,
            target: 0,
            slot,
        };
        wave.set_pair(sgpr::ZERO, 0);
        wave.set(sgpr::ALL, !0);
        wave.set_pair(sgpr::SCC, 0);
        wave
    }

    #[inline(always)]
    pub fn get(&self, index: u8) -> u32 {
        self.scalars[usize::from(index)]
    }

    #[inline(always)]
    pub fn set(&mut self, index: u8, value: u32) {
        self.scalars[usize::from(index)] = value;
    }

    #[inline(always)]
    pub fn pair(&self, index: u8) -> u64 {
        u64::from(self.get(index)) | u64::from(self.scalars[usize::from(index) + 1]) << 32
    }

    #[inline(always)]
    pub fn set_pair(&mut self, index: u8, value: u64) {
        self.set(index, value as u32);
        self.scalars[usize::from(index) + 1] = (value >> 32) as u32;
    }

    #[inline(always)]
    pub fn row(&self, index: u16) -> &[u32; LANES] {
        &self.rows[usize::from(index)].0
    }

    #[inline(always)]
    pub fn rows(&mut self, first: u16, count: usize) -> &mut [Row] {
        &mut self.rows[usize::from(first)..][..count]
    }

    /// Writes the lanes of `mask`.
    #[inline(always)]
    pub fn write(&mut self, index: u16, value: &[u32; LANES], mask: u32) {
        let row = &mut self.rows[usize::from(index)];
        if mask == !0 {
            row.0 = *value;
        } else {
            // SAFETY: only ops write rows, and `Execution::new` has found AVX2 before any runs.
            unsafe { blend(row, value, mask) }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn blend(row: &mut Row, value: &[u32; LANES], mask: u32) {
    let (old, new) = (
        row.0.as_mut_ptr().cast::<__m256>(),
        value.as_ptr().cast::<__m256>(),
    );
    let shifts = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
    for at in 0..LANES / 8 {
        let chosen = _mm256_sllv_epi32(_mm256_set1_epi32((mask >> (at * 8)) as i32), shifts);
        // SAFETY: both hold four vectors, and a row is aligned. The read is volatile so that this
        // does not become a masked store, which stalls the next op's load.
        unsafe {
            let (kept, given) = (old.add(at).read_volatile(), new.add(at).read_unaligned());
            *old.add(at) = _mm256_blendv_ps(kept, given, _mm256_castsi256_ps(chosen));
        }
    }
}

/// Calls `f` for each lane of `mask`, from the lowest.
#[inline(always)]
pub fn each_lane(mut mask: u32, mut f: impl FnMut(usize)) {
    if mask == !0 {
        return (0..LANES).for_each(f);
    }
    while mask != 0 {
        f(mask.trailing_zeros() as usize % LANES);
        mask &= mask - 1;
    }
}
