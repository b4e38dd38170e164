//! Sends LLVM's maths operations, which the `__builtin_` functions become, to the builtin library.
//! For GPUs, LLVM has no code for them or only a rough approximation.

use crate::builtins;
use crate::llvm::{Builder, Linkage, Module, Opcode, Type, Value, ffi};
use anyhow::Result;
use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use std::collections::HashSet;

/// Intrinsics that have the name of an OpenCL function.
const FUNCTIONS: [&str; 17] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2",
    "exp10", "log", "log2", "log10", "pow",
];

pub fn call_library(module: &Module, library: &str) -> Result<()> {
    loop {
        let operations = module.instructions().into_iter();
        let rewritten = operations
            .filter_map(|operation| rewrite(module, operation))
            .count();
        if rewritten == 0 {
            return Ok(());
        }
        let before: HashSet<_> = module
            .globals()
            .into_iter()
            .filter(|global| !global.is_declaration())
            .collect();
        builtins::link(module, library)?;
        let added = module
            .globals()
            .into_iter()
            .filter(|global| !global.is_declaration() && !before.contains(global));
        added.for_each(|global| global.set_linkage(Linkage::LLVMInternalLinkage));
    }
}

fn function_for(operation: Value) -> Option<&'static str> {
    if operation.is(Opcode::LLVMFRem) {
        return Some("fmod");
    }
    let callee = operation.callee_name();
    match callee.strip_prefix("llvm.")?.split('.').next()? {
        "powi" => Some("pown"),
        name => FUNCTIONS.into_iter().find(|&known| known == name),
    }
}

/// A scalar type in a mangled name.
fn mangled(ty: Type) -> Option<&'static str> {
    match ffi!(LLVMGetTypeKind(ty.0)) {
        LLVMHalfTypeKind => Some("Dh"),
        LLVMFloatTypeKind => Some("f"),
        LLVMDoubleTypeKind => Some("d"),
        _ => (ty.bits() == Some(32)).then_some("i"),
    }
}

fn rewrite(module: &Module, operation: Value) -> Option<()> {
    let name = function_for(operation)?;
    let args = if operation.callee().is_some() {
        operation.arguments()
    } else {
        operation.operands()
    };
    let types: Vec<_> = args.iter().map(|arg| arg.ty().scalar()).collect();
    let suffix = types
        .iter()
        .map(|&ty| mangled(ty))
        .collect::<Option<String>>()?;
    let (ty, builder) = (operation.ty(), Builder::before(operation));
    let function = module.declare(
        &format!("_Z{}{name}{suffix}", name.len()),
        ty.scalar().function(&types),
    );
    let element = |index| {
        let pick = |&arg: &Value| {
            if arg.ty().is_vector() {
                builder.extract(arg, index)
            } else {
                arg
            }
        };
        builder.call(function, &Vec::from_iter(args.iter().map(pick)))
    };
    let result = match ty.is_vector() {
        true => builder.compose(ty, (0..ty.length()).map(element)),
        false => element(0),
    };
    operation.replace(result);
    Some(())
}
