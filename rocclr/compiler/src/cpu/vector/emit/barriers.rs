//! Saves a packet's state in its frame at a barrier, and brings it back afterwards.

use super::Emitter;
use super::each_lane::in_memory;
use super::values::Variable;
use crate::cpu::item;
use crate::cpu::primitives::Primitive;
use crate::cpu::vector::flatten::is_harmless;
use crate::cpu::vector::source::Source;
use crate::llvm::{Builder, Opcode, Predicate, Type, Value};
use fixedbitset::FixedBitSet;
use rocclr_format::cpu::Failure;
use std::collections::HashMap;

/// A packet's next region once all its lanes have returned.
const FINISHED: i64 = -1;

/// A set of barriers is one word, in which those with numbers this far apart share a bit.
pub const SET_BITS: usize = 64;

/// A value of up to this many instructions is computed again after a barrier, and not saved.
const RECOMPUTE_LIMIT: usize = 12;

/// The layout of a packet's state in its frame.
pub struct Barriers {
    /// The blocks that end at one.
    pub blocks: Vec<usize>,
    /// The offset of where the packet waits, which is followed by the lanes. That is twice the
    /// barrier's number, plus the parity of the round in which it goes on.
    header: i64,
    /// Whether a packet may start with idle lanes.
    tails: bool,
    /// The offset of each part of each value that is saved.
    saved: HashMap<Value, Vec<i64>>,
    pub end: u64,
    /// Slots: whether the running packet has stopped, the set of barriers that packets have stopped
    /// at in this round, and the parity of the next round.
    stopped: Value,
    awaited: Value,
    parity: Value,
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
    pub fn lay_out(e: &Emitter, start: u64, tails: bool) -> Self {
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
            tails,
            stopped: e.prologue.alloca(Type::int(1)),
            awaited: e.prologue.alloca(Type::int(64)),
            parity: e.prologue.alloca(Type::int(32)),
        }
    }

    /// Starts a group.
    pub fn begin(&self, b: &Builder) {
        b.store(Type::int(64).zero(), self.awaited);
        b.store(Type::int(32).zero(), self.parity);
    }

    /// Starts a round, and gives the set of barriers that packets wait at.
    pub fn next_round(&self, b: &Builder) -> Value {
        let (int, long) = (Type::int(32), Type::int(64));
        let awaited = b.load(long, self.awaited);
        b.store(long.zero(), self.awaited);
        b.store(
            b.sub(int.constant(1), b.load(int, self.parity)),
            self.parity,
        );
        awaited
    }

    fn header(&self, e: &Emitter) -> Value {
        e.b.at(e.position[&Primitive::Frame], self.header)
    }

    /// Whether the running packet came to a barrier in the round before.
    pub fn waits_at(&self, e: &Emitter, number: usize) -> Value {
        let (b, int) = (&e.b, Type::int(32));
        let mark = b.sub(
            int.constant(2 * number as i64 + 1),
            b.load(int, self.parity),
        );
        b.icmp(Predicate::LLVMIntEQ, b.load(int, self.header(e)), mark)
    }

    /// Starts a region. The packet counts as finished unless it arrives at a barrier.
    pub fn leave(&self, e: &Emitter) {
        if !self.blocks.is_empty() {
            e.b.store(Type::int(1).zero(), self.stopped);
            e.b.store(Type::int(32).constant(FINISHED), self.header(e));
        }
    }

    fn may_lack_lanes(&self, e: &Emitter, block: usize) -> bool {
        self.tails || e.source.partial[block]
    }

    /// The lanes that wait at the barrier that ends `block`, unless all do.
    pub fn lanes(&self, e: &Emitter, block: usize) -> Option<Value> {
        self.may_lack_lanes(e, block).then(|| {
            let bits = e.b.load(Type::int(32), e.b.at(self.header(e), 4));
            e.b.bitcast(e.b.resize(bits, Type::int(e.width)), e.mask_type())
        })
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
        let is_first = e.b.not(e.b.load(Type::int(1), self.stopped));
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
        let (b, long) = (&e.b, Type::int(64));
        b.store(Type::int(1).constant(1), self.stopped);
        b.store(
            b.add(int.constant(2 * number as i64), b.load(int, self.parity)),
            self.header(e),
        );
        b.store(
            b.or(
                b.load(long, self.awaited),
                long.constant(1 << (number % SET_BITS)),
            ),
            self.awaited,
        );
        if self.may_lack_lanes(e, block) {
            b.store(b.resize(e.bits(e.active()), int), b.at(self.header(e), 4));
        }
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
