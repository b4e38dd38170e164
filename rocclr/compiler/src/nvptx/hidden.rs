//! The primitives whose answers come from the hidden parameter, or are known in advance.

use super::entry::{self, Entry};
use super::{SHARED, add_variable, local_memory};
use crate::llvm::{Builder, Module, Type, Value};
use crate::portable::Part;
use rocclr_format::nvptx::Hidden;
use rocclr_format::target::Unit;
use std::mem::offset_of;

const AXES: [&str; 3] = ["x", "y", "z"];

const FIELDS: [(&str, usize); 9] = [
    ("__clr_global_offset_x", offset_of!(Hidden, global_offset)),
    (
        "__clr_global_offset_y",
        offset_of!(Hidden, global_offset) + 8,
    ),
    (
        "__clr_global_offset_z",
        offset_of!(Hidden, global_offset) + 16,
    ),
    ("__clr_printf_buffer", offset_of!(Hidden, printf_buffer)),
    ("__clr_group_count_y", offset_of!(Hidden, group_count)),
    ("__clr_group_count_z", offset_of!(Hidden, group_count) + 4),
    ("__clr_nvptx_first_group_y", offset_of!(Hidden, first_group)),
    (
        "__clr_nvptx_first_group_z",
        offset_of!(Hidden, first_group) + 4,
    ),
    ("__clr_work_dim", offset_of!(Hidden, work_dim)),
];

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
    for (axis, size) in AXES
        .into_iter()
        .zip(entry::group_size(&part.unit, kernel).into_iter().flatten())
    {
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
    for (name, offset) in FIELDS {
        for call in module.calls_to(name) {
            let caller = call.block().function();
            let is_entry = entries.iter().any(|entry| entry.function == caller);
            let base = if is_entry { parameter(caller) } else { copy };
            let builder = Builder::before(call);
            call.replace(builder.load(call.ty(), builder.at(base, offset as i64)));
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
