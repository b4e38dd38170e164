//! Computes each varying address in the block that uses it.
//!
//! A vector of pointers is twice as wide as one of indices, and an access that turns out to be
//! contiguous never needs it.

use super::shape::Shape;
use super::source::Source;
use crate::llvm::{Builder, Opcode, Value};

pub fn sink(source: &Source) {
    for access in source
        .cfg
        .blocks
        .iter()
        .flat_map(|block| block.instructions())
    {
        if access.address().is_some() {
            localise(source, access, usize::from(access.is(Opcode::LLVMStore)));
        }
    }
}

/// Gives `user` a copy of the pointer arithmetic behind one of its operands.
fn localise(source: &Source, user: Value, index: usize) {
    let value = user.operand(index);
    let is_step = matches!(
        value.opcode(),
        Some(Opcode::LLVMGetElementPtr | Opcode::LLVMZExt | Opcode::LLVMSExt)
    );
    if is_step && source.shape(value) == Shape::Varying {
        let copy = Builder::before(user).copy(value, &[]);
        user.set_operand(index, copy);
        if copy.is(Opcode::LLVMGetElementPtr) {
            (0..copy.operands().len()).for_each(|index| localise(source, copy, index));
        }
    }
}
