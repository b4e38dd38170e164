//! Finds `_sync` operations that may have to wait for a member which makes the same call in another
//! branch or another round of a loop. Lanes in lock step cannot wait for it.
//!
//! A member that can only return or come to a barrier is not waited for. A wrong suspicion only costs speed.

use super::schedule::{Schedule, Waiting};
use super::source::Source;
use crate::cpu::primitives::{Primitive, awaits_members};
use crate::llvm::{Module, Opcode, Predicate, Value};
use rocclr_format::kernel::WAVE_SIZE;

/// A mask is followed through this many operations.
const DEPTH: u32 = 6;

/// The ids of `item` must be those of a packet that is one wave.
pub fn are_possible(module: &Module, item: Value) -> bool {
    let mut calls = item.instructions();
    calls.retain(|&call| awaits_members(call));
    if calls.is_empty() {
        return false;
    }
    let source = Source::analyse(module, item, WAVE_SIZE);
    let schedule = Schedule::whole(&source.flow(false));
    calls.into_iter().any(|call| {
        source.cfg.place(call.block()).is_some_and(|block| {
            schedule
                .during(block)
                .is_some_and(|others| may_make(&source, others, call))
                && !all_arrive(&source, call.operand(0), block, DEPTH)
        })
    })
}

/// Whether lanes that wait at `blocks` may make a call that pairs with `call`, before any barrier.
fn may_make(source: &Source, blocks: &Waiting, call: Value) -> bool {
    let members = |call: Value| call.operand(0).as_int().map(|members| members as u32);
    let pairs = |other: Value| {
        other.callee() == call.callee()
            && members(other)
                .zip(members(call))
                .is_none_or(|(a, b)| a == b)
    };
    let count = source.cfg.blocks.len();
    let (mut pending, mut seen) = (
        blocks.ones().collect::<Vec<_>>(),
        Waiting::with_capacity(count),
    );
    while let Some(block) = pending.pop() {
        if block == count || seen.put(block) {
            continue;
        }
        let ends = |&step: &Value| pairs(step) || Primitive::of(step) == Some(Primitive::Barrier);
        match source.cfg.blocks[block]
            .instructions()
            .into_iter()
            .find(ends)
        {
            Some(end) if pairs(end) => return true,
            Some(_) => {}
            None => pending.extend(&source.cfg.successors[block]),
        }
    }
    false
}

/// Whether `mask` comes from a vote among lanes that then all run `block` together, if at all.
fn all_arrive(source: &Source, mask: Value, block: usize, depth: u32) -> bool {
    let predicate = match (Primitive::of(mask), mask.opcode()) {
        (Some(Primitive::ActiveMask), _) => None,
        (Some(Primitive::Ballot), _) => Some(mask.operand(1)),
        (_, Some(Opcode::LLVMAnd | Opcode::LLVMZExt | Opcode::LLVMTrunc)) if depth > 0 => {
            return mask
                .operands()
                .into_iter()
                .any(|wider| all_arrive(source, wider, block, depth - 1));
        }
        _ => return false,
    };
    let Some(vote) = source.cfg.place(mask.block()).filter(|&vote| vote != block) else {
        return true;
    };
    let mut flow = source.flow(false);
    let branch = mask.block().terminator().condition().zip(predicate);
    if let Some(side) = branch.and_then(|(condition, predicate)| side_taken(condition, predicate)) {
        flow.successors[vote] = vec![flow.successors[vote][side]];
    }
    // Lanes that come round to the vote get a new mask.
    let outside = flow.outside();
    for next in flow
        .successors
        .iter_mut()
        .flatten()
        .filter(|next| **next <= vote)
    {
        *next = outside;
    }
    Schedule::onward(&flow, vote)
        .during(block)
        .is_some_and(Waiting::is_clear)
}

/// The way that a branch on `condition` sends the lanes whose `predicate` is not zero.
fn side_taken(condition: Value, predicate: Value) -> Option<usize> {
    if predicate.is(Opcode::LLVMZExt) && predicate.operand(0) == condition {
        return Some(0);
    }
    let tests_it = condition.is(Opcode::LLVMICmp)
        && condition.operand(0) == predicate
        && condition.operand(1).as_int() == Some(0);
    tests_it.then(|| match condition.predicate() {
        Predicate::LLVMIntNE => Some(0),
        Predicate::LLVMIntEQ => Some(1),
        _ => None,
    })?
}
