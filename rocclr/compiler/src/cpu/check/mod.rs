//! Adds the checks of `clr check` to the functions for one work-item.
//!
//! The steps, in order:
//! 1. `objects` marks the variables and arguments that pointers come from.
//! 2. The code is inlined and its scalars are promoted, but nothing is done that could add an access
//!    or take a wrong one for granted.
//! 3. `barriers` and `accesses` call the device's hooks, with the bounds that `provenance` traces.
//!
//! The result is optimised as usual and runs on fibers.

mod accesses;
mod barriers;
mod hooks;
mod objects;
mod provenance;

pub use hooks::bind;

use super::item;
use super::primitives::replace_calls;
use super::scalar::{CallGraph, INLINE_LIMIT, is_wait_free};
use crate::cfg::{Cfg, NORMALISE};
use crate::llvm::{self, Builder, Machine, Module, Slot, Type, Value};
use crate::portable::{LOCAL_SECTION, Part};
use anyhow::Result;
use hooks::{Hook, Hooks};

/// Where not everything can be inlined, functions of up to this many instructions are.
const SMALL: u64 = 2000;

/// Takes the place of [`item::build`].
pub fn build(part: &Part, machine: &Machine) -> Result<Vec<Value>> {
    let module = &part.module;
    let mut hooks = Hooks::new(module);
    let bodies = part.kernels.iter().map(|it| module.function(&it.name));
    let bodies: Vec<_> = bodies.flatten().collect();
    let is_opencl = |body: &Value| body.global_metadata("kernel_arg_addr_space").is_some();
    let is_opencl = bodies.iter().any(is_opencl);
    objects::mark(part, &mut hooks);
    let items = item::build(part, None)?;
    watch_heap(module, &hooks);
    choose_inlining(module, &items, &bodies);
    // Folding branches would speculate loads, and the other passes exploit undefined behaviour.
    let promote = "sroa<preserve-cfg>";
    let rest = format!("{promote},early-cse,unreachableblockelim,{NORMALISE}");
    let passes = format!("function({promote}),always-inline,globaldce,function({rest})");
    machine.run(module, &passes)?;

    // The passes have deleted the constants that were not used.
    let mut hooks = Hooks::new(module);
    let private = objects::private(&mut hooks);
    let is_local = |variable: &Value| variable.is_in_section(LOCAL_SECTION);
    let has_local = module.variables().iter().any(is_local);
    let mut count = 0;
    for function in checked_functions(module) {
        let cfg = Cfg::new(function);
        let plan = accesses::Plan::new(module, &hooks, &cfg, private, has_local);
        let writes = items.contains(&function).then(|| plan.shared_writes());
        barriers::watch(&mut hooks, &cfg, writes, is_opencl, &mut count);
        plan.emit(&mut hooks);
    }
    for hook in [Hook::Allocated, Hook::Freeing] {
        for call in module.calls_to(hook.name()) {
            call.set_operand(1, hooks.site(call));
        }
    }
    for (item, kernel) in items.iter().zip(&part.kernels) {
        let b = objects::at_start(*item);
        hooks.name_kernel(&b, &llvm::demangle(&kernel.name));
    }
    objects::unmark(module);
    Ok(items)
}

/// The library's own bookkeeping is left alone.
fn checked_functions(module: &Module) -> Vec<Value> {
    let mut functions = module.definitions();
    functions.retain(|it| !is_wait_free(it) && it.name() != objects::MARKER);
    functions
}

/// Bounds, barriers and the lines of builtins are only followed within a function.
fn choose_inlining(module: &Module, items: &[Value], bodies: &[Value]) {
    let mut graph = CallGraph::default();
    let mut fits = |function, limit| graph.size(function).is_some_and(|size| size <= limit);
    let whole = items.iter().all(|&item| fits(item, INLINE_LIMIT));
    for function in checked_functions(module) {
        let calls_device = [item::FAIL, item::READ, item::WAIT].contains(&&*function.name());
        let is_wanted = whole || bodies.contains(&function) || fits(function, SMALL);
        if is_wanted && !calls_device && !items.contains(&function) {
            for holder in function.calls().into_iter().chain([function]) {
                holder.remove_attribute(Slot::Function, "noinline");
            }
            function.add_attribute(Slot::Function, "alwaysinline", 0);
        }
    }
}

/// The sites are filled in after inlining.
fn watch_heap(module: &Module, hooks: &Hooks) {
    let site = Type::ptr().zero();
    replace_calls(module, "__clr_allocate", |b, call| {
        let args = [site, b.copy(call, &[]), call.operand(0)];
        hooks.call(b, Hook::Allocated, &args)
    });
    for call in module.calls_to("__clr_free") {
        let args = [site, call.operand(0)];
        call.set_operand(0, hooks.call(&Builder::before(call), Hook::Freeing, &args));
    }
}
