//! Estimates the best width of a packet.

use super::shape::Shape;
use super::source::Source;
use crate::cpu::x86;
use crate::llvm::{Opcode, Value};
use rocclr_format::kernel::WAVE_SIZE;
use std::ops::RangeInclusive;

/// Beyond this many vector instructions, a wider packet mostly costs compile time and cache.
const LARGE_KERNEL: u64 = 1500;

/// A gather costs about as much as this many other instructions.
const GATHER_COST: usize = 8;

/// Several registers to a value hide the latency of dependent instructions and share the scalar work
/// among more lanes. They also mean more spills, and more idle lanes in loops that lanes leave
/// at different times.
pub fn preferred(source: &Source) -> u32 {
    let cfg = &source.cfg;
    let words = |value: Value| match source.shape(value) {
        Shape::Varying if !value.ty().is_void() => source.module.size_of(value.ty()).div_ceil(4),
        _ => 0,
    };
    let carried = |range: &RangeInclusive<usize>| {
        cfg.blocks[*range.start()]
            .phis()
            .into_iter()
            .map(words)
            .sum::<u64>()
    };
    let is_ragged = |range: &&RangeInclusive<usize>| {
        let ends_by_data = |block: usize| {
            let exits = cfg.successors[block]
                .iter()
                .any(|next| !range.contains(next));
            let is_bound = |condition: Value| {
                condition.is(Opcode::LLVMICmp)
                    && condition
                        .operands()
                        .iter()
                        .all(|&side| source.shape(side) != Shape::Varying)
            };
            exits
                && source.divergent[block]
                && !cfg.blocks[block]
                    .terminator()
                    .condition()
                    .is_some_and(is_bound)
        };
        (*range).clone().any(ends_by_data)
    };
    let ragged: Vec<_> = cfg.loops.iter().filter(is_ragged).collect();
    if ragged.iter().any(|range| walks_own_list(source, range)) {
        return 1;
    }
    let size: u64 = cfg
        .instructions(&(0..=cfg.blocks.len() - 1))
        .into_iter()
        .map(words)
        .sum();
    let registers = match cfg.loops.iter().map(carried).max().unwrap_or(0) {
        9.. => 1,
        _ if size > LARGE_KERNEL => 1,
        5.. => 2,
        _ if !ragged.is_empty() || size > LARGE_KERNEL / 2 => 2,
        _ => 4,
    };
    (x86::register_lanes() * registers).min(WAVE_SIZE)
}

/// Whether a loop does little but step through memory that is each work-item's own, as over the row
/// of a sparse matrix. One item at a time, those are plain loads that the CPU prefetches.
fn walks_own_list(source: &Source, range: &RangeInclusive<usize>) -> bool {
    let (header, instructions) = (
        source.cfg.blocks[*range.start()],
        source.cfg.instructions(range),
    );
    let is_counter = |mut value: Value| {
        while value.is_cast() || value.is(Opcode::LLVMGetElementPtr) {
            value = value
                .operands()
                .into_iter()
                .find(|&operand| source.shape(operand) == Shape::Varying)
                .unwrap_or(value.ty().undef());
        }
        let is_step = |next: &Value| {
            next.opcode().is_some()
                && matches!(next.operands()[..], [from, by] if from == value && by.as_int().is_some_and(|by| by.abs() <= 16))
        };
        value.is(Opcode::LLVMPHI) && value.block() == header && value.operands().iter().any(is_step)
    };
    let addresses = instructions
        .iter()
        .filter_map(|instruction| instruction.address());
    let gathered: Vec<_> = addresses
        .filter(|&address| source.shape(address) == Shape::Varying)
        .collect();
    gathered.len() * GATHER_COST > instructions.len() && gathered.into_iter().any(is_counter)
}
