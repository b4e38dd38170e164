//! How each shape of value is held.

use super::Emitter;
use crate::cpu::vector::shape::{Linear, Shape, Wrap};
use crate::llvm::{Builder, Opcode, Type, Value};

/// What stands for one value of the source. For a linear value it is the base, and then the field if
/// it may wrap. For a varying one it is a vector for each leaf, which is a scalar in its type.
pub type Parts = Vec<Value>;

/// Something that is kept between blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variable {
    Value(Value),
    /// What a phi will be when its block runs.
    Incoming(Value),
}

/// The scalars that a type consists of.
pub fn leaves(ty: Type) -> Vec<Type> {
    match ty.is_composite() {
        true => (0..ty.length())
            .flat_map(|index| leaves(ty.member(index)))
            .collect(),
        false if ty.is_void() => Vec::new(),
        false => vec![ty],
    }
}

/// Takes one work-item's value apart.
pub fn split(b: &Builder, value: Value) -> Vec<Value> {
    match value.ty().is_composite() {
        true => (0..value.ty().length())
            .flat_map(|index| split(b, b.extract(value, index)))
            .collect(),
        false => vec![value],
    }
}

/// Puts one work-item's value together.
pub fn join(b: &Builder, ty: Type, leaves: &mut dyn Iterator<Item = Value>) -> Value {
    match ty.is_composite() {
        true => b.compose(
            ty,
            (0..ty.length())
                .map(|index| join(b, ty.member(index), leaves))
                .collect::<Vec<_>>(),
        ),
        false => leaves.next().expect("a value for each leaf"),
    }
}

impl Emitter<'_> {
    pub(super) fn part_types(&self, value: Value) -> Vec<Type> {
        match self.source.shape(value).linear() {
            Some(linear) => [value.ty()]
                .into_iter()
                .chain(linear.wrap.map(|_| Type::int(64)))
                .collect(),
            None => leaves(value.ty())
                .into_iter()
                .map(|leaf| leaf.vector(self.width))
                .collect(),
        }
    }

    fn slots(&mut self, variable: Variable) -> Parts {
        if !self.slots.contains_key(&variable) {
            let (Variable::Value(value) | Variable::Incoming(value)) = variable;
            self.slots.insert(
                variable,
                self.part_types(value)
                    .into_iter()
                    .map(|ty| self.prologue.alloca(ty))
                    .collect(),
            );
        }
        self.slots[&variable].clone()
    }

    pub(super) fn read(&mut self, variable: Variable) -> Parts {
        self.slots(variable)
            .into_iter()
            .map(|slot| self.b.load(slot.allocated_type(), slot))
            .collect()
    }

    pub(super) fn write(&mut self, variable: Variable, parts: &[Value]) {
        for (slot, &part) in self.slots(variable).into_iter().zip(parts) {
            self.b.store(part, slot);
        }
    }

    /// Says that no lane needs a variable, which keeps an old value from taking up registers.
    pub(super) fn forget(&mut self, variable: Variable) {
        let nothing: Parts = self
            .slots(variable)
            .into_iter()
            .map(|slot| slot.allocated_type().undef())
            .collect();
        self.write(variable, &nothing);
    }

    pub(super) fn define(&mut self, value: Value, parts: Parts) {
        if self.source.liveness.crosses_blocks(value) {
            self.write(Variable::Value(value), &parts);
        }
        self.current.insert(value, parts);
    }

    /// Whether `parts` can give a value that the instruction being emitted does not use itself.
    pub(super) fn is_at_hand(&self, value: Value) -> bool {
        value.opcode().is_none()
            || self.current.contains_key(&value)
            || self.source.liveness.is_live_at(self.block, value)
    }

    pub(super) fn parts(&mut self, value: Value) -> Parts {
        match self.current.get(&value) {
            Some(parts) => parts.clone(),
            None if value.opcode().is_none() => vec![value],
            None => self.read(Variable::Value(value)),
        }
    }

    /// A uniform value, or lane 0 of a linear one.
    pub(super) fn base(&mut self, value: Value) -> Value {
        self.parts(value)[0]
    }

    /// A value of any shape as if it were varying.
    pub(super) fn vectors(&mut self, value: Value) -> Parts {
        let (shape, parts) = (self.source.shape(value), self.parts(value));
        match shape {
            Shape::Varying => parts,
            _ if shape.is_uniform() => split(&self.b, parts[0])
                .into_iter()
                .map(|leaf| self.b.splat(leaf, self.width))
                .collect(),
            Shape::Linear(linear) => {
                let lanes = Type::int(64).constants(0..self.width.into());
                vec![self.in_lanes(linear, &parts, lanes)]
            }
        }
    }

    /// The same for a value that has one leaf.
    pub(super) fn vector(&mut self, value: Value) -> Value {
        self.vectors(value)[0]
    }

    /// What a linear value is in a lane, or in a vector of lanes. Lanes are numbered in `i64`.
    pub(super) fn in_lanes(&self, linear: Linear, parts: &[Value], lanes: Value) -> Value {
        let (b, ty, base) = (&self.b, lanes.ty(), parts[0]);
        let spread = |scalar| {
            if ty.is_vector() {
                b.splat(scalar, self.width)
            } else {
                scalar
            }
        };
        let mut offset = b.mul(lanes, ty.constant(linear.stride));
        if let Some(wrap) = linear.wrap {
            let field = b.add(spread(parts[1]), b.mul(lanes, ty.constant(wrap.step)));
            let wraps = b.binary(Opcode::LLVMAShr, field, ty.constant(wrap.bits.into()));
            offset = b.sub(offset, b.mul(wraps, ty.constant(wrap.jump)));
        }
        if base.ty().is_ptr() {
            return b.offset(base, offset);
        }
        let base = spread(base);
        b.add(base, b.resize(offset, base.ty()))
    }

    /// Whether a field stays in its range up to the last lane.
    pub(super) fn is_unwrapped(&self, wrap: Wrap, field: Value) -> Value {
        let (b, long) = (&self.b, Type::int(64));
        let last = b.add(field, long.constant(wrap.step * i64::from(self.width - 1)));
        b.icmp(
            crate::llvm::Predicate::LLVMIntULT,
            last,
            long.constant(1 << wrap.bits),
        )
    }

    /// A value in a shape that covers its own.
    pub(super) fn as_shape(&mut self, value: Value, shape: Shape) -> Parts {
        if shape == Shape::Varying {
            return self.vectors(value);
        }
        let mut parts = self.parts(value);
        if let (Some(wrap), 1) = (shape.wrap(), parts.len()) {
            // A field that starts in the middle of its range does not reach either end.
            parts.push(Type::int(64).constant(1 << (wrap.bits - 1)));
        }
        parts
    }
}
