//! The back end for NVIDIA GPUs: one unit of a program to PTX, with the interface that
//! [`rocclr_format::nvptx`] describes.

mod atomics;
mod coarsening;
mod constants;
mod convergence;
mod entry;
mod hidden;
mod indices;
mod local_memory;
mod narrow_stores;
mod null_pointers;
mod speculation;
mod target;
#[cfg(test)]
mod tests;

pub use target::machine;

use crate::dump;
use crate::gpu::{self, add_variable, support};
use crate::llvm::Machine;
use crate::portable::{Part, Spaces};
use anyhow::Result;
use rocclr_format::layout::BUILTINS_NVPTX;
use rocclr_format::nvptx;

const GLOBAL: u32 = 1;
const SHARED: u32 = 3;
const CONSTANT: u32 = 4;

/// Pointers to constant memory are global ones, since any buffer can be passed as either.
pub const SPACES: Spaces = Spaces {
    global: GLOBAL,
    constant: GLOBAL,
    local: SHARED,
};

const SUPPORT: support::Support = support::Support {
    vendor: "NVIDIA",
    own_intrinsics: "llvm.nvvm.",
    unimplemented: &["lround", "llround", "lrint", "llrint", "modf", "sincos"],
    runs_assembly: false,
    is_supplied: |global| {
        global.ty().address_space() == Some(SHARED) || global.name() == "__assertfail"
    },
};

/// Address spaces come last: `instcombine` would carry the cast of a struct's copy over to the parameter.
/// An argument's alignment does not show through such casts.
const OPTIMISE: &str = "default<O3>,function(infer-address-spaces,infer-alignment)";

const UNROLL: &str = "function(loop-unroll<O3;no-partial;no-runtime>,simplifycfg,early-cse,\
    instcombine<no-verify-fixpoint>)";

pub fn lower(part: Part, machine: &Machine) -> Result<Vec<u8>> {
    let module = &part.module;
    gpu::prepare(module, BUILTINS_NVPTX)?;
    rename(&part);
    let dynamic = local_memory::unify_dynamic(module);
    let entries = entry::build(&part, dynamic, machine)?;
    hidden::specialise(&part);
    let uses_null = null_pointers::unify(module);
    gpu::inline_and_specialise(&part, machine, |b, value| hidden::conceal(module, b, value))?;
    machine.run(module, OPTIMISE)?;
    gpu::switches::flatten(module);
    machine.run(module, "function(simplifycfg)")?;
    if uses_null {
        null_pointers::preserve(module);
    }

    // These see where each pointer leads and which functions are left.
    hidden::supply(module, &entries);
    let coarsen = |facts| coarsening::apply(module, entries[0].function, facts);
    let groups_per_block = part.unit.facts().map_or(1, coarsen);
    if groups_per_block > 1 {
        machine.run(module, UNROLL)?;
    }
    if part.unit.facts().is_some() {
        indices::split(entries[0].function);
    }
    gpu::long_double::narrow(module);
    support::check(module, &SUPPORT)?;
    convergence::restore(module, machine)?;
    speculation::undo(module);
    atomics::lower(module)?;
    constants::place(module);
    constants::spell_narrow_reals(module);
    let reserved = local_memory::fit(module, &entries, uses_null)?;
    machine.run(module, "function(early-cse,dce),globaldce,verify")?;

    dump::write(part.name(), "nvptx.ll", || module.text());
    let code = narrow_stores::protect(&String::from_utf8(machine.assembly(module)?)?);
    let ptx = nvptx::Header {
        reserved_local_size: reserved,
        groups_per_block,
    }
    .to_string()
        + &code;
    dump::write(part.name(), "ptx", || &ptx);
    Ok(ptx.into())
}

/// Gives the variables their names in PTX, and all else that is defined a name that no kernel has.
fn rename(part: &Part) {
    let globals = part.module.globals().into_iter();
    for global in globals.filter(|global| !global.is_declaration()) {
        global.set_name(&inner_name(&global.name()));
    }
    for variable in &part.variables {
        if let Some(global) = part.module.variable(&inner_name(&variable.name)) {
            global.set_name(&nvptx::symbol(&variable.name));
        }
    }
}

fn inner_name(name: &str) -> String {
    format!("${}", nvptx::symbol(name))
}
