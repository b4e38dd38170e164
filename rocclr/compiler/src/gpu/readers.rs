//! Moves the reads through a pointer to another address space.

use crate::llvm::{Builder, Opcode, Value, ffi};
use anyhow::{Result, ensure};
use llvm_sys::core::*;

fn is_step(user: Value) -> bool {
    user.ty().is_ptr() && (user.is(Opcode::LLVMGetElementPtr) || user.is(Opcode::LLVMAddrSpaceCast))
}

fn is_copy_from(user: Value, pointer: Value) -> bool {
    user.callee_name().starts_with("llvm.memcpy.p") && user.operand(0) != pointer
}

/// The instructions that index `pointer` and read through it; `None` if it has any other use.
pub fn of(pointer: Value) -> Option<Vec<Value>> {
    let mut readers = Vec::new();
    for user in pointer.users() {
        let loads = user.is(Opcode::LLVMLoad) && !user.is_atomic() && !user.is_volatile();
        if is_step(user) {
            readers.extend(of(user)?);
        } else if !loads && !is_copy_from(user, pointer) {
            return None;
        }
        readers.push(user);
    }
    Some(readers)
}

/// Makes all that [`of`] found read through `new`.
pub fn redirect(old: Value, new: Value) {
    for user in old.users() {
        let (builder, operands) = (Builder::before(user), user.operands());
        match user.opcode() {
            Some(Opcode::LLVMLoad) => {
                user.set_operand(0, new);
                continue;
            }
            Some(Opcode::LLVMAddrSpaceCast) => redirect(user, new),
            Some(Opcode::LLVMGetElementPtr) => {
                redirect(user, builder.gep(user.indexed_type(), new, &operands[1..]))
            }
            _ => {
                let [target, size] = [operands[0], operands[2]];
                let types = [target, new, size].map(Value::ty);
                let copy =
                    builder.intrinsic("llvm.memcpy", &types, &[target, new, size, operands[3]]);
                (1..=2).for_each(|slot| keep_alignment(user, copy, slot));
            }
        }
        user.erase();
    }
}

fn keep_alignment(old_call: Value, new_call: Value, slot: u32) {
    let kind = ffi!(LLVMGetEnumAttributeKindForName(c"align".as_ptr(), 5));
    let attribute = ffi!(LLVMGetCallSiteEnumAttribute(old_call.0, slot, kind));
    if !attribute.is_null() {
        ffi!(LLVMAddCallSiteAttribute(new_call.0, slot, attribute));
    }
}

/// Removes the cast of a pointer to a kernel's argument, which is then read where it lies.
pub fn read_in_place(cast: Value) -> Result<()> {
    ensure!(
        of(cast).is_some(),
        "a kernel argument passed by reference may only be read"
    );
    redirect(cast, cast.operand(0));
    cast.erase();
    Ok(())
}
