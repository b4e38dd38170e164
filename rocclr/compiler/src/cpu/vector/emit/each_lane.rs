//! Runs an instruction for one active lane after another. It is right for any instruction.

use super::Emitter;
use super::values::{Parts, join, leaves, split};
use crate::llvm::{Opcode, Type, Value};

/// Holds a packet's values of the widest scalar type.
const LANE_ARRAY_SIZE: u64 = 32 * 16;

/// A vector that has been given a place in memory, where scalar code can index it.
#[derive(Clone, Copy)]
struct LaneArray {
    address: Value,
    leaf: Type,
    /// The type of an element in memory, which is a whole number of bytes.
    stored: Type,
}

impl Emitter<'_> {
    pub(super) fn each_lane(&mut self, instruction: Value) -> Parts {
        let (mut used, long) = (0, Type::int(64));
        let mut inputs = Vec::new();
        for operand in instruction.operands() {
            let (parts, mut arrays) = (self.parts(operand), Vec::new());
            if self.source.shape(operand).linear().is_none() {
                for &part in &parts {
                    let array = self.lane_array(&mut used, part.ty().scalar());
                    self.b
                        .store(self.converted(part, array.stored), array.address)
                        .aligned(64);
                    arrays.push(array);
                }
            }
            inputs.push((operand, parts, arrays));
        }
        let results = leaves(instruction.ty());
        let outputs: Vec<_> = results
            .into_iter()
            .map(|leaf| self.lane_array(&mut used, leaf))
            .collect();

        let b = &self.b;
        let one_lane = |lane: Value| {
            let element = |array: &LaneArray| b.gep(array.stored, array.address, &[lane]);
            let operand = |(operand, parts, arrays): &(Value, Parts, Vec<LaneArray>)| match self
                .source
                .shape(*operand)
                .linear()
            {
                Some(_) if self.source.shape(*operand).is_uniform() => parts[0],
                Some(linear) => self.in_lanes(linear, parts, lane),
                None => join(
                    b,
                    operand.ty(),
                    &mut arrays.iter().map(|array| {
                        self.converted(b.load(array.stored, element(array)), array.leaf)
                    }),
                ),
            };
            let result =
                self.scalar_copy(instruction, &inputs.iter().map(operand).collect::<Vec<_>>());
            if !outputs.is_empty() && instruction.is_used() {
                for (leaf, array) in split(b, result).into_iter().zip(&outputs) {
                    b.store(self.converted(leaf, array.stored), element(array));
                }
            }
        };
        match self.mask {
            // These are short, and a loop's end would be mispredicted.
            None if instruction.is_atomic() => {
                (0..self.width).for_each(|lane| one_lane(long.constant(lane.into())));
            }
            None => {
                let lanes = b.open_loop("lane", long.constant(self.width.into()), 1);
                one_lane(lanes.counter);
                b.close_loop(lanes);
            }
            Some(mask) => {
                let (all, before, header) = (
                    b.resize(self.bits(mask), long),
                    b.block(),
                    b.new_block("lane"),
                );
                b.jump(header);
                b.move_to(header);
                let left = b.phi(long, &[(all, before)]);
                one_lane(b.intrinsic("llvm.cttz", &[long], &[left, Type::int(1).constant(1)]));
                let (rest, after) = (b.and(left, b.sub(left, long.constant(1))), b.new_block(""));
                left.add_incoming(rest, b.block());
                b.branch(b.is_nonzero(rest), header, after);
                b.move_to(after);
            }
        }
        let whole = |array: &LaneArray| {
            self.converted(
                b.load(array.stored.vector(self.width), array.address)
                    .aligned(64),
                array.leaf,
            )
        };
        outputs.iter().map(whole).collect()
    }

    fn lane_array(&mut self, used: &mut usize, leaf: Type) -> LaneArray {
        if *used == self.lane_arrays.len() {
            self.lane_arrays.push(
                self.prologue
                    .alloca(Type::int(8).array(LANE_ARRAY_SIZE))
                    .aligned(64),
            );
        }
        *used += 1;
        LaneArray {
            address: self.lane_arrays[*used - 1],
            leaf,
            stored: in_memory(leaf),
        }
    }

    /// Converts a scalar or a vector between a leaf type and its form in memory.
    pub(super) fn converted(&self, value: Value, to: Type) -> Value {
        match value.ty().scalar() == to {
            true => value,
            false => {
                let opcode = if value.ty().scalar().bits() < to.bits() {
                    Opcode::LLVMSExt
                } else {
                    Opcode::LLVMTrunc
                };
                self.b.cast(
                    opcode,
                    value,
                    if value.ty().is_vector() {
                        to.vector(value.ty().length())
                    } else {
                        to
                    },
                )
            }
        }
    }
}

/// The type that holds a leaf in memory. Vectors of odd-sized integers would be packed.
pub fn in_memory(leaf: Type) -> Type {
    leaf.bits()
        .map_or(leaf, |bits| Type::int(bits.next_power_of_two().max(8)))
}
