//! Names what is left in optimised code that an NVIDIA GPU cannot run.

use super::SHARED;
use crate::llvm::{self, Module, Value, ffi};
use anyhow::{Result, bail, ensure};

/// Intrinsics of other processors.
const FOREIGN: [&str; 4] = ["llvm.amdgcn.", "llvm.r600.", "llvm.spv.", "llvm.x86."];

/// Intrinsics for which LLVM would call a C library.
const UNIMPLEMENTED: [&str; 6] = ["lround", "llround", "lrint", "llrint", "modf", "sincos"];

pub fn check(module: &Module) -> Result<()> {
    for global in module
        .globals()
        .into_iter()
        .filter(|global| global.is_declaration() && global.is_used())
    {
        let name = global.name();
        if !global.is_function() {
            ensure!(
                global.ty().address_space() == Some(SHARED),
                "undefined variable {}",
                llvm::demangle(&name)
            );
        } else if name.starts_with("llvm.") {
            let unimplemented = name
                .split('.')
                .nth(1)
                .is_some_and(|stem| UNIMPLEMENTED.contains(&stem));
            let foreign = FOREIGN.iter().any(|prefix| name.starts_with(prefix));
            ensure!(
                !unimplemented && !foreign,
                "{name} is not supported on NVIDIA GPUs"
            );
        } else if name != "__assertfail" {
            bail!("undefined function {}", llvm::demangle(&name));
        }
    }
    let extended = |value: Value| value.ty().is_long_double();
    ensure!(
        !module.instructions().into_iter().any(extended),
        "long double is not supported on NVIDIA GPUs"
    );
    let callees = module.instructions().into_iter().filter_map(Value::callee);
    for text in callees
        .filter(|callee| callee.is_inline_asm())
        .map(assembly_text)
    {
        ensure!(
            text.trim().is_empty(),
            "inline assembly is not supported on NVIDIA GPUs: {text}"
        );
    }
    Ok(())
}

fn assembly_text(assembly: Value) -> String {
    let mut length = 0;
    let text = ffi!(llvm_sys::core::LLVMGetInlineAsmAsmString(
        assembly.0,
        &mut length
    ));
    String::from_utf8_lossy(ffi!(std::slice::from_raw_parts(text.cast(), length))).into_owned()
}
