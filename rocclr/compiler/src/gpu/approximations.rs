//! Keeps constants from the hardware's approximate instructions. An optimiser would work out their
//! results more exactly than the hardware, and specialised code would then differ from plain.

use crate::llvm::{Builder, Module, Opcode, Type, Value};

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

/// The logarithm of a literal power of two, which is exact. Loops take their bounds from it.
fn exact_logarithm(call: Value) -> Option<Value> {
    let b = Builder::before(call);
    let is_literal =
        call.callee_name() == "llvm.nvvm.lg2.approx.f" && call.operand(0).is_constant();
    let bits = is_literal.then(|| b.bitcast(call.operand(0), Type::int(32)))?;
    let (exponent, fraction) = bits.as_int().map(|bits| (bits >> 23, bits & 0x7f_ffff))?;
    let logarithm = Type::int(32).constant(exponent - 127);
    (fraction == 0 && (1..255).contains(&exponent))
        .then(|| b.cast(Opcode::LLVMSIToFP, logarithm, call.ty()))
}

/// `conceal` gives a value that equals its argument, in a way that no optimiser sees.
pub fn protect(module: &Module, conceal: impl Fn(&Builder, Value) -> Value) {
    let mut functions = module.functions();
    functions.retain(|function| is_approximate(&function.name()));
    for call in functions.into_iter().flat_map(Value::calls) {
        let last = call.arguments().len() - 1;
        if let Some(exact) = exact_logarithm(call) {
            call.replace(exact);
        } else if !is_data(call.operand(last), DEPTH) {
            call.set_operand(last, conceal(&Builder::before(call), call.operand(last)));
        }
    }
}
