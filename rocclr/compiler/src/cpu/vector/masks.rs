//! Keeps masks in the form that the instruction set uses.
//!
//! Without mask registers, LLVM packs a vector of `i1` into bytes to combine it, test it or carry it
//! to another block, and unpacks it for each use. This does all that on 32-bit lanes instead.

use crate::cfg::reverse_postorder;
use crate::cpu::x86;
use crate::llvm::{Builder, Opcode, Predicate, Type, Value};
use std::collections::{HashMap, HashSet};

pub fn widen(function: Value, width: u32) {
    if x86::has_mask_registers() || width == 1 {
        return;
    }
    let (narrow, wide) = (Type::int(1).vector(width), Type::int(32).vector(width));
    let instructions: Vec<_> = reverse_postorder(function.blocks()[0])
        .into_iter()
        .flat_map(|block| block.instructions())
        .collect();
    let mut widened = Widened {
        wide,
        masks: HashMap::new(),
    };
    let (mut replaced, mut gone) = (Vec::new(), HashSet::new());
    for instruction in instructions {
        let b = Builder::before(instruction);
        if instruction.ty() == narrow
            && let Some(result) = widened.logic(&b, instruction)
        {
            widened.masks.insert(instruction, result);
            replaced.push(instruction);
            gone.insert(instruction);
            continue;
        }
        if let Some(result) = widened.test(&b, instruction) {
            instruction.replace(result);
            continue;
        }
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            let is_at_home = || operand.block() == instruction.block() && !gone.contains(&operand);
            if operand.ty() == narrow && operand.opcode().is_some() && !is_at_home() {
                let lanes = widened.get(operand);
                let rebuilt = b.icmp(Predicate::LLVMIntSLT, lanes, wide.zero());
                widened.masks.insert(rebuilt, lanes);
                instruction.set_operand(index, rebuilt);
            }
        }
    }
    for phi in replaced.iter().filter(|mask| mask.is(Opcode::LLVMPHI)) {
        for (value, from) in phi.incoming() {
            let value = if value.opcode().is_some() {
                widened.get(value)
            } else {
                widened.constant(&Builder::before(from.terminator()), value)
            };
            widened.masks[phi].add_incoming(value, from);
        }
    }
    replaced
        .into_iter()
        .for_each(|mask| mask.replace(narrow.undef()));
}

struct Widened {
    wide: Type,
    masks: HashMap<Value, Value>,
}

impl Widened {
    fn constant(&self, b: &Builder, mask: Value) -> Value {
        if mask.is_undef() {
            self.wide.undef()
        } else {
            b.cast(Opcode::LLVMSExt, mask, self.wide)
        }
    }

    /// The wide form of an instruction's result.
    fn get(&mut self, mask: Value) -> Value {
        *self
            .masks
            .entry(mask)
            .or_insert_with(|| Builder::before(mask.next()).cast(Opcode::LLVMSExt, mask, self.wide))
    }

    /// The wide form of an instruction that makes a mask out of masks.
    fn logic(&mut self, b: &Builder, instruction: Value) -> Option<Value> {
        use Opcode::*;
        let (opcode, operands) = (instruction.opcode()?, instruction.operands());
        let mut wide = |index: usize| {
            if operands[index].opcode().is_some() {
                self.get(operands[index])
            } else {
                self.constant(b, operands[index])
            }
        };
        Some(match opcode {
            LLVMPHI => b.phi(self.wide, &[]),
            LLVMAnd | LLVMOr | LLVMXor => b.binary(opcode, wide(0), wide(1)),
            LLVMFreeze => b.freeze(wide(0)),
            LLVMSelect if !operands[0].ty().is_vector() => b.select(operands[0], wide(1), wide(2)),
            LLVMSelect if operands[1] == instruction.ty().constant(-1) => {
                b.or(wide(0), b.freeze(wide(2)))
            }
            LLVMSelect if operands[2] == instruction.ty().zero() => {
                b.and(wide(0), b.freeze(wide(1)))
            }
            LLVMSelect => b.or(
                b.and(wide(0), b.freeze(wide(1))),
                b.and(b.not(wide(0)), b.freeze(wide(2))),
            ),
            _ => return None,
        })
    }

    /// A test for no lanes or all lanes, done on one register that the others are folded into.
    fn test(&mut self, b: &Builder, instruction: Value) -> Option<Value> {
        let is_equality = instruction.is(Opcode::LLVMICmp)
            && matches!(
                instruction.predicate(),
                Predicate::LLVMIntEQ | Predicate::LLVMIntNE
            );
        let bits = is_equality
            .then(|| instruction.operand(0))
            .filter(|bits| bits.is(Opcode::LLVMBitCast))?;
        let (mask, against, register) = (
            bits.operand(0),
            instruction.operand(1).as_int()?,
            x86::register_lanes(),
        );
        let is_mask =
            mask.ty() == Type::int(1).vector(self.wide.length()) && mask.opcode().is_some();
        if !is_mask || !matches!(against, 0 | -1) || self.wide.length() <= register {
            return None;
        }
        let (wide, lanes) = (self.get(mask), i64::from(register));
        let parts = (0..i64::from(self.wide.length()) / lanes)
            .map(|part| b.shuffle(wide, part * lanes..(part + 1) * lanes));
        let folded = parts.reduce(|left, right| {
            if against == 0 {
                b.or(left, right)
            } else {
                b.and(left, right)
            }
        })?;
        let signs = b.bitcast(
            b.icmp(Predicate::LLVMIntSLT, folded, folded.ty().zero()),
            Type::int(register),
        );
        Some(b.icmp(instruction.predicate(), signs, signs.ty().constant(against)))
    }
}
