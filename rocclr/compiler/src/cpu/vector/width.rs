//! Estimates the best width of a packet.

use super::shape::Shape;
use super::source::Source;
use crate::cpu::primitives::Primitive;
use crate::cpu::x86;
use crate::llvm::{Opcode, Value};
use rocclr_format::kernel::WAVE_SIZE;
use std::ops::RangeInclusive;

/// Beyond this many vector instructions, a wider packet mostly costs compile time and cache.
const LARGE_KERNEL: u64 = 1500;

/// Spills hardly matter in a loop that has this many instructions for each value that it carries.
const LONG_BODY: u64 = 12;

/// With more words than this live in a lane, even one register to a value means spills.
const MANY_LIVE: u64 = 16;

/// A gather costs about as much as this many other instructions.
const GATHER_COST: usize = 8;

/// This many independent instructions keep a core busy. The components of a work-item's own vectors
/// count towards them.
const CHAINS: u32 = 8;

/// Several registers to a value hide the latency of dependent instructions and share the scalar work
/// among more lanes. They also mean more spills, and more idle lanes in loops that lanes leave
/// at different times.
pub fn preferred(source: &Source) -> u32 {
    let cfg = &source.cfg;
    let ragged: Vec<_> = cfg
        .loops
        .iter()
        .filter(|range| is_ragged(source, range))
        .collect();
    if streams_own_vectors(source) || ragged.iter().any(|range| walks_own_list(source, range)) {
        return 1;
    }
    let total = |values: Vec<Value>| {
        values
            .into_iter()
            .map(|value| words(source, value))
            .sum::<u64>()
    };
    let pressure = |range: &RangeInclusive<usize>| {
        let carried = total(cfg.blocks[*range.start()].phis());
        if total(cfg.instructions(range)) > carried * LONG_BODY {
            0
        } else {
            carried
        }
    };
    let instructions = cfg.instructions(&(0..=cfg.blocks.len() - 1));
    let addresses = instructions
        .iter()
        .filter_map(|instruction| instruction.address());
    let gathers = addresses.filter(|&address| source.shape(address) == Shape::Varying);
    let size = total(instructions.clone()) + (gathers.count() * GATHER_COST) as u64;
    let live = most_live(source);
    let registers = match cfg.loops.iter().map(pressure).max().unwrap_or(0) {
        9.. => 1,
        _ if size > LARGE_KERNEL => 1,
        5.. => 2,
        _ if live > MANY_LIVE => 1,
        _ if live > MANY_LIVE / 2 => 2,
        _ if !ragged.is_empty() || size > LARGE_KERNEL / 2 => 2,
        _ => 4,
    };
    let vectors = instructions
        .into_iter()
        .filter(|&value| value.ty().is_vector() && words(source, value) > 0);
    let vectors = Vec::from_iter(vectors);
    // These fill several registers by themselves, and across lanes they would live on the stack.
    if (vectors.iter()).any(|&value| words(source, value) >= u64::from(4 * x86::register_lanes())) {
        return 1;
    }
    let components = vectors
        .into_iter()
        .map(|value| value.ty().length().next_power_of_two())
        .max();
    let enough = (CHAINS / components.unwrap_or(1)).max(1);
    (x86::register_lanes() * enough.min(registers)).min(WAVE_SIZE)
}

/// The 32-bit words that a value has in each lane, if it varies.
fn words(source: &Source, value: Value) -> u64 {
    match source.shape(value) {
        Shape::Varying if !value.ty().is_void() => source.module.size_of(value.ty()).div_ceil(4),
        _ => 0,
    }
}

/// The most words that a lane holds at the start of a block.
fn most_live(source: &Source) -> u64 {
    let live = |block| {
        source
            .liveness
            .live_at(block)
            .map(|value| words(source, value))
            .sum()
    };
    (0..source.cfg.blocks.len()).map(live).max().unwrap_or(0)
}

/// Whether lanes leave a loop because of their data, and not just at the end of an index range.
fn is_ragged(source: &Source, range: &RangeInclusive<usize>) -> bool {
    let is_bound = |condition: Value| {
        condition.is(Opcode::LLVMICmp)
            && condition
                .operands()
                .iter()
                .all(|&side| source.shape(side) != Shape::Varying)
    };
    range.clone().any(|block| {
        let exits = source.cfg.successors[block]
            .iter()
            .any(|next| !range.contains(next));
        exits
            && source.divergent[block]
            && !source.cfg.blocks[block]
                .terminator()
                .condition()
                .is_some_and(is_bound)
    })
}

/// Whether a kernel does little but move vectors such as `float4`. Those already fill registers,
/// and across lanes each would have to be transposed.
fn streams_own_vectors(source: &Source) -> bool {
    let (mut moved, mut other_work) = (0u64, 0u64);
    for (place, block) in source.cfg.blocks.iter().enumerate() {
        let weight = source.frequency(place);
        for instruction in block.instructions() {
            if Primitive::of(instruction) == Some(Primitive::Barrier) {
                return false;
            }
            let ty = instruction.accessed_type();
            let moves_element = instruction.is(Opcode::LLVMExtractElement)
                || instruction.is(Opcode::LLVMInsertElement);
            if source.shape(instruction) != Shape::Varying || ty.is_void() || moves_element {
                continue;
            }
            let size = source.module.size_of(ty).div_ceil(4);
            match (ty.is_vector() && size >= 4, instruction.address()) {
                (true, Some(_)) => moved += weight * size,
                (true, None) => other_work += weight * size / 2,
                (false, _) => other_work += weight * 2,
            }
        }
    }
    moved > 0 && other_work <= moved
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
