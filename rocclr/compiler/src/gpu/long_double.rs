//! Computes `long double` as `double`, as the vendors' compilers do.
//!
//! In memory it has the host's format, so code that loads, stores or passes one is left to be refused.

use crate::llvm::{Builder, Module, Opcode, Type, Value, bridge, ffi};
use llvm_sys::LLVMOpcode::*;

const INTRINSICS: [&str; 11] = [
    "fmuladd", "fma", "fabs", "sqrt", "copysign", "floor", "ceil", "trunc", "rint", "minnum",
    "maxnum",
];

const ARITHMETIC: [Opcode; 15] = [
    LLVMFAdd,
    LLVMFSub,
    LLVMFMul,
    LLVMFDiv,
    LLVMFNeg,
    LLVMFCmp,
    LLVMSelect,
    LLVMPHI,
    LLVMFreeze,
    LLVMFPExt,
    LLVMFPTrunc,
    LLVMSIToFP,
    LLVMUIToFP,
    LLVMFPToSI,
    LLVMFPToUI,
];

fn is_long(value: Value) -> bool {
    value.ty().is_long_double()
}

fn intrinsic_of(instruction: Value) -> Option<String> {
    let callee = instruction.callee_name();
    let name = callee.strip_suffix(".f80")?;
    let is_known = INTRINSICS.contains(&name.strip_prefix("llvm.")?);
    is_known.then(|| name.into())
}

pub fn narrow(module: &Module) {
    let mut users = module.instructions();
    users.retain(|&it| is_long(it) || it.operands().into_iter().any(is_long));
    let can_narrow = |&it: &Value| {
        let is_parameter = |value: Value| !value.is_constant() && value.opcode().is_none();
        (ARITHMETIC.iter().any(|&opcode| it.is(opcode)) || intrinsic_of(it).is_some())
            && !(it.operands().into_iter()).any(|value| is_long(value) && is_parameter(value))
    };
    if !users.iter().all(can_narrow) {
        return;
    }
    for &instruction in &users {
        let b = Builder::before(instruction);
        for (index, value) in instruction.operands().into_iter().enumerate() {
            if is_long(value) && value.is_constant() {
                instruction.set_operand(index, b.cast(LLVMFPTrunc, value, Type::double()));
            }
        }
        if is_long(instruction) {
            ffi!(bridge::clrSetType(instruction.0, Type::double().0));
        }
    }
    for instruction in users {
        let converts = instruction.is(LLVMFPExt) || instruction.is(LLVMFPTrunc);
        if converts && instruction.operand(0).ty() == instruction.ty() {
            instruction.replace(instruction.operand(0));
        } else if let Some(name) = intrinsic_of(instruction) {
            let (b, args) = (Builder::before(instruction), instruction.arguments());
            instruction.replace(b.intrinsic(&name, &[Type::double()], &args));
        }
    }
}
