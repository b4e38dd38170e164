//! Finds loops that may spin until another work-item changes memory. Lanes in lock step, or packets
//! that run one after another, could wait in such a loop for ever.
//!
//! A loop is suspect if it reads memory in a way meant to see others' writes. It is cleared if it
//! provably gets on by itself. A wrong suspicion only costs speed.

use super::primitives::Primitive;
use crate::cfg::Cfg;
use crate::llvm::{Opcode, Value};
use llvm_sys::LLVMAtomicRMWBinOp as Rmw;
use std::collections::HashSet;
use std::ops::RangeInclusive;

struct Loop<'a> {
    cfg: &'a Cfg,
    range: &'a RangeInclusive<usize>,
    instructions: Vec<Value>,
}

/// The reads that a function may spin on.
pub fn polls(cfg: &Cfg) -> HashSet<Value> {
    cfg.loops
        .iter()
        .flat_map(|range| polls_in(cfg, range))
        .collect()
}

fn polls_in(cfg: &Cfg, range: &RangeInclusive<usize>) -> Vec<Value> {
    let this = Loop {
        cfg,
        range,
        instructions: cfg.instructions(range),
    };
    let has_fence = this
        .instructions
        .iter()
        .any(|instruction| instruction.is(Opcode::LLVMFence));
    let watches = |&read: &Value| {
        let sees_others = read.is_atomic()
            || read.is_volatile()
            || has_fence && !read.has_metadata("invariant.load");
        let is_stuck = |address| {
            !this.advances(address) && !this.retries_exchange(address) && !this.takes_ticket(read)
        };
        sees_others && read.is_used() && read.address().is_some_and(is_stuck)
    };
    let reads: Vec<_> = this.instructions.iter().copied().filter(watches).collect();
    if reads.is_empty() || this.has_own_barrier() || this.is_counted() {
        Vec::new()
    } else {
        reads
    }
}

impl Loop<'_> {
    fn defines(&self, value: Value) -> bool {
        self.cfg.is_defined_in(value, self.range)
    }

    fn is_header_phi(&self, value: Value) -> bool {
        value.is(Opcode::LLVMPHI) && value.block() == self.cfg.blocks[*self.range.start()]
    }

    /// Whether `test` holds for any of the loop's instructions that `values` are computed from.
    /// It looks behind a phi only if `through_phis`.
    fn any_source(
        &self,
        mut values: Vec<Value>,
        through_phis: bool,
        test: impl Fn(Value) -> bool,
    ) -> bool {
        let mut seen = HashSet::new();
        while let Some(value) = values.pop() {
            if !self.defines(value) || !seen.insert(value) {
                continue;
            }
            if test(value) {
                return true;
            }
            if through_phis || !value.is(Opcode::LLVMPHI) {
                values.extend(value.operands());
            }
        }
        false
    }

    /// Whether an address comes from a counter that moves in every round.
    fn advances(&self, address: Value) -> bool {
        let is_counter = |phi: Value| {
            let mut step = phi;
            loop {
                let inner: Vec<_> = step
                    .operands()
                    .into_iter()
                    .filter(|&operand| self.defines(operand))
                    .collect();
                match inner[..] {
                    [only] if only == phi => return step != phi,
                    [only]
                        if only.is_binary()
                            || only.is_cast()
                            || only.is(Opcode::LLVMGetElementPtr) =>
                    {
                        step = only
                    }
                    _ => return false,
                }
            }
        };
        self.any_source(vec![address], false, |value| {
            self.is_header_phi(value) && is_counter(value)
        })
    }

    fn updates_of(&self, address: Value) -> impl Iterator<Item = Value> {
        let updates = self
            .instructions
            .iter()
            .copied()
            .filter(|instruction| !instruction.is(Opcode::LLVMLoad));
        updates.filter(move |update| update.address() == Some(address))
    }

    /// Retrying a compare-and-swap with the value just seen succeeds without anyone's help.
    fn retries_exchange(&self, address: Value) -> bool {
        self.updates_of(address)
            .any(|update| update.is(Opcode::LLVMAtomicCmpXchg) && self.defines(update.operand(1)))
    }

    /// Whether it draws from a counter that the loop never takes back, as when sharing out work.
    fn takes_ticket(&self, read: Value) -> bool {
        read.is(Opcode::LLVMAtomicRMW)
            && matches!(
                read.atomic_operation(),
                Rmw::LLVMAtomicRMWBinOpAdd | Rmw::LLVMAtomicRMWBinOpSub
            )
            && read.operand(1).as_int().is_some_and(|step| step != 0)
            && self.updates_of(read.operand(0)).count() == 1
    }

    /// Whether the rest of the group runs in every round anyway.
    fn has_own_barrier(&self) -> bool {
        let ends = [self.range.start(), self.range.end()]
            .map(|&block| self.cfg.blocks[block].instructions());
        ends.concat()
            .into_iter()
            .any(|instruction| Primitive::of(instruction) == Some(Primitive::Barrier))
    }

    /// Whether every way out of the loop is decided without looking at memory.
    fn is_counted(&self) -> bool {
        let leaves = |block: &usize| {
            self.cfg.successors[*block]
                .iter()
                .any(|next| !self.range.contains(next))
        };
        let exits: Vec<_> = self.range.clone().filter(leaves).collect();
        // Whether any other exit is reached may itself depend on memory.
        if exits.is_empty()
            || exits
                .iter()
                .any(|block| block != self.range.start() && block != self.range.end())
        {
            return false;
        }
        let conditions = exits
            .into_iter()
            .filter_map(|block| self.cfg.blocks[block].terminator().condition());
        !self.any_source(conditions.collect(), true, |value| {
            let depends_on_path = value.is(Opcode::LLVMPHI) && !self.is_header_phi(value);
            depends_on_path
                || value.address().is_some()
                || value.callee().is_some_and(|callee| !callee.is_pure())
        })
    }
}
