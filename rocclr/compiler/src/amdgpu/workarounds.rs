//! Keeps optimised code clear of faults in LLVM 22's code generator.

use crate::llvm::{Builder, Module, Opcode, Type, Value, ffi};
use llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use llvm_sys::core::{LLVMGetInlineAsm, LLVMGetReturnType};
use rocclr_format::amdgpu::TargetId;

pub fn apply(module: &Module, id: &TargetId) {
    keep_negative_zeros(module);
    if id.generation() == 11 {
        return_after_traps(module);
    }
}

/// LLVM joins a product and its conversion to half in an instruction that also adds +0. Empty
/// assembly keeps them apart. An arithmetic fence would too, but can be left in a scalar register.
fn keep_negative_zeros(module: &Module) {
    for conversion in module.instructions() {
        if conversion.is(Opcode::LLVMFPTrunc) && module.size_of(conversion.ty().scalar()) == 2 {
            let (b, wide) = (Builder::before(conversion), conversion.operand(0));
            let (ty, operands) = (wide.ty().function(&[wide.ty()]), c"=v,0");
            let (text, length) = (operands.as_ptr(), operands.count_bytes());
            let identity = ffi!(LLVMGetInlineAsm(
                ty.0,
                text,
                0,
                text,
                length,
                0,
                0,
                LLVMInlineAsmDialectATT,
                0
            ));
            conversion.set_operand(0, b.call_pointer(ty, Value(identity), &[wide]));
        }
    }
}

/// LLVM expands a trap on gfx11 to several blocks. If nothing followed the trap, it then skips
/// the rest of the function and leaves pseudo instructions there.
fn return_after_traps(module: &Module) {
    for trap in module.calls_to("llvm.trap") {
        let end = trap.next();
        if end.is(Opcode::LLVMUnreachable) {
            let result = Type(ffi!(LLVMGetReturnType(
                end.block().function().value_type().0
            )));
            Builder::before(end).ret((!result.is_void()).then(|| result.undef()));
            end.erase();
        }
    }
}
