//! Finds loops that may spin until another work-item changes memory. Lanes in lock step, or packets
//! that run one after another, could wait in such a loop for ever. Loops that wait by the clock count
//! too: their times would add up, where on a GPU they overlap.
//!
//! A loop is suspect if it reads memory in a way meant to see others' writes. It is cleared if it
//! provably gets on by itself. A wrong suspicion only costs speed.

use super::item::READ;
use super::primitives::Primitive;
use crate::cfg::Cfg;
use crate::llvm::{Block, Opcode, Value};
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
            || this.is_timed_by(read)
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

    /// Whether an address comes from a counter that moves in every round. One that comes round
    /// again counts only in a loop that also writes there, as when probing a hash table. A loop
    /// that only reads may be watching several flags in turn.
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
        let wraps = |value: Value| {
            use Opcode::{LLVMAnd, LLVMSRem, LLVMURem, LLVMXor};
            matches!(
                value.opcode(),
                Some(LLVMAnd | LLVMSRem | LLVMURem | LLVMXor)
            )
        };
        self.any_source(vec![address], false, |value| {
            self.is_header_phi(value) && is_counter(value)
        }) && (self.updates_of(address).next().is_some()
            || !self.any_source(vec![address], true, wraps))
    }

    fn updates_of(&self, address: Value) -> impl Iterator<Item = Value> {
        let updates = self
            .instructions
            .iter()
            .copied()
            .filter(|instruction| !instruction.is(Opcode::LLVMLoad));
        updates.filter(move |update| update.address() == Some(address))
    }

    /// Retrying a compare-and-swap with the value just seen succeeds without anyone's help, if
    /// every round tries. A lock expects another value, and a semaphore tries only when it is open.
    fn retries_exchange(&self, address: Value) -> bool {
        let retries = |update: &Value| {
            update.is(Opcode::LLVMAtomicCmpXchg)
                && self.defines(update.operand(1))
                && !self.is_computed(update.operand(1))
        };
        let tries = self.updates_of(address).filter(retries);
        self.always_passes(&tries.map(Value::block).collect())
    }

    /// Whether the loop does arithmetic to get a value, and does not just pass on what it has read.
    fn is_computed(&self, value: Value) -> bool {
        let (mut pending, mut seen) = (vec![value], HashSet::new());
        while let Some(value) = pending.pop() {
            match value.opcode() {
                _ if !self.defines(value) || !seen.insert(value) || value.address().is_some() => {}
                _ if value.is_binary() => return true,
                Some(Opcode::LLVMSelect) => pending.extend(&value.operands()[1..]),
                _ => pending.extend(value.operands()),
            }
        }
        false
    }

    /// Whether every whole round runs one of `blocks`.
    fn always_passes(&self, blocks: &HashSet<Block>) -> bool {
        let mut reached = HashSet::from([*self.range.start()]);
        for block in self.range.clone() {
            if reached.contains(&block) && !blocks.contains(&self.cfg.blocks[block]) {
                if block == *self.range.end() {
                    return false;
                }
                reached.extend(&self.cfg.successors[block]);
            }
        }
        true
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

    fn exits(&self) -> Vec<usize> {
        let leaves = |block: &usize| {
            self.cfg.successors[*block]
                .iter()
                .any(|next| !self.range.contains(next))
        };
        self.range.clone().filter(leaves).collect()
    }

    /// Whether `test` holds for anything that decides if the loop ends.
    fn ends_by(&self, test: impl Fn(Value) -> bool) -> bool {
        let condition = |block: usize| self.cfg.blocks[block].terminator().condition();
        let conditions = self.exits().into_iter().filter_map(condition);
        self.any_source(conditions.collect(), true, test)
    }

    fn is_timed_by(&self, read: Value) -> bool {
        read.callee().is_some_and(|callee| callee.name() == READ)
            && self.ends_by(|value| value == read)
    }

    /// Whether every way out of the loop is decided without looking at memory.
    fn is_counted(&self) -> bool {
        let exits = self.exits();
        // Whether any other exit is reached may itself depend on memory.
        if exits.is_empty()
            || exits
                .iter()
                .any(|block| block != self.range.start() && block != self.range.end())
        {
            return false;
        }
        !self.ends_by(|value| {
            let depends_on_path = value.is(Opcode::LLVMPHI) && !self.is_header_phi(value);
            depends_on_path
                || value.address().is_some()
                || value.callee().is_some_and(|callee| !callee.is_pure())
        })
    }
}
