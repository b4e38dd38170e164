//! Lays out shared memory.

use super::entry::Entry;
use super::{SHARED, add_variable};
use crate::llvm::{Module, Type, Value, ffi};
use crate::portable::References;
use anyhow::{Context, Result};
use rocclr_format::kernel::LOCAL_ALIGN;
use std::collections::{HashMap, HashSet};

/// The most that a kernel can declare in PTX. Dynamic shared memory may be larger.
const STATIC_LIMIT: u64 = 48 << 10;

const DYNAMIC: &str = "$$dynamic";

fn variables(module: &Module) -> impl Iterator<Item = Value> {
    module
        .variables()
        .into_iter()
        .filter(|variable| variable.ty().address_space() == Some(SHARED))
}

/// Returns the start of dynamic shared memory. It replaces all `extern __shared__` arrays, which
/// LLVM would take to lie apart.
pub fn unify_dynamic(module: &Module) -> Value {
    let arrays: Vec<_> = variables(module)
        .filter(|variable| variable.is_declaration())
        .collect();
    let align = arrays
        .iter()
        .map(|array| array.alignment())
        .fold(LOCAL_ALIGN, u32::max);
    let dynamic = add_variable(module, DYNAMIC, Type::int(8).array(0), SHARED, None).aligned(align);
    for array in arrays {
        array.replace_uses(dynamic);
        array.erase_variable();
    }
    dynamic
}

/// The static variables that each entry point may use.
pub fn used_by(module: &Module, entries: &[Entry]) -> Vec<Vec<Value>> {
    let mut references = References::default();
    let mut callable = module.definitions();
    callable.retain(|function| entries.iter().all(|entry| entry.function != *function));
    let used = |entry: &Entry| {
        let through_pointers = callable.iter().filter(|_| entry.calls_pointers);
        let roots = through_pointers.chain([&entry.function]);
        let reached: HashSet<_> = roots.flat_map(|root| references.reachable(*root)).collect();
        let all = variables(module).filter(|variable| !variable.is_declaration());
        all.filter(|variable| reached.contains(variable)).collect()
    };
    entries.iter().map(used).collect()
}

/// If a kernel declares too much, moves the module's variables to the front of dynamic shared
/// memory. Returns how many bytes they take there. With `spare_null`, nothing is put at offset zero.
pub fn fit(module: &Module, entries: &[Entry], spare_null: bool) -> Result<u32> {
    let size = |variable: &Value| module.size_of(variable.value_type());
    let align = |variable: &Value| {
        variable
            .alignment()
            .max(module.align_of(variable.value_type()))
    };
    let sets = used_by(module, entries);
    let most = |set: &Vec<Value>| {
        set.iter()
            .map(|each| size(each) + u64::from(align(each)))
            .sum::<u64>()
    };
    if !spare_null && sets.iter().all(|set| most(set) <= STATIC_LIMIT) {
        return Ok(0);
    }
    // Variables that no kernel uses together may overlap.
    let (mut ends, mut offsets) = (vec![u64::from(spare_null); sets.len()], HashMap::new());
    for &variable in sets.iter().flatten() {
        offsets.entry(variable).or_insert_with(|| {
            let users = || (0..sets.len()).filter(|&index| sets[index].contains(&variable));
            let free = users().map(|index| ends[index]).max().unwrap_or(0);
            let offset = free.next_multiple_of(align(&variable).into());
            users().for_each(|index| ends[index] = offset + size(&variable));
            offset
        });
    }
    let dynamic = module.variable(DYNAMIC);
    let dynamic_align = dynamic.map_or(LOCAL_ALIGN, Value::alignment);
    let reserved = ends
        .into_iter()
        .max()
        .unwrap_or(0)
        .next_multiple_of(dynamic_align.into());
    let base = add_variable(module, "$$shared", Type::int(8).array(0), SHARED, None);
    base.aligned(offsets.keys().map(align).fold(dynamic_align, u32::max));
    for (variable, offset) in offsets
        .into_iter()
        .chain(dynamic.map(|dynamic| (dynamic, reserved)))
    {
        let mut offset = Type::int(64).constant(offset as i64).0;
        variable.replace_uses(Value(ffi!(llvm_sys::core::LLVMConstGEP2(
            Type::int(8).0,
            base.0,
            &mut offset,
            1
        ))));
        variable.erase_variable();
    }
    reserved
        .try_into()
        .context("the kernel declares more than 4 GiB of local memory")
}
