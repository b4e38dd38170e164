//! The vector instructions that reach across lanes or registers.

use std::array;

use super::operands::{Rows, VGPR};
use super::{Decoder, Result, bit, field, rows};
use crate::op::{Kind, Op};
use crate::vector::lanes::{self, CROSS_ROWS, FETCH_INACTIVE, ZERO_MISSING};
use crate::vector::{matrix, steps};
use crate::wave::sgpr;

const ALL_ROWS_AND_BANKS: u32 = 0xff;

/// A permutation of the first source.
#[derive(Clone, Copy)]
pub struct Dpp {
    /// For each place in a row of 16 lanes, where its value comes from. Beyond 15 there is none.
    places: [u8; 16],
    flags: u32,
    /// Negate and absolute value, for two sources.
    pub modifiers: u32,
}

impl Decoder<'_> {
    /// Reads the DPP word if the first source's `code` announces one, and gives the real code.
    pub(super) fn dpp(&mut self, code: &mut u32) -> Result<Option<Dpp>> {
        if !matches!(code, 233 | 234 | 250) {
            return Ok(None);
        }
        let word = self.next_word()?;
        let announced = std::mem::replace(code, VGPR + field(word, 0, 8));
        let flag = |set, flag| if set { flag } else { 0 };
        if announced != 250 {
            return Ok(Some(Dpp {
                places: array::from_fn(|at| {
                    (at as u32 & 8 | field(word, 8 + at as u32 % 8 * 3, 3)) as u8
                }),
                flags: ALL_ROWS_AND_BANKS | ZERO_MISSING | flag(announced == 234, FETCH_INACTIVE),
                modifiers: 0,
            }));
        }
        let (control, count) = (field(word, 8, 9), field(word, 8, 4));
        let mut places = [0; 16];
        for (place, at) in places.iter_mut().zip(0u32..) {
            *place = match control {
                0..=0xff => at & !3 | field(control, at % 4 * 2, 2),
                0x101..=0x10f => at + count,
                0x111..=0x11f => at.wrapping_sub(count),
                0x121..=0x12f => at.wrapping_sub(count) % 16,
                0x140 => 15 - at,
                0x141 => at ^ 7,
                0x150..=0x15f => count,
                0x160..=0x16f => at ^ count,
                _ => return Err(format!("DPP control {control:#x}")),
            } as u8;
        }
        Ok(Some(Dpp {
            places,
            flags: word >> 24
                | flag(bit(word, 18), FETCH_INACTIVE)
                | flag(bit(word, 19), ZERO_MISSING),
            modifiers: field(word, 20, 4),
        }))
    }

    /// Gives the permuted row.
    pub(super) fn permute(&mut self, dpp: Dpp, row: u16, half: u8) -> u16 {
        let (dst, places) = (self.temporary(1), u128::from_le_bytes(dpp.places));
        self.emit(Op {
            constants: [places as u64, (places >> 64) as u64],
            ..rows(lanes::permute_fixed, dst, [0, 0, row], dpp.flags).active(half)
        });
        dst
    }

    /// Decodes by VOP3 opcode, with `selects` if that is the encoding. `None` is an unknown opcode.
    pub(super) fn between_lanes(
        &mut self,
        code: u32,
        dst: u32,
        codes: [u32; 3],
        selects: Option<u32>,
    ) -> Option<Result> {
        let (name, result) = match (code, selects) {
            (384, _) => ("v_nop", Ok(())),
            (411, _) => ("v_pipeflush", Ok(())),
            (386, None) => ("v_readfirstlane_b32", self.read_lane(dst, codes[0], None)),
            (864, _) => (
                "v_readlane_b32",
                self.read_lane(dst, codes[0], Some(codes[1])),
            ),
            (865, _) => ("v_writelane_b32", self.write_lane(dst, codes)),
            (450, _) => ("v_movreld_b32", self.move_relative(dst, codes[0], [0, !0])),
            (451, _) => ("v_movrels_b32", self.move_relative(dst, codes[0], [!0, 0])),
            (452, _) => (
                "v_movrelsd_b32",
                self.move_relative(dst, codes[0], [!0, !0]),
            ),
            (456, _) => (
                "v_movrelsd_2_b32",
                self.move_relative(dst, codes[0], [0x3ff, 0x3ff << 16]),
            ),
            (485, None) => ("v_swap_b32", self.swap(dst, codes[0])),
            (486, None) => ("v_swap_b16", self.swap_shorts(dst, codes[0])),
            (487, None) => ("v_permlane64_b32", self.swap_halves(dst, codes[0])),
            (603, Some(selects)) => (
                "v_permlane16_b32",
                self.permute_rows(dst, codes, selects, 0),
            ),
            (604, Some(selects)) => (
                "v_permlanex16_b32",
                self.permute_rows(dst, codes, selects, CROSS_ROWS),
            ),
            _ => return None,
        };
        self.named(name);
        Some(result)
    }

    /// How many rows lie between a register's halves.
    fn half_distance(&self) -> u32 {
        u32::from(self.shape.halves - 1) * u32::from(self.shape.vgprs)
    }

    fn read_lane(&mut self, dst: u32, source: u32, lane: Option<u32>) -> Result {
        let mut op = match lane {
            Some(code) => {
                Op::new(lanes::read_lane).reading(1, self.scalar_source(code, Kind::B32)?)
            }
            None => Op::new(lanes::read_first_lane),
        };
        op.src[2] = self.shape.row(self.vgpr_source(source, 1)?, 0);
        (op.sdst, op.aux) = (self.scalar_target(dst, 1)?, self.half_distance());
        self.emit(op);
        Ok(())
    }

    /// `op` with the two scalar sources that `codes` name.
    fn with_scalars(&mut self, op: Op, codes: [u32; 2]) -> Result<Op> {
        let op = op.reading(0, self.scalar_source(codes[0], Kind::B32)?);
        Ok(op.reading(1, self.scalar_source(codes[1], Kind::B32)?))
    }

    fn write_lane(&mut self, dst: u32, [value, lane, _]: [u32; 3]) -> Result {
        let dst = self.shape.row(self.vgpr(dst, 1)?, 0);
        let op = rows(lanes::write_lane, dst, [], self.half_distance());
        let op = self.with_scalars(op, [value, lane])?;
        self.emit(op);
        Ok(())
    }

    fn move_relative(&mut self, dst: u32, source: u32, bits: [u32; 2]) -> Result {
        let source = match bits[0] {
            0 => self.vector_source(source, Kind::B32)?,
            _ => Rows::Vgpr(self.vgpr_source(source, 1)?),
        };
        let (dst, shape) = (self.vgpr(dst, 1)?, self.shape);
        for half in self.halves() {
            let (src, end) = (
                [self.row(source, half), shape.row(0, half)],
                shape.row(0, half + 1),
            );
            let op = rows(lanes::move_relative, shape.row(dst, half), src, end.into());
            self.emit(Op {
                constants: bits.map(u64::from),
                ..op.active(half)
            });
        }
        Ok(())
    }

    /// Copies to the active lanes.
    fn assign(&mut self, dst: u16, src: u16, half: u8) {
        self.emit(rows(steps::COPY, dst, [src], 0).active(half));
    }

    fn swap(&mut self, dst: u32, source: u32) -> Result {
        let (numbers, saved) = (
            [self.vgpr(dst, 1)?, self.vgpr_source(source, 1)?],
            self.temporary(1),
        );
        for half in self.halves() {
            let [a, b] = numbers.map(|number| self.shape.row(number, half));
            self.step(steps::COPY, saved, a, 0);
            self.assign(a, b, half);
            self.assign(b, saved, half);
        }
        Ok(())
    }

    fn swap_shorts(&mut self, dst: u32, source: u32) -> Result {
        let numbers = [
            self.vgpr(dst % 128, 1)?,
            self.vgpr_source(source & !128, 1)?,
        ];
        let (high, saved) = ([bit(dst, 7), bit(source, 7)], self.temporary(2));
        for half in self.halves() {
            let places = numbers.map(|number| self.shape.row(number, half));
            for (at, to) in [(0, saved + 1), (1, saved)] {
                self.step(steps::SHIFT_DOWN, to, places[at], u32::from(high[at]) * 16);
            }
            for (at, value) in [(0, saved), (1, saved + 1)] {
                self.put_short(places[at], value, high[at], sgpr::EXEC + half);
            }
        }
        Ok(())
    }

    fn swap_halves(&mut self, dst: u32, source: u32) -> Result {
        let (dst, source) = (self.vgpr(dst, 1)?, self.vgpr_source(source, 1)?);
        if self.shape.halves == 2 {
            let (shape, saved) = (self.shape, self.temporary(1));
            self.step(steps::COPY, saved, shape.row(source, 0), 0);
            self.assign(shape.row(dst, 0), shape.row(source, 1), 0);
            self.assign(shape.row(dst, 1), saved, 1);
        }
        Ok(())
    }

    fn permute_rows(&mut self, dst: u32, codes: [u32; 3], selects: u32, cross: u32) -> Result {
        let (dst, source) = (self.vgpr(dst, 1)?, self.vgpr_source(codes[0], 1)?);
        let flags = ALL_ROWS_AND_BANKS | cross | ((selects & 3) * FETCH_INACTIVE);
        let permuted = self.temporary(1);
        for half in self.halves() {
            let op = rows(
                lanes::permute_selected,
                permuted,
                [0, 0, self.shape.row(source, half)],
                flags,
            );
            let op = self.with_scalars(op.active(half), [codes[1], codes[2]])?;
            self.emit(op);
            let copy = rows(steps::COPY, self.shape.row(dst, half), [permuted], 0);
            self.emit(Op {
                mask: sgpr::ENABLED,
                ..copy
            });
        }
        Ok(())
    }

    pub(super) fn matrix(
        &mut self,
        &(name, width, constant): &(&'static str, u8, Kind),
        dst: u32,
        codes: [u32; 3],
        words: [u32; 2],
    ) -> Result {
        self.named(name);
        let (shape, count) = (self.shape, 8 / self.shape.halves);
        let (a, b) = (
            self.vgpr_source(codes[0], width)?,
            self.vgpr_source(codes[1], width)?,
        );
        let addend = match codes[2] {
            code @ VGPR.. => Rows::Vgpr(self.vgpr_source(code, count)?),
            code => self.vector_source(code, constant)?,
        };
        let (dst, results) = (self.vgpr(dst, count)?, self.temporary(8));
        // Each of the eight rows holds two of the matrix.
        let parts = (0..8).map(|part| (part, part / shape.halves, part % shape.halves));
        for (part, at, half) in parts.clone() {
            let addend = match addend {
                Rows::Vgpr(first) => shape.row(first + at, half),
                Rows::Temporary(row) => row,
            };
            let src = [
                shape.row(a, 0),
                shape.row(b, 0),
                addend,
                shape.row(dst + at, half),
            ];
            let op = rows(
                matrix::multiply,
                results + u16::from(part),
                src,
                u32::from(part) * 2,
            );
            self.emit(Op {
                constants: words.map(u64::from),
                ..op
            });
        }
        for (part, at, half) in parts {
            self.assign(shape.row(dst + at, half), results + u16::from(part), half);
        }
        Ok(())
    }
}
