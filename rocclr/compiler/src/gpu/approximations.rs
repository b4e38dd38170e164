//! Keeps constants from the hardware's approximate instructions. An optimiser would work out their
//! results more exactly than the hardware, and specialised code would then differ from plain.

use crate::llvm::{Builder, Module, Opcode, Value};

const AMD_INSTRUCTIONS: [&str; 7] = ["rcp.", "rsq.", "sqrt.", "sin.", "cos.", "log.", "exp2."];

/// How far an operand is followed.
const DEPTH: u32 = 8;

fn is_approximate(name: &str) -> bool {
    let amd = |rest: &str| AMD_INSTRUCTIONS.iter().any(|start| rest.starts_with(start));
    let nvidia = |rest: &str| rest.contains(".approx") || rest.starts_with("div.full");
    name.strip_prefix("llvm.amdgcn.").is_some_and(amd)
        || name.strip_prefix("llvm.nvvm.").is_some_and(nvidia)
}

/// Whether a value comes from data, whatever is known of the launch.
fn is_data(value: Value, depth: u32) -> bool {
    let Some(depth) = depth.checked_sub(1) else {
        return false;
    };
    let operands = || value.operands().into_iter();
    match value.opcode() {
        None => false,
        Some(Opcode::LLVMLoad) => {
            let mut base = value.operand(0);
            while base.is(Opcode::LLVMGetElementPtr) || base.is_cast() {
                base = base.operand(0);
            }
            !base.is_constant() && !base.is(Opcode::LLVMAlloca)
        }
        Some(Opcode::LLVMPHI) => operands().all(|it| is_data(it, depth)),
        Some(Opcode::LLVMSelect) => operands().skip(1).all(|it| is_data(it, depth)),
        Some(Opcode::LLVMCall) if !value.callee_name().starts_with("llvm.") => false,
        _ => operands().any(|it| is_data(it, depth)),
    }
}

/// `conceal` gives a value that equals its argument, in a way that no optimiser sees.
pub fn protect(module: &Module, conceal: impl Fn(&Builder, Value) -> Value) {
    let mut functions = module.functions();
    functions.retain(|function| is_approximate(&function.name()));
    for call in functions.into_iter().flat_map(Value::calls) {
        let last = call.arguments().len() - 1;
        if !is_data(call.operand(last), DEPTH) {
            call.set_operand(last, conceal(&Builder::before(call), call.operand(last)));
        }
    }
}
