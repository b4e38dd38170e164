//! Saves a packet's state in its frame at a barrier, and brings it back afterwards.

use super::Emitter;
use super::each_lane::in_memory;
use super::values::Variable;
use crate::cpu::item;
use crate::cpu::primitives::Primitive;
use crate::cpu::vector::flatten::is_harmless;
use crate::cpu::vector::source::Source;
use crate::llvm::{Opcode, Predicate, Type, Value};
use fixedbitset::FixedBitSet;
use rocclr_format::cpu::Failure;
use std::collections::HashMap;

/// A packet's next region once all its lanes have returned.
pub const FINISHED: i64 = -1;

/// A value of up to this many instructions is computed again after a barrier, and not saved.
const RECOMPUTE_LIMIT: usize = 12;

/// The layout of a packet's state in its frame.
pub struct Barriers {
    /// The blocks that end at one.
    pub blocks: Vec<usize>,
    /// The offset of the next region's number, which is followed by the lanes.
    pub header: i64,
    /// The offset of each part of each value that is saved.
    saved: HashMap<Value, Vec<i64>>,
    pub end: u64,
    /// A slot with the number of the barrier that the running packet has arrived at.
    pub arrival: Value,
}

/// The instructions that give a value from the packet's position alone, operands first; `None` if
/// there are none or too many.
fn recipe(source: &Source, value: Value) -> Option<Vec<Value>> {
    let (mut steps, mut pending) = (Vec::new(), vec![value]);
    while let Some(step) = pending.pop() {
        let is_fixed_load = step.is(Opcode::LLVMLoad)
            && step.has_metadata("invariant.load")
            && source.shape(step).is_uniform();
        if steps.len() == RECOMPUTE_LIMIT
            || !(is_harmless(step) || is_fixed_load)
            || step.is(Opcode::LLVMFreeze)
        {
            return None;
        }
        steps.push(step);
        pending.extend(
            step.operands()
                .into_iter()
                .filter(|operand| operand.opcode().is_some()),
        );
    }
    steps.reverse();
    Some(steps)
}

impl Barriers {
    pub fn lay_out(e: &Emitter, start: u64) -> Self {
        let source = e.source;
        let blocks: Vec<_> = (0..source.cfg.blocks.len())
            .filter(|&block| source.ends_at_barrier(block))
            .collect();
        let header = start.next_multiple_of(8);
        let (mut end, mut saved) = (
            if blocks.is_empty() { start } else { header + 8 },
            HashMap::new(),
        );
        for value in blocks
            .iter()
            .flat_map(|&block| source.liveness.live_at(source.cfg.successors[block][0]))
        {
            if saved.contains_key(&value) || recipe(source, value).is_some() {
                continue;
            }
            let mut place = |ty| {
                let ty = Self::saved_type(ty);
                let offset = end.next_multiple_of(source.module.align_of(ty).min(64).into());
                end = offset + source.module.size_of(ty);
                offset as i64
            };
            saved.insert(
                value,
                e.part_types(value).into_iter().map(&mut place).collect(),
            );
        }
        Self {
            blocks,
            header: header as i64,
            saved,
            end,
            arrival: e.prologue.alloca(Type::int(32)),
        }
    }

    fn saved_type(part: Type) -> Type {
        if part.is_vector() {
            in_memory(part.scalar()).vector(part.length())
        } else {
            part
        }
    }

    /// Stops the active lanes at the barrier that ends `block`, in a region made of `region`.
    pub fn arrive(&self, e: &mut Emitter, block: usize, region: &FixedBitSet) {
        let (source, int, frame) = (e.source, Type::int(32), e.position[&Primitive::Frame]);
        // The frame has room for one set of values only.
        let is_first = e.b.icmp(
            Predicate::LLVMIntEQ,
            e.b.load(int, self.arrival),
            int.constant(FINISHED),
        );
        e.usually(
            is_first,
            |_| Vec::new(),
            |e| {
                item::fail(
                    source.module,
                    &e.b,
                    e.position[&Primitive::Context],
                    Failure::DivergentBarrier,
                    None,
                );
                Vec::new()
            },
        );
        let number = self
            .blocks
            .iter()
            .position(|&barrier| barrier == block)
            .expect("every barrier is listed");
        e.b.store(int.constant(number as i64), self.arrival);
        e.b.store(
            e.b.resize(e.bits(e.active()), int),
            e.b.at(frame, self.header + 4),
        );
        for value in source.liveness.live_at(source.cfg.successors[block][0]) {
            let may_have_changed = source
                .cfg
                .place(value.block())
                .is_some_and(|home| region.contains(home));
            let Some(offsets) = self.saved.get(&value).filter(|_| may_have_changed) else {
                continue;
            };
            for (part, &offset) in e.parts(value).into_iter().zip(offsets) {
                let stored = e.converted(part, Self::saved_type(part.ty()).scalar());
                e.b.store(stored, e.b.at(frame, offset))
                    .aligned(source.module.align_of(stored.ty()).min(64));
            }
        }
    }

    /// Brings back the values that are live at the start of a region.
    pub fn restore(&self, e: &mut Emitter, start: usize) {
        let (source, frame) = (e.source, e.position[&Primitive::Frame]);
        e.mask = None;
        e.current.clear();
        for value in source.liveness.live_at(start) {
            let Some(offsets) = self.saved.get(&value) else {
                recipe(source, value)
                    .into_iter()
                    .flatten()
                    .for_each(|step| e.instruction(step));
                continue;
            };
            let load = |(part, &offset): (Type, &i64)| {
                let ty = Self::saved_type(part);
                e.converted(
                    e.b.load(ty, e.b.at(frame, offset))
                        .aligned(source.module.align_of(ty).min(64)),
                    part.scalar(),
                )
            };
            let parts: Vec<_> = e
                .part_types(value)
                .into_iter()
                .zip(offsets)
                .map(load)
                .collect();
            e.write(Variable::Value(value), &parts);
        }
    }
}
