//! Follows addresses back to the memory that they lie in.

use super::gep;
use super::primitives::Primitive;
use crate::llvm::{Module, Opcode, Value};
use std::collections::HashSet;

/// The pointers that an address may be an offset from.
pub fn roots(address: Value) -> Vec<Value> {
    let (mut pending, mut seen, mut roots) = (vec![address], HashSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if !seen.insert(value) => {}
            Some(Opcode::LLVMGetElementPtr) => pending.push(value.operand(0)),
            Some(Opcode::LLVMPHI) => pending.extend(value.operands()),
            Some(Opcode::LLVMSelect) => pending.extend(&value.operands()[1..]),
            None if value.is_constant_expression() && value.operand(0).ty().is_ptr() => {
                pending.push(value.operand(0))
            }
            _ => roots.push(value),
        }
    }
    roots
}

/// Whether an address surely lies in memory that only the running thread can reach: the group's
/// local memory or a frame.
pub fn is_thread_owned(address: Value) -> bool {
    let is_owned = |root| {
        matches!(
            Primitive::of(root),
            Some(Primitive::Local | Primitive::Frame)
        )
    };
    roots(address).into_iter().all(is_owned)
}

/// For a value that is read from the argument block, its offset there.
pub fn argument_offset(module: &Module, value: Value) -> Option<i64> {
    let is_fixed = value.is(Opcode::LLVMLoad) && value.has_metadata("invariant.load");
    let (mut address, mut offset) = (value.address().filter(|_| is_fixed)?, 0);
    while address.is(Opcode::LLVMGetElementPtr) {
        let (constant, terms) = gep::terms(module, address);
        (address, offset) = (
            terms.is_empty().then(|| address.operand(0))?,
            offset + constant,
        );
    }
    (Primitive::of(address) == Some(Primitive::Args)).then_some(offset)
}

/// The offset of the one pointer argument that an address comes from.
pub fn argument_of(module: &Module, address: Value) -> Option<i64> {
    let mut offsets = roots(address)
        .into_iter()
        .map(|root| argument_offset(module, root));
    let first = offsets.next()?;
    first.filter(|_| offsets.all(|other| other == first))
}
