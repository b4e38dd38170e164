//! What the back ends for GPUs have in common.

mod approximations;
pub mod long_double;
mod maths;
pub mod readers;
pub mod support;
pub mod switches;

use crate::llvm::{Builder, Linkage, Machine, Module, Opcode, Slot, Type, Value, ffi};
use crate::portable::Part;
use crate::portable::specialise::{self, Traits};
use anyhow::Result;
use llvm_sys::LLVMCallConv::LLVMCCallConv;
use llvm_sys::core::*;
use rocclr_format::kernel::KernelInfo;
use rocclr_format::target::Unit;

/// The first steps of lowering. `library` is the device's file of builtins.
pub fn prepare(module: &Module, library: &str) -> Result<()> {
    maths::call_library(module, library)?;
    allow_inlining(module);
    let instructions = module.instructions().into_iter();
    instructions
        .filter(|it| it.is(Opcode::LLVMICmp))
        .for_each(compare_as_generic);
    Ok(())
}

/// LLVM inlines only between functions that agree on these. Flushing subnormals is optional.
fn allow_inlining(module: &Module) {
    for function in module.definitions() {
        for name in ["denormal-fp-math", "denormal-fp-math-f32", "no-builtins"] {
            function.remove_attribute(Slot::Function, name);
        }
    }
}

/// Clang compares a generic pointer with a named one in the named space, where the former may not
/// lead. LLVM would then convert between global and shared memory, which gives no value at all.
fn compare_as_generic(comparison: Value) {
    let generic_source = |side: Value| {
        let source = side.is(Opcode::LLVMAddrSpaceCast).then(|| side.operand(0));
        source.filter(|source| source.ty() == Type::ptr())
    };
    let sides = [0, 1].map(|index| comparison.operand(index));
    if sides.into_iter().any(|side| generic_source(side).is_some()) {
        let b = Builder::before(comparison);
        let [left, right] = sides
            .map(|side| generic_source(side).unwrap_or_else(|| b.pointer_cast(side, Type::ptr())));
        comparison.replace(b.icmp(comparison.predicate(), left, right));
    }
}

/// The size of all groups of `kernel`, if it is known.
pub fn group_size(unit: &Unit, kernel: &KernelInfo) -> Option<[u32; 3]> {
    match unit {
        Unit::Kernel { variant, .. } if variant.partial => None,
        Unit::Kernel { variant, .. } => variant.group.or(kernel.required_group),
        Unit::Shared => kernel
            .required_group
            .filter(|_| !kernel.allows_partial_groups),
    }
}

/// Turns a kernel into a function that will be inlined in its entry point.
pub fn make_body(kernel: Value) {
    kernel.set_linkage(Linkage::LLVMInternalLinkage);
    kernel.set_calling_convention(LLVMCCallConv);
    for call in kernel.calls() {
        ffi!(LLVMSetInstructionCallConv(call.0, LLVMCCallConv as u32));
    }
    kernel.remove_attribute(Slot::Function, "noinline");
    kernel.add_attribute(Slot::Function, "alwaysinline", 0);
}

/// Clang makes a HIP kernel's pointer generic by storing it as one type and loading it as the
/// other. That would optimise to a trip through an integer, which forgets that it is global.
pub fn cast_when_made_generic(pointer: Value) {
    let stores = pointer.users().into_iter();
    for store in stores.filter(|user| user.is(Opcode::LLVMStore) && user.operand(0) == pointer) {
        let mut slot = store.operand(1);
        while slot.is(Opcode::LLVMBitCast) {
            slot = slot.operand(0);
        }
        if slot.is(Opcode::LLVMAlloca) && slot.allocated_type() == Type::ptr() {
            store.set_operand(0, Builder::before(store).pointer_cast(pointer, Type::ptr()));
        }
    }
}

/// Adds an internal variable, or a declaration if there are no `contents`.
pub fn add_variable(
    module: &Module,
    name: &str,
    ty: Type,
    space: u32,
    contents: Option<Value>,
) -> Value {
    let variable = Value(ffi!(LLVMAddGlobalInAddressSpace(
        module.0,
        ty.0,
        c"".as_ptr(),
        space
    )));
    variable.set_name(name);
    if let Some(contents) = contents {
        ffi!(LLVMSetInitializer(variable.0, contents.0));
        variable.set_linkage(Linkage::LLVMInternalLinkage);
    }
    variable
}

/// The size that registers are shared out for. Only facts may tell the code itself what it is.
pub fn bounded_size(unit: &Unit, kernel: &KernelInfo) -> Option<[u32; 3]> {
    group_size(unit, kernel).or(unit.facts().and_then(|facts| facts.group_size))
}

/// The step before `O3`, which starts by bounding the thread ids in entry points.
pub fn inline_and_specialise(
    part: &Part,
    machine: &Machine,
    conceal: impl Fn(&Builder, Value) -> Value,
) -> Result<()> {
    let inline = "cgscc(inline,function(sroa,early-cse,simplifycfg))";
    machine.run(&part.module, inline)?;
    approximations::protect(&part.module, conceal);
    let traits = Traits {
        has_fma: &|ty| ty.real_bits().is_some_and(|bits| bits <= 64),
        has_read_only_cache: true,
    };
    specialise::settle(part, machine, traits)
}
