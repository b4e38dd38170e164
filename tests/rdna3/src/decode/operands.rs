//! Operand codes: registers and constants.

use super::{Decoder, Result};
use crate::op::{Handler, Kind, Op, Scalar};
use crate::vector::steps;
use crate::wave::sgpr;
use crate::{LDS_APERTURE, SCRATCH_APERTURE};

pub const LITERAL: u32 = 255;
/// The code of v0.
pub const VGPR: u32 = 256;

/// The floating-point constants from code 240, in double and in half precision.
const FLOATS: [(f64, u16); 9] = [
    (0.5, 0x3800),
    (-0.5, 0xb800),
    (1.0, 0x3c00),
    (-1.0, 0xbc00),
    (2.0, 0x4000),
    (-2.0, 0xc000),
    (4.0, 0x4400),
    (-4.0, 0xc400),
    (f64::from_bits(0x3fc4_5f30_6dc9_c882), 0x3118),
];

/// The rows of a source.
#[derive(Clone, Copy)]
pub enum Rows {
    Vgpr(u8),
    /// A broadcast value, which serves both halves.
    Temporary(u16),
}

impl Decoder<'_> {
    fn note(&mut self, file: char, first: u32, count: u8) {
        if let Some(registers) = &mut self.registers {
            registers.extend((0..count).map(|at| (file, first as u16 + u16::from(at))));
        }
    }

    pub(super) fn vgpr(&mut self, number: u32, count: u8) -> Result<u8> {
        let (end, limit) = (number + u32::from(count), self.shape.vgprs);
        if end > limit.into() {
            return Err(format!("v{} is beyond the kernel's {limit} VGPRs", end - 1));
        }
        self.note('v', number, count);
        Ok(number as u8)
    }

    /// The VGPRs that a source code names.
    pub(super) fn vgpr_source(&mut self, code: u32, count: u8) -> Result<u8> {
        let number = code.checked_sub(VGPR).ok_or("a source must be a VGPR")?;
        self.vgpr(number, count)
    }

    /// `count` scalar registers. `null` gives `instead`.
    pub(super) fn sgpr(&mut self, code: u32, count: u8, instead: u8) -> Result<u8> {
        let end = code + u32::from(count);
        let aligned = code.is_multiple_of(count.clamp(1, 4).into());
        match code as u8 {
            sgpr::NULL if code < 128 && count <= 2 => return Ok(instead),
            _ if aligned && end <= sgpr::COUNT.into() => self.note('s', code, count),
            sgpr::VCC.. if aligned && end <= 128 && count <= 2 => {}
            _ => return Err(format!("{count} scalar registers cannot start at {code}")),
        }
        Ok(code as u8)
    }

    pub(super) fn scalar_target(&mut self, code: u32, count: u8) -> Result<u8> {
        self.sgpr(code, count, sgpr::SINK)
    }

    pub(super) fn literal(&mut self) -> Result<u32> {
        self.word(self.literal)
    }

    pub(super) fn scalar_source(&mut self, code: u32, kind: Kind) -> Result<Scalar> {
        let wide = kind.words() == 2;
        let constant = match code {
            0..128 => {
                return Ok(Scalar::register(self.sgpr(
                    code,
                    kind.words(),
                    sgpr::ZERO,
                )?));
            }
            128..=192 => u64::from(code - 128),
            193..=208 => (192 - i64::from(code)) as u64,
            235 => LDS_APERTURE,
            236 => LDS_APERTURE | 0xffff_ffff,
            237 => SCRATCH_APERTURE,
            238 => SCRATCH_APERTURE | 0xffff_ffff,
            240..=248 => match (kind, FLOATS[code as usize - 240]) {
                (_, (value, _)) if wide => value.to_bits(),
                (Kind::F16 | Kind::H16 | Kind::F16x2, (_, half)) => half.into(),
                (Kind::Bf16x2, (value, _)) => ((value as f32).to_bits() >> 16).into(),
                (_, (value, _)) => (value as f32).to_bits().into(),
            },
            253 => return Ok(Scalar::register(sgpr::SCC)),
            LITERAL => match (kind, self.literal()?) {
                (Kind::F64, word) => u64::from(word) << 32,
                (Kind::I64, word) => word as i32 as u64,
                (_, word) => word.into(),
            },
            _ => return Err(format!("source {code} is not possible here")),
        };
        Ok(Scalar::constant(match kind {
            // An inline constant stands for both elements.
            Kind::F16x2 | Kind::Bf16x2 if code != LITERAL => (constant & 0xffff) * 0x1_0001,
            _ => constant,
        }))
    }

    pub(super) fn broadcast(&mut self, value: Scalar, words: u8) -> u16 {
        let run: Handler = match words {
            2 => steps::broadcast_pair,
            _ => steps::broadcast,
        };
        let dst = self.temporary(words);
        let op = Op::new(run).reading(0, value);
        self.emit(Op { dst, ..op });
        dst
    }

    pub(super) fn vector_source(&mut self, code: u32, kind: Kind) -> Result<Rows> {
        if code >= VGPR {
            return self.vgpr_source(code, kind.words()).map(Rows::Vgpr);
        }
        let value = self.scalar_source(code, kind)?;
        Ok(Rows::Temporary(self.broadcast(value, kind.words())))
    }

    pub(super) fn row(&self, rows: Rows, half: u8) -> u16 {
        match rows {
            Rows::Vgpr(number) => self.shape.row(number, half),
            Rows::Temporary(row) => row,
        }
    }
}
