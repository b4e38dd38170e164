//! Moves variables and the stack to the address spaces that hold them. Pointers to them stay flat.

use super::{GLOBAL, LOCAL, PRIVATE};
use crate::gpu::add_variable;
use crate::llvm::{Builder, Module, Opcode, Slot, Type, Value, ffi};
use crate::portable::LOCAL_SECTION;
use llvm_sys::core::LLVMConstAddrSpaceCast;
use rocclr_format::kernel::LOCAL_ALIGN;

/// LLVM takes a pointer with one of these for a private one.
const ON_STACK: [&str; 2] = ["byval", "sret"];

/// Makes each function copy the structs that it takes by value.
pub fn copy_arguments(module: &Module) {
    for function in module.definitions() {
        for (index, param) in function.params().into_iter().enumerate() {
            let Some(ty) = function.type_attribute(Slot::Param(index), "byval") else {
                continue;
            };
            let stated = function.int_attribute(Slot::Param(index), "align");
            let align = stated.map_or(module.align_of(ty), |align| align as u32);
            let b = Builder::before(function.blocks()[0].instructions()[0]);
            let copy = b.alloca(ty).aligned(align);
            param.replace_uses(copy);
            let size = Type::int(64).constant(module.size_of(ty) as i64);
            let args = [copy, param, size, Type::int(1).zero()];
            b.intrinsic("llvm.memcpy", &[copy, param, size].map(Value::ty), &args)
                .with_argument_alignment(0, align)
                .with_argument_alignment(1, align);
            // The body now refers to memory that it did not before.
            function.remove_attribute(Slot::Function, "memory");
        }
    }
}

/// Returns the start of dynamic local memory.
pub fn place_variables(module: &Module) -> Value {
    let flat = |variable: Value| Value(ffi!(LLVMConstAddrSpaceCast(variable.0, Type::ptr().0)));
    let dynamic = add_variable(module, "clr.dynamic", Type::int(8).array(0), LOCAL, None);
    dynamic.aligned(LOCAL_ALIGN);
    for old in module.variables() {
        let (ty, name) = (old.value_type(), old.name());
        let new = match (old.is_in_section(LOCAL_SECTION), old.initializer()) {
            (true, None) => dynamic,
            (true, Some(_)) => add_variable(module, "", ty, LOCAL, Some(ty.undef())),
            (false, Some(contents)) if old.ty() == Type::ptr() => {
                let new = add_variable(module, "", ty, GLOBAL, Some(contents));
                new.set_constant(old.is_immutable());
                new
            }
            _ => continue,
        };
        new.aligned(
            new.alignment()
                .max(old.alignment())
                .max(module.align_of(ty)),
        );
        old.replace_uses(flat(new));
        old.erase_variable();
        if new != dynamic {
            new.set_name(&name);
        }
    }
    flat(dynamic)
}

/// The module has the GPU's data layout by now, so a new `alloca` is private.
pub fn place_stack(module: &Module) {
    let as_pointers = |holder: Value, count: usize| {
        for slot in (0..count).map(Slot::Param) {
            ON_STACK
                .iter()
                .for_each(|name| holder.remove_attribute(slot, name));
        }
    };
    for function in module.functions() {
        as_pointers(function, function.params().len());
    }
    let mut slots = module.instructions();
    for &call in slots.iter().filter(|it| it.callee().is_some()) {
        as_pointers(call, call.arguments().len());
    }
    slots.retain(|it| it.is(Opcode::LLVMAlloca) && it.ty() != Type::ptr_in(PRIVATE));
    slots.into_iter().for_each(make_private);
}

fn make_private(old: Value) {
    let b = Builder::before(old);
    let new = b.alloca(old.allocated_type()).aligned(old.alignment());
    new.set_operand(0, old.operand(0));
    // These must name the `alloca` itself.
    for user in old.users() {
        if let Some(mark) = user
            .callee_name()
            .strip_suffix(".p0")
            .filter(|it| it.starts_with("llvm.lifetime."))
        {
            Builder::before(user).intrinsic(mark, &[new.ty()], &[new]);
            user.erase();
        }
    }
    old.replace(b.pointer_cast(new, old.ty()));
}
