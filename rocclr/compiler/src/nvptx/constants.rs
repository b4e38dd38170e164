//! Puts constant variables in constant memory where that is faster.
//!
//! Constant memory serves one address to a warp at a time. A table that threads index differently
//! stays in global memory, where it is read through the read-only cache.

use super::{CONSTANT, GLOBAL, add_variable};
use crate::gpu::readers;
use crate::llvm::{Module, Opcode, Type, Value, ffi};
use llvm_sys::LLVMCallConv;
use llvm_sys::core::*;
use std::collections::HashSet;

const CAPACITY: u64 = 64 << 10;

pub fn place(module: &Module) {
    let mut free = CAPACITY;
    for variable in module.variables() {
        let constant = ffi!(LLVMIsGlobalConstant(variable.0)) != 0
            && variable.ty().address_space() == Some(GLOBAL);
        let Some(contents) = variable.initializer().filter(|_| constant) else {
            continue;
        };
        let align = variable.alignment().max(module.align_of(contents.ty()));
        let room = module.size_of(contents.ty()) + u64::from(align);
        variable.expand_constant_users();
        let alike = |readers: Vec<Value>| !readers.is_empty() && is_uniform(readers);
        if room > free || !readers::of(variable).is_some_and(alike) {
            continue;
        }
        free -= room;
        let moved = successor(module, variable, CONSTANT, contents);
        readers::redirect(variable, moved);
        take_name(moved, variable);
    }
}

/// Whether the addresses that `readers` compute seem the same in all threads. Only speed depends on it.
fn is_uniform(mut pending: Vec<Value>) -> bool {
    pending.retain(|reader| reader.is(Opcode::LLVMGetElementPtr));
    let mut seen = HashSet::new();
    while let Some(value) = pending.pop() {
        if value.is_constant() || !seen.insert(value) {
            continue;
        }
        let callee = value.callee_name();
        let varies = match value.opcode() {
            None => {
                Value(ffi!(LLVMGetParamParent(value.0))).calling_convention()
                    != LLVMCallConv::LLVMPTXKernelCallConv as u32
            }
            Some(Opcode::LLVMCall) => match callee.strip_prefix("llvm.nvvm.") {
                Some(name) => !name.contains("ctaid.") && !name.contains("ntid."),
                None => !callee.starts_with("llvm."),
            },
            Some(opcode) => opcode == Opcode::LLVMAlloca || value.is_atomic(),
        };
        if varies {
            return false;
        }
        if value.opcode().is_some() {
            pending.extend(value.operands());
        }
    }
    true
}

/// LLVM writes the initial value of a lone 16-bit real as a double, of which the assembler keeps
/// the low bits. So such variables become integers.
pub fn spell_narrow_reals(module: &Module) {
    use llvm_sys::LLVMTypeKind::{LLVMBFloatTypeKind, LLVMHalfTypeKind};
    for variable in module.variables() {
        let kind = ffi!(LLVMGetTypeKind(variable.value_type().0));
        let is_narrow = matches!(kind, LLVMHalfTypeKind | LLVMBFloatTypeKind);
        if let Some(contents) = variable.initializer().filter(|_| is_narrow) {
            let bits = Value(ffi!(LLVMConstBitCast(contents.0, Type::int(16).0)));
            let space = variable.ty().address_space().unwrap_or(GLOBAL);
            let integer = successor(module, variable, space, bits);
            variable.replace_uses(integer);
            take_name(integer, variable);
        }
    }
}

/// A variable like `variable`, with other contents or in another space.
fn successor(module: &Module, variable: Value, space: u32, contents: Value) -> Value {
    let align = variable.alignment().max(module.align_of(contents.ty()));
    let new = add_variable(module, "", contents.ty(), space, Some(contents)).aligned(align);
    new.set_constant(ffi!(LLVMIsGlobalConstant(variable.0)) != 0);
    new.set_linkage(variable.linkage());
    ffi!(LLVMSetExternallyInitialized(
        new.0,
        LLVMIsExternallyInitialized(variable.0)
    ));
    new
}

fn take_name(new: Value, old: Value) {
    let name = old.name();
    old.erase_variable();
    new.set_name(&name);
}
