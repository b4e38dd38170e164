//! Puts divisions and square roots whose result a select may discard behind a branch.
//!
//! LLVM takes each for one instruction, and so removes the branch that the program had around it.
//! Rounded exactly they are subroutines, and slowest for the operands that such a branch avoids.

use crate::llvm::{Builder, Module, Opcode, Slot, Value};
use llvm_sys::LLVMFastMathApproxFunc;
use std::collections::HashSet;

/// The most instructions that move behind one branch, which bounds the search.
const MAX_MOVED: usize = 128;

pub fn undo(module: &Module) {
    let mut selects = module.instructions();
    selects.retain(|it| it.is(Opcode::LLVMSelect) && !it.operand(0).ty().is_vector());
    // From the last, so that a select within another's side gets a branch within that one.
    while let Some(select) = selects.pop() {
        let sides = [1, 2].map(|side| (side, only_for(select, side)));
        if let Some((side, work)) = sides.iter().find(|it| it.1.iter().any(is_costly)) {
            branch(select, *side, work);
        }
    }
}

fn is_costly(instruction: &Value) -> bool {
    let is_root = instruction.callee_name().starts_with("llvm.sqrt.");
    (is_root || instruction.is(Opcode::LLVMFDiv))
        && instruction.math_flags() & LLVMFastMathApproxFunc == 0
}

fn only_computes(instruction: Value) -> bool {
    use Opcode::*;
    let is_plain = |callee: Value| {
        callee.is_pure()
            && callee.is_speculatable()
            && !callee.has_attribute(Slot::Function, "convergent")
    };
    let others = [LLVMFNeg, LLVMFCmp, LLVMICmp, LLVMSelect];
    instruction.is_binary()
        || instruction.is_cast()
        || others.into_iter().any(|opcode| instruction.is(opcode))
        || instruction.callee().is_some_and(is_plain)
}

/// What its block computes for nothing but one operand of `select`, from last to first.
fn only_for(select: Value, side: usize) -> Vec<Value> {
    let (mut work, mut served) = (Vec::new(), HashSet::from([select]));
    let others = [select.operand(0), select.operand(3 - side)];
    let mut pending = vec![select.operand(side)];
    while let Some(value) = pending.pop().filter(|_| work.len() < MAX_MOVED) {
        if only_computes(value)
            && value.block() == select.block()
            && !others.contains(&value)
            && value.users().iter().all(|user| served.contains(user))
            && served.insert(value)
        {
            work.push(value);
            pending.extend(value.operands());
        }
    }
    work
}

fn branch(select: Value, side: usize, work: &[Value]) {
    let (head, join) = (select.block(), select.split_block());
    head.terminator().erase();
    let b = Builder::at_end(head);
    let arm = b.new_block("");
    let [yes, no] = if side == 1 { [arm, join] } else { [join, arm] };
    b.branch(b.freeze(select.operand(0)), yes, no);
    b.move_to(arm);
    work.iter().rev().for_each(|&it| b.take(it));
    b.jump(join);
    let incoming = [
        (select.operand(side), arm),
        (select.operand(3 - side), head),
    ];
    select.replace(Builder::before(select).phi(select.ty(), &incoming));
}
