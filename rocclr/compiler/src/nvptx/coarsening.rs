//! Has each block run several groups, where a work-item does so little that the GPU would spend
//! its time starting blocks and waiting for single loads.

use crate::cfg::Cfg;
use crate::llvm::{Builder, Module, Opcode, Predicate, Type, Value};
use rocclr_format::facts::Facts;

/// The most instructions, and bytes loaded, of the groups that one thread runs.
const MAX_INSTRUCTIONS: usize = 320;
const MAX_LOADED: u64 = 96;

/// The threads that must be left, to fill the largest GPU several times.
const MIN_THREADS: u64 = 1 << 21;

/// Whether the groups are independent and straight, so that their loads can overlap.
fn is_simple(function: Value) -> bool {
    let is_plain = |instruction: &Value| {
        let in_shared = |address: Value| address.ty().address_space() == Some(super::SHARED);
        let is_pure = |callee: Value| callee.is_pure() && callee.is_intrinsic();
        !instruction.is_atomic()
            && !instruction.is_volatile()
            && !instruction.is(Opcode::LLVMAlloca)
            && !instruction.operands().into_iter().any(in_shared)
            && instruction.callee().is_none_or(is_pure)
    };
    function.instructions().iter().all(is_plain) && Cfg::new(function).loops.is_empty()
}

/// Returns how many groups along x each block of the optimised `function` now runs.
pub fn apply(module: &Module, function: Value, facts: &Facts) -> u32 {
    let (Some(size), Some(count)) = (facts.group_size, facts.group_count[0]) else {
        return 1;
    };
    let lengths = size
        .into_iter()
        .chain(facts.group_count.into_iter().flatten());
    let threads = lengths.fold(1, |total: u64, length| total.saturating_mul(length.into()));
    let instructions = function.instructions();
    let is_global = |load: &&Value| {
        load.is(Opcode::LLVMLoad) && load.operand(0).ty().address_space() == Some(super::GLOBAL)
    };
    let loads = instructions.iter().filter(is_global);
    let loaded: u64 = loads.map(|load| module.size_of(load.ty())).sum();
    let suits = |&factor: &u32| {
        count >= 4 * factor
            && threads / u64::from(factor) >= MIN_THREADS
            && instructions.len() * factor as usize <= MAX_INSTRUCTIONS
            && loaded * u64::from(factor) <= MAX_LOADED
    };
    let Some(factor) = [4, 2]
        .into_iter()
        .find(suits)
        .filter(|_| is_simple(function))
    else {
        return 1;
    };

    let (int, start) = (Type::int(32), function.blocks()[0]);
    let body = instructions[0].split_block();
    start.terminator().erase();
    let b = Builder::at_end(start);
    let block = b.intrinsic("llvm.nvvm.read.ptx.sreg.ctaid.x", &[], &[]);
    block.with_metadata(
        "range",
        &[int.zero(), int.constant(count.div_ceil(factor).into())],
    );
    let groups = b.open_loop("", int.constant(factor.into()), 1);
    let group = b.add(b.mul(block, int.constant(factor.into())), groups.counter);
    let next = b.new_block("");
    let exists = b.icmp(Predicate::LLVMIntULT, group, int.constant(count.into()));
    b.branch(exists, body, next);
    for instruction in instructions {
        if instruction.callee() == block.callee() {
            instruction.replace(group);
        } else if instruction.is(Opcode::LLVMRet) {
            Builder::before(instruction).jump(next);
            instruction.erase();
        }
    }
    b.move_to(next);
    b.close_loop(groups);
    b.ret(None);
    factor
}
