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

/// Gives null one spelling, and tells whether the null pointer to shared memory is used.
pub fn unify(module: &Module) -> bool {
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
