//! Tests at run time whether varying addresses happen to be adjacent.
//!
//! A clamped, wrapped or swizzled index is not linear, yet in most packets it steps by one. The test
//! costs a fraction of a gather, so it is made wherever the address comes from ids and not from data.

use super::Emitter;
use crate::cpu::gep;
use crate::cpu::vector::shape::Shape;
use crate::cpu::vector::source::Source;
use crate::llvm::{Opcode, Predicate, Type, Value};
use std::collections::HashSet;

/// Lane 0's value, and whether every active lane is the expected stride further on for each lane.
pub struct Run {
    pub base: Value,
    pub holds: Value,
}

/// Whether a varying address is worth testing.
pub fn may_be_adjacent(source: &Source, address: Value) -> bool {
    let (mut pending, mut seen) = (vec![address], HashSet::new());
    while let Some(value) = pending.pop() {
        if source.shape(value) != Shape::Varying || !seen.insert(value) {
            continue;
        }
        let is_data = value.address().is_some()
            || value.callee().is_some_and(|callee| !callee.is_intrinsic());
        if is_data || value.is(Opcode::LLVMMul) {
            return false;
        }
        pending.extend(value.operands());
    }
    true
}

impl Emitter<'_> {
    /// The test is made as far up the computation as can be, where values are narrow and several
    /// accesses share it.
    pub(super) fn run_of(&mut self, value: Value, stride: i64) -> Run {
        self.derived_run(value, stride)
            .unwrap_or_else(|| self.tested_run(value, stride))
    }

    fn derived_run(&mut self, value: Value, stride: i64) -> Option<Run> {
        use Opcode::*;
        let operands = value.operands();
        let mut varying =
            (0..operands.len()).filter(|&index| !self.source.shape(operands[index]).is_uniform());
        let (Some(index), None) = (varying.next(), varying.next()) else {
            return None;
        };
        let moving = operands[index];
        if self.source.shape(moving) != Shape::Varying
            || !operands.iter().all(|&operand| self.is_at_hand(operand))
        {
            return None;
        }
        let scale = match value.opcode()? {
            LLVMAdd | LLVMZExt | LLVMSExt if moving.ty().bits() >= Some(16) => 1,
            LLVMShl if index == 0 => 1i64.checked_shl(operands[1].as_int()?.try_into().ok()?)?,
            LLVMGetElementPtr if index == 0 => 1,
            LLVMGetElementPtr if moving.ty().bits() == Some(64) => {
                gep::terms(self.source.module, value)
                    .1
                    .iter()
                    .find(|term| term.0 == moving)?
                    .1
            }
            _ => return None,
        };
        let inner_stride = stride
            .checked_div(scale)
            .filter(|inner| inner * scale == stride && (1..=256).contains(inner))?;
        let Run { base, mut holds } = self.run_of(moving, inner_stride);
        let bases: Vec<_> = operands
            .iter()
            .map(|&operand| {
                if operand == moving {
                    base
                } else {
                    self.base(operand)
                }
            })
            .collect();
        let b = &self.b;
        if value.is_cast() {
            let last = b.add(
                base,
                base.ty().constant(inner_stride * i64::from(self.width - 1)),
            );
            holds = b.and(
                holds,
                b.icmp(
                    if value.is(LLVMSExt) {
                        Predicate::LLVMIntSLT
                    } else {
                        Predicate::LLVMIntULT
                    },
                    base,
                    last,
                ),
            );
        }
        Some(Run {
            base: b.copy(value, &bases).without_assumptions(),
            holds,
        })
    }

    fn tested_run(&mut self, value: Value, stride: i64) -> Run {
        let lanes = self.vector(value);
        let (b, ty, int) = (&self.b, value.ty(), Type::int(32));
        let offsets =
            |ty: Type| ty.constants((0..i64::from(self.width)).map(|lane| -lane * stride));
        let bases = b.freeze(if ty.is_ptr() {
            b.offset(lanes, offsets(Type::int(64)))
        } else {
            b.add(lanes, offsets(ty))
        });
        let first = b.intrinsic(
            "llvm.cttz",
            &[int],
            &[
                b.resize(self.bits(self.active()), int),
                Type::int(1).constant(1),
            ],
        );
        let base = b.extract_element(bases, first);
        let differs = self.restrict(b.icmp(Predicate::LLVMIntNE, bases, b.splat(base, self.width)));
        Run {
            base,
            holds: b.not(self.any(differs)),
        }
    }
}
