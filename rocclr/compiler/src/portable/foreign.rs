//! Code for one kind of processor, which costs a program only the kernels that reach it.

use super::amdgcn;
use crate::llvm::{self, Builder, Module, Type, Value, ffi};
use anyhow::Result;
use llvm_sys::core::{LLVMBuildFence, LLVMGetInlineAsmAsmString, LLVMGetInlineAsmConstraintString};

const INTRINSICS: [&str; 5] = [
    "llvm.amdgcn.",
    "llvm.r600.",
    "llvm.nvvm.",
    "llvm.spv.",
    "llvm.x86.",
];

const FAILURE: &str = r#"
@clr.foreign.claim = private constant [45 x i8] c"a function has no code for another processor\00"
@clr.foreign.place = private constant [7 x i8] c"clr-rs\00"
declare void @__clr_assert_fail(ptr, ptr, i32, ptr)
define void @clr.foreign() {
  call void @__clr_assert_fail(ptr @clr.foreign.claim, ptr @clr.foreign.place, i32 0, ptr @clr.foreign.place)
  ret void
}"#;

type Getter =
    unsafe extern "C" fn(llvm_sys::prelude::LLVMValueRef, *mut usize) -> *const std::ffi::c_char;

fn text(assembly: Value, get: Getter) -> String {
    let mut length = 0;
    let start = ffi!(get(assembly.0, &mut length));
    String::from_utf8_lossy(ffi!(std::slice::from_raw_parts(start.cast(), length)))
        .trim()
        .into()
}

pub fn is_of_a_processor(intrinsic: &str) -> bool {
    INTRINSICS
        .iter()
        .any(|prefix| intrinsic.starts_with(prefix))
}

/// The text of an instruction that is inline assembly, unless that is empty.
pub fn assembly(instruction: Value) -> Option<String> {
    let callee = instruction
        .callee()
        .filter(|callee| callee.is_inline_asm())?;
    Some(text(callee, LLVMGetInlineAsmAsmString)).filter(|code| !code.is_empty())
}

/// Says where an instruction is and what it does, if not every device can run it.
pub fn describe(instruction: Value) -> Option<String> {
    let callee = instruction.callee()?;
    let what = if let Some(code) = assembly(instruction) {
        format!("has inline assembly ({code:?})")
    } else {
        let name = (callee.is_function() && callee.is_intrinsic()).then(|| callee.name())?;
        (is_of_a_processor(&name) && !amdgcn::is_lowered(&name)).then(|| format!("uses {name}"))?
    };
    Some(format!(
        "{} {what}",
        llvm::demangle(&instruction.block().function().name())
    ))
}

/// Empty assembly only holds the optimiser back. It passes on the values that are tied to its results.
pub fn remove_empty_assembly(module: &Module) {
    for call in module.instructions() {
        let Some(assembly) = call
            .callee()
            .filter(|callee| callee.is_inline_asm() && describe(call).is_none())
        else {
            continue;
        };
        let (b, ty) = (Builder::before(call), call.ty());
        let constraints = text(assembly, LLVMGetInlineAsmConstraintString);
        if constraints.contains("~{memory}") {
            let order = llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingAcquireRelease;
            ffi!(LLVMBuildFence(b.0, order, 1, c"".as_ptr()));
        }
        // A result has no argument unless it is in memory.
        let passed = constraints
            .split(',')
            .filter(|code| !code.starts_with('=') || code.contains('*'));
        let tied: Vec<_> = passed.zip(call.arguments()).collect();
        let result = |index: u32, ty: Type| {
            let input = tied
                .iter()
                .find(|(code, value)| code.parse() == Ok(index) && value.ty() == ty);
            input.map_or_else(|| ty.zero(), |&(_, value)| value)
        };
        match ty {
            _ if ty.is_void() => call.erase(),
            _ if ty.is_struct() => call.replace(b.compose(
                ty,
                (0..ty.length()).map(|index| result(index, ty.member(index))),
            )),
            _ => call.replace(result(0, ty)),
        }
    }
}

/// In the shared unit, what is left is reached only through the pointers in variables.
pub fn fail_when_reached(module: &Module) -> Result<()> {
    let mut calls = module.instructions();
    calls.retain(|&call| describe(call).is_some());
    if !calls.is_empty() {
        module.link(Module::from_text(FAILURE.as_bytes())?)?;
    }
    for call in calls {
        Builder::before(call).call(
            module.declare("clr.foreign", Type::void().function(&[])),
            &[],
        );
        if call.is_used() {
            call.replace_uses(call.ty().undef());
        }
        call.erase();
    }
    Ok(())
}
