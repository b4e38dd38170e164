//! The back end for the CPU.
//!
//! Each kernel first becomes an optimised function for one work-item (`item`). That is then widened
//! to run whole groups in SIMD lanes (`vector`), or else left to run on fibers (`fibers`).

mod aliases;
mod check;
mod fibers;
mod gep;
mod item;
mod link;
mod pointers;
mod polling;
mod primitives;
mod recent;
mod scalar;
mod stack;
mod vector;
mod x86;

pub use x86::machine;

use crate::dump;
use crate::llvm::{self, Linkage, Machine, Module, Slot, Type, Value};
use crate::portable::{Part, Spaces};
use anyhow::Result;
use rocclr_format::cpu::{Context, DESCRIPTOR_PREFIX, Granularity, SCRATCH_ALIGN, VARIABLE_TABLE};
use rocclr_format::kernel::KernelInfo;
use rocclr_format::target::{CpuPath, Unit};

/// All memory is alike.
pub const SPACES: Spaces = Spaces {
    global: 0,
    constant: 0,
    local: 0,
};

/// A kernel's finished code, with the rest of its `Descriptor`.
struct Compiled {
    entry: Value,
    granularity: Granularity,
    lanes: u32,
    frame_size: u64,
    packet_frame_size: u64,
    is_turned: bool,
}

/// Gives a shared object.
pub fn lower(part: Part, machine: &Machine, path: CpuPath) -> Result<Vec<u8>> {
    let (module, name) = (&part.module, part.name());
    let group = match &part.unit {
        Unit::Kernel { variant, .. } => variant.group,
        Unit::Shared => None,
    };
    // The names of values only cost time, and would make equal kernels look different.
    llvm::keep_value_names(dump::is_on());
    let items = match path {
        CpuPath::Checked => check::build(&part, machine)?,
        _ => item::build(&part, group)?,
    };
    let whole = scalar::optimise(&part, &items, machine)?;
    let static_local_size = item::place_local_memory(module);
    scalar::harden(module);
    let text = module.text();
    dump::write(name, "item.ll", || &text);
    let kernels: Vec<_> = part
        .kernels
        .iter()
        .map(|kernel| (&kernel.name, kernel.args_size))
        .collect();
    let rest = (
        &part.unit,
        &part.variables,
        kernels,
        whole,
        static_local_size,
        path,
    );
    let description = format!("{rest:?}\n{text}");
    let job = Job {
        part: &part,
        group,
        items,
        whole,
        static_local_size,
    };
    recent::get_or_make(&description, || finish(job, machine, path))
}

/// A unit whose functions for one work-item are optimised.
struct Job<'a> {
    part: &'a Part,
    group: Option<[u32; 3]>,
    items: Vec<Value>,
    /// Whether everything that must be seen was inlined.
    whole: bool,
    static_local_size: u64,
}

fn finish(job: Job, machine: &Machine, path: CpuPath) -> Result<Vec<u8>> {
    let Job {
        part,
        group,
        items,
        whole,
        static_local_size,
    } = job;
    let (module, name) = (&part.module, part.name());
    // Short of registers, LLVM would finish with one component before it starts on the next, and
    // each multiply-add would then wait for the one before.
    let computes = |it: &Value| it.callee_name().starts_with("llvm.fma.");
    let is_long = |it: Value| it.ty().is_vector() && module.size_of(it.ty()) >= 32;
    let keeps_order = (items.iter().flat_map(|item| item.instructions()))
        .filter(computes)
        .any(is_long);
    let widened = match (&part.unit, whole && path.has_packets()) {
        (Unit::Kernel { .. }, true) => {
            vector::compile(module, items[0], &part.kernels[0], group, path, machine)?
        }
        _ => None,
    };
    let is_on_fibers = widened.is_none();
    let compiled = match widened {
        Some(compiled) => vec![compiled],
        None => fibers::compile(module, &items, &part.kernels, machine)?,
    };
    stack::probe(module, whole && is_on_fibers);
    check::bind(module);
    for (kernel, compiled) in part.kernels.iter().zip(&compiled) {
        let numbers = [
            compiled.granularity as u64,
            static_local_size,
            compiled.lanes.into(),
            compiled.frame_size,
            compiled.packet_frame_size,
            compiled.is_turned.into(),
        ];
        let numbers = numbers.map(|number| Type::int(64).constant(number as i64));
        export(
            module,
            &format!("{DESCRIPTOR_PREFIX}{}", kernel.name),
            Value::constant_struct(&[&[compiled.entry][..], &numbers].concat()),
        );
    }
    if part.unit == Unit::Shared {
        let variables: Vec<_> = part
            .variables
            .iter()
            .filter_map(|variable| module.variable(&variable.name))
            .collect();
        export(
            module,
            VARIABLE_TABLE,
            Type::ptr().constant_array(&variables),
        );
    }
    // A user's name must neither bind to a symbol of the application's, nor capture a call that LLVM
    // makes to the C library.
    module.internalize(|name| name.starts_with(DESCRIPTOR_PREFIX) || name == VARIABLE_TABLE);
    for global in module
        .globals()
        .into_iter()
        .filter(|global| !global.is_declaration() && !global.name().contains('.'))
    {
        global.set_name(&format!("{}.device", global.name()));
    }
    machine.run(module, "globaldce")?;
    module.settle_lines();
    module.verify()?;
    dump::write(name, "ll", || module.text());
    let library = link::shared_object(&match keeps_order {
        true => machine.object_in_order(module)?,
        false => machine.object(module)?,
    })?;
    dump::write(name, "so", || &library);
    Ok(library)
}

fn export(module: &Module, name: &str, contents: Value) {
    module
        .add_variable(name, contents, Linkage::LLVMExternalLinkage)
        .set_constant(true);
}

/// Adds a function of the type `Entry`, named so that profilers show the kernel.
fn declare_entry(module: &Module, kernel: &KernelInfo) -> Value {
    let entry = module.declare("", Type::void().function(&[Type::ptr(); 4]));
    entry.set_name(&format!("{}.kernel", kernel.name));
    entry.add_attribute(Slot::Function, "nounwind", 0);
    entry.add_attribute(Slot::Function, "uwtable", 2);
    entry.add_attribute(
        Slot::Param(0),
        "dereferenceable",
        size_of::<Context>() as u64,
    );
    entry.add_attribute(
        Slot::Param(1),
        "dereferenceable",
        kernel.args_size.max(1).into(),
    );
    for (index, align) in [8, SCRATCH_ALIGN, SCRATCH_ALIGN, SCRATCH_ALIGN]
        .into_iter()
        .enumerate()
    {
        entry.add_attribute(Slot::Param(index), "align", align as u64);
    }
    x86::tune(entry);
    entry
}
