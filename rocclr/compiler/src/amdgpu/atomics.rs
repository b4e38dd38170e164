//! Gives atomic instructions LLVM's scopes for AMD GPUs, from which it derives every wait, write-back
//! and invalidation of the memory model.

use crate::llvm::{Module, Opcode, Value};

/// With these, LLVM uses an instruction that may not be atomic with the host or another GPU.
/// Without them it makes a loop of compare-and-swap wherever the processor has such limits.
const WITHIN_DEVICE: [&str; 2] = ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"];

pub fn lower(module: &Module) {
    for instruction in module
        .instructions()
        .into_iter()
        .filter(|it| it.is_atomic())
    {
        if instruction.has_scope(&["device"]) {
            instruction.set_scope("agent");
        } else if instruction.has_scope(&["subgroup"]) {
            instruction.set_scope("wavefront");
        }
        if instruction.is(Opcode::LLVMAtomicRMW) && !instruction.has_scope(&[""]) {
            allow_instruction(instruction);
        }
    }
}

/// Some processors drop an update of a real in host memory, so only HIP's `unsafeAtomic` functions
/// run that risk.
fn allow_instruction(update: Value) {
    let is_unsafe = update.block().function().name().contains("unsafeAtomic");
    if is_unsafe {
        update.with_metadata("amdgpu.ignore.denormal.mode", &[]);
    }
    if is_unsafe || update.ty().bits().is_some() {
        for kind in WITHIN_DEVICE {
            update.with_metadata(kind, &[]);
        }
    }
}
