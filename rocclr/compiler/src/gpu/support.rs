//! Names what is left in optimised code that a GPU cannot run.

use crate::llvm::{self, Module, Value};
use crate::portable::foreign;
use anyhow::{Result, ensure};

/// What one vendor's GPUs can run.
pub struct Support {
    pub vendor: &'static str,
    /// The prefix of their intrinsics.
    pub own_intrinsics: &'static str,
    /// Intrinsics for which LLVM would call a C library.
    pub unimplemented: &'static [&'static str],
    pub runs_assembly: bool,
    /// Whether the launch or the loader defines what this declares.
    pub is_supplied: fn(Value) -> bool,
}

pub fn check(module: &Module, support: &Support) -> Result<()> {
    let vendor = support.vendor;
    let globals = module.globals().into_iter();
    for global in globals.filter(|global| global.is_declaration() && global.is_used()) {
        let name = global.name();
        if let Some(rest) = name.strip_prefix("llvm.") {
            let stem = rest.split('.').next().unwrap_or_default();
            let is_foreign =
                foreign::is_of_a_processor(&name) && !name.starts_with(support.own_intrinsics);
            ensure!(
                !support.unimplemented.contains(&stem) && !is_foreign,
                "{name} is not supported on {vendor} GPUs"
            );
        } else {
            let kind = if global.is_function() {
                "function"
            } else {
                "variable"
            };
            ensure!(
                (support.is_supplied)(global),
                "undefined {kind} {}",
                llvm::demangle(&name)
            );
        }
    }
    for instruction in module.instructions() {
        ensure!(
            !instruction.ty().is_long_double(),
            "long double in memory or in a call is not supported on {vendor} GPUs"
        );
        if let Some(text) = foreign::assembly(instruction) {
            ensure!(
                support.runs_assembly,
                "inline assembly is not supported on {vendor} GPUs: {text}"
            );
        }
    }
    Ok(())
}
