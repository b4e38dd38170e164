//! Traces each pointer back to the object that it is derived from.

use super::hooks::{Hook, Hooks};
use super::objects::{self, MARKER, Space, UNKNOWN};
use crate::cpu::gep;
use crate::llvm::{Builder, Module, Opcode, Type, Value};
use std::collections::HashMap;

/// The start, the size and the `Object` of what a pointer may reach.
pub type Bounds = [Value; 3];

/// The pointer that `address` is computed from, and the distance if that is constant.
pub fn root(module: &Module, mut address: Value) -> (Value, Option<i64>) {
    let mut offset = Some(0i64);
    loop {
        match address.opcode() {
            Some(Opcode::LLVMGetElementPtr) => {
                let (constant, terms) = gep::terms(module, address);
                offset = (offset.filter(|_| terms.is_empty())).map(|it| it.wrapping_add(constant));
            }
            Some(Opcode::LLVMBitCast | Opcode::LLVMFreeze) => {}
            None if address.is_constant_expression() && address.operand(0).ty().is_ptr() => {
                offset = None
            }
            _ => return (address, offset),
        }
        address = address.operand(0);
    }
}

fn is_marker(value: Value) -> bool {
    value.callee_name() == MARKER
}

/// Where a root lies, if that is known.
pub fn space(root: Value) -> Option<Space> {
    match root.is(Opcode::LLVMAlloca) {
        true => Some(Space::Private),
        false => is_marker(root).then(|| objects::space_of(root)),
    }
}

/// The size of a root, if that is constant.
pub fn size(module: &Module, root: Value) -> Option<i64> {
    match root.is(Opcode::LLVMAlloca) {
        true => Some(root.operand(0).as_int()? * module.size_of(root.allocated_type()) as i64),
        false => is_marker(root)
            .then(|| root.operand(1).as_int().filter(|&size| size != UNKNOWN))
            .flatten(),
    }
}

/// Emits the bounds of one function's pointers, each where its root is defined.
pub struct Tracer<'a> {
    pub module: &'a Module,
    pub function: Value,
    /// The `Object` for a private variable without a marker.
    pub private: Value,
    pub known: HashMap<Value, Bounds>,
}

impl Tracer<'_> {
    pub fn bounds(&mut self, hooks: &Hooks, address: Value) -> Bounds {
        let (root, _) = root(self.module, address);
        if let Some(&known) = self.known.get(&root) {
            return known;
        }
        let (long, none) = (Type::int(64), Type::ptr().zero());
        let b = match root.opcode() {
            Some(_) => Builder::before(root.next()),
            None => objects::at_start(self.function),
        };
        let locate = |object| {
            let found = hooks.call(&b, Hook::Locate, &[object, b.pointer_cast(root, long)]);
            [b.extract(found, 0), b.extract(found, 1), object]
        };
        let bounds = match root.opcode() {
            Some(Opcode::LLVMPHI) => {
                let phis = [long, long, Type::ptr()].map(|ty| b.phi(ty, &[]));
                self.known.insert(root, phis);
                for (value, from) in root.incoming() {
                    let parts = phis.into_iter().zip(self.bounds(hooks, value));
                    parts.for_each(|(phi, part)| phi.add_incoming(part, from));
                }
                phis
            }
            Some(Opcode::LLVMSelect) => {
                let [yes, no] = [1, 2].map(|side| self.bounds(hooks, root.operand(side)));
                // A loop may have led back here.
                if let Some(&known) = self.known.get(&root) {
                    return known;
                }
                [0, 1, 2].map(|part| b.select(root.operand(0), yes[part], no[part]))
            }
            Some(Opcode::LLVMAlloca) => {
                let each = long.constant(self.module.size_of(root.allocated_type()) as i64);
                let size = b.mul(b.resize(root.operand(0), long), each);
                [b.pointer_cast(root, long), size, self.private]
            }
            _ if is_marker(root) => match size(self.module, root) {
                Some(_) => [b.pointer_cast(root, long), root.operand(1), root.operand(2)],
                None => locate(root.operand(2)),
            },
            // What has no marker is the library's own.
            _ if root.is_global() => [long.zero(), long.constant(-1), none],
            _ if root.is_undef() => [long.zero(), long.zero(), none],
            _ => locate(none),
        };
        self.known.insert(root, bounds);
        bounds
    }
}
