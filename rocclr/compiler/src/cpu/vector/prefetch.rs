//! Asks early for the tile that a loop with barriers will load in a later round. The CPU would not
//! guess it, since the packets of a group take turns and each reads little.

use super::flatten::is_harmless;
use super::source::Source;
use crate::cpu::pointers::argument_of;
use crate::cpu::primitives::Primitive;
use crate::llvm::{Builder, Opcode, Type, Value};
use std::ops::RangeInclusive;

const ROUNDS_AHEAD: i64 = 2;

/// An address is followed through this many operations.
const DEPTH: u32 = 10;

pub const NAME: &str = "llvm.prefetch.p0";

struct Loop<'a> {
    source: &'a Source<'a>,
    range: &'a RangeInclusive<usize>,
}

pub fn insert(source: &Source) {
    let cfg = &source.cfg;
    let is_barrier = |instruction| Primitive::of(instruction) == Some(Primitive::Barrier);
    for (place, block) in cfg.blocks.iter().enumerate() {
        let innermost = cfg.loops.iter().rfind(|range| range.contains(&place));
        let mut loads = block.instructions();
        loads.retain(|&load| is_worth_it(source, load));
        let takes_turns = |range: &_| cfg.instructions(range).into_iter().any(is_barrier);
        let Some(range) = innermost.filter(|range| !loads.is_empty() && takes_turns(range)) else {
            continue;
        };
        let this = Loop { source, range };
        loads.retain(|load| this.moves(load.operand(0), DEPTH) == Some(true));
        for load in loads {
            let b = Builder::before(load);
            emit(&b, this.ahead(&b, load.operand(0)), false);
        }
    }
}

/// Emits a prefetch of one cache line.
pub fn emit(b: &Builder, address: Value, to_write: bool) {
    let [to_write, keep, data] =
        [to_write.into(), 3, 1].map(|number| Type::int(32).constant(number));
    b.intrinsic(
        "llvm.prefetch",
        &[Type::ptr()],
        &[address, to_write, keep, data],
    );
}

/// Whether it loads from a buffer, and more for each prefetch than one lane's scalar.
fn is_worth_it(source: &Source, load: Value) -> bool {
    if !load.is(Opcode::LLVMLoad) || argument_of(source.module, load.operand(0)).is_none() {
        return false;
    }
    let size = source.module.access_size(load.ty());
    match source.shape(load.operand(0)).linear() {
        Some(linear) => linear.stride > 0 && (size >= 16 || linear.stride <= 16),
        None => size >= 16,
    }
}

impl Loop<'_> {
    fn has(&self, value: Value) -> bool {
        self.source.cfg.is_defined_in(value, self.range)
    }

    /// For a counter, what is added to it.
    fn step(&self, phi: Value) -> Option<Value> {
        let is_in_header =
            phi.is(Opcode::LLVMPHI) && phi.block() == self.source.cfg.blocks[*self.range.start()];
        let next = is_in_header.then(|| phi.operands().into_iter().find(|&it| self.has(it)))??;
        let operands = next.is(Opcode::LLVMAdd).then(|| next.operands())?;
        let step = operands[1 - operands.iter().position(|&it| it == phi)?];
        (!self.has(step) && self.source.shape(step).is_uniform()).then_some(step)
    }

    /// Whether a value changes with the loop's counters; `None` if it depends on more than those.
    fn moves(&self, value: Value, depth: u32) -> Option<bool> {
        if !self.has(value) {
            return Some(false);
        }
        if self.step(value).is_some() {
            return Some(true);
        }
        let depth = depth.checked_sub(1).filter(|_| is_harmless(value))?;
        let mut operands = value.operands().into_iter();
        operands.try_fold(false, |any, operand| {
            Some(self.moves(operand, depth)? || any)
        })
    }

    /// Emits what a value will be.
    fn ahead(&self, b: &Builder, value: Value) -> Value {
        if self.moves(value, DEPTH) != Some(true) {
            return value;
        }
        if let Some(step) = self.step(value) {
            return b.add(value, b.mul(step, step.ty().constant(ROUNDS_AHEAD)));
        }
        let operands = Vec::from_iter(value.operands().into_iter().map(|it| self.ahead(b, it)));
        match value.is_disjoint_or() {
            true => b.add(operands[0], operands[1]),
            false => b.copy(value, &operands).without_assumptions(),
        }
    }
}
