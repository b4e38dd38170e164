//! Gives the translator's bitcode what the later steps expect of clang's.

use crate::llvm::{self, Builder, Module, Opcode, Slot, Value, ffi};
use crate::portable::CONSTANT;
use llvm_sys::LLVMCallConv::LLVMSPIRKERNELCallConv;
use llvm_sys::core::*;

/// What a producer has inferred about memory does not hold once builtins have bodies. LLVM infers
/// it again.
const INFERRED: [&str; 4] = ["captures", "readnone", "readonly", "writeonly"];

pub fn repair(module: &Module, uniform_groups: bool) {
    for global in module.globals() {
        if global.name().is_empty() {
            global.set_name("unnamed");
        }
    }
    for function in module.functions() {
        if function.is_intrinsic() {
            continue;
        }
        for holder in function.calls().into_iter().chain([function]) {
            holder.remove_attribute(Slot::Function, "memory");
            holder.remove_attribute(Slot::Function, "optnone");
            holder.remove_attribute(Slot::Function, "noinline");
            for index in 0..function.params().len() {
                for name in INFERRED {
                    holder.remove_attribute(Slot::Param(index), name);
                }
            }
        }
        function.add_attribute(Slot::Function, "convergent", 0);
        hoist_variables(function);
        if function.calling_convention() == LLVMSPIRKERNELCallConv as u32 {
            function.add_string_attribute("uniform-work-group-size", &uniform_groups.to_string());
            describe_arguments(function);
        }
    }
    for call in module.calls_to("printf") {
        if let Some(&format) = call.arguments().first() {
            call.set_operand(0, without_casts(format));
        }
    }
}

/// The translator copies objects through variables that it declares on the spot. In a loop each
/// round would take more of the stack.
fn hoist_variables(function: Value) {
    let blocks = function.blocks();
    for variable in blocks.iter().skip(1).flat_map(|block| block.instructions()) {
        if variable.is(Opcode::LLVMAlloca) && variable.operand(0).is_constant() {
            variable.replace(Builder::before(blocks[0].terminator()).copy(variable, &[]));
        }
    }
}

/// The pointer that `value` is only another type for.
fn without_casts(value: Value) -> Value {
    let is_same = match value.opcode() {
        Some(Opcode::LLVMBitCast) => true,
        Some(Opcode::LLVMGetElementPtr) => {
            let indices = &value.operands()[1..];
            indices.iter().all(|index| index.as_int() == Some(0))
        }
        _ => false,
    };
    match is_same && value.operand(0) != value {
        true => without_casts(value.operand(0)),
        false => value,
    }
}

fn describe_arguments(kernel: Value) {
    for kind in ["kernel_arg_type", "kernel_arg_base_type"] {
        edit_texts(kernel, kind, |_, name| {
            name.trim_start_matches("opencl.").into()
        });
    }
    edit_texts(kernel, "kernel_arg_type_qual", |param, given| {
        let is_constant = param.ty().address_space() == Some(CONSTANT);
        let all = ["restrict", "const", "volatile", "pipe"].into_iter();
        let held = all.filter(|&word| given.contains(word) || word == "const" && is_constant);
        held.collect::<Vec<_>>().join(" ")
    });
}

/// Changes a list of metadata that has a string for each parameter.
fn edit_texts(kernel: Value, kind: &str, edit: impl Fn(Value, &str) -> String) {
    let texts = kernel.global_metadata(kind).unwrap_or_default();
    let edited = |(param, text): (Value, Value)| {
        let text = edit(param, &text.as_metadata_string());
        ffi!(LLVMMDStringInContext2(
            llvm::context(),
            text.as_ptr().cast(),
            text.len()
        ))
    };
    let mut texts: Vec<_> = kernel.params().into_iter().zip(texts).map(edited).collect();
    ffi!(LLVMGlobalSetMetadata(
        kernel.0,
        LLVMGetMDKindIDInContext(llvm::context(), kind.as_ptr().cast(), kind.len() as u32),
        LLVMMDNodeInContext2(llvm::context(), texts.as_mut_ptr(), texts.len())
    ));
}
