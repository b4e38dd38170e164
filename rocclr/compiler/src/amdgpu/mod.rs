//! The back end for AMD GPUs: one unit of a program to a code object, with the interface that
//! [`rocclr_format::amdgpu`] describes.

mod atomics;
mod entry;
mod hidden;
mod intrinsics;
mod spaces;
mod workarounds;

pub use intrinsics::has_instruction;

use crate::dump;
use crate::gpu::{self, support};
use crate::llvm::{Machine, Module, Value, ffi, linker};
use crate::portable::{Part, Spaces};
use anyhow::{Result, ensure};
use llvm_sys::LLVMVisibility::LLVMProtectedVisibility;
use rocclr_format::amdgpu::{self, TargetId};
use rocclr_format::layout::BUILTINS_AMDGPU;
use std::ffi::OsStr;

const GLOBAL: u32 = 1;
const LOCAL: u32 = 3;
const CONSTANT: u32 = 4;
const PRIVATE: u32 = 5;

/// The GPU's local and private pointers have 32 bits, where the program has laid out 64. So both
/// are flat ones, and LLVM narrows each access whose target it can tell.
pub const SPACES: Spaces = Spaces {
    global: GLOBAL,
    constant: GLOBAL,
    local: 0,
};

const SUPPORT: support::Support = support::Support {
    vendor: "AMD",
    own_intrinsics: "llvm.amdgcn.",
    unimplemented: &["modf", "sincos"],
    runs_assembly: true,
    is_supplied: |global| {
        global.ty().address_space() == Some(LOCAL)
            || global.name().starts_with(amdgpu::VARIABLE_PREFIX)
    },
};

/// Address spaces come first, so that they are known when `O3` weighs unrolling.
const OPTIMISE: &str = "function(infer-address-spaces),default<O3>";

pub fn machine(id: &TargetId, wave_size: u32) -> Result<Machine> {
    ensure!(id.is_supported(), "there is no back end for {id}");
    ensure!(
        [64, id.default_wave_size()].contains(&wave_size),
        "{id} has no waves of {wave_size}"
    );
    let mut features = format!("+wavefrontsize{wave_size}");
    for (mode, on) in id.modes() {
        features += &format!(",{}{mode}", if on { '+' } else { '-' });
    }
    Machine::new("amdgcn-amd-amdhsa", &id.processor, &features)
}

pub fn lower(part: Part, machine: &Machine, id: &TargetId, wave_size: u32) -> Result<Vec<u8>> {
    let module = &part.module;
    gpu::prepare(module, BUILTINS_AMDGPU)?;
    round_correctly(module);
    atomics::lower(module);
    rename(&part);
    spaces::copy_arguments(module);
    let dynamic = spaces::place_variables(module);
    let entries = entry::build(&part, dynamic)?;
    machine.adopt(module);
    let version = if id.is_generic() { 600 } else { 500 };
    module.set_flag("amdhsa_code_object_version", version);
    spaces::place_stack(module);
    intrinsics::restore_spaces(module);
    hidden::supply(&part, id, wave_size);
    entry::inline(module, &entries, machine)?;
    gpu::inline_and_specialise(&part, machine, |b, value| b.through_assembly(value, "=v,0"))?;
    machine.run(module, OPTIMISE)?;

    gpu::long_double::narrow(module);
    support::check(module, &SUPPORT)?;
    intrinsics::check(module, id, machine)?;
    workarounds::apply(module, id);
    module.verify()?;
    dump::write(part.name(), "amdgpu.ll", || module.text());
    let args = ["-shared", "--strip-debug"].map(OsStr::new);
    let code = linker::link(&machine.object(module)?, args)?;
    dump::write(part.name(), "hsaco", || &code);
    Ok(code)
}

/// Division and square roots give the same on all devices, although OpenCL C lets them be inexact.
fn round_correctly(module: &Module) {
    module
        .instructions()
        .into_iter()
        .for_each(|it| it.remove_metadata("fpmath"));
}

/// Gives the variables their symbols. All else that is defined gets a name that no kernel has, and
/// that LLVM does not take for a function of AMD's library.
fn rename(part: &Part) {
    let variables = part.variables.iter();
    let variables: Vec<_> = variables.map(|it| part.module.variable(&it.name)).collect();
    let globals = part.module.globals().into_iter();
    for global in globals.filter(|global| !global.is_declaration()) {
        global.set_name(&inner_name(&global.name()));
    }
    for (index, variable) in variables.into_iter().enumerate() {
        let name = amdgpu::variable_symbol(index);
        match variable {
            Some(variable) if variable.is_declaration() => import(&part.module, variable, &name),
            Some(variable) => {
                variable.set_name(&name);
                export(variable);
            }
            None => {}
        }
    }
}

/// Declares a variable anew, since clang has promised that the old one lies in the same file.
fn import(module: &Module, old: Value, name: &str) {
    let new = gpu::add_variable(module, name, old.value_type(), GLOBAL, None);
    new.set_constant(ffi!(llvm_sys::core::LLVMIsGlobalConstant(old.0)) != 0);
    old.replace_uses(new.aligned(old.alignment()));
    old.erase_variable();
}

fn inner_name(name: &str) -> String {
    format!("clr.inner.{name}")
}

/// Lets the loader find a definition, which the code reaches without the loader's help.
fn export(global: Value) {
    ffi!(llvm_sys::core::LLVMSetVisibility(
        global.0,
        LLVMProtectedVisibility
    ));
}
