//! Turns short divergent branches into selects. Computing both sides costs less than asking
//! whether any lane needs each.

use super::source::Source;
use crate::llvm::{Block, Builder, Opcode, Value};

/// The instructions that both sides together may have.
const LIMIT: usize = 16;

/// Returns whether anything changed. What is left of the branches is for `simplifycfg` to remove.
pub fn flatten(source: &Source) -> bool {
    let divergent = source
        .cfg
        .blocks
        .iter()
        .zip(&source.divergent)
        .filter(|(_, divergent)| **divergent);
    divergent
        .filter(|(block, _)| flatten_branch(**block).is_some())
        .count()
        > 0
}

/// Whether it may run although its block would not have.
pub fn is_harmless(instruction: Value) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem | LLVMFDiv | LLVMFRem) => false,
        Some(LLVMICmp | LLVMFCmp | LLVMSelect | LLVMFNeg | LLVMGetElementPtr | LLVMFreeze) => true,
        Some(LLVMCall) => instruction
            .callee()
            .is_some_and(|callee| callee.is_pure() && callee.is_speculatable()),
        _ => instruction.is_binary() || instruction.is_cast(),
    }
}

fn flatten_branch(block: Block) -> Option<()> {
    let branch = block.terminator();
    // For each side: the block that enters the join, the join, and the instructions on the way.
    let passage = |side: Block| {
        let mut body = side.instructions();
        let simple = body
            .pop()
            .is_some_and(|end| end.is(Opcode::LLVMBr) && end.condition().is_none());
        (simple && side.predecessor_count() == 1 && body.iter().copied().all(is_harmless))
            .then(|| (side, side.successors()[0], body))
    };
    let direct = |side: Block| Some((block, side, Vec::new()));
    let [yes, no] = block.successors()[..] else {
        return None;
    };
    let pairs = [
        (passage(yes), passage(no)),
        (passage(yes), direct(no)),
        (direct(yes), passage(no)),
    ];
    let (yes, no) = pairs
        .into_iter()
        .filter_map(|(yes, no)| yes.zip(no))
        .find(|(yes, no)| yes.1 == no.1)?;
    if yes.2.len() + no.2.len() > LIMIT {
        return None;
    }
    let (b, condition) = (Builder::before(branch), branch.condition()?);
    for &instruction in yes.2.iter().chain(&no.2) {
        instruction.replace(b.copy(instruction, &[]).without_assumptions());
    }
    for phi in yes.1.phis() {
        let incoming = phi.incoming();
        let [from_yes, from_no] =
            [yes.0, no.0].map(|side| incoming.iter().position(|&(_, from)| from == side));
        let (from_yes, from_no) = from_yes.zip(from_no)?;
        if incoming[from_yes].0 != incoming[from_no].0 {
            let chosen = b.select(condition, incoming[from_yes].0, incoming[from_no].0);
            phi.set_operand(from_yes, chosen);
            phi.set_operand(from_no, chosen);
        }
    }
    Some(())
}
