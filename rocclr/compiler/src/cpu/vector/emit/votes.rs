//! What lanes learn about each other: wave operations, and whether they agree at a branch.

use super::Emitter;
use super::values::Parts;
use crate::cpu::primitives::Primitive;
use crate::cpu::x86;
use crate::llvm::{Opcode, Predicate, Type, Value};

/// Conditions are followed through this many levels of `and` and `or`.
const DEPTH: u32 = 6;

/// Tests that, when true, show that a condition holds in all lanes or in none.
pub struct Agreement {
    pub all: Value,
    pub none: Value,
}

impl Emitter<'_> {
    /// A packet is one wave, so these are operations on its vectors.
    pub(super) fn wave_operation(&mut self, call: Value, primitive: Primitive) -> Parts {
        let long = Type::int(64);
        let is_uniform = |index| self.source.shape(call.operand(index)).is_uniform();
        let result = match primitive {
            Primitive::ActiveMask => self.b.resize(self.bits(self.active()), long),
            Primitive::Ballot => {
                let uniform = is_uniform(0);
                let predicates = self.vector(call.operand(1));
                let votes = self.b.resize(
                    self.bits(self.restrict(self.b.is_nonzero(predicates))),
                    long,
                );
                let members = if uniform {
                    self.base(call.operand(0))
                } else {
                    self.vector(call.operand(0))
                };
                self.b.and(
                    members,
                    if uniform {
                        votes
                    } else {
                        self.b.splat(votes, self.width)
                    },
                )
            }
            Primitive::Shuffle => {
                let lanes = if is_uniform(2) {
                    self.base(call.operand(2))
                } else {
                    self.vector(call.operand(2))
                };
                let values = self.vector(call.operand(1));
                let b = &self.b;
                let (values, lanes) = (
                    // Reading an inactive lane is unspecified, but programs rely on the 0 that GPUs give.
                    b.select(self.active(), b.freeze(values), values.ty().zero()),
                    b.and(
                        b.freeze(lanes),
                        lanes.ty().constant((self.width - 1).into()),
                    ),
                );
                match lanes.ty().is_vector() {
                    true => x86::permute(b, values, lanes),
                    false => b.extract_element(values, lanes),
                }
            }
            // Lanes are in lock step, and a barrier is the end of its block.
            _ => return Vec::new(),
        };
        vec![result]
    }

    /// Whether all lanes, which are all active, take the same way at a branch.
    pub(super) fn agreement(&mut self, condition: Value) -> Agreement {
        self.scalar_agreement(condition, DEPTH)
            .unwrap_or_else(|| self.vector_agreement(condition))
    }

    fn vector_agreement(&mut self, condition: Value) -> Agreement {
        let lanes = self.vector(condition);
        Agreement {
            all: self.all(lanes),
            none: self.b.not(self.any(lanes)),
        }
    }

    /// Bounds checks compare a linear value with a uniform one, which the first and the last lane settle.
    fn scalar_agreement(&mut self, condition: Value, depth: u32) -> Option<Agreement> {
        let source = self.source;
        if source.shape(condition).is_uniform() {
            let all = self.base(condition);
            let all = self.b.freeze(all);
            return Some(Agreement {
                all,
                none: self.b.not(all),
            });
        }
        let operands = condition
            .opcode()
            .filter(|_| depth > 0)
            .map(|_| condition.operands())?;
        if !operands.iter().all(|&operand| self.is_at_hand(operand)) {
            return None;
        }
        let (left, right, is_and) = match (condition.opcode()?, &operands[..]) {
            (Opcode::LLVMICmp, &[left, right]) => {
                return self.compare_ends(condition.predicate(), left, right);
            }
            (Opcode::LLVMAnd, &[left, right]) => (left, right, true),
            (Opcode::LLVMOr, &[left, right]) => (left, right, false),
            (Opcode::LLVMSelect, &[left, right, no]) if no.as_int() == Some(0) => {
                (left, right, true)
            }
            (Opcode::LLVMSelect, &[left, yes, right]) if yes.as_int() == Some(-1) => {
                (left, right, false)
            }
            _ => return None,
        };
        let (left, right) = (
            self.scalar_agreement(left, depth - 1)?,
            self.scalar_agreement(right, depth - 1)?,
        );
        let b = &self.b;
        Some(match is_and {
            true => Agreement {
                all: b.and(left.all, right.all),
                none: b.or(left.none, right.none),
            },
            false => Agreement {
                all: b.or(left.all, right.all),
                none: b.and(left.none, right.none),
            },
        })
    }

    fn compare_ends(
        &mut self,
        predicate: Predicate,
        left: Value,
        right: Value,
    ) -> Option<Agreement> {
        use Predicate::*;
        let on_left = self.source.shape(right).is_uniform();
        let (moving, fixed) = if on_left {
            (left, right)
        } else {
            (right, left)
        };
        let (linear, ty) = (self.source.shape(moving).linear()?, moving.ty());
        let span = linear.stride * i64::from(self.width - 1);
        let fits = span.unsigned_abs() < 1 << (ty.bits()? - 1);
        if !self.source.shape(fixed).is_uniform() || !fits {
            return None;
        }
        let (parts, fixed) = (self.parts(moving), self.base(fixed));
        let b = &self.b;
        let (first, fixed) = (b.freeze(parts[0]), b.freeze(fixed));
        let last = b.add(first, ty.constant(span));
        let (low, high) = if span < 0 {
            (last, first)
        } else {
            (first, last)
        };
        let mut sound = linear.wrap.map_or(Type::int(1).constant(1), |wrap| {
            self.is_unwrapped(wrap, b.freeze(parts[1]))
        });
        if matches!(predicate, LLVMIntEQ | LLVMIntNE) {
            let missed = b.and(
                sound,
                b.icmp(LLVMIntUGT, b.sub(fixed, low), ty.constant(span.abs())),
            );
            let never = Type::int(1).zero();
            return Some(if predicate == LLVMIntEQ {
                Agreement {
                    all: never,
                    none: missed,
                }
            } else {
                Agreement {
                    all: missed,
                    none: never,
                }
            });
        }
        let signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
        sound = b.and(
            sound,
            b.icmp(if signed { LLVMIntSLE } else { LLVMIntULE }, low, high),
        );
        let holds = |end| {
            if on_left {
                b.icmp(predicate, end, fixed)
            } else {
                b.icmp(predicate, fixed, end)
            }
        };
        // If it holds at its harder end it holds everywhere, and if not at its easier end, nowhere.
        let wants_low =
            matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntULT | LLVMIntULE) == on_left;
        let (easier, harder) = if wants_low { (low, high) } else { (high, low) };
        Some(Agreement {
            all: b.and(sound, holds(harder)),
            none: b.and(sound, b.not(holds(easier))),
        })
    }
}
