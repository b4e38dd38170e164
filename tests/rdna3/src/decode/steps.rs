//! Emits a vector operation with the steps that its operands, its modifiers and the mode ask for.

use super::lanes::Dpp;
use super::operands::{LITERAL, Rows};
use super::{Decoder, Result, rows};
use crate::op::{Handler, Kind, Op};
use crate::vector::{Definition, steps};
use crate::wave::sgpr;

#[derive(Clone, Copy, Default)]
pub struct Operand {
    pub code: u32,
    pub abs: bool,
    /// For a pair of shorts, each element has its own of these two.
    pub neg: [bool; 2],
    /// Whether a short is the register's high half.
    pub high: [bool; 2],
    /// Whether it is a half, although the operation takes singles.
    pub narrow: bool,
}

/// A vector instruction that works on each lane alone, whatever its encoding.
#[derive(Clone, Copy)]
pub struct Operation {
    pub definition: &'static Definition,
    pub src: [Operand; 4],
    pub dst: u32,
    pub dst_high: bool,
    /// Where the flags go.
    pub sdst: u32,
    pub clamp: bool,
    pub omod: u32,
    pub aux: u32,
    pub dpp: Option<Dpp>,
    /// Whether the operation is done on both halves of its registers.
    pub packed: bool,
    /// Whether `high` selects among the elements of a pair.
    pub selects: bool,
    /// A temporary row that takes the result instead.
    pub detour: Option<u16>,
}

impl Operation {
    pub fn new(definition: &'static Definition, dst: u32, codes: [u32; 3]) -> Self {
        let vcc = sgpr::VCC.into();
        let operand = |code| Operand {
            code,
            ..Operand::default()
        };
        Self {
            definition,
            src: [codes[0], codes[1], codes[2], vcc].map(operand),
            dst,
            dst_high: false,
            sdst: vcc,
            clamp: false,
            omod: 0,
            aux: 0,
            dpp: None,
            packed: false,
            selects: false,
            detour: None,
        }
    }

    pub fn input(&self, slot: usize) -> Kind {
        match self.definition.inputs.get(slot) {
            Some(_) if self.src[slot].narrow => Kind::F16,
            kind => kind.copied().unwrap_or(Kind::None),
        }
    }
}

impl Decoder<'_> {
    pub(super) fn operation(&mut self, operation: &Operation) -> Result {
        let Definition { output, inputs, .. } = *operation.definition;
        let (halves, first) = (self.shape.halves, operation.src[0]);
        let plain = !first.abs && !first.neg[0] && operation.detour.is_none();
        if operation.definition.code == 385 && first.code <= LITERAL && plain {
            return self.move_scalar(operation.dst, first.code);
        }
        let mut op = Op::new(operation.definition.run);
        if operation.clamp && !output.is_float() && !inputs[0].is_float() && output != Kind::None {
            op.run = operation.definition.saturating.ok_or("it cannot clamp")?;
        }
        if output == Kind::F16 && self.mode.saturates_half() {
            return Err("the FP16_OVFL mode is not emulated".into());
        }
        // Scalars are read before the first half can overwrite them.
        let mut sources = [Rows::Temporary(0); 4];
        for (slot, source) in sources.iter_mut().enumerate() {
            let code = operation.src[slot].code;
            match operation.input(slot) {
                Kind::None => {}
                Kind::Mask => op.src[slot] = self.sgpr(code, halves, sgpr::ZERO)?.into(),
                kind => *source = self.vector_source(code, kind)?,
            }
        }
        let dst = match output {
            Kind::None => 0,
            _ => self.vgpr(operation.dst, output.words())?,
        };
        if operation.definition.has_flag {
            op.sdst = self.scalar_target(operation.sdst, halves)?;
        }
        let shared = self.temporaries;
        for half in self.halves() {
            self.temporaries = shared;
            let mut op = op.active(half);
            (op.sdst, op.aux) = (op.sdst + half, operation.aux);
            op.dst = operation.detour.unwrap_or(self.shape.row(dst, half));
            for (slot, &source) in sources.iter().enumerate() {
                op.src[slot] = match operation.input(slot) {
                    Kind::Mask => op.src[slot] + u16::from(half),
                    _ => self.row(source, half),
                };
            }
            if let Some(dpp) = operation.dpp {
                (op.src[0], op.mask) = (self.permute(dpp, op.src[0], half), sgpr::ENABLED);
            }
            self.half_operation(operation, op);
        }
        Ok(())
    }

    fn move_scalar(&mut self, dst: u32, code: u32) -> Result {
        let op = Op::new(steps::broadcast).reading(0, self.scalar_source(code, Kind::B32)?);
        let number = self.vgpr(dst, 1)?;
        for half in self.halves() {
            let dst = self.shape.row(number, half);
            self.emit(Op {
                dst,
                ..op.active(half)
            });
        }
        Ok(())
    }

    /// Emits the ops for 32 lanes. `op` has the rows as they are before any step.
    fn half_operation(&mut self, operation: &Operation, op: Op) {
        if operation.packed {
            let parts = [0, 1].map(|part| self.detoured(operation, op, part));
            let mask = op.mask;
            self.emit(Op {
                mask,
                ..rows(steps::PACK, op.dst, parts, 0)
            });
        } else if operation.definition.output.is_short() {
            let result = self.detoured(operation, op, 0);
            self.put_short(op.dst, result, operation.dst_high, op.mask);
        } else {
            self.compute(operation, op, 0);
        }
    }

    /// Puts the low half of row `value` into one half of row `dst`, and keeps the other.
    pub(super) fn put_short(&mut self, dst: u16, value: u16, high: bool, mask: u8) {
        let op = match high {
            true => rows(steps::PACK, dst, [dst, value], 0),
            false => rows(steps::PACK, dst, [value, dst], 2),
        };
        self.emit(Op { mask, ..op });
    }

    fn detoured(&mut self, operation: &Operation, op: Op, part: usize) -> u16 {
        let dst = self.temporary(1);
        self.compute(operation, Op { dst, ..op }, part);
        dst
    }

    fn compute(&mut self, operation: &Operation, mut op: Op, part: usize) {
        let Definition { output, inputs, .. } = *operation.definition;
        for slot in 0..inputs.len() {
            op.src[slot] = self.prepare(operation, slot, op.src[slot], part);
        }
        let rounding = match output {
            _ if operation.definition.name.starts_with("v_rndne") => 0,
            Kind::F32 => self.mode.rounding(inputs[0] != Kind::F64),
            Kind::F16 | Kind::F64 => self.mode.rounding(false),
            _ => 0,
        };
        let round = |aux| rows(steps::set_rounding, 0, [], aux);
        self.ops.extend((rounding != 0).then(|| round(rounding)));
        self.emit(op);
        if output.is_float() {
            self.finish_float(operation, op);
        }
        self.ops.extend((rounding != 0).then(|| round(0)));
    }

    /// Gives the row of a source after its steps.
    fn prepare(&mut self, operation: &Operation, slot: usize, mut row: u16, part: usize) -> u16 {
        let (kind, operand) = (operation.input(slot), operation.src[slot]);
        let pair = matches!(kind, Kind::F16x2 | Kind::Bf16x2) && operation.selects;
        let high = kind.is_short() && operand.high[part];
        let flushes = kind.is_float() && self.mode.flushes_inputs(kind == Kind::F32);
        let signed = operand.abs || operand.neg[part];
        if matches!(kind, Kind::None | Kind::Mask)
            || !(pair || high || flushes || signed || kind == Kind::F16)
        {
            return row;
        }
        let own = self.temporary(kind.words());
        if pair {
            let [low, high] = operand.high.map(u32::from);
            self.emit(rows(steps::PACK, own, [row, row], low | high << 1));
            let [low, high] = operand.neg.map(u32::from);
            return self.step(steps::NEG, own, own, low << 15 | high << 31);
        }
        if high {
            row = self.step(steps::SHIFT_DOWN, own, row, 16);
        }
        if signed {
            let run = match (operand.abs, operand.neg[part]) {
                (true, true) => steps::NEG_ABS,
                (true, false) => steps::ABS,
                _ => steps::NEG,
            };
            let sign = match kind {
                Kind::F16x2 | Kind::Bf16x2 => 0x8000_8000,
                _ if kind.is_short() => 1 << 15,
                _ => 1 << 31,
            };
            let top = u16::from(kind.words() - 1);
            self.step(run, own + top, row + top, sign);
            if top == 1 {
                self.step(steps::COPY, own, row, 0);
            }
            row = own;
        }
        if flushes {
            row = self.step(flush(kind), own, row, 0);
        }
        if kind == Kind::F16 {
            row = self.step(steps::WIDEN, own, row, 0);
        }
        row
    }

    /// Emits the steps that change a result in place.
    fn finish_float(&mut self, operation: &Operation, op: Op) {
        let kind = operation.definition.output;
        let flushes = self.mode.flushes_results(kind == Kind::F32);
        let (scale, clamp) = match kind {
            Kind::F64 => (steps::SCALE_DOUBLE, steps::CLAMP_DOUBLE),
            _ => (steps::SCALE_SINGLE, steps::CLAMP_SINGLE),
        };
        let scales = operation.omod != 0 && flushes && !self.mode.ieee();
        let factor = [1f32, 2.0, 4.0, 0.5][operation.omod as usize].to_bits();
        let all = [
            (scales, scale, factor),
            (operation.clamp, clamp, self.mode.clamps_nan().into()),
            (kind == Kind::F16, steps::NARROW, 0),
            (flushes, flush(kind), 0),
        ];
        for (_, run, aux) in all.into_iter().filter(|step| step.0) {
            let mask = op.mask;
            self.emit(Op {
                mask,
                ..rows(run, op.dst, [op.dst], aux)
            });
        }
    }
}

fn flush(kind: Kind) -> Handler {
    match kind {
        Kind::F16 => steps::FLUSH_HALF,
        Kind::F32 => steps::FLUSH_SINGLE,
        _ => steps::FLUSH_DOUBLE,
    }
}
