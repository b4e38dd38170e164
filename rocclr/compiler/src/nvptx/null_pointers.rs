//! Keeps a null pointer null in every address space.
//!
//! A pointer to shared memory is an offset, and converting it adds the address of a window. So null
//! converts to something else, and the first variable is at null. Programs that name the null
//! pointer to local memory pay for a test in each conversion, and leave the first bytes unused.

use super::{GLOBAL, SHARED};
use crate::llvm::{Builder, Module, Opcode, Type, Value, ffi};
use llvm_sys::core::LLVMConstAddrSpaceCast;

/// Makes conversions of the constant null, which is how clang spells `NULL`, plain nulls.
fn fold() {
    for space in [GLOBAL, SHARED].map(Type::ptr_in) {
        for (from, to) in [(Type::ptr(), space), (space, Type::ptr())] {
            Value(ffi!(LLVMConstAddrSpaceCast(from.zero().0, to.0))).replace_uses(to.zero());
        }
    }
}

/// Clang compares a generic pointer with a named one in the named space, where the former may not
/// lead. LLVM would then convert between global and shared memory, which gives no value at all.
fn compare_as_generic(comparison: Value) {
    let generic_source = |side: Value| {
        let source = side.is(Opcode::LLVMAddrSpaceCast).then(|| side.operand(0));
        source.filter(|source| source.ty() == Type::ptr())
    };
    let sides = [0, 1].map(|index| comparison.operand(index));
    if sides.into_iter().any(|side| generic_source(side).is_some()) {
        let b = Builder::before(comparison);
        let [left, right] = sides
            .map(|side| generic_source(side).unwrap_or_else(|| b.pointer_cast(side, Type::ptr())));
        comparison.replace(b.icmp(comparison.predicate(), left, right));
    }
}

/// Gives null one spelling, and tells whether the null pointer to shared memory is used.
pub fn unify(module: &Module) -> bool {
    let comparisons = module.instructions().into_iter();
    comparisons
        .filter(|instruction| instruction.is(Opcode::LLVMICmp))
        .for_each(compare_as_generic);
    fold();
    let null = Type::ptr_in(SHARED).zero();
    let instructions = module.instructions();
    (instructions.iter()).any(|instruction| instruction.operands().contains(&null))
}

/// Guards the conversions to and from shared memory that optimisation has left.
pub fn preserve(module: &Module) {
    fold();
    let mut casts = module.instructions();
    casts.retain(|instruction| instruction.is(Opcode::LLVMAddrSpaceCast));
    for cast in casts {
        let pointer = cast.operand(0);
        let spaces = [pointer, cast].map(|value| value.ty().address_space());
        if spaces.contains(&Some(SHARED)) && !pointer.is(Opcode::LLVMGetElementPtr) {
            let b = Builder::before(cast);
            let converted = b.pointer_cast(pointer, cast.ty());
            cast.replace(b.select(b.is_zero(pointer), cast.ty().zero(), converted));
        }
    }
}
