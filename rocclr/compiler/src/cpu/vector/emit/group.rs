//! Emits the loops over groups and packets, and splits the kernel at its barriers.
//!
//! A region is what a packet runs from the start or from one barrier up to the next. The group runs
//! in rounds: in each, every packet that has not finished runs one region. In between, a packet's
//! frame holds which region is next, its lanes that have not returned, and its live values.

use super::Emitter;
use super::control::Region;
use super::each_lane::in_memory;
use super::values::Variable;
use crate::cpu::primitives::Primitive;
use crate::cpu::vector::flatten::is_harmless;
use crate::cpu::vector::packing::Packing;
use crate::cpu::vector::schedule::Flow;
use crate::cpu::vector::source::Source;
use crate::cpu::{Compiled, item};
use crate::llvm::{Block, Builder, Opcode, Predicate, Slot, Type, Value};
use fixedbitset::FixedBitSet;
use rocclr_format::cpu::{Context, Failure, Granularity, SCRATCH_ALIGN};
use std::collections::{BTreeSet, HashMap};
use std::mem::offset_of;

/// A packet's next region once all its lanes have returned.
const FINISHED: i64 = -1;

/// A value of up to this many instructions is computed again after a barrier, and not saved.
const RECOMPUTE_LIMIT: usize = 12;

/// Emitting blocks both with and without a mask may add a region's own size and a little, but no
/// more than the limit, since compile time grows faster than the code.
const COPIES_FLOOR: usize = 600;
const COPIES_LIMIT: usize = 1500;

/// The layout of a packet's state in its frame.
pub struct Barriers {
    /// The blocks that end at one.
    blocks: Vec<usize>,
    /// The offset of the next region's number, which is followed by the lanes.
    header: i64,
    /// The offset of each part of each value that is saved.
    saved: HashMap<Value, Vec<i64>>,
    end: u64,
    /// A slot with the number of the barrier that the running packet has arrived at.
    arrival: Value,
}

/// Fills in `entry`. `private_size` bytes of each packet's frame are taken.
pub fn groups(source: &Source, packing: &Packing, entry: Value, private_size: u64) -> Compiled {
    let [context, args, local, frames] = entry.params()[..] else {
        unreachable!("an entry has four parameters")
    };
    (0..4).for_each(|index| entry.add_attribute(Slot::Param(index), "noalias", 0));
    let (first, body, int) = (
        entry.append_block("slots"),
        entry.append_block("start"),
        Type::int(32),
    );
    Builder::at_end(first).jump(body);
    let mut e = Emitter {
        source,
        width: source.width,
        b: Builder::at_end(body),
        prologue: Builder::before(first.terminator()),
        mask: None,
        position: HashMap::from([
            (Primitive::Context, context),
            (Primitive::Args, args),
            (Primitive::Local, local),
            (Primitive::Slot, int.zero()),
        ]),
        block: 0,
        current: HashMap::new(),
        slots: HashMap::new(),
        lane_arrays: Vec::new(),
        emitted: 0,
    };
    let field = |b: &Builder, offset, d: usize| b.load_field(int, context, offset + 4 * d);
    let size = |d: usize| {
        packing.group().map_or_else(
            || field(&e.b, offset_of!(Context, group_size), d),
            |group| int.constant(group[d].into()),
        )
    };
    let extent = packing.extent(&e.b, size);
    let [x, y, z] = [0, 1, 2].map(|d| field(&e.b, offset_of!(Context, group_id), d));
    let barriers = Barriers::lay_out(&e, private_size);
    let frame_size = barriers.end.next_multiple_of(if private_size > 0 {
        SCRATCH_ALIGN as u64
    } else {
        64
    });
    let (frame_size, packet_frame_size) = if barriers.blocks.is_empty() {
        (frame_size, 0)
    } else {
        (0, frame_size)
    };
    let packets = Packets {
        flow: source.flow(true),
        barriers,
        extent,
        tails: packing.has_tails(),
        frames,
        frame_step: packet_frame_size as i64,
        frame: e.prologue.alloca(Type::ptr()),
        unfinished: e.prologue.alloca(Type::int(1)),
    };

    let groups =
        e.b.open_loop("group", field(&e.b, offset_of!(Context, run), 0), 1);
    let ids = [e.b.add(x, groups.counter), y, z];
    e.position
        .extend((0..3).map(|d| (Primitive::GroupId(d), ids[d])));
    packets.round(&mut e, |e, end| packets.start(e, end));
    if !packets.barriers.blocks.is_empty() {
        let [test, round, done] = ["", "round", ""].map(|name| e.b.new_block(name));
        e.b.jump(test);
        e.b.move_to(test);
        e.b.branch(e.b.load(Type::int(1), packets.unfinished), round, done);
        e.b.move_to(round);
        packets.round(&mut e, |e, end| packets.resume(e, end));
        e.b.jump(test);
        e.b.move_to(done);
    }
    e.b.close_loop(groups);
    e.b.ret(None);
    Compiled {
        entry,
        granularity: Granularity::Groups,
        lanes: source.width,
        frame_size,
        packet_frame_size,
    }
}

struct Packets<'a> {
    flow: Flow<'a>,
    barriers: Barriers,
    extent: [Value; 3],
    tails: bool,
    frames: Value,
    frame_step: i64,
    /// Slots for the running packet's frame, and for whether any packet has stopped at a barrier.
    frame: Value,
    unfinished: Value,
}

impl Packets<'_> {
    /// Emits a loop over the packets. `body` emits one packet's turn, which ends at the block it is given.
    fn round(&self, e: &mut Emitter, body: impl FnOnce(&mut Emitter, Block)) {
        let (int, flag) = (Type::int(32), Type::int(1));
        e.b.store(self.frames, self.frame);
        e.b.store(flag.zero(), self.unfinished);
        let z = e.b.open_loop("z", self.extent[2], 1);
        let y = e.b.open_loop("y", self.extent[1], 1);
        let x = e.b.open_loop("packet", self.extent[0], e.width.into());
        let frame = e.b.load(Type::ptr(), self.frame);
        e.position.extend([
            (Primitive::Column, x.counter),
            (Primitive::LocalId(1), y.counter),
            (Primitive::LocalId(2), z.counter),
            (Primitive::Frame, frame),
        ]);
        e.b.store(int.constant(FINISHED), self.barriers.arrival);
        let end = e.b.new_block("packet.end");
        body(e, end);
        let b = &e.b;
        b.move_to(end);
        if self.frame_step != 0 {
            let arrival = b.load(int, self.barriers.arrival);
            b.store(arrival, b.at(frame, self.barriers.header));
            let stopped = b.icmp(Predicate::LLVMIntNE, arrival, int.constant(FINISHED));
            b.store(
                b.or(b.load(flag, self.unfinished), stopped),
                self.unfinished,
            );
            b.store(b.at(frame, self.frame_step), self.frame);
        }
        [x, y, z]
            .into_iter()
            .for_each(|counted| b.close_loop(counted));
    }

    fn start(&self, e: &mut Emitter, end: Block) {
        let lanes = self.tails.then(|| {
            let left = e.b.sub(self.extent[0], e.position[&Primitive::Column]);
            e.b.icmp(
                Predicate::LLVMIntSLT,
                Type::int(32).constants(0..e.width.into()),
                e.b.splat(left, e.width),
            )
        });
        self.region(e, 0, lanes, end);
    }

    fn resume(&self, e: &mut Emitter, end: Block) {
        let (int, header) = (
            Type::int(32),
            e.b.at(e.position[&Primitive::Frame], self.barriers.header),
        );
        let cases: Vec<_> = self
            .barriers
            .blocks
            .iter()
            .map(|_| e.b.new_block("resume"))
            .collect();
        e.b.switch(e.b.load(int, header), &cases, end);
        for (&barrier, case) in self.barriers.blocks.iter().zip(cases) {
            e.b.move_to(case);
            let start = e.source.cfg.successors[barrier][0];
            self.barriers.restore(e, start);
            let lanes = || {
                e.b.bitcast(
                    e.b.resize(e.b.load(int, e.b.at(header, 4)), Type::int(e.width)),
                    e.mask_type(),
                )
            };
            let lanes = (self.tails || e.source.partial[barrier]).then(lanes);
            self.region(e, start, lanes, end);
        }
    }

    fn region(&self, e: &mut Emitter, start: usize, lanes: Option<Value>, end: Block) {
        let (mut blocks, mut pending) =
            (FixedBitSet::with_capacity(self.flow.outside()), vec![start]);
        while let Some(block) = pending.pop() {
            if block != self.flow.outside() && !blocks.put(block) {
                pending.extend(&self.flow.successors[block]);
            }
        }
        let size: usize = blocks
            .ones()
            .map(|block| e.source.cfg.blocks[block].instructions().len())
            .sum();
        let copies = (size + COPIES_FLOOR).min(COPIES_LIMIT);
        let budget = e.emitted + size * (1 + usize::from(lanes.is_some())) + copies;
        let barriers = &self.barriers;
        Region {
            e,
            flow: &self.flow,
            barriers,
            blocks,
            end,
            budget,
            unmasked: HashMap::new(),
            unemitted: BTreeSet::new(),
        }
        .emit(start, lanes);
    }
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
    fn lay_out(e: &Emitter, start: u64) -> Self {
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
    fn restore(&self, e: &mut Emitter, start: usize) {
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
