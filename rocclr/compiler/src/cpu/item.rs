//! Turns each kernel into a function without parameters that runs one work-item, and that reaches
//! its arguments, the launch and memory through primitives.

use super::primitives::{Primitive, replace_calls};
use crate::llvm::{Builder, Linkage, Module, Slot, Type, Value};
use crate::portable::{self, LOCAL_SECTION, Part, specialise};
use anyhow::{Context as _, Result, bail};
use rocclr_format::cpu::{Context, Failure, Reading, SCRATCH_ALIGN};
use rocclr_format::kernel::{KernelInfo, LOCAL_ALIGN, ParamKind, WAVE_SIZE};
use std::mem::offset_of;

/// Stands for the start of dynamic local memory until the static part has been laid out.
const DYNAMIC_LOCAL: &str = "clr.dynamic_local";

/// The functions that call the device.
pub const FAIL: &str = "clr.fail";
pub const READ: &str = "clr.read";
pub const WAIT: &str = "clr.wait";

/// No group is larger in any dimension.
const MAX_GROUP_SIZE: u32 = 1024;

/// Gives one function for each kernel. `group` is the group size if it is fixed.
pub fn build(part: &Part, group: Option<[u32; 3]>) -> Result<Vec<Value>> {
    let module = &part.module;
    reject_foreign_code(module)?;
    let items = part
        .kernels
        .iter()
        .map(|kernel| wrap(part, kernel))
        .collect::<Result<_>>()?;
    for (index, variable) in part.variables.iter().enumerate() {
        let Some(variable) = module.variable(&variable.name) else {
            continue;
        };
        // The host writes to HIP's `__constant__` variables, so none may lie in read-only pages.
        variable.set_constant(false);
        if variable.is_declaration() {
            replace_variable(variable, |b| {
                let table = context_field(module, b, Type::ptr(), offset_of!(Context, variables));
                b.load_field(Type::ptr(), table, index * size_of::<u64>())
            });
        }
    }
    for variable in module
        .variables()
        .into_iter()
        .filter(|variable| variable.is_in_section(LOCAL_SECTION))
    {
        // Were it internal, LLVM would take it for one work-item's own.
        variable.remove_initializer();
    }
    describe_launch(module, group);
    report_failures(module);
    supply_time(module);
    for function in module
        .functions()
        .into_iter()
        .filter(|function| function.is_declaration() && function.is_used())
    {
        let name = function.name();
        match Primitive::named(&name) {
            Some(primitive) if primitive.is_constant() => _ = function.mark_pure(),
            // Unrolling a loop of barriers gains nothing, since each would still end a region.
            Some(Primitive::Barrier) => function.add_attribute(Slot::Function, "noduplicate", 0),
            None if !function.is_intrinsic() && !name.starts_with(specialise::MARKER) => {
                bail!("undefined function {name}")
            }
            _ => {}
        }
    }
    Ok(items)
}

fn reject_foreign_code(module: &Module) -> Result<()> {
    match module
        .instructions()
        .into_iter()
        .find_map(portable::foreign::describe)
    {
        Some(code) => bail!("{code}, which the CPU device cannot run"),
        None => Ok(()),
    }
}

pub fn context_field(module: &Module, b: &Builder, ty: Type, offset: usize) -> Value {
    b.load_field(ty, Primitive::Context.call(module, b), offset)
}

fn wrap(part: &Part, kernel: &KernelInfo) -> Result<Value> {
    let module = &part.module;
    let function = module
        .function(&kernel.name)
        .context("the program has no such kernel")?;
    function.set_name(&format!("{}.body", kernel.name));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.set_calling_convention(llvm_sys::LLVMCallConv::LLVMCCallConv);
    let item = module.declare(&format!("{}.item", kernel.name), Type::void().function(&[]));
    item.add_attribute(Slot::Function, "convergent", 0);
    let b = Builder::at_end(item.append_block(""));
    let block = Primitive::Args.call(module, &b);
    let mut args = Vec::new();
    for (index, (param, info)) in function
        .params()
        .into_iter()
        .zip(&kernel.params)
        .enumerate()
    {
        let offset = info.offset as usize;
        args.push(if portable::indirect_type(function, index).is_some() {
            b.at(block, offset as i64)
        } else if info.kind == ParamKind::Local {
            let start = module.variable(DYNAMIC_LOCAL).unwrap_or_else(|| {
                let start = module.add_variable(
                    DYNAMIC_LOCAL,
                    Type::int(8).array(0).zero(),
                    Linkage::LLVMExternalLinkage,
                );
                start.set_section(LOCAL_SECTION);
                start.aligned(LOCAL_ALIGN)
            });
            b.offset(start, b.load_field(Type::int(64), block, offset))
        } else if param.ty() == Type::int(1) {
            b.is_nonzero(b.load_field(Type::int(8), block, offset))
        } else {
            b.load_field(param.ty(), block, offset)
        });
    }
    let call = b.call(function, &args);
    b.ret(None);
    specialise::mark(part, call);
    Ok(item)
}

/// Replaces a variable by an address that `make` emits at the start of each function using it.
pub fn replace_variable(variable: Value, make: impl Fn(&Builder) -> Value) {
    variable.expand_constant_users();
    let mut addresses = std::collections::HashMap::new();
    for user in variable
        .users()
        .into_iter()
        .filter(|user| user.opcode().is_some())
    {
        let function = user.block().function();
        let address = *addresses
            .entry(function)
            .or_insert_with(|| make(&Builder::before(function.blocks()[0].instructions()[0])));
        for (index, _) in user
            .operands()
            .into_iter()
            .enumerate()
            .filter(|(_, operand)| *operand == variable)
        {
            user.set_operand(index, address);
        }
    }
}

/// Lays out the variables in local memory, and gives the offset of the dynamic part.
pub fn place_local_memory(module: &Module) -> u64 {
    let mut variables = module.variables();
    variables.retain(|variable| variable.is_in_section(LOCAL_SECTION));
    // An array without a size is the dynamic part, which comes last.
    variables.sort_by_key(|variable| module.size_of(variable.value_type()) == 0);
    let mut end = 0u64;
    for variable in variables {
        let size = module.size_of(variable.value_type());
        let align = if size == 0 {
            SCRATCH_ALIGN as u32
        } else {
            variable.alignment().max(64)
        };
        let offset = end.next_multiple_of(align.into());
        replace_variable(variable, |b| {
            b.at(Primitive::Local.call(module, b), offset as i64)
        });
        end = offset + size;
    }
    end.next_multiple_of(SCRATCH_ALIGN as u64)
}

/// Replaces the primitives that are the same for a whole launch, and bounds the local ids.
fn describe_launch(module: &Module, group: Option<[u32; 3]>) {
    let (int, long) = (Type::int(32), Type::int(64));
    let field = |name: &str, ty, offset, fixed: Option<u32>| {
        replace_calls(module, name, |b, _| match fixed {
            Some(value) => Type::constant(ty, value.into()),
            None => context_field(module, b, ty, offset),
        });
    };
    for (d, axis) in ["x", "y", "z"].into_iter().enumerate() {
        let size = group.map(|group| group[d]);
        field(
            &format!("__clr_local_size_{axis}"),
            int,
            offset_of!(Context, group_size) + 4 * d,
            size,
        );
        field(
            &format!("__clr_whole_group_{axis}"),
            int,
            offset_of!(Context, whole_group) + 4 * d,
            size,
        );
        field(
            &format!("__clr_last_group_{axis}"),
            int,
            offset_of!(Context, last_group) + 4 * d,
            None,
        );
        field(
            &format!("__clr_group_count_{axis}"),
            int,
            offset_of!(Context, group_count) + 4 * d,
            None,
        );
        field(
            &format!("__clr_global_offset_{axis}"),
            long,
            offset_of!(Context, global_offset) + 8 * d,
            size.and(Some(0)),
        );
        for call in module.calls_to(Primitive::LocalId(d).name()) {
            call.with_metadata(
                "range",
                &[
                    int.zero(),
                    int.constant(size.unwrap_or(MAX_GROUP_SIZE).into()),
                ],
            );
        }
    }
    for (name, offset) in [
        ("local_start", offset_of!(Context, local)),
        ("local_size", offset_of!(Context, local_size)),
        ("private_start", offset_of!(Context, private_start)),
        ("private_size", offset_of!(Context, private_size)),
    ] {
        field(&format!("__clr_cpu_{name}"), long, offset, None);
    }
    field("__clr_work_dim", int, offset_of!(Context, work_dim), None);
    for (name, offset) in [
        ("printf_buffer", offset_of!(Context, printf)),
        ("heap", offset_of!(Context, heap)),
        ("grid_barrier", offset_of!(Context, grid_barrier)),
        ("team_member", offset_of!(Context, team_member)),
    ] {
        field(&format!("__clr_{name}"), Type::ptr(), offset, None);
    }
    field(
        "__clr_enqueue_log",
        long,
        offset_of!(Context, enqueue_log),
        None,
    );
    field("__clr_wave_size", int, 0, Some(WAVE_SIZE));
}

/// The size of the group in one dimension.
pub fn group_size(module: &Module, b: &Builder, group: Option<[u32; 3]>, d: usize) -> Value {
    match group {
        Some(group) => Type::int(32).constant(group[d].into()),
        None => context_field(
            module,
            b,
            Type::int(32),
            offset_of!(Context, group_size) + 4 * d,
        ),
    }
}

/// A work-item's place in its group.
pub fn linear_id(module: &Module, b: &Builder, group: Option<[u32; 3]>) -> Value {
    let step = |outer, d| {
        b.add(
            b.mul(outer, group_size(module, b, group, d)),
            Primitive::LocalId(d).call(module, b),
        )
    };
    step(step(Primitive::LocalId(2).call(module, b), 1), 0)
}

/// Replaces the lane id by what it is in terms of the local ids.
pub fn expand_lane_id(module: &Module, group: Option<[u32; 3]>) {
    Primitive::LaneId.replace(module, |b, _| {
        b.and(
            linear_id(module, b, group),
            Type::int(32).constant(i64::from(WAVE_SIZE) - 1),
        )
    });
}

/// Emits a call to the function at `offset` in the context, which is the first of `args`. It goes
/// through one named `name`, so that the kernel itself calls no pointer.
fn call_device(
    module: &Module,
    b: &Builder,
    name: &str,
    offset: usize,
    result: Type,
    args: &[Value],
) -> Value {
    let params: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
    let function = module.declare(name, result.function(&params));
    if function.is_declaration() {
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.add_attribute(Slot::Function, "noinline", 0);
        if name == FAIL {
            function.add_attribute(Slot::Function, "cold", 0);
        }
        let (b, args) = (
            Builder::at_end(function.append_block("")),
            function.params(),
        );
        let pointer = b.load_field(Type::ptr(), args[0], offset);
        let answer = b.call_pointer(result.function(&params[1..]), pointer, &args[1..]);
        b.ret((!result.is_void()).then_some(answer));
    }
    b.call(function, args)
}

/// Emits a call to `Context::fail`. `details` are an assertion's.
pub fn fail(
    module: &Module,
    b: &Builder,
    context: Value,
    failure: Failure,
    details: Option<Vec<Value>>,
) -> Value {
    let (ptr, int) = (Type::ptr(), Type::int(32));
    let details = details.unwrap_or_else(|| [ptr, ptr, int, ptr].map(Type::zero).into());
    let args = [&[context, int.constant(failure as i64)][..], &details].concat();
    call_device(
        module,
        b,
        FAIL,
        offset_of!(Context, fail),
        Type::void(),
        &args,
    )
}

fn supply_time(module: &Module) {
    let context = |b: &Builder| Primitive::Context.call(module, b);
    for (name, reading) in [
        ("__clr_clock", Reading::Clock),
        ("__clr_wall_clock", Reading::WallClock),
        ("__clr_compute_unit", Reading::ComputeUnit),
    ] {
        replace_calls(module, name, |b, call| {
            let args = [context(b), Type::int(32).constant(reading as i64)];
            let value = call_device(
                module,
                b,
                READ,
                offset_of!(Context, read),
                Type::int(64),
                &args,
            );
            b.resize(value, call.ty())
        });
    }
    replace_calls(module, "__clr_wait_while", |b, call| {
        let args = [vec![context(b)], call.arguments()].concat();
        call_device(
            module,
            b,
            WAIT,
            offset_of!(Context, wait),
            Type::void(),
            &args,
        )
    });
}

fn report_failures(module: &Module) {
    let context = |b: &Builder| Primitive::Context.call(module, b);
    for name in ["llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"] {
        replace_calls(module, name, |b, _| {
            fail(module, b, context(b), Failure::Trap, None)
        });
    }
    replace_calls(module, "__clr_assert_fail", |b, call| {
        fail(
            module,
            b,
            context(b),
            Failure::Assertion,
            Some(call.arguments()),
        )
    });
}
