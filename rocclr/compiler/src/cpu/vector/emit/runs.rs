//! Tests at run time whether varying addresses happen to be adjacent.
//!
//! A clamped, wrapped or swizzled index is not linear, yet in most packets it steps by one. The test
//! costs a fraction of a gather, so it is made wherever the address comes from ids and not from data.

use super::Emitter;
use crate::cpu::gep;
use crate::cpu::pointers::argument_offset;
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
        if is_data || value.is(Opcode::LLVMMul) && !may_be_by_one(source, value) {
            return false;
        }
        pending.extend(value.operands());
    }
    true
}

/// Whether a product is like that in `x[offset + i * increment]`, and not like that in
/// `x[i * width + column]`.
fn may_be_by_one(source: &Source, product: Value) -> bool {
    let is_argument = |value| argument_offset(source.module, value).is_some();
    let is_fixed = |&term: &Value| term == product || term.is_constant() || is_argument(term);
    let adds_little = |user: &Value| {
        user.is_cast() || user.is(Opcode::LLVMAdd) && user.operands().iter().all(is_fixed)
    };
    let [left, right] = [0, 1].map(|index| product.operand(index));
    let scales = |index, by| source.shape(index).linear().is_some() && is_argument(by);
    (scales(left, right) || scales(right, left)) && product.users().iter().all(adds_little)
}

impl Emitter<'_> {
    /// The test is made as far up the computation as can be, where values are narrow and several
    /// accesses share it.
    pub(super) fn run_of(&mut self, value: Value, stride: i64) -> Run {
        (self.linear_run(value, stride))
            .or_else(|| self.clamped_run(value, stride))
            .or_else(|| self.derived_run(value, stride))
            .unwrap_or_else(|| self.tested_run(value, stride))
    }

    fn linear_run(&mut self, value: Value, stride: i64) -> Option<Run> {
        let linear = self.source.shape(value).linear()?;
        (linear.stride == stride && linear.wrap.is_none()).then(|| Run {
            base: self.base(value),
            holds: Type::int(1).constant(1),
        })
    }

    /// A bound that leaves the first and the last lane alone does not touch those in between.
    fn clamped_run(&mut self, value: Value, stride: i64) -> Option<Run> {
        use Predicate::*;
        let name = value.callee_name();
        let (order, limits_last) = match name.strip_prefix("llvm.")?.split_once('.')?.0 {
            "smin" => (LLVMIntSLE, true),
            "smax" => (LLVMIntSLE, false),
            "umin" => (LLVMIntULE, true),
            "umax" => (LLVMIntULE, false),
            _ => return None,
        };
        let operands = value.arguments();
        let fixed = operands
            .iter()
            .position(|&it| self.source.shape(it).is_uniform())?;
        // An idle lane may well be out of bounds, and only the test of each lane can ignore it.
        if self.mask.is_some()
            || value.ty().bits() < Some(32)
            || !operands.iter().all(|&it| self.is_at_hand(it))
        {
            return None;
        }
        let (Run { base, holds }, bound) = (
            self.run_of(operands[1 - fixed], stride),
            self.base(operands[fixed]),
        );
        let b = &self.b;
        let last = b.add(base, base.ty().constant(stride * i64::from(self.width - 1)));
        let inside = match limits_last {
            true => b.icmp(order, last, bound),
            false => b.icmp(order, bound, base),
        };
        let holds = b.and(holds, b.and(b.icmp(order, base, last), inside));
        Some(Run { base, holds })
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
        if !operands.iter().all(|&operand| self.is_at_hand(operand)) {
            return None;
        }
        if let Some(linear) = self.source.shape(moving).linear() {
            let is_product = value.is(LLVMMul) && linear.wrap.is_none();
            let [first, factor] =
                is_product.then(|| [moving, operands[1 - index]].map(|it| self.base(it)))?;
            let (b, ty) = (&self.b, value.ty());
            let step = b.mul(factor, ty.constant(linear.stride));
            return Some(Run {
                base: b.mul(first, factor),
                holds: b.icmp(Predicate::LLVMIntEQ, step, ty.constant(stride)),
            });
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
