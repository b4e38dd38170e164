//! Derives the description of a program from its bitcode.

use super::{CONSTANT, GLOBAL, LOCAL, References, blocks, images, spaces};
use crate::builtins;
use crate::llvm::{self, Module, Slot, Type, Value};
use anyhow::{Context, Result, ensure};
use rocclr_format::kernel::{KernelInfo, Param, ParamKind, ProgramInfo, Sharing, VariableInfo};
use std::collections::HashSet;

const PRINTERS: [&str; 2] = ["printf", "__ockl_printf_begin"];
const ALLOCATORS: [&str; 2] = ["__clr_allocate", "__ockl_dm_alloc"];

pub fn describe(module: &Module) -> Result<ProgramInfo> {
    let (kernels, variables) = interface(module, |_| true)?;
    let (blocks, kernels) = kernels
        .into_iter()
        .partition(|kernel| kernel.name.starts_with(blocks::KERNEL_PREFIX));
    let mut undefined = Vec::new();
    for global in module
        .globals()
        .into_iter()
        .filter(|global| global.is_declaration() && global.is_used())
    {
        let provided = match global.is_function() {
            true => global.is_intrinsic() || builtins::provides(&global.name())?,
            false => is_local(global),
        };
        if !provided {
            undefined.push(llvm::demangle(&global.name()));
        }
    }
    Ok(ProgramInfo {
        kernels,
        blocks,
        variables,
        undefined,
    })
}

/// The kernels whose names are `wanted`, and all variables. Blocks become kernels of the module.
pub fn interface(
    module: &Module,
    wanted: impl Fn(&str) -> bool,
) -> Result<(Vec<KernelInfo>, Vec<VariableInfo>)> {
    for name in ["llvm.global_ctors", "llvm.global_dtors"] {
        ensure!(
            module.variable(name).is_none(),
            "device variables with constructors or destructors are not supported"
        );
    }
    blocks::make_launchable(module)?;
    let mut references = References::default();
    let mut variables = module.variables();
    // A constant is copied into each unit that uses it, unless it points to something that is not.
    variables.retain(|&variable| {
        is_data(variable) && references.reachable(variable).into_iter().any(is_mutable)
    });
    let shared: HashSet<Value> = variables.iter().copied().collect();
    let kernels = module.definitions().into_iter().filter(|function| {
        function.calling_convention() == llvm_sys::LLVMCallConv::LLVMSPIRKERNELCallConv as u32
            && wanted(&function.name())
    });
    let kernels = kernels
        .map(|function| kernel(module, function, &shared, &mut references))
        .collect::<Result<_>>()?;
    let described = |variable: Value| VariableInfo {
        name: variable.name(),
        size: module.size_of(variable.value_type()),
    };
    Ok((kernels, variables.into_iter().map(described).collect()))
}

fn is_local(global: Value) -> bool {
    global.ty().address_space() == Some(LOCAL)
}

/// Whether it is a variable of the program's in global or constant memory.
fn is_data(global: Value) -> bool {
    let name = global.name();
    global.initializer().is_some()
        && !is_local(global)
        && !name.starts_with("llvm.")
        && !name.starts_with("__hip_cuid_")
        && !name.starts_with("__clang_gpu_used_external")
}

fn is_mutable(global: Value) -> bool {
    is_data(global) && !global.is_immutable()
}

fn kernel(
    module: &Module,
    function: Value,
    shared: &HashSet<Value>,
    references: &mut References,
) -> Result<KernelInfo> {
    let triple = |kind| {
        let sizes = function.global_metadata(kind)?;
        sizes
            .iter()
            .map(|size| Some(size.as_int()? as u32))
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    };
    let mut kernel = KernelInfo {
        name: function.name(),
        required_group: triple("reqd_work_group_size"),
        group_hint: triple("work_group_size_hint"),
        vector_hint: vector_hint(module, function),
        allows_partial_groups: function
            .string_attribute("uniform-work-group-size")
            .is_none_or(|value| value == "false"),
        may_flush: super::subnormals::may_flush(function, references.reachable(function)),
        max_group_size: triple("max_work_group_size").map(|sizes: [u32; 3]| sizes.iter().product()),
        is_strict: true,
        ..KernelInfo::default()
    };
    params(module, function, &mut kernel)
        .with_context(|| format!("the arguments of {} are too large", kernel.name))?;
    let reached = references.reachable(function);
    let mut local_size = spaces::scratch_size(&reached);
    let (mut loops, mut watches) = (false, false);
    for global in reached {
        kernel.enqueues |= blocks::needs_log(global);
        let direct = references.direct(global);
        (loops, watches) = (loops | direct.loops, watches | direct.watches);
        kernel.is_strict &= !direct.has_fast_maths;
        kernel.foreign_code = kernel.foreign_code.or_else(|| direct.foreign_code.clone());
        if direct.uses_code_address {
            kernel.sharing = Sharing::Code;
        } else if shared.contains(&global) {
            kernel.sharing = kernel.sharing.max(Sharing::Variables);
        }
        if is_local(global) && !global.is_declaration() {
            local_size = local_size.next_multiple_of(global.alignment().max(1).into())
                + module.size_of(global.value_type());
        }
        if global.is_function() {
            let name = global.name();
            kernel.prints |= PRINTERS.contains(&&*name);
            kernel.allocates |= ALLOCATORS.contains(&&*name);
        }
    }
    kernel.polls = loops && watches;
    // What is called through a pointer may have been set up by another kernel.
    if kernel.sharing == Sharing::Code {
        let has = |name: &&str| module.function(name).is_some();
        kernel.prints |= PRINTERS.iter().any(has);
        kernel.allocates |= ALLOCATORS.iter().any(has);
        kernel.polls = true;
    }
    kernel.static_local_size = local_size.try_into().unwrap_or(u32::MAX);
    Ok(kernel)
}

/// The hint is a value of the type, and whether that is signed.
fn vector_hint(module: &Module, function: Value) -> Option<String> {
    let hint = function.global_metadata("vec_type_hint")?;
    let (ty, signed) = (hint.first()?.ty(), hint.get(1)?.as_int()? != 0);
    let size = module.size_of(ty.scalar()).checked_ilog2()? as usize;
    let (sign, names) = match ty.scalar().bits() {
        Some(_) => (
            if signed { "" } else { "u" },
            ["char", "short", "int", "long"],
        ),
        None => ("", ["", "half", "float", "double"]),
    };
    let length = ty.is_vector().then(|| ty.length().to_string());
    Some(format!(
        "{sign}{}{}",
        names.get(size)?,
        length.unwrap_or_default()
    ))
}

/// The type of a parameter that is passed as a pointer to its value.
pub fn indirect_type(function: Value, index: usize) -> Option<Type> {
    ["byval", "byref"]
        .into_iter()
        .find_map(|name| function.type_attribute(Slot::Param(index), name))
}

fn params(module: &Module, function: Value, kernel: &mut KernelInfo) -> Result<()> {
    let texts = [
        "kernel_arg_name",
        "kernel_arg_type",
        "kernel_arg_type_qual",
        "kernel_arg_access_qual",
        "kernel_arg_base_type",
    ]
    .map(|kind| function.global_metadata(kind));
    let mut end = 0u64;
    for (index, param) in function.params().into_iter().enumerate() {
        let indirect = indirect_type(function, index);
        let ty = indirect.unwrap_or(param.ty());
        let stated_align = indirect.and(function.int_attribute(Slot::Param(index), "align"));
        let offset = end.next_multiple_of(stated_align.unwrap_or(module.align_of(ty).into()));
        end = offset + module.size_of(ty);
        let [name, type_name, qualifiers, access, base_type] = texts.each_ref().map(|list| {
            list.as_ref()
                .and_then(|list| list.get(index))
                .map(|text| text.as_metadata_string())
                .unwrap_or_default()
        });
        let kind = match (&*base_type, ty.address_space()) {
            _ if qualifiers.contains("pipe") => ParamKind::Pipe,
            _ if access.starts_with("read_") || access == "write_only" => ParamKind::Image,
            ("sampler_t", _) => ParamKind::Sampler,
            ("queue_t", _) => ParamKind::Queue,
            (_, Some(GLOBAL)) if indirect.is_none() && images::is_texture(module, param) => {
                ParamKind::Image
            }
            (_, Some(GLOBAL)) => ParamKind::Global,
            (_, Some(CONSTANT)) => ParamKind::Constant,
            (_, Some(LOCAL)) => ParamKind::Local,
            _ => ParamKind::Value,
        };
        let is_integer = kind == ParamKind::Value && param.ty().bits().is_some_and(|n| n <= 64);
        if is_integer && index < rocclr_format::facts::PARAMS {
            kernel.integers |= 1 << index;
        }
        kernel.params.push(Param {
            kind,
            offset: offset.try_into()?,
            size: (end - offset).try_into()?,
            name,
            type_name,
            qualifiers,
            access,
        });
    }
    kernel.args_size = end.try_into()?;
    Ok(())
}
