//! Turns a switch whose cases only compute a little into selects, so that it does not part a wave.

use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Value};

/// The most instructions and selects that all cases may need together.
const MAX_COST: usize = 24;

pub fn flatten(module: &Module) {
    let mut switches = module.instructions();
    switches.retain(|instruction| instruction.is(Opcode::LLVMSwitch));
    switches
        .into_iter()
        .for_each(|switch| _ = try_flatten(switch));
}

fn is_cheap(instruction: Value) -> bool {
    use Opcode::*;
    let opcodes = [
        LLVMAdd, LLVMSub, LLVMMul, LLVMAnd, LLVMOr, LLVMXor, LLVMShl, LLVMLShr, LLVMAShr, LLVMFAdd,
        LLVMFSub, LLVMFMul, LLVMFNeg,
    ];
    opcodes.into_iter().any(|opcode| instruction.is(opcode))
}

fn try_flatten(switch: Value) -> Option<()> {
    let head = switch.block();
    let values = [None]
        .into_iter()
        .chain(switch.case_values().into_iter().map(Some));
    let mut cases: Vec<(Option<Value>, Block)> = values.zip(head.successors()).collect();
    if cases[0].1.instructions()[0].is(Opcode::LLVMUnreachable) {
        cases.remove(0);
    }
    let work = |block: Block| {
        let mut all = block.instructions();
        all.pop();
        all
    };
    let is_arm = |block: Block| {
        block.predecessor_count() == 1
            && block.successors().len() == 1
            && work(block).into_iter().all(is_cheap)
    };
    let end = |block: Block| {
        if is_arm(block) {
            block.successors()[0]
        } else {
            block
        }
    };
    let join = end(cases.first()?.1);
    let arms: Vec<_> = cases
        .iter()
        .map(|case| case.1)
        .filter(|&block| block != join)
        .collect();
    let moved: Vec<_> = arms.iter().flat_map(|&arm| work(arm)).collect();
    let phis = join.phis();
    if cases.iter().any(|case| end(case.1) != join)
        || moved.len() + phis.len() * cases.len() > MAX_COST
    {
        return None;
    }

    let b = Builder::before(switch);
    for instruction in moved {
        instruction.replace(b.copy(instruction, &[]).without_assumptions());
    }
    let matches = |value| b.icmp(Predicate::LLVMIntEQ, switch.operand(0), value);
    let results = phis.iter().map(|phi| {
        let incoming = phi.incoming();
        let from = |block: Block| {
            let source = if block == join { head } else { block };
            incoming
                .iter()
                .find(|it| it.1 == source)
                .expect("each case reaches the join")
                .0
        };
        let others = cases[1..]
            .iter()
            .filter_map(|&(value, block)| Some((value?, block)));
        others.fold(from(cases[0].1), |rest, (value, block)| {
            b.select(matches(value), from(block), rest)
        })
    });
    // Every case now gives the same, which leaves the switch to be removed as useless.
    for (phi, result) in phis.iter().zip(Vec::from_iter(results)) {
        for (index, (_, source)) in phi.incoming().into_iter().enumerate() {
            if source == head || arms.contains(&source) {
                phi.set_operand(index, result);
            }
        }
    }
    Some(())
}
