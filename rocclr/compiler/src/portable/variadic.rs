//! Passes the extra arguments of a variadic function in an array, with one word for each. A
//! `va_list` points to the next.

use crate::llvm::{self, Builder, Linkage, Module, Opcode, Slot, Type, Value, ffi};
use anyhow::{Result, ensure};
use llvm_sys::core::*;

const WORD: i64 = 8;
const GENERIC: u32 = 4;

pub fn lower(module: &Module) -> Result<()> {
    let mut functions = module.definitions();
    functions.retain(|function| ffi!(LLVMIsFunctionVarArg(function.value_type().0)) != 0);
    if functions.is_empty() {
        return Ok(());
    }
    functions
        .into_iter()
        .try_for_each(|function| fix_arity(module, function))?;
    let list = Type::ptr_in(GENERIC);
    for instruction in module.instructions() {
        let (b, callee) = (Builder::before(instruction), instruction.callee_name());
        if instruction.is(Opcode::LLVMVAArg) {
            // Clang passes a struct in pieces, but reads it through a private pointer.
            ensure!(
                instruction.ty() != Type::ptr(),
                "a variadic device function cannot take a struct"
            );
            let next = b.load(list, instruction.operand(0));
            b.store(b.at(next, WORD), instruction.operand(0));
            instruction.replace(b.load(instruction.ty(), next));
        } else if callee.starts_with("llvm.va_") {
            if callee.starts_with("llvm.va_copy") {
                b.store(b.load(list, instruction.operand(1)), instruction.operand(0));
            } else if callee.starts_with("llvm.va_start") {
                let array = instruction.block().function().params().pop();
                b.store(
                    array.expect("the function was variadic"),
                    instruction.operand(0),
                );
            }
            instruction.erase();
        }
    }
    Ok(())
}

/// Replaces a function by one whose last parameter is the array.
fn fix_arity(module: &Module, old: Value) -> Result<()> {
    let (name, params, calls) = (old.name(), old.params(), old.calls());
    let fits = |argument: &Value| module.size_of(argument.ty()) <= WORD as u64;
    ensure!(
        calls.len() == old.users().len()
            && calls
                .iter()
                .all(|call| call.arguments()[params.len()..].iter().all(fits)),
        "{} is variadic, so it must be called by name and with scalars of up to 64 bits",
        llvm::demangle(&name)
    );
    let types: Vec<_> = params
        .iter()
        .map(|param| param.ty())
        .chain([Type::ptr_in(GENERIC)])
        .collect();
    let result = Type(ffi!(LLVMGetReturnType(old.value_type().0)));
    let new = module.declare(&format!("{name}.fixed"), result.function(&types));
    new.add_attribute(Slot::Function, "convergent", 0);
    for block in old.blocks() {
        ffi!(LLVMRemoveBasicBlockFromParent(block.0));
        ffi!(LLVMAppendExistingBasicBlock(new.0, block.0));
    }
    new.set_linkage(Linkage::LLVMInternalLinkage);
    for (old, new) in params.iter().zip(new.params()) {
        old.replace_uses(new);
    }
    for call in calls {
        let mut arguments = call.arguments();
        let extras = arguments.split_off(params.len());
        let start = Builder::before(call.block().function().blocks()[0].instructions()[0]);
        let (array, b) = (
            start.alloca(Type::int(64).array(extras.len() as u64)),
            Builder::before(call),
        );
        for (index, extra) in (0..).zip(extras) {
            b.store(extra, b.at(array, WORD * index));
        }
        arguments.push(b.pointer_cast(array, Type::ptr_in(GENERIC)));
        call.replace(b.call(new, &arguments));
    }
    old.erase_function();
    Ok(())
}
