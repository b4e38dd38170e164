//! Wraps each kernel in an entry point whose one parameter is the argument block.

use super::{CONSTANT, export, inner_name};
use crate::gpu::{self, readers};
use crate::llvm::{Builder, Machine, Module, Opcode, Slot, Type, Value};
use crate::portable::{Part, indirect_type, specialise};
use anyhow::{Context, Result};
use llvm_sys::LLVMCallConv::LLVMAMDGPUKERNELCallConv;
use rocclr_format::amdgpu::MAX_GROUP_SIZE;
use rocclr_format::kernel::{KernelInfo, ParamKind};
use rocclr_format::target::Unit;

/// What HSA promises of the address of a launch's arguments.
const BLOCK_ALIGN: u32 = 16;

/// `dynamic` is the start of dynamic local memory.
pub fn build(part: &Part, dynamic: Value) -> Result<Vec<Value>> {
    let entry = |kernel: &KernelInfo| {
        let body = part.module.function(&inner_name(&kernel.name));
        let body = body.with_context(|| format!("there is no kernel {}", kernel.name))?;
        let function = wrap(part, body, kernel, dynamic);
        bound(function, &part.unit, kernel);
        Ok(function)
    };
    part.kernels.iter().map(entry).collect()
}

fn wrap(part: &Part, body: Value, kernel: &KernelInfo, dynamic: Value) -> Value {
    let module = &part.module;
    gpu::make_body(body);
    let types = Vec::from_iter((kernel.args_size > 0).then(|| Type::ptr_in(CONSTANT)));
    let function = module.declare(&kernel.name, Type::void().function(&types));
    function.set_calling_convention(LLVMAMDGPUKERNELCallConv);
    export(function);
    for name in ["convergent", "nounwind"] {
        function.add_attribute(Slot::Function, name, 0);
    }
    if kernel.args_size > 0 {
        let bytes = Type::int(8).array(kernel.args_size.into());
        function.add_type_attribute(Slot::Param(0), "byref", bytes);
        function.add_attribute(Slot::Param(0), "align", BLOCK_ALIGN.into());
    }

    let b = Builder::at_end(function.append_block(""));
    let mut args = Vec::new();
    for (index, (param, wanted)) in kernel.params.iter().zip(body.params()).enumerate() {
        if param.size == 0 {
            args.push(wanted.ty().undef());
            continue;
        }
        let place = b.at(function.params()[0], param.offset.into());
        let align = 1 << (param.offset | BLOCK_ALIGN).trailing_zeros();
        let load = |ty| {
            b.load(ty, place)
                .aligned(align)
                .with_metadata("invariant.load", &[])
        };
        args.push(match param.kind {
            ParamKind::Local => b.offset(dynamic, load(Type::int(64))),
            ParamKind::Constant => {
                // No store can change it, so uniform reads go through the scalar cache.
                body.add_attribute(Slot::Param(index), "noalias", 0);
                load(wanted.ty())
            }
            ParamKind::Global => {
                gpu::cast_when_made_generic(wanted);
                load(wanted.ty())
            }
            _ if indirect_type(body, index).is_some() => b.pointer_cast(place, wanted.ty()),
            _ if wanted.ty().bits() == Some(1) => b.is_nonzero(load(Type::int(8))),
            _ => load(wanted.ty()),
        });
    }
    let call = b.call(body, &args);
    b.ret(None);
    specialise::mark(part, call);
    function
}

/// Tells LLVM how many work-items share the registers.
fn bound(function: Value, unit: &Unit, kernel: &KernelInfo) {
    // The core refuses every launch of a kernel that requires more than the hardware has.
    let items = |size: [u32; 3]| {
        let product = size.into_iter().try_fold(1, u32::checked_mul);
        product.filter(|items| (1..=MAX_GROUP_SIZE).contains(items))
    };
    let exact = gpu::bounded_size(unit, kernel).and_then(|size| Some((size, items(size)?)));
    let range = match exact {
        Some((size, items)) => {
            let size = size.map(|length| Type::int(32).constant(length.into()));
            function.set_global_metadata("reqd_work_group_size", &size);
            format!("{items},{items}")
        }
        None => {
            let most = kernel
                .required_group
                .and_then(items)
                .or(kernel.max_group_size);
            format!("1,{}", most.unwrap_or(u32::MAX).clamp(1, MAX_GROUP_SIZE))
        }
    };
    function.add_string_attribute("amdgpu-flat-work-group-size", &range);
}

/// Inlines the kernels, which then copy their structs straight from the argument block.
pub fn inline(module: &Module, entries: &[Value], machine: &Machine) -> Result<()> {
    machine.run(module, "always-inline,globaldce")?;
    let mut places: Vec<_> = entries.iter().flat_map(|entry| entry.params()).collect();
    let users = |values: &[Value], opcode| {
        let all = values.iter().flat_map(|value| value.users());
        Vec::from_iter(all.filter(|user| user.is(opcode)))
    };
    places.extend(users(&places, Opcode::LLVMGetElementPtr));
    let casts = users(&places, Opcode::LLVMAddrSpaceCast);
    casts.into_iter().try_for_each(readers::read_in_place)
}
