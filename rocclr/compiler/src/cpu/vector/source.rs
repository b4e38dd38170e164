//! The function for one work-item, with all that is known about it.

use super::liveness::Liveness;
use super::schedule::{Flow, Schedule};
use super::shape::{Rules, Shape};
use crate::cfg::Cfg;
use crate::cpu::primitives::Primitive;
use crate::llvm::{Module, Opcode, Value};
use std::collections::HashMap;

/// A loop is taken to run this often.
const TRIP_COUNT: u64 = 8;

/// The function must be in normal form, with values leaving loops only through phis.
pub struct Source<'a> {
    pub module: &'a Module,
    pub width: u32,
    pub cfg: Cfg,
    pub liveness: Liveness,
    /// For each block, whether lanes may take different ways out of it.
    pub divergent: Vec<bool>,
    /// For each block, whether it may run while other lanes are elsewhere.
    pub partial: Vec<bool>,
    shapes: HashMap<Value, Shape>,
}

impl<'a> Source<'a> {
    pub fn analyse(module: &'a Module, item: Value, width: u32) -> Self {
        let cfg = Cfg::new(item);
        let none = vec![false; cfg.blocks.len()];
        let mut source = Self {
            module,
            width,
            liveness: Liveness::new(&cfg),
            cfg,
            divergent: none.clone(),
            partial: none.clone(),
            shapes: HashMap::new(),
        };
        // Blocks that lanes may enter by different edges, or at different times, before they run.
        let mut mixing = none;
        loop {
            while source.update_shapes(&mixing) {}
            let parts = |block: &crate::llvm::Block| {
                block
                    .terminator()
                    .condition()
                    .is_some_and(|condition| !source.shape(condition).is_uniform())
            };
            let divergent: Vec<_> = source
                .cfg
                .blocks
                .iter()
                .zip(&source.divergent)
                .map(|(block, &known)| known || parts(block))
                .collect();
            if divergent == source.divergent {
                return source;
            }
            source.divergent = divergent;
            let schedule = Schedule::whole(&source.flow(false));
            for (block, successors) in source.cfg.successors.iter().enumerate() {
                let Some(others) = schedule.during(block) else {
                    continue;
                };
                source.partial[block] |= !others.is_clear();
                successors
                    .iter()
                    .for_each(|&next| mixing[next] |= others.contains(next));
            }
        }
    }

    /// One pass over the function. It starts from hope: a phi ignores values that have no shape yet.
    fn update_shapes(&mut self, mixing: &[bool]) -> bool {
        let mut changed = false;
        for (block, &mixes) in self.cfg.blocks.iter().zip(mixing) {
            for instruction in block.instructions() {
                let known = |value: Value| {
                    if value.opcode().is_some() {
                        self.shapes.get(&value).copied()
                    } else {
                        Some(Shape::of_constant(value))
                    }
                };
                let shape = match instruction.opcode() {
                    Some(Opcode::LLVMBr | Opcode::LLVMRet | Opcode::LLVMUnreachable) => continue,
                    Some(Opcode::LLVMPHI) if mixes => Shape::Varying,
                    Some(Opcode::LLVMPHI) => {
                        let values = instruction.operands().into_iter().chain([instruction]);
                        values
                            .filter_map(known)
                            .reduce(Shape::either)
                            .unwrap_or(Shape::UNIFORM)
                    }
                    _ => Rules {
                        module: self.module,
                        width: self.width,
                        shape_of: &|value| self.shape(value),
                    }
                    .apply(instruction),
                };
                changed |= self.shapes.insert(instruction, shape) != Some(shape);
            }
        }
        changed
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes
            .get(&value)
            .copied()
            .unwrap_or_else(|| Shape::of_constant(value))
    }

    /// A guess at how often a block runs.
    pub fn frequency(&self, block: usize) -> u64 {
        let around = self.cfg.loops.iter().filter(|range| range.contains(&block));
        TRIP_COUNT.pow(around.take(4).count() as u32)
    }

    /// Whether a block's last step is a barrier. The one block after it has no other predecessor.
    pub fn ends_at_barrier(&self, block: usize) -> bool {
        let last = self.cfg.blocks[block].terminator().previous();
        last.is_some_and(|last| Primitive::of(last) == Some(Primitive::Barrier))
    }

    /// With `cut`, lanes leave at barriers as well as at returns.
    pub fn flow(&self, cut: bool) -> Flow<'_> {
        let outside = self.cfg.blocks.len();
        let successors = self
            .cfg
            .successors
            .iter()
            .enumerate()
            .map(|(block, successors)| {
                if successors.is_empty() || cut && self.ends_at_barrier(block) {
                    vec![outside]
                } else {
                    successors.clone()
                }
            });
        Flow {
            successors: successors.collect(),
            divergent: &self.divergent,
        }
    }
}

impl std::fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "; {} lanes", self.width)?;
        for (place, block) in self.cfg.blocks.iter().enumerate() {
            let remark = if self.divergent[place] {
                ", divergent"
            } else {
                ""
            };
            writeln!(
                f,
                "; block {place}, to {:?}{remark}",
                self.cfg.successors[place]
            )?;
            for instruction in block.instructions() {
                let shape = match self.shape(instruction).linear() {
                    None => "varying".into(),
                    Some(linear) if linear.wrap.is_some() => format!("by {}?", linear.stride),
                    Some(linear) if linear.stride != 0 => format!("by {}", linear.stride),
                    Some(_) => String::new(),
                };
                writeln!(f, "{shape:>10}  {instruction}")?;
            }
        }
        Ok(())
    }
}
