//! The primitives whose answers come from the hidden parameter, or are known in advance.

use super::entry::Entry;
use super::{SHARED, add_variable, local_memory};
use crate::llvm::{Builder, Module, Type, Value};
use crate::portable::Part;
use rocclr_format::nvptx::Hidden;
use rocclr_format::target::Unit;
use std::mem::offset_of;

const AXES: [&str; 3] = ["x", "y", "z"];

/// Each primitive with the offset and the bits of its field.
fn fields() -> Vec<(String, usize, u32)> {
    let triples = [
        ("global_offset", offset_of!(Hidden, global_offset), 64),
        ("group_count", offset_of!(Hidden, group_count), 32),
        ("nvptx_first_group", offset_of!(Hidden, first_group), 32),
        ("whole_group", offset_of!(Hidden, whole_group), 16),
        ("last_group", offset_of!(Hidden, last_group), 16),
    ];
    let singles = [
        ("nvptx_group_count_x", offset_of!(Hidden, group_count), 32),
        ("printf_buffer", offset_of!(Hidden, printf_buffer), 64),
        ("enqueue_log", offset_of!(Hidden, enqueue_log), 64),
        ("heap", offset_of!(Hidden, heap), 64),
        ("grid_barrier", offset_of!(Hidden, grid_barrier), 64),
        ("team_member", offset_of!(Hidden, team_member), 64),
        ("nvptx_zero", offset_of!(Hidden, zero), 16),
        ("work_dim", offset_of!(Hidden, work_dim), 16),
    ];
    let mut fields = Vec::from(singles.map(|(name, at, bits)| (format!("__clr_{name}"), at, bits)));
    for (name, at, bits) in triples {
        for (d, axis) in AXES.into_iter().enumerate() {
            fields.push((
                format!("__clr_{name}_{axis}"),
                at + d * bits as usize / 8,
                bits,
            ));
        }
    }
    fields
}

/// The same real number, after an operation whose operand only the launch tells.
pub fn conceal(module: &Module, b: &Builder, value: Value) -> Value {
    let zero = module.declare("__clr_nvptx_zero", Type::int(32).function(&[]));
    let bits = Type::int(8 * module.size_of(value.ty()) as u32);
    let zero = b.resize(b.call(zero.mark_pure(), &[]), bits);
    b.bitcast(b.or(b.bitcast(value, bits), zero), value.ty())
}

/// Replaces what a lone kernel's launches have in common by constants.
pub fn specialise(part: &Part) {
    let (Unit::Kernel { variant, .. }, [kernel]) = (&part.unit, &part.kernels[..]) else {
        return;
    };
    let answer = |name: String, value: u32| {
        for call in part.module.calls_to(&name) {
            call.replace(call.ty().constant(value.into()));
        }
    };
    // Such a grid is one launch of the hardware.
    for axis in AXES.iter().filter(|_| part.unit.facts().is_some()) {
        answer(format!("__clr_nvptx_first_group_{axis}"), 0);
    }
    for (axis, size) in AXES.into_iter().zip(
        crate::gpu::group_size(&part.unit, kernel)
            .into_iter()
            .flatten(),
    ) {
        answer(format!("llvm.nvvm.read.ptx.sreg.ntid.{axis}"), size);
        if variant.group.is_some() {
            answer(format!("__clr_global_offset_{axis}"), 0);
        }
    }
}

/// An entry point reads its own parameter. Other functions read a copy in shared memory, which
/// needs no barrier since every thread first writes all of it, with the same values.
pub fn supply(module: &Module, entries: &[Entry]) {
    let word = Type::int(64);
    let words = size_of::<Hidden>() / 8;
    let ty = word.array(words as u64);
    let copy = add_variable(module, "$$hidden", ty, SHARED, Some(ty.undef())).aligned(8);
    for (name, offset, bits) in fields() {
        for call in module.calls_to(&name) {
            let caller = call.block().function();
            let is_entry = entries.iter().any(|entry| entry.function == caller);
            let base = if is_entry { parameter(caller) } else { copy };
            let builder = Builder::before(call);
            let field = builder.at(base, offset as i64);
            call.replace(match bits {
                64 => builder.load(call.ty(), field),
                _ => builder.resize(builder.load(Type::int(bits), field), call.ty()),
            });
        }
    }
    if !copy.is_used() {
        return;
    }
    for (entry, variables) in entries.iter().zip(local_memory::used_by(module, entries)) {
        if variables.contains(&copy) {
            let builder = Builder::before(entry.function.blocks()[0].instructions()[0]);
            for offset in (0..words as i64).map(|index| index * 8) {
                let value = builder.load(word, builder.at(parameter(entry.function), offset));
                builder.store(value, builder.at(copy, offset));
            }
        }
    }
}

fn parameter(entry: Value) -> Value {
    *entry
        .params()
        .last()
        .expect("an entry point ends with the hidden parameter")
}
