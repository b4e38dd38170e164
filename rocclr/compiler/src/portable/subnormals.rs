//! Decides whether a kernel may run with subnormal numbers flushed to zero.

use crate::llvm::{self, Type, Value};

/// The builtins on reals that stay right in that mode. Many others scale through the subnormal
/// range or read its bits, and would be far off.
const TOLERANT: [&str; 18] = [
    "clamp", "cos", "cross", "dot", "exp", "exp2", "fabs", "fma", "fmax", "fmin", "mad", "max",
    "min", "mix", "select", "sin", "vload", "vstore",
];

/// Whether its options allow it, and so does everything that it `reaches`.
pub fn may_flush(kernel: Value, reaches: impl IntoIterator<Item = Value>) -> bool {
    let mode = kernel.string_attribute("denormal-fp-math");
    mode.is_some_and(|mode| mode.starts_with("preserve-sign"))
        && reaches.into_iter().all(tolerates_flushing)
}

fn tolerates_flushing(global: Value) -> bool {
    if !global.is_function() || global.is_intrinsic() {
        return true;
    }
    if !global.is_declaration() {
        // It may come from a part of the program that was compiled without the option.
        return global.string_attribute("denormal-fp-math").is_some();
    }
    let is_real = |ty: Type| ty.scalar().bits().is_none() && !ty.is_ptr() && !ty.is_void();
    let on_reals = global.params().iter().any(|param| is_real(param.ty()))
        || global.calls().iter().any(|call| is_real(call.ty()));
    let signature = llvm::demangle(&global.name());
    let name = signature.split('(').next().unwrap_or_default();
    let stem = name.trim_end_matches(char::is_numeric);
    !on_reals || TOLERANT.contains(&name) || stem.starts_with('v') && TOLERANT.contains(&stem)
}
