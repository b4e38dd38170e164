//! Passes the address of each variable and each pointer argument through a marker, which says what it
//! is. LLVM cannot see through that, so it does not delete an access at a constant, wrong index.

use super::checked_functions;
use super::hooks::Hooks;
use crate::cpu::item::replace_variable;
use crate::llvm::{self, Builder, Linkage, Module, Opcode, Slot, Type, Value};
use crate::portable::{self, LOCAL_SECTION, Part};
use rocclr_format::check::Extent;
use rocclr_format::kernel::{KernelInfo, ParamKind};

/// Gives its first argument. The others are the size or [`UNKNOWN`], an `Object`, and a [`Space`].
pub const MARKER: &str = "clr.check.object";

pub const UNKNOWN: i64 = -1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Private,
    Local,
    Global,
}

pub fn space_of(marker: Value) -> Space {
    [Space::Private, Space::Local, Space::Global][marker.operand(3).as_int().unwrap_or(0) as usize]
}

pub fn at_start(function: Value) -> Builder {
    Builder::before(function.blocks()[0].instructions()[0])
}

/// The `Object` for any private variable, since those have no names.
pub fn private(hooks: &mut Hooks) -> Value {
    hooks.object(Extent::Compiler, 0, "a private variable")
}

pub fn mark(part: &Part, hooks: &mut Hooks) {
    let (module, ptr, long) = (&part.module, Type::ptr(), Type::int(64));
    let variables = module.variables();
    let marker = module.declare(MARKER, ptr.function(&[ptr, long, ptr, long]));
    marker.set_linkage(Linkage::LLVMInternalLinkage);
    marker.add_attribute(Slot::Function, "noinline", 0);
    Builder::at_end(marker.append_block("")).ret(Some(marker.params()[0]));
    let marked = |b: &Builder, value, size: Option<u64>, object, space: Space| {
        let size = long.constant(size.map_or(UNKNOWN, |size| size as i64));
        b.call(marker, &[value, size, object, long.constant(space as i64)])
    };
    let wrap = |b: &Builder, value: Value, size, object, space| {
        let marker = marked(b, value, size, object, space);
        value.replace_uses(marker);
        marker.set_operand(0, value);
    };

    let private = private(hooks);
    for function in checked_functions(module) {
        let (hints, others): (Vec<_>, Vec<_>) = (function.instructions().into_iter())
            .partition(|it| it.callee_name().starts_with("llvm.lifetime."));
        hints.into_iter().for_each(Value::erase);
        for alloca in others.into_iter().filter(|it| it.is(Opcode::LLVMAlloca)) {
            let ty = alloca.allocated_type();
            if has_array(ty) && alloca.operand(0).as_int() == Some(1) {
                let (b, size) = (Builder::before(alloca.next()), module.size_of(ty));
                wrap(&b, alloca, Some(size), private, Space::Private);
            }
        }
    }
    for variable in variables {
        let size = module.size_of(variable.value_type());
        let (kind, space) = match variable.is_in_section(LOCAL_SECTION) {
            true => ("local variable", Space::Local),
            false if variable.is_immutable() => ("constant", Space::Global),
            false => ("variable", Space::Global),
        };
        let (extent, size) = match (size, space) {
            _ if variable.name().starts_with("clr.") => continue,
            (0, Space::Local) => (Extent::DynamicLocal, None),
            (0, _) => continue,
            _ => (Extent::Compiler, Some(size)),
        };
        let name = format!("the {kind} `{}`", source_name(&variable.name()));
        let object = hooks.object(extent, 0, &name);
        replace_variable(variable, |b| marked(b, variable, size, object, space));
    }
    for kernel in &part.kernels {
        // A kernel that another calls has other arguments then.
        let function = module.function(&kernel.name);
        let Some(function) = function.filter(|it| it.calls().is_empty()) else {
            continue;
        };
        for (place, param) in function.params().into_iter().enumerate() {
            let size = portable::indirect_type(function, place).map(|ty| module.size_of(ty));
            let (extent, kind, space) = match kernel.params[place].kind {
                _ if size.is_some() => (Extent::Compiler, "", Space::Private),
                ParamKind::Global => (Extent::Argument, "global ", Space::Global),
                ParamKind::Constant => (Extent::Argument, "constant ", Space::Global),
                ParamKind::Local => (Extent::LocalArgument, "local ", Space::Local),
                _ => continue,
            };
            let object = hooks.object(extent, place, &argument_name(kernel, place, kind));
            wrap(&at_start(function), param, size, object, space);
        }
    }
}

pub fn unmark(module: &Module) {
    for marker in module.calls_to(MARKER) {
        marker.replace(marker.operand(0));
    }
    module
        .function(MARKER)
        .into_iter()
        .for_each(Value::erase_function);
}

fn has_array(ty: Type) -> bool {
    match ty.is_struct() {
        true => (0..ty.length()).any(|index| has_array(ty.member(index))),
        false => ty.is_composite() && !ty.is_vector(),
    }
}

fn argument_name(kernel: &KernelInfo, place: usize, kind: &str) -> String {
    match &*kernel.params[place].name {
        "" => format!("the kernel's argument {}", place + 1),
        name => format!("the {kind}argument `{name}`"),
    }
}

/// A variable's symbol holds the names of its scopes, and may end in a number.
fn source_name(symbol: &str) -> String {
    let mut parts = symbol.split('.');
    let name = match symbol.starts_with("_Z") {
        true => parts.next(),
        false => parts.rfind(|part| !part.starts_with(char::is_numeric)),
    };
    let name = llvm::demangle(name.unwrap_or(symbol));
    name.rsplit("::").next().unwrap_or_default().into()
}
