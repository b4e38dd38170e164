//! The encodings of the vector ALU. Operations are looked up by their VOP3 opcodes.

use super::operands::{LITERAL, VGPR};
use super::steps::Operation;
use super::{Decoder, Result, bit, field, rows, unknown};
use crate::op::Kind;
use crate::vector::{self, Definition, compare, matrix, packed, steps};
use crate::wave::sgpr;

/// Where the opcodes of the short encodings lie among those of VOP3.
const VOP2: u32 = 256;
const VOP1: u32 = 384;
const FMA_F32: u32 = 531;
const FMA_F16: u32 = 584;
const VCC: u32 = sgpr::VCC as u32;

fn known(code: u32) -> &'static Definition {
    vector::find(code).expect("in the table")
}

fn find_packed(code: u32) -> Option<&'static Definition> {
    packed::TABLE.iter().find(|row| row.code == code)
}

/// Whether the operation adds to its destination.
fn accumulates(code: u32) -> bool {
    matches!(code, 258 | 262 | 299 | 310)
}

fn vop3_sources(second: u32) -> [u32; 3] {
    [0, 9, 18].map(|at| field(second, at, 9))
}

impl Decoder<'_> {
    /// The operation with a VOP3 opcode, or `None` if it is no such operation.
    fn by_code(&mut self, code: u32, dst: u32, mut codes: [u32; 3]) -> Option<Operation> {
        if code >= VOP2 {
            let definition = vector::find(code)?;
            self.named(definition.name);
            if accumulates(code) {
                codes[2] = VGPR + dst;
            }
            return Some(Operation::new(definition, dst, codes));
        }
        let (definition, condition) = compare::find(code % 128)?;
        let (prefix, sdst) = match code {
            128.. => ("v_cmpx_", sgpr::EXEC.into()),
            _ => ("v_cmp_", dst),
        };
        self.name = [prefix, condition, definition.name, ""];
        let mut operation = Operation::new(definition, 0, codes);
        (operation.sdst, operation.aux) = (sdst, code);
        Some(operation)
    }

    /// VOP1, VOP2 and VOPC.
    pub(super) fn short_vector(&mut self, word: u32) -> Result {
        let (mut a, b, dst) = (
            field(word, 0, 9),
            VGPR + field(word, 9, 8),
            field(word, 17, 8),
        );
        let dpp = self.dpp(&mut a)?;
        let (encoding, own, code, dst) = match word >> 25 {
            0x3f => ("VOP1", b - VGPR, VOP1 + (b - VGPR), dst),
            0x3e => ("VOPC", dst, dst, VCC),
            own => ("VOP2", own, VOP2 + own, dst),
        };
        let mut with_literal = |name, code, codes| {
            self.named(name);
            Operation::new(known(code), dst, codes)
        };
        let mut operation = match code {
            300 => with_literal("v_fmamk_f32", FMA_F32, [a, LITERAL, b]),
            301 => with_literal("v_fmaak_f32", FMA_F32, [a, b, LITERAL]),
            311 => with_literal("v_fmamk_f16", FMA_F16, [a, LITERAL, b]),
            312 => with_literal("v_fmaak_f16", FMA_F16, [a, b, LITERAL]),
            316 => {
                let mut operation = with_literal("v_pk_fmac_f16", FMA_F16, [a, b, VGPR + dst]);
                for operand in &mut operation.src {
                    operand.high[1] = !(128..LITERAL).contains(&operand.code);
                }
                Operation {
                    packed: true,
                    ..operation
                }
            }
            512.. => return Err(unknown(encoding, own)),
            _ => match self.by_code(code, dst, [a, b, VCC]) {
                Some(operation) => operation,
                None if dpp.is_some() => return Err(unknown(encoding, own) + " with DPP"),
                None => {
                    let result = self.between_lanes(code, dst, [a, b, 0], None);
                    return result.unwrap_or_else(|| Err(unknown(encoding, own)));
                }
            },
        };
        // The top bit of a short's register number selects the high half.
        if !operation.packed {
            for slot in 0..3 {
                let short = operation.input(slot).is_short();
                let operand = &mut operation.src[slot];
                if short && operand.code >= VGPR + 128 {
                    (operand.code, operand.high[0]) = (operand.code - 128, true);
                }
            }
            if operation.definition.output.is_short() {
                (operation.dst, operation.dst_high) = (dst % 128, dst >= 128);
            }
        }
        operation.dpp = dpp;
        let modifiers = dpp.map_or(0, |dpp| dpp.modifiers);
        for (operand, at) in operation.src.iter_mut().zip([0, 2]) {
            (operand.neg, operand.abs) = ([bit(modifiers, at); 2], bit(modifiers, at + 1));
        }
        self.operation(&operation)
    }

    pub(super) fn vop3(&mut self, first: u32, second: u32) -> Result {
        let (code, dst, mut codes) = (
            field(first, 16, 10),
            field(first, 0, 8),
            vop3_sources(second),
        );
        let dpp = self.dpp(&mut codes[0])?;
        let mut selects = field(first, 11, 4);
        let Some(mut operation) = self.by_code(code, dst, codes).filter(|_| code != 258) else {
            if dpp.is_some() || field(first, 8, 3) != 0 || second >> 27 != 0 {
                return Err(unknown("VOP3", code) + " with modifiers");
            }
            let result = self.between_lanes(code, dst, codes, Some(selects));
            return result.unwrap_or_else(|| Err(unknown("VOP3", code)));
        };
        let mut abs = field(first, 8, 3);
        if operation.definition.has_flag && code >= VOP2 {
            (operation.sdst, abs, selects) = (field(first, 8, 7), 0, 0);
        } else if accumulates(code) {
            selects = selects & !4 | selects >> 1 & 4;
        } else if matches!(code, 534 | 535) && selects != 0 {
            return Err("op_sel is not emulated here".into());
        }
        for (operand, at) in operation.src.iter_mut().zip(0..3) {
            (operand.abs, operand.neg[0]) = (bit(abs, at), bit(second, 29 + at));
            operand.high[0] = bit(selects, at);
        }
        self.operation(&Operation {
            dst_high: bit(selects, 3),
            clamp: bit(first, 15),
            omod: field(second, 27, 2),
            dpp,
            ..operation
        })
    }

    pub(super) fn vop3p(&mut self, first: u32, second: u32) -> Result {
        let (code, dst, mut codes) = (
            field(first, 16, 7),
            field(first, 0, 8),
            vop3_sources(second),
        );
        if let Some(form) = matrix::FORMS.get(code.wrapping_sub(matrix::FIRST_CODE) as usize) {
            return self.matrix(form, dst, codes, [first, second]);
        }
        let dpp = self.dpp(&mut codes[0])?;
        let pair = packed::PAIRS.get(code as usize);
        let (name, definition) = match pair {
            Some(&(name, code)) => (name, known(code)),
            None => find_packed(code)
                .map(|row| (row.name, row))
                .ok_or_else(|| unknown("VOP3P", code))?,
        };
        self.named(name);
        let (neg, neg_high) = (field(second, 29, 3), field(first, 8, 3));
        let (select, select_high) = (
            field(first, 11, 3),
            field(second, 27, 2) | field(first, 14, 1) << 2,
        );
        let mut operation = Operation {
            dst_high: code == 34,
            clamp: bit(first, 15) && !matches!(code, 19 | 26),
            aux: neg,
            dpp,
            packed: pair.is_some(),
            selects: true,
            ..Operation::new(definition, dst, codes)
        };
        for (operand, at) in operation.src.iter_mut().zip(0..3) {
            operand.high = [bit(select, at), bit(select_high, at)];
            // For the integer dot products, `neg` says which factors are signed.
            if definition.output != Kind::B32 {
                operand.neg = [bit(neg, at), bit(neg_high, at)];
            }
            if code >= 32 {
                (operand.abs, operand.narrow) = (bit(neg_high, at), bit(select_high, at));
            }
        }
        self.operation(&operation)
    }

    pub(super) fn vopd(&mut self, first: u32, second: u32) -> Result {
        if self.shape.halves == 2 {
            return Err("VOPD in wave64".into());
        }
        let dst = field(second, 24, 8);
        let mut x = self.dual(field(first, 22, 4), dst, first)?;
        let name = self.name[0];
        let y = self.dual(
            field(first, 17, 5),
            field(second, 17, 7) << 1 | !dst & 1,
            second,
        )?;
        self.name = ["v_dual_", name, " :: v_dual_", self.name[0]];
        // Both read their sources before either writes.
        if y.src.iter().any(|operand| operand.code == VGPR + dst) {
            x.detour = Some(self.temporary(1));
        }
        self.operation(&x)?;
        self.operation(&y)?;
        if let Some(row) = x.detour {
            self.emit(rows(steps::COPY, self.shape.row(dst as u8, 0), [row], 0).active(0));
        }
        Ok(())
    }

    /// One side of a VOPD, whose sources are in `word`.
    fn dual(&mut self, code: u32, dst: u32, word: u32) -> Result<Operation> {
        let (a, b) = (field(word, 0, 9), VGPR + field(word, 9, 8));
        let (plain, adding) = ([a, b, VCC], [a, b, VGPR + dst]);
        let (definition, codes) = match code {
            0 => (known(299), adding),
            1 => (known(FMA_F32), [a, b, LITERAL]),
            2 => (known(FMA_F32), [a, LITERAL, b]),
            3..=11 => (
                known([264, 259, 260, 261, 263, 385, 257, 272, 271][code as usize - 3]),
                plain,
            ),
            12 => (known(258), adding),
            13 => (find_packed(26).expect("in the table"), adding),
            16..=18 => (known([293, 280, 283][code as usize - 16]), plain),
            _ => return Err(unknown("VOPD", code)),
        };
        self.named(match code {
            1 => "fmaak_f32",
            2 => "fmamk_f32",
            13 => "dot2acc_f32_bf16",
            _ => &definition.name[2..],
        });
        Ok(Operation::new(definition, dst, codes))
    }
}
