//! Emits the function that runs whole groups.
//!
//! Values that cross blocks go through stack slots, which LLVM later turns back into registers. A
//! block can therefore be emitted any number of times: for each region between barriers, and with
//! and without a mask.

mod arithmetic;
mod atomics;
mod barriers;
mod control;
mod each_lane;
mod group;
mod hints;
mod memory;
mod runs;
mod streams;
mod transpose;
mod values;
mod votes;

pub use group::groups;
pub use runs::may_be_adjacent;
pub use values::leaves;

use super::shape::Shape;
use super::source::Source;
use crate::cpu::primitives::Primitive;
use crate::llvm::{Builder, Opcode, Type, Value};
use std::collections::HashMap;
use values::{Parts, Variable};

struct Emitter<'a> {
    source: &'a Source<'a>,
    width: u32,
    b: Builder,
    /// Emits into the function's first block.
    prologue: Builder,
    /// The active lanes, of which there is at least one; `None` if all are.
    mask: Option<Value>,
    /// The values of the constant primitives for the current packet.
    position: HashMap<Primitive, Value>,
    /// The block being emitted, and its values.
    block: usize,
    current: HashMap<Value, Parts>,
    slots: HashMap<Variable, Parts>,
    /// Arrays for passing lanes to and from scalar code.
    lane_arrays: Vec<Value>,
    streams: Option<streams::Streams>,
    /// The instructions emitted so far, counted in the source.
    emitted: usize,
}

impl Emitter<'_> {
    /// Emits a block apart from its terminator.
    fn body(&mut self, block: usize) {
        self.block = block;
        self.current.clear();
        let mut instructions = self.source.cfg.blocks[block].instructions();
        instructions.pop();
        self.emitted += instructions.len() + 1;
        for instruction in instructions {
            self.b.locate(Some(instruction));
            self.instruction(instruction);
        }
        self.b.locate(None);
    }

    fn instruction(&mut self, instruction: Value) {
        let shape = self.source.shape(instruction);
        let parts = if instruction.is(Opcode::LLVMPHI) {
            self.read(Variable::Incoming(instruction))
        } else if let Some(primitive) = Primitive::of(instruction) {
            match primitive.is_constant() {
                true => vec![self.position[&primitive]],
                false => self.wave_operation(instruction, primitive),
            }
        } else if shape != Shape::Varying {
            self.linear(instruction, shape)
        } else {
            let widened = match instruction.opcode() {
                Some(Opcode::LLVMLoad | Opcode::LLVMStore) => self.access(instruction),
                Some(Opcode::LLVMAtomicRMW) => {
                    self.prefetch_for(instruction);
                    self.combined_atomic(instruction)
                }
                _ if instruction.callee_name() == super::prefetch::NAME => {
                    Some(self.prefetch(instruction.operand(0), false))
                }
                _ => self.elementwise(instruction),
            };
            widened.unwrap_or_else(|| self.each_lane(instruction))
        };
        self.define(instruction, parts);
    }

    fn mask_type(&self) -> Type {
        Type::int(1).vector(self.width)
    }

    /// The active lanes as a vector.
    fn active(&self) -> Value {
        self.mask.unwrap_or_else(|| self.mask_type().constant(-1))
    }

    /// One bit for each lane.
    fn bits(&self, mask: Value) -> Value {
        self.b.bitcast(mask, Type::int(self.width))
    }

    fn any(&self, mask: Value) -> Value {
        self.b.is_nonzero(self.bits(mask))
    }

    fn all(&self, mask: Value) -> Value {
        self.b.is_zero(self.b.not(self.bits(mask)))
    }

    /// The active lanes in which `condition` holds. In other lanes it may be poison.
    fn restrict(&self, condition: Value) -> Value {
        self.mask.map_or(condition, |mask| {
            self.b.select(mask, condition, self.mask_type().zero())
        })
    }

    /// Emits two ways to the same parts, of which the first is the likely one.
    fn usually(
        &mut self,
        condition: Value,
        usual: impl FnOnce(&mut Self) -> Parts,
        rare: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        let [yes, no, after] = ["usual", "rare", ""].map(|name| self.b.new_block(name));
        self.b.branch(condition, yes, no).likely();
        self.b.move_to(yes);
        let (usual, yes) = (usual(self), self.b.block());
        self.b.jump(after);
        self.b.move_to(no);
        let (rare, no) = (rare(self), self.b.block());
        self.b.jump(after);
        self.b.move_to(after);
        usual
            .into_iter()
            .zip(rare)
            .map(|(usual, rare)| self.b.phi(usual.ty(), &[(usual, yes), (rare, no)]))
            .collect()
    }
}
