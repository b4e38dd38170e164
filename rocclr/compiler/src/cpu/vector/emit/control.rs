//! Emits the control flow of one packet from the start of a region to its barriers and returns.
//!
//! While all lanes are together, blocks run without a mask and branches stay branches. Where lanes
//! really do part, the code enters a masked copy of the blocks up to the point where they join.

use super::Emitter;
use super::barriers::Barriers;
use super::values::Variable;
use crate::cpu::vector::schedule::{Flow, Schedule, Step, Waiting};
use crate::cpu::vector::shape::Shape;
use crate::llvm::{Block, Value};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeSet, HashMap};

pub struct Region<'r, 'a> {
    pub e: &'r mut Emitter<'a>,
    pub flow: &'r Flow<'r>,
    pub barriers: &'r Barriers,
    /// The blocks that it can reach.
    pub blocks: FixedBitSet,
    /// Where the packet goes when all its lanes have left.
    pub end: Block,
    /// Beyond this many emitted instructions, branches get no unmasked continuation.
    pub budget: usize,
    pub unmasked: HashMap<usize, Block>,
    pub unemitted: BTreeSet<usize>,
}

/// One masked copy.
struct Masked {
    schedule: Schedule,
    /// For each block, a slot with the lanes that wait there.
    lanes: HashMap<usize, Value>,
    steps: HashMap<Step, Block>,
    unemitted: Vec<Step>,
}

impl Region<'_, '_> {
    /// Emits the region. `lanes` are those that enter it, unless all always do.
    pub fn emit(mut self, start: usize, lanes: Option<Value>) {
        let together = self.unmasked_block(start);
        match lanes {
            None => self.e.b.jump(together),
            Some(lanes) => {
                let partial = self.e.b.new_block("partial");
                self.e
                    .b
                    .branch(self.e.all(lanes), together, partial)
                    .likely();
                self.e.b.move_to(partial);
                self.masked_copy(&[(start, lanes)], true);
            }
        }
        while let Some(block) = self.unemitted.pop_first() {
            self.e.b.move_to(self.unmasked[&block]);
            self.e.mask = None;
            self.e.body(block);
            self.unmasked_terminator(block);
        }
    }

    fn unmasked_block(&mut self, block: usize) -> Block {
        if block == self.flow.outside() {
            return self.end;
        }
        *self.unmasked.entry(block).or_insert_with(|| {
            self.unemitted.insert(block);
            self.e.b.new_block(&format!("b{block}."))
        })
    }

    fn condition(&self, block: usize) -> Option<Value> {
        self.e.source.cfg.blocks[block].terminator().condition()
    }

    /// Calls `edge` in a block of its own for each successor of a block that does not diverge.
    fn uniform_terminator(&mut self, block: usize, mut edge: impl FnMut(&mut Self, usize)) {
        let targets = &self.flow.successors[block];
        if self.e.source.ends_at_barrier(block) {
            self.barriers.arrive(self.e, block, &self.blocks);
        }
        let Some(condition) = self.condition(block) else {
            return edge(self, targets[0]);
        };
        let (condition, sides) = (
            self.e.base(condition),
            [(); 2].map(|()| self.e.b.new_block("")),
        );
        self.e.b.branch(condition, sides[0], sides[1]);
        for (side, &target) in sides.into_iter().zip(targets) {
            self.e.b.move_to(side);
            edge(self, target);
        }
    }

    fn unmasked_edge(&mut self, from: usize, to: usize) {
        self.set_phis(from, to, None);
        let target = self.unmasked_block(to);
        self.e.b.jump(target);
    }

    fn unmasked_terminator(&mut self, block: usize) {
        let Some(condition) = self.condition(block).filter(|_| self.flow.divergent[block]) else {
            return self
                .uniform_terminator(block, |region, target| region.unmasked_edge(block, target));
        };
        let targets = &self.flow.successors[block];
        if self.e.emitted < self.budget {
            let agreement = self.e.agreement(condition);
            for (agreed, &target) in [agreement.all, agreement.none].into_iter().zip(targets) {
                let [taken, other] = ["agreed", ""].map(|name| self.e.b.new_block(name));
                self.e.b.branch(agreed, taken, other);
                self.e.b.move_to(taken);
                self.unmasked_edge(block, target);
                self.e.b.move_to(other);
            }
        }
        if targets[0] == targets[1] {
            return self.unmasked_edge(block, targets[0]);
        }
        let lanes = self.e.vector(condition);
        targets
            .iter()
            .for_each(|&target| self.set_phis(block, target, None));
        self.masked_copy(
            &[(targets[0], lanes), (targets[1], self.e.b.not(lanes))],
            false,
        );
    }

    /// Gives the phis of `to` their values for an edge, in the lanes of `only` or else in all.
    fn set_phis(&mut self, from: usize, to: usize, only: Option<Value>) {
        let source = self.e.source;
        for phi in source
            .cfg
            .blocks
            .get(to)
            .map(|block| block.phis())
            .unwrap_or_default()
        {
            let incoming = phi
                .incoming()
                .into_iter()
                .find(|&(_, block)| block == source.cfg.blocks[from]);
            let (value, shape) = (
                incoming.expect("a phi has a value for each edge").0,
                source.shape(phi),
            );
            let mut parts = self.e.as_shape(value, shape);
            // The analysis has shown that no lanes really wait at a phi that is not varying.
            if let (Some(lanes), Shape::Varying) = (only, shape) {
                let old = self.e.read(Variable::Incoming(phi));
                parts = parts
                    .into_iter()
                    .zip(old)
                    .map(|(new, old)| self.e.b.select(lanes, new, old))
                    .collect();
            }
            self.e.write(Variable::Incoming(phi), &parts);
        }
    }

    /// Emits the masked blocks that follow when these lanes wait at these blocks.
    fn masked_copy(&mut self, start: &[(usize, Value)], some_have_left: bool) {
        let flow = self.flow;
        let waiting = flow.set(
            start
                .iter()
                .map(|&(block, _)| block)
                .chain(some_have_left.then(|| flow.outside())),
        );
        let mut schedule = Schedule::part(flow, &waiting, flow.set([]));
        // Jumping into the middle of a loop would hide it from LLVM. So the copy enters at the header,
        // finds no lane there, and skips ahead.
        let first = waiting.minimum().unwrap_or(0);
        let around = self
            .e
            .source
            .cfg
            .loops
            .iter()
            .filter(|range| range.contains(&first))
            .map(|range| *range.start());
        let headers =
            flow.set(around.filter(|&header| header != first && schedule.during(header).is_some()));
        let entered = &waiting | &headers;
        if !headers.is_clear() {
            schedule = Schedule::part(flow, &entered, headers);
        }
        let mut copy = Masked {
            schedule,
            lanes: HashMap::new(),
            steps: HashMap::new(),
            unemitted: Vec::new(),
        };
        let mut visited: BTreeSet<usize> = entered.ones().collect();
        for step in copy.schedule.others.keys() {
            visited.extend(
                step.block()
                    .into_iter()
                    .flat_map(|block| &flow.successors[block]),
            );
        }
        for block in visited {
            let slot = *copy
                .lanes
                .entry(block)
                .or_insert_with(|| self.e.prologue.alloca(self.e.mask_type()));
            let lanes = start
                .iter()
                .find(|&&(at, _)| at == block)
                .map(|&(_, lanes)| lanes);
            self.e
                .b
                .store(lanes.unwrap_or(self.e.mask_type().zero()), slot);
        }
        let (step, _) = copy.schedule.next(entered, some_have_left.then_some(first));
        self.go(&mut copy, step, &waiting);
        while let Some(step) = copy.unemitted.pop() {
            self.e.b.move_to(copy.steps[&step]);
            match step {
                Step::Check(block) => self.check(&mut copy, block),
                Step::Run(block) => self.run(&mut copy, block),
                Step::Join(_) | Step::Leave => {}
            }
        }
    }

    fn lanes_at(&self, copy: &Masked, block: usize) -> Value {
        self.e.b.load(self.e.mask_type(), copy.lanes[&block])
    }

    fn check(&mut self, copy: &mut Masked, block: usize) {
        let others = copy.schedule.others[&Step::Check(block)].clone();
        let [some, none] = ["", "skip"].map(|name| self.e.b.new_block(name));
        self.e
            .b
            .branch(self.e.any(self.lanes_at(copy, block)), some, none);
        self.e.b.move_to(some);
        self.go(copy, Step::Run(block), &(&others | &self.flow.set([block])));
        self.e.b.move_to(none);
        self.e
            .b
            .store(self.e.mask_type().zero(), copy.lanes[&block]);
        self.go_on(copy, others, None);
    }

    fn run(&mut self, copy: &mut Masked, block: usize) {
        let (others, lanes) = (
            copy.schedule.others[&Step::Run(block)].clone(),
            self.lanes_at(copy, block),
        );
        self.e
            .b
            .store(self.e.mask_type().zero(), copy.lanes[&block]);
        self.e.mask = Some(lanes);
        self.e.body(block);
        let Some(condition) = self.condition(block).filter(|_| self.flow.divergent[block]) else {
            return self.uniform_terminator(block, |region, target| {
                let mut waiting = others.clone();
                region.masked_edge(copy, block, target, lanes, &mut waiting);
                region.go_on(copy, waiting, Some(target));
            });
        };
        let condition = self.e.vector(condition);
        let taken = self.e.restrict(condition);
        let (not_taken, mut waiting) = (self.e.b.and(lanes, self.e.b.not(taken)), others);
        for (lanes, &target) in [taken, not_taken]
            .into_iter()
            .zip(&self.flow.successors[block])
        {
            self.masked_edge(copy, block, target, lanes, &mut waiting);
        }
        self.go_on(copy, waiting, None);
    }

    fn masked_edge(
        &mut self,
        copy: &Masked,
        from: usize,
        to: usize,
        lanes: Value,
        waiting: &mut Waiting,
    ) {
        let joins_others = waiting.put(to);
        self.set_phis(from, to, joins_others.then_some(lanes));
        let all = if joins_others {
            self.e.b.or(self.lanes_at(copy, to), lanes)
        } else {
            lanes
        };
        self.e.b.store(all, copy.lanes[&to]);
    }

    fn go_on(&mut self, copy: &mut Masked, waiting: Waiting, surely: Option<usize>) {
        let (step, _) = copy.schedule.next(waiting.clone(), surely);
        self.go(copy, step, &waiting);
    }

    /// Jumps to a step from a point where lanes can only be at `waiting`.
    fn go(&mut self, copy: &mut Masked, step: Step, waiting: &Waiting) {
        let target = match step {
            Step::Leave => self.end,
            Step::Join(block) => self.unmasked_block(block),
            Step::Check(block) | Step::Run(block) => {
                self.forget_unneeded(
                    &(&copy.schedule.others[&step] | &self.flow.set([block])),
                    waiting,
                );
                *copy.steps.entry(step).or_insert_with(|| {
                    copy.unemitted.push(step);
                    self.e.b.new_block(&format!(
                        "{}{block}.",
                        if step == Step::Run(block) {
                            "m"
                        } else {
                            "check"
                        }
                    ))
                })
            }
        };
        self.e.b.jump(target);
    }

    /// Forgets the variables that lanes at `possible` would need, but that lanes at `actual` do not.
    fn forget_unneeded(&mut self, possible: &Waiting, actual: &Waiting) {
        let source = self.e.source;
        let blocks = |set: &Waiting| {
            set.ones()
                .filter(|&block| block < source.cfg.blocks.len())
                .collect::<Vec<_>>()
        };
        let mut unneeded = FixedBitSet::new();
        for block in blocks(possible)
            .into_iter()
            .filter(|&block| !actual.contains(block))
        {
            unneeded.union_with(&source.liveness.at_entry[block]);
            source.cfg.blocks[block]
                .phis()
                .into_iter()
                .for_each(|phi| self.e.forget(Variable::Incoming(phi)));
        }
        blocks(actual)
            .into_iter()
            .for_each(|block| unneeded.difference_with(&source.liveness.at_entry[block]));
        unneeded.ones().for_each(|number| {
            self.e
                .forget(Variable::Value(source.liveness.values[number]))
        });
    }
}
