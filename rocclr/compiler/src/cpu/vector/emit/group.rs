//! Emits the loops over groups and packets, and splits the kernel at its barriers.
//!
//! A region is what a packet runs from the start or from one barrier up to the next. The group runs
//! in rounds: in each, every packet that has not finished runs one region. In between, a packet's
//! frame holds which region is next, its lanes that have not returned, and its live values.

use super::Emitter;
use super::barriers::{Barriers, SET_BITS};
use super::control::Region;
use super::runs::may_be_adjacent;
use super::streams::Streams;
use crate::cpu::Compiled;
use crate::cpu::primitives::Primitive;
use crate::cpu::vector::packing::Packing;
use crate::cpu::vector::schedule::Flow;
use crate::cpu::vector::source::Source;
use crate::cpu::x86::CACHE_LINE;
use crate::llvm::{Block, Builder, CountedLoop, Predicate, Slot, Type, Value};
use fixedbitset::FixedBitSet;
use rocclr_format::cpu::{Context, Granularity, SCRATCH_ALIGN};
use std::collections::{BTreeSet, HashMap};
use std::mem::offset_of;

/// Emitting blocks both with and without a mask may add a region's own size and a little, but no
/// more than the limit, since compile time grows faster than the code.
const COPIES_FLOOR: usize = 600;
const COPIES_LIMIT: usize = 1500;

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
    let (b, sweeps_rows) = (Builder::at_end(body), only_streams(source));
    let mut e = Emitter {
        streams: Streams::find(source, &b, context, sweeps_rows),
        source,
        width: source.width,
        b,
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
    e.position
        .extend([(Primitive::GroupId(1), y), (Primitive::GroupId(2), z)]);
    let barriers = Barriers::lay_out(&e, private_size, packing.has_tails());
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
        first_group: x,
        group_count: field(&e.b, offset_of!(Context, run), 0),
        sweeps_rows,
        frames,
        frame_step: packet_frame_size as i64,
        frame: e.prologue.alloca(Type::ptr()),
    };

    let groups = (!packets.sweeps_rows).then(|| packets.open_groups(&mut e));
    packets.barriers.begin(&e.b);
    packets.each(&mut e, |e, end| packets.start(e, end));
    if !packets.barriers.blocks.is_empty() {
        packets.rounds(&mut e);
    }
    groups.into_iter().for_each(|groups| e.b.close_loop(groups));
    e.end_streams();
    e.b.ret(None);
    Compiled {
        entry,
        granularity: Granularity::Groups,
        lanes: source.width,
        frame_size,
        packet_frame_size,
        is_turned: false,
    }
}

struct Packets<'a> {
    flow: Flow<'a>,
    barriers: Barriers,
    extent: [Value; 3],
    tails: bool,
    first_group: Value,
    group_count: Value,
    /// A row of every group runs before the next row of any.
    sweeps_rows: bool,
    frames: Value,
    frame_step: i64,
    /// A slot with the running packet's frame.
    frame: Value,
}

/// Whether a kernel just reads and writes along rows. Its groups then have nothing to keep in the
/// cache and cannot tell when they run, and the CPU prefetches long rows far better than tiles.
fn only_streams(source: &Source) -> bool {
    let is_plain = |instruction: Value| match (instruction.address(), Primitive::of(instruction)) {
        _ if instruction.is_atomic() || instruction.is_volatile() => false,
        (Some(address), _) => match source.shape(address).linear() {
            Some(linear) => linear.stride.abs() <= CACHE_LINE,
            None => may_be_adjacent(source, address),
        },
        (_, Some(primitive)) => primitive.is_constant() && primitive != Primitive::Local,
        _ => instruction.callee().is_none_or(Value::is_pure),
    };
    source.cfg.loops.is_empty()
        && source
            .cfg
            .blocks
            .iter()
            .flat_map(|block| block.instructions())
            .all(is_plain)
}

impl Packets<'_> {
    fn open_groups(&self, e: &mut Emitter) -> CountedLoop {
        let groups = e.b.open_loop("group", self.group_count, 1);
        e.position.insert(
            Primitive::GroupId(0),
            e.b.add(self.first_group, groups.counter),
        );
        groups
    }

    /// Emits a loop over the packets. `body` emits one packet's turn, which ends at the block it is given.
    fn each(&self, e: &mut Emitter, body: impl FnOnce(&mut Emitter, Block)) {
        e.b.store(self.frames, self.frame);
        let z = e.b.open_loop("z", self.extent[2], 1);
        let y = e.b.open_loop("y", self.extent[1], 1);
        let groups = self.sweeps_rows.then(|| self.open_groups(e));
        let x = e.b.open_loop("packet", self.extent[0], e.width.into());
        let frame = e.b.load(Type::ptr(), self.frame);
        e.position.extend([
            (Primitive::Column, x.counter),
            (Primitive::LocalId(1), y.counter),
            (Primitive::LocalId(2), z.counter),
            (Primitive::Frame, frame),
        ]);
        let end = e.b.new_block("packet.end");
        body(e, end);
        let b = &e.b;
        b.move_to(end);
        if self.frame_step != 0 {
            b.store(b.at(frame, self.frame_step), self.frame);
        }
        [Some(x), groups, Some(y), Some(z)]
            .into_iter()
            .flatten()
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

    /// Each round has a loop over the packets for each barrier that one waits at. That is nearly
    /// always one barrier.
    fn rounds(&self, e: &mut Emitter) {
        let barriers = &self.barriers;
        let [round, next, choose, done] = ["round", "", "", ""].map(|name| e.b.new_block(name));
        let (long, due) = (Type::int(64), e.prologue.alloca(Type::int(64)));
        e.b.jump(round);
        e.b.move_to(round);
        let awaited = barriers.next_round(&e.b);
        e.b.store(awaited, due);
        e.b.branch(e.b.is_zero(awaited), done, choose);
        e.b.move_to(next);
        e.b.branch(e.b.is_zero(e.b.load(long, due)), round, choose);
        e.b.move_to(choose);
        let left = e.b.load(long, due);
        e.b.store(e.b.and(left, e.b.sub(left, long.constant(1))), due);
        let count = barriers.blocks.len();
        let cases = Vec::from_iter((0..count.min(SET_BITS)).map(|_| e.b.new_block("resume")));
        let first =
            e.b.intrinsic("llvm.cttz", &[long], &[left, Type::int(1).constant(1)]);
        e.b.switch(first, &cases[..cases.len() - 1], cases[cases.len() - 1]);
        for (bit, case) in cases.into_iter().enumerate() {
            e.b.move_to(case);
            for number in (bit..count).step_by(SET_BITS) {
                self.each(e, |e, end| self.resume(e, number, end));
            }
            e.b.jump(next);
        }
        e.b.move_to(done);
    }

    fn resume(&self, e: &mut Emitter, number: usize, end: Block) {
        let (barrier, waits) = (self.barriers.blocks[number], e.b.new_block("waits"));
        e.b.branch(self.barriers.waits_at(e, number), waits, end)
            .likely();
        e.b.move_to(waits);
        let start = e.source.cfg.successors[barrier][0];
        self.barriers.restore(e, start);
        let lanes = self.barriers.lanes(e, barrier);
        self.region(e, start, lanes, end);
    }

    fn region(&self, e: &mut Emitter, start: usize, lanes: Option<Value>, end: Block) {
        self.barriers.leave(e);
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
