//! Decides once which products and sums become one operation. Left to the code generator, that
//! would depend on how the code was optimised, and specialised code would round differently.

use crate::llvm::{Builder, Module, Opcode, Type, Value};
use llvm_sys::LLVMFastMathAllowContract as CONTRACT;

/// Whether an instruction may be computed in ways that give other results, fusion aside.
pub fn is_relaxed(instruction: Value) -> bool {
    instruction.math_flags() & !CONTRACT != 0
}

/// `has_fma` says for which scalar types the device has the instruction.
pub fn settle(module: &Module, has_fma: impl Fn(Type) -> bool) {
    let mut instructions = module.instructions();
    instructions.retain(|it| it.ty().scalar().real_bits().is_some() && !is_relaxed(*it));
    let (products, others): (Vec<_>, Vec<_>) =
        (instructions.into_iter()).partition(|it| it.is(Opcode::LLVMFMul));
    for sum in others {
        let (b, ty) = (Builder::before(sum), sum.ty());
        let fuses = has_fma(ty.scalar());
        let terms = match sum.callee_name().starts_with("llvm.fmuladd.") {
            true => Some([0, 1, 2].map(|index| sum.operand(index))),
            false => fuses.then(|| terms(&b, sum)).flatten(),
        };
        if let Some([x, y, z]) = terms {
            sum.replace(match fuses {
                true => b.intrinsic("llvm.fma", &[ty], &[x, y, z]),
                false => b.binary(Opcode::LLVMFAdd, b.binary(Opcode::LLVMFMul, x, y), z),
            });
        }
    }
    for product in products.into_iter().filter(|it| it.math_flags() != 0) {
        let (b, [x, y]) = (Builder::before(product), [0, 1].map(|i| product.operand(i)));
        product.replace(b.binary(Opcode::LLVMFMul, x, y));
    }
}

/// The `x`, `y` and `z` of a sum that is `x * y + z`.
fn terms(b: &Builder, sum: Value) -> Option<[Value; 3]> {
    let subtracts = sum.is(Opcode::LLVMFSub);
    if !(subtracts || sum.is(Opcode::LLVMFAdd)) || sum.math_flags() != CONTRACT {
        return None;
    }
    let signed = |value, negative| if negative { b.fneg(value) } else { value };
    let sides = [(sum.operand(0), false), (sum.operand(1), subtracts)];
    let product = |side: usize| {
        let (mut value, mut negative) = sides[side];
        while value.is(Opcode::LLVMFNeg) {
            (value, negative) = (value.operand(0), !negative);
        }
        let fuses = value.is(Opcode::LLVMFMul) && value.math_flags() == CONTRACT;
        fuses.then_some((side, value, negative))
    };
    // A product that nothing else uses is saved altogether.
    let candidates = (0..2).filter_map(product);
    let (side, product, negative) = candidates.min_by_key(|it| it.1.users().len() > 1)?;
    let (addend, negated) = sides[1 - side];
    let x = signed(product.operand(0), negative);
    Some([x, product.operand(1), signed(addend, negated)])
}
