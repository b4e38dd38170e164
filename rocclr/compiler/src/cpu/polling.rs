//! Finds loops that may spin until another work-item changes memory. Lanes in lock step, or packets
//! that run one after another, could wait in such a loop for ever.

use super::cfg::Cfg;
use super::primitives::Primitive;
use crate::llvm::{Opcode, Value};
use llvm_sys::LLVMAtomicRMWBinOp as Rmw;
use std::collections::HashSet;
use std::ops::RangeInclusive;

pub fn polls(cfg: &Cfg, range: &RangeInclusive<usize>) -> bool {
    let instructions = cfg.instructions(range);
    let varies = |value| cfg.is_defined_in(value, range);
    // Retrying a compare-and-swap with the value just seen succeeds without anyone's help.
    let retried: Vec<_> = instructions
        .iter()
        .filter(|instruction| {
            instruction.is(Opcode::LLVMAtomicCmpXchg) && varies(instruction.operand(1))
        })
        .map(|exchange| exchange.operand(0))
        .collect();
    let watches = |&instruction: &Value| {
        let reads = (instruction.is_atomic() || instruction.is_volatile()) && instruction.is_used();
        reads
            && !takes_ticket(instruction)
            && instruction
                .address()
                .is_some_and(|address| !varies(address) && !retried.contains(&address))
    };
    let has_own_barrier = |latch: usize| {
        let ends = [*range.start(), latch].map(|block| cfg.blocks[block].instructions());
        ends.concat()
            .into_iter()
            .any(|instruction| Primitive::of(instruction) == Some(Primitive::Barrier))
    };
    instructions.iter().any(watches) && !has_own_barrier(*range.end()) && !is_counted(cfg, range)
}

/// Whether it draws from a counter, as loops that share out work do.
fn takes_ticket(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMAtomicRMW)
        && matches!(
            instruction.atomic_operation(),
            Rmw::LLVMAtomicRMWBinOpAdd | Rmw::LLVMAtomicRMWBinOpSub
        )
        && instruction
            .operand(1)
            .as_int()
            .is_some_and(|step| step != 0)
}

/// Whether every way out of the loop is decided without looking at memory.
fn is_counted(cfg: &Cfg, range: &RangeInclusive<usize>) -> bool {
    let exits = range.clone().filter(|&block| {
        cfg.successors[block]
            .iter()
            .any(|next| !range.contains(next))
    });
    let exits: Vec<_> = exits.collect();
    // Whether any other exit is reached may itself depend on memory.
    if exits
        .iter()
        .any(|block| block != range.start() && block != range.end())
    {
        return false;
    }
    let mut pending: Vec<_> = exits
        .into_iter()
        .filter_map(|block| cfg.blocks[block].terminator().condition())
        .collect();
    let mut seen = HashSet::new();
    while let Some(value) = pending.pop() {
        if !cfg.is_defined_in(value, range) || !seen.insert(value) {
            continue;
        }
        let depends_on_path =
            value.is(Opcode::LLVMPHI) && value.block() != cfg.blocks[*range.start()];
        if depends_on_path
            || value.address().is_some()
            || value.callee().is_some_and(|callee| !callee.is_pure())
        {
            return false;
        }
        pending.extend(value.operands());
    }
    true
}
