//! A function's blocks in lock-step order: each after its predecessors, back edges aside, and the
//! blocks of each loop together.

use crate::llvm::{Block, Value};
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// Gives a function the form that [`Cfg::new`] needs: two-way branches, and loops that have one
/// entry and one latch.
pub const NORMALISE: &str = "lower-switch,fix-irreducible,loop-simplify";

/// Blocks are named by their place in the order.
pub struct Cfg {
    pub blocks: Vec<Block>,
    pub successors: Vec<Vec<usize>>,
    /// From header to latch. Outer loops come before those inside them.
    pub loops: Vec<RangeInclusive<usize>>,
    places: HashMap<Block, usize>,
}

impl Cfg {
    pub fn new(function: Value) -> Self {
        let acyclic = Self::with_order(reverse_postorder(function.blocks()[0]));
        // Sorting by the headers of the loops around a block, outermost first, gathers each loop.
        let mut keys = vec![Vec::new(); acyclic.blocks.len()];
        let predecessors = acyclic.predecessors();
        for range in &acyclic.loops {
            let (header, mut pending) = (*range.start(), vec![*range.end()]);
            keys[header].push(header);
            while let Some(block) = pending.pop() {
                if keys[block].last() != Some(&header) {
                    keys[block].push(header);
                    pending.extend(&predecessors[block]);
                }
            }
        }
        keys.iter_mut()
            .enumerate()
            .for_each(|(block, key)| key.push(block));
        keys.sort();
        Self::with_order(
            keys.iter()
                .filter_map(|key| key.last())
                .map(|&block| acyclic.blocks[block])
                .collect(),
        )
    }

    fn with_order(blocks: Vec<Block>) -> Self {
        let places: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors: Vec<Vec<usize>> = blocks
            .iter()
            .map(|block| block.successors().iter().map(|next| places[next]).collect())
            .collect();
        let edges = successors
            .iter()
            .enumerate()
            .flat_map(|(from, targets)| targets.iter().map(move |&to| to..=from));
        let mut loops: Vec<_> = edges.filter(|range| !range.is_empty()).collect();
        loops.sort_by_key(|range| *range.start());
        loops.dedup();
        Self {
            blocks,
            successors,
            loops,
            places,
        }
    }

    /// `None` for a block that cannot be reached.
    pub fn place(&self, block: Block) -> Option<usize> {
        self.places.get(&block).copied()
    }

    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (from, targets) in self.successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        predecessors
    }

    /// The instructions of a range of blocks.
    pub fn instructions(&self, range: &RangeInclusive<usize>) -> Vec<Value> {
        self.blocks[range.clone()]
            .iter()
            .flat_map(|block| block.instructions())
            .collect()
    }

    /// Whether a value is computed in a range of blocks.
    pub fn is_defined_in(&self, value: Value, range: &RangeInclusive<usize>) -> bool {
        value.opcode().is_some()
            && self
                .place(value.block())
                .is_some_and(|place| range.contains(&place))
    }
}

pub fn reverse_postorder(entry: Block) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), std::collections::HashSet::from([entry]));
    let mut stack = vec![(entry, entry.successors())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.pop() {
            Some(next) if seen.insert(next) => stack.push((next, next.successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
