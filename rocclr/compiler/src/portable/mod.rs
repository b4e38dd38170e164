//! Portable bitcode: what it holds, and the steps of lowering that all devices share.

mod amdgcn;
mod apart;
pub mod blocks;
mod describe;
pub mod foreign;
mod fusion;
mod images;
mod printf;
mod references;
mod retarget;
mod spaces;
pub mod specialise;
mod subnormals;
mod variadic;

pub use describe::{describe, indirect_type, interface};
pub use references::References;
pub use retarget::{LOCAL_SECTION, Spaces, retarget, retarget_text};

use crate::llvm::{self, Machine, Module, Slot, Value};
use crate::{amdgpu, builtins, cpu, nvptx};
use anyhow::{Result, bail, ensure};
use rocclr_format::kernel::{KernelInfo, VariableInfo};
use rocclr_format::layout::{BUILTINS_AMDGPU, BUILTINS_CPU, BUILTINS_NVPTX};
use rocclr_format::target::{Target, Unit};
use std::collections::HashSet;

/// The address spaces of `spir64` and `amdgcnspirv`. Private is 0 and generic is 4.
pub const GLOBAL: u32 = 1;
pub const CONSTANT: u32 = 2;
pub const LOCAL: u32 = 3;

/// The attribute of a kernel that is right for one wave size only.
pub const REQUIRED_WAVE_SIZE: &str = "clr-required-wave-size";

/// One unit of a program, ready for a back end.
pub struct Part {
    /// Unoptimised, in the device's address spaces and with the builtins that it uses. Only the
    /// kernels below and the variables are external. Variables are defined in the shared unit and
    /// declared elsewhere.
    pub module: Module,
    pub unit: Unit,
    pub kernels: Vec<KernelInfo>,
    /// All of the program's, used here or not.
    pub variables: Vec<VariableInfo>,
}

impl Part {
    /// A name for messages and dumps.
    pub fn name(&self) -> &str {
        match &self.unit {
            Unit::Kernel { name, .. } => name,
            Unit::Shared => "shared",
        }
    }
}

pub fn open(bitcode: &[u8]) -> Result<Module> {
    portable(Module::from_bitcode(bitcode)?)
}

/// Opens at least what [`extract`] needs for `unit`. Reading all of a program for each of its
/// kernels would take time that grows with the square of their number.
pub fn open_for(bitcode: &[u8], unit: &Unit) -> Result<Module> {
    let part = match unit {
        Unit::Kernel { name, .. } => Module::part_of_bitcode(bitcode, name),
        Unit::Shared => None,
    };
    // Blocks are numbered through the whole program.
    let part = part.filter(|part| !blocks::may_be_in(part));
    part.map_or_else(|| open(bitcode), portable)
}

fn portable(module: Module) -> Result<Module> {
    let triple = module.triple();
    ensure!(
        triple.starts_with("spir64") || triple.starts_with("spirv64"),
        "the bitcode is for {triple} and is not portable"
    );
    Ok(module)
}

/// Reduces a program to one unit and moves it to a device.
pub fn extract(module: Module, unit: &Unit, target: &Target, machine: &Machine) -> Result<Part> {
    let (spaces, library) = match target {
        Target::Cpu { .. } => (cpu::SPACES, BUILTINS_CPU),
        Target::Nvptx { .. } => (nvptx::SPACES, BUILTINS_NVPTX),
        Target::Amdgpu { .. } => (amdgpu::SPACES, BUILTINS_AMDGPU),
    };
    let (mut kernels, variables) = interface(&module, |kernel| match unit {
        Unit::Kernel { name, .. } => kernel == name,
        Unit::Shared => true,
    })?;
    if *unit == Unit::Shared {
        kernels.retain(|kernel| target.shares(kernel) && kernel.foreign_code.is_none());
    } else {
        variables
            .iter()
            .filter_map(|variable| module.variable(&variable.name))
            .for_each(Value::remove_initializer);
    }
    for KernelInfo { name, .. } in &kernels {
        let required = module
            .function(name)
            .and_then(|it| it.string_attribute(REQUIRED_WAVE_SIZE));
        if let Some(size) = required.filter(|size| *size != target.wave_size().to_string()) {
            bail!("{name} requires sub-groups of {size} items, which the device does not have");
        }
    }
    let kept: HashSet<&str> = kernels
        .iter()
        .map(|kernel| &*kernel.name)
        .chain(variables.iter().map(|variable| &*variable.name))
        .collect();
    module
        .variables()
        .into_iter()
        .filter(|variable| variable.name().starts_with("llvm."))
        .for_each(Value::erase_variable);
    // Only the CPU's code gets line tables, and none describes variables.
    match matches!(target, Target::Cpu { .. }) && module.has_lines() {
        true => machine.run(&module, "strip-nonlinetable-debuginfo")?,
        false => module.strip_debug_info(),
    }
    module.internalize(|name| kept.contains(name));
    machine.run(&module, "globaldce")?;

    variadic::lower(&module)?;
    merge_dynamic_local(&module);

    let module = retarget(&module, machine, spaces)?;
    if let (Unit::Kernel { variant, .. }, [kernel]) = (unit, &kernels[..]) {
        images::specialise(&module, kernel, variant.images);
    }
    printf::supply_results(&module);
    printf::rewrite(&module)?;
    amdgcn::lower(&module, |call| match target {
        Target::Amdgpu { id, wave_size } => amdgpu::has_instruction(call, id, *wave_size, machine),
        _ => false,
    });
    foreign::remove_empty_assembly(&module);
    if *unit == Unit::Shared {
        foreign::fail_when_reached(&module)?;
    }
    builtins::link(&module, library)?;
    images::supply_units(&module, matches!(target, Target::Nvptx { .. }));
    spaces::supply_group_scratch(&module, spaces);
    module.internalize(|name| kept.contains(name));
    for function in module
        .functions()
        .into_iter()
        .filter(|function| function.is_declaration() && function.is_used())
    {
        let name = function.name();
        if !function.is_intrinsic()
            && !name.starts_with("__clr_")
            && !target_provides(target, &name)
        {
            bail!("undefined function {}", llvm::demangle(&name));
        }
    }
    let partial = match unit {
        Unit::Kernel { variant, .. } => variant.partial,
        Unit::Shared => kernels.iter().any(|kernel| kernel.allows_partial_groups),
    };
    for call in module.calls_to("__clr_partial_groups") {
        call.replace(call.ty().constant(partial.into()));
    }
    weaken_restrict(&module);
    if *unit != Unit::Shared {
        specialise::mark_launch(&module);
    }
    Ok(Part {
        module,
        unit: unit.clone(),
        kernels,
        variables,
    })
}

/// All `extern __shared__` arrays start at one address, but LLVM takes two names for two objects.
fn merge_dynamic_local(module: &Module) {
    let is_dynamic = |variable: &Value| {
        variable.is_declaration() && variable.ty().address_space() == Some(LOCAL)
    };
    let mut arrays = module.variables().into_iter().filter(is_dynamic);
    let Some(first) = arrays.next() else { return };
    for other in arrays {
        other.replace_uses(first.aligned(first.alignment().max(other.alignment())));
        other.erase_variable();
    }
}

/// Whether the device's driver defines a function.
fn target_provides(target: &Target, name: &str) -> bool {
    matches!(target, Target::Nvptx { .. }) && name == "__assertfail"
}

/// LLVM takes `noalias` to mean that nothing else changes the memory, not even other work-items
/// during a barrier. So `restrict` is dropped from code that synchronises.
fn weaken_restrict(module: &Module) {
    let instructions = module.instructions();
    let synchronises = |instruction: &Value| {
        let waits = instruction.callee().is_some_and(|callee| {
            callee.is_function()
                && callee.is_declaration()
                && ["barrier", "bar.", "shuffle", "shfl", "ballot", "vote"]
                    .iter()
                    .any(|word| callee.name().contains(word))
        });
        waits || instruction.is_atomic() || instruction.is_volatile()
    };
    if !instructions.iter().any(synchronises) {
        return;
    }
    let calls = instructions
        .into_iter()
        .filter(|instruction| instruction.callee().is_some());
    let counted = calls.map(|call| (call, call.arguments().len()));
    for (holder, count) in counted.chain(
        module
            .definitions()
            .into_iter()
            .map(|function| (function, function.params().len())),
    ) {
        (0..count).for_each(|index| holder.remove_attribute(Slot::Param(index), "noalias"));
    }
}
