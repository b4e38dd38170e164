//! Wraps each kernel in an entry point that takes the parameters as the device passes them.

use super::{GLOBAL, inner_name};
use crate::gpu::{self, readers};
use crate::llvm::{Builder, Machine, Opcode, Slot, Type, Value};
use crate::portable::{Part, indirect_type, specialise};
use anyhow::{Context, Result};
use llvm_sys::LLVMCallConv;
use rocclr_format::facts::{self, Facts};
use rocclr_format::kernel::{KernelInfo, Param, ParamKind, Sharing};
use rocclr_format::nvptx::{self, Hidden};

/// The hardware's limit, which is also what clang states for a kernel without launch bounds.
const MAX_THREADS: u32 = 1024;

pub struct Entry {
    pub function: Value,
    /// It may reach functions that it does not name.
    pub calls_pointers: bool,
}

/// `dynamic` is the start of dynamic shared memory.
pub fn build(part: &Part, dynamic: Value, machine: &Machine) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for kernel in &part.kernels {
        let body = part.module.function(&inner_name(&kernel.name));
        let body = body.with_context(|| format!("there is no kernel {}", kernel.name))?;
        let function = wrap(part, body, kernel, dynamic);
        bound(
            function,
            gpu::bounded_size(&part.unit, kernel),
            kernel.max_group_size,
        );
        if let Some(facts) = part.unit.facts() {
            spend_registers(function, facts);
        }
        entries.push(Entry {
            function,
            calls_pointers: kernel.sharing == Sharing::Code,
        });
    }
    machine.run(&part.module, "always-inline,globaldce")?;
    entries
        .iter()
        .try_for_each(|entry| read_structs_in_place(entry.function))?;
    Ok(entries)
}

fn wrap(part: &Part, body: Value, kernel: &KernelInfo, dynamic: Value) -> Value {
    let module = &part.module;
    let aligned = part.unit.facts().map_or(0, |facts| facts.pointers.aligned);
    gpu::make_body(body);
    let passed = kernel.params.iter().filter(|param| param.size > 0);
    let types: Vec<_> = passed.map(param_type).chain([Type::ptr()]).collect();
    let function = module.declare(&nvptx::symbol(&kernel.name), Type::void().function(&types));
    function.set_calling_convention(LLVMCallConv::LLVMPTXKernelCallConv);
    for name in ["convergent", "nounwind"] {
        function.add_attribute(Slot::Function, name, 0);
    }
    pass_bytes(
        function,
        types.len() - 1,
        size_of::<Hidden>() as u64,
        align_of::<Hidden>() as u64,
    );

    let builder = Builder::at_end(function.append_block(""));
    let mut places = function.params().into_iter().enumerate();
    let mut args = Vec::new();
    for (index, (param, wanted)) in kernel.params.iter().zip(body.params()).enumerate() {
        let Some((place, given)) = (param.size > 0).then(|| places.next()).flatten() else {
            args.push(wanted.ty().undef());
            continue;
        };
        if facts::members(aligned).any(|member| member == index) {
            function.add_attribute(Slot::Param(place), "align", facts::ALIGNMENT);
        }
        args.push(match param.kind {
            ParamKind::Local => builder.offset(dynamic, given),
            ParamKind::Constant => {
                promise_unchanged(function, place);
                given
            }
            ParamKind::Global => {
                gpu::cast_when_made_generic(wanted);
                if body.has_attribute(Slot::Param(index), "noalias") {
                    function.add_attribute(Slot::Param(place), "noalias", 0);
                }
                given
            }
            ParamKind::Image | ParamKind::Sampler | ParamKind::Pipe | ParamKind::Queue => {
                builder.cast(Opcode::LLVMIntToPtr, given, wanted.ty())
            }
            ParamKind::Value => {
                let indirect = indirect_type(body, index);
                // LLVM reads a struct in place only if it is as aligned as a copy would be.
                let stated = body.int_attribute(Slot::Param(index), "align");
                let stated = indirect.map(|_| stated.unwrap_or(0).max(8));
                let natural = module.align_of(indirect.unwrap_or(wanted.ty()));
                pass_bytes(
                    function,
                    place,
                    param.size.into(),
                    stated.unwrap_or(0).max(natural.into()),
                );
                match (indirect, wanted.ty().bits()) {
                    (Some(_), _) => builder.pointer_cast(given, wanted.ty()),
                    (None, Some(1)) => builder.is_nonzero(builder.load(Type::int(8), given)),
                    (None, _) => builder.load(wanted.ty(), given),
                }
            }
        });
    }
    let call = builder.call(body, &args);
    builder.ret(None);
    specialise::mark(part, call);
    function
}

/// All values travel as bytes, which spares each type's own rules in PTX.
fn param_type(param: &Param) -> Type {
    match param.kind {
        ParamKind::Value => Type::ptr(),
        ParamKind::Global | ParamKind::Constant => Type::ptr_in(GLOBAL),
        _ => Type::int(64),
    }
}

fn pass_bytes(function: Value, index: usize, size: u64, align: u64) {
    function.add_type_attribute(Slot::Param(index), "byval", Type::int(8).array(size));
    function.add_attribute(Slot::Param(index), "align", align);
    promise_unchanged(function, index);
}

/// Lets LLVM drop copies of what a parameter points to, and load it through the read-only cache.
fn promise_unchanged(function: Value, index: usize) {
    for name in ["noalias", "readonly"] {
        function.add_attribute(Slot::Param(index), name, 0);
    }
}

/// Lets a launch that cannot fill the GPU have the registers that would otherwise lie idle.
fn spend_registers(function: Value, facts: &Facts) {
    /// About as many as a large GPU has. For another, this is only a poorer hint.
    const MULTIPROCESSORS: u64 = 100;
    let (Some(size), [Some(x), Some(y), Some(z)]) = (facts.group_size, facts.group_count) else {
        return;
    };
    let product = |lengths: [u32; 3]| lengths.map(u64::from).iter().product::<u64>();
    let resident = product([x, y, z]).div_ceil(MULTIPROCESSORS);
    if resident <= 16 && resident * product(size) <= MAX_THREADS.into() {
        function.add_string_attribute("nvvm.minctasm", &resident.to_string());
    }
}

/// Tells the driver how many threads share the registers.
fn bound(function: Value, exact: Option<[u32; 3]>, most: Option<u32>) {
    // The core refuses every launch of a kernel that requires more than the hardware has.
    let possible = |size: &[u32; 3]| {
        size[2] <= 64 && size.iter().map(|&n| f64::from(n)).product::<f64>() <= MAX_THREADS.into()
    };
    match (exact.filter(possible), most) {
        (Some([x, y, z]), _) => {
            function.add_string_attribute("nvvm.reqntid", &format!("{x},{y},{z}"))
        }
        (None, Some(most @ 1..MAX_THREADS)) => {
            function.add_string_attribute("nvvm.maxntid", &most.to_string())
        }
        _ => {}
    }
}

/// A HIP kernel copies a struct argument from constant memory, but here it lies among the parameters.
fn read_structs_in_place(function: Value) -> Result<()> {
    for (index, param) in function.params().into_iter().enumerate() {
        let casts = param
            .users()
            .into_iter()
            .filter(|user| user.is(Opcode::LLVMAddrSpaceCast));
        for cast in casts.filter(|_| function.has_attribute(Slot::Param(index), "byval")) {
            readers::read_in_place(cast)?;
        }
    }
    Ok(())
}
