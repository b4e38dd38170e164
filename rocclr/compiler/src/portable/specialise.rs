//! Compiles the [`Facts`] of a kernel's launches into it, without changing any result.
//!
//! A back end calls [`mark`] for the arguments, inlines, and calls [`settle`]. Until then plain and specialised code
//! are the same, so all that can affect rounding is decided alike.

use super::{Part, apart, fusion};
use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};
use anyhow::Result;
use rocclr_format::facts::{self, Facts};
use rocclr_format::kernel::ParamKind;
use rocclr_format::target::Unit;

/// The start of the names of functions that give their first argument. The second is a subject: a
/// parameter's place, or after those a place in [`PRIMITIVES`] and a dimension.
pub const MARKER: &str = "clr.fact.";

const PRIMITIVES: [&str; 5] = [
    "local_size",
    "group_count",
    "global_offset",
    "local_id",
    "group_id",
];

/// No device has larger groups.
const MAX_GROUP_SIZE: u32 = 1024;

/// Finds which offsets cannot be negative.
const SIMPLIFY: &str = "function(instcombine<no-verify-fixpoint>,simplifycfg,\
    correlated-propagation,instcombine<no-verify-fixpoint>),cgscc(function-attrs)";

/// What differs between devices.
pub struct Traits<'a> {
    pub has_fma: &'a dyn Fn(Type) -> bool,
    /// Loads of memory that the kernel does not write are to be marked as invariant.
    pub has_read_only_cache: bool,
}

/// Emits a marker of `value` before an instruction.
fn marked(module: &Module, before: Value, value: Value, subject: usize) -> Value {
    let (ty, int) = (value.ty(), Type::int(32));
    let name = format!("{MARKER}{:?}.{:?}", ty.bits(), ty.address_space());
    let marker = module.declare(&name, ty.function(&[ty, int]));
    Builder::before(before).call(marker.mark_pure(), &[value, int.constant(subject as i64)])
}

/// Hides from the optimiser the arguments that `call` passes to the kernel.
pub fn mark(part: &Part, call: Value) {
    let (Unit::Kernel { .. }, [kernel]) = (&part.unit, &part.kernels[..]) else {
        return;
    };
    let module = &part.module;
    for (place, param) in kernel.params.iter().enumerate().take(facts::PARAMS) {
        let is_pointer = matches!(param.kind, ParamKind::Global | ParamKind::Constant);
        if is_pointer || kernel.integers >> place & 1 != 0 {
            call.set_operand(place, marked(module, call, call.operand(place), place));
        }
    }
}

/// The same for the sizes and positions of the launch.
pub(super) fn mark_launch(module: &Module) {
    let names = (PRIMITIVES.iter()).flat_map(|name| ["x", "y", "z"].map(|axis| (name, axis)));
    for (subject, (name, axis)) in (facts::PARAMS..).zip(names) {
        for read in module.calls_to(&format!("__clr_{name}_{axis}")) {
            let marker = marked(module, read.next(), read, subject);
            read.replace_uses(marker);
            marker.set_operand(0, read);
        }
    }
}

/// The markers of pointers or of integers, with their subjects.
fn markers(module: &Module, of_pointers: bool) -> Vec<(Value, usize)> {
    let mut functions = module.functions();
    functions.retain(|function| function.name().starts_with(MARKER));
    let calls = functions.into_iter().flat_map(Value::calls);
    calls
        .filter(|call| call.ty().is_ptr() == of_pointers)
        .filter_map(|call| Some((call, call.operand(1).as_int()? as usize)))
        .collect()
}

/// Replaces the markers by what is known, if anything.
pub fn settle(part: &Part, machine: &Machine, traits: Traits) -> Result<()> {
    let (module, facts) = (&part.module, part.unit.facts());
    fusion::settle(module, traits.has_fma);
    for (marker, subject) in markers(module, false) {
        let value = marker.operand(0);
        marker.replace(facts.map_or(value, |facts| refine(value, subject, facts)));
    }
    if let Some(facts) = facts.filter(|facts| facts.pointers.apart != 0) {
        machine.run(module, SIMPLIFY)?;
        let mut roots = markers(module, true);
        roots.retain(|&(_, place)| facts.pointers.apart >> place & 1 != 0);
        let may_cache = traits.has_read_only_cache && !part.kernels[0].polls;
        apart::mark(&roots, facts.pointers.ends, may_cache);
    }
    for (marker, _) in markers(module, true) {
        marker.replace(marker.operand(0));
    }
    Ok(())
}

fn refine(value: Value, subject: usize, facts: &Facts) -> Value {
    let ty = value.ty();
    let Some(primitive) = subject.checked_sub(facts::PARAMS) else {
        return match facts.values.iter().find(|known| known.0 == subject) {
            Some(&(_, byte)) if ty == Type::int(1) => ty.constant((byte != 0).into()),
            Some(&(_, bits)) => ty.constant(bits as i64),
            None => value,
        };
    };
    let d = primitive % 3;
    let (size, count) = (facts.group_size.map(|size| size[d]), facts.group_count[d]);
    let most_groups = facts::MAX_GROUPS[d].min((facts::MAX_ITEMS - 1) / size.unwrap_or(1));
    let [least, most] = match PRIMITIVES[primitive / 3] {
        "local_size" => size.map_or([1, MAX_GROUP_SIZE], |size| [size; 2]),
        "group_count" => count.map_or([1, most_groups], |count| [count; 2]),
        "local_id" => [0, size.unwrap_or(MAX_GROUP_SIZE) - 1],
        "group_id" => [0, count.unwrap_or(most_groups) - 1],
        _ => [0, 0],
    }
    .map(i64::from);
    if least == most {
        return ty.constant(least);
    }
    if value.is(Opcode::LLVMCall) || value.is(Opcode::LLVMLoad) {
        value.with_metadata("range", &[ty.constant(least), ty.constant(most + 1)]);
    }
    value
}
