//! Which values are still needed where.

use crate::cfg::Cfg;
use crate::llvm::{Opcode, Value};
use fixedbitset::FixedBitSet;
use std::collections::HashMap;

/// Only values that are needed outside their block have a number.
pub struct Liveness {
    pub values: Vec<Value>,
    numbers: HashMap<Value, usize>,
    /// For each block, the values needed once its phis have been set, apart from those phis.
    pub at_entry: Vec<FixedBitSet>,
}

impl Liveness {
    pub fn new(cfg: &Cfg) -> Self {
        // Each use of a value outside its block. A phi uses a value at the end of a predecessor.
        let mut uses = Vec::new();
        for &block in &cfg.blocks {
            for instruction in block.instructions() {
                match instruction.is(Opcode::LLVMPHI) {
                    true => uses.extend(instruction.incoming()),
                    false => uses.extend(
                        instruction
                            .operands()
                            .into_iter()
                            .map(|operand| (operand, block)),
                    ),
                }
            }
        }
        uses.retain(|&(value, block)| {
            value.opcode().is_some() && value.block() != block && cfg.place(block).is_some()
        });
        let (mut values, mut numbers) = (Vec::new(), HashMap::new());
        for &(value, _) in &uses {
            numbers.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() - 1
            });
        }
        let (predecessors, mut at_entry) = (
            cfg.predecessors(),
            vec![FixedBitSet::with_capacity(values.len()); cfg.blocks.len()],
        );
        for (value, block) in uses {
            let (number, home) = (numbers[&value], cfg.place(value.block()));
            let mut pending: Vec<_> = cfg.place(block).into_iter().collect();
            while let Some(place) = pending.pop() {
                if Some(place) != home && !at_entry[place].put(number) {
                    pending.extend(&predecessors[place]);
                }
            }
        }
        Self {
            values,
            numbers,
            at_entry,
        }
    }

    pub fn crosses_blocks(&self, value: Value) -> bool {
        self.numbers.contains_key(&value)
    }

    pub fn is_live_at(&self, block: usize, value: Value) -> bool {
        self.numbers
            .get(&value)
            .is_some_and(|&number| self.at_entry[block].contains(number))
    }

    pub fn live_at(&self, block: usize) -> impl Iterator<Item = Value> {
        self.at_entry[block]
            .ones()
            .map(|number| self.values[number])
    }
}
