//! Ops that move values between lanes, or between registers chosen at run time.

use std::array;

use crate::decode::{bit, field};
use crate::op::{Context, Flow, Op};
use crate::wave::{LANES, Wave, each_lane, sgpr};

/// In the `aux` of a permutation, beside a bit for each row and each bank that is written.
pub const FETCH_INACTIVE: u32 = 1 << 8;
/// A lane without a source gets 0, instead of being disabled.
pub const ZERO_MISSING: u32 = 1 << 9;
/// The source is in the other row of 16.
pub const CROSS_ROWS: u32 = 1 << 10;

/// Gives each lane the value of lane `from(its place in its row)`, and sets `sgpr::ENABLED`.
#[inline(always)]
fn permute_rows(wave: &mut Wave, op: &Op, from: impl Fn(usize) -> Option<usize>) -> Flow {
    let (values, active) = (wave.row(op.src[2]), wave.get(sgpr::EXEC + op.half));
    let readable = if op.aux & FETCH_INACTIVE != 0 {
        !0
    } else {
        active
    };
    let other = if op.aux & CROSS_ROWS != 0 { 16 } else { 0 };
    let (mut result, mut enabled) = ([0; LANES], 0);
    for (lane, result) in result.iter_mut().enumerate() {
        let source = from(lane % 16).map(|place| (lane & 16 ^ other | place) % LANES);
        let source = source.filter(|source| readable >> source & 1 != 0);
        *result = source.map_or(0, |source| values[source]);
        let (row, bank) = (
            u32::from(op.half) * 2 + lane as u32 / 16,
            lane as u32 / 4 % 4,
        );
        let valid = source.is_some() || op.aux & ZERO_MISSING != 0;
        enabled |= u32::from(valid && bit(op.aux, 4 + row) && bit(op.aux, bank)) << lane;
    }
    wave.write(op.dst, &result, !0);
    wave.set(sgpr::ENABLED, enabled & active);
    Flow::Next
}

/// DPP. The constants hold a byte for each place in a row: the source's place, or more than 15.
pub fn permute_fixed(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let place = |at: usize| usize::from(op.constants[at / 8].to_le_bytes()[at % 8]);
    permute_rows(wave, op, |at| Some(place(at)).filter(|&place| place < 16))
}

/// The first two sources hold four bits for each place in a row.
pub fn permute_selected(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let places = [op.word(wave, 0), op.word(wave, 1)];
    permute_rows(wave, op, |at| {
        Some(places[at / 8] as usize >> (at % 8 * 4) & 15)
    })
}

/// Gives each lane the first source's value in lane `from(lane)`, or 0 if that is inactive.
#[inline(always)]
fn gather(wave: &mut Wave, op: &Op, from: impl Fn(&Wave, u32) -> u32) -> Flow {
    let (values, active) = (wave.row(op.src[0]), wave.get(op.mask));
    let result = array::from_fn(|lane| {
        let source = from(wave, lane as u32) % 32;
        if bit(active, source) {
            values[source as usize]
        } else {
            0
        }
    });
    wave.write(op.dst, &result, active);
    Flow::Next
}

/// The lane that the byte address in the second source, plus `aux`, stands for.
#[inline(always)]
fn addressed(wave: &Wave, op: &Op, lane: usize) -> u32 {
    wave.row(op.src[1])[lane].wrapping_add(op.aux) / 4 % 32
}

pub fn permute_backward(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    gather(wave, op, |wave, lane| addressed(wave, op, lane as usize))
}

pub fn permute_forward(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let (mut result, active) = ([0; LANES], wave.get(op.mask));
    each_lane(active, |lane| {
        result[addressed(wave, op, lane) as usize] = wave.row(op.src[0])[lane];
    });
    wave.write(op.dst, &result, active);
    Flow::Next
}

pub fn swizzle(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let [mask, middle, top] = [0, 5, 10].map(|at| field(op.aux, at, 5));
    gather(wave, op, |_, lane| match op.aux {
        0xe000.. => lane.reverse_bits() >> 27 >> mask.count_ones() | lane & mask,
        0xc000.. if bit(op.aux, 10) => lane & mask | lane.wrapping_sub(middle) & !mask,
        0xc000.. => lane & mask | (lane + middle) & !mask,
        0x8000.. => lane & !3 | field(op.aux, lane % 4 * 2, 2),
        _ => (lane & mask | middle) ^ top,
    })
}

// These three find the upper lanes of a wave64 `aux` rows further on. In wave32 that is 0.

fn cell<'a>(wave: &'a mut Wave, op: &Op, row: u16, lane: u32) -> &'a mut u32 {
    let row = row + (field(lane, 5, 1) * op.aux) as u16;
    &mut wave.rows(row, 1)[0].0[lane as usize % LANES]
}

pub fn read_lane(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let value = *cell(wave, op, op.src[2], op.word(wave, 1));
    wave.set(op.sdst, value);
    Flow::Next
}

pub fn read_first_lane(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let active = wave.pair(sgpr::EXEC) & if op.aux == 0 { 0xffff_ffff } else { !0 };
    let value = *cell(wave, op, op.src[2], active.trailing_zeros());
    wave.set(op.sdst, value);
    Flow::Next
}

pub fn write_lane(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let (value, lane) = (op.word(wave, 0), op.word(wave, 1));
    *cell(wave, op, op.dst, lane) = value;
    Flow::Next
}

/// Copies a row to another. Each is moved on by the bits of M0 that its constant selects, and must
/// stay below row `aux`. Otherwise the second source is read, or nothing is written.
pub fn move_relative(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let moved = |row: u16, bits: u64| {
        let by = (u64::from(wave.get(sgpr::M0)) & bits).unbounded_shr(bits.trailing_zeros());
        (u64::from(row) + by < op.aux.into()).then(|| row + by as u16)
    };
    let value = *wave.row(moved(op.src[0], op.constants[0]).unwrap_or(op.src[1]));
    if let Some(dst) = moved(op.dst, op.constants[1]) {
        wave.write(dst, &value, wave.get(op.mask));
    }
    Flow::Next
}
